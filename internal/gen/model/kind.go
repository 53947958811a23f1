package model

import (
	"slices"

	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Kind is an entity kind as a mirror sees it: a row of cells. Go's package replica works
// this out at run time. Other languages have no schema then, so their code carries it.
type Kind struct {
	*Struct
	Number          uint8
	Create, Destroy schema.Access

	// Fields and Cells both start with the owner. The rest of Fields are those of Struct.
	Fields []KindField
	Cells  []replication.CellInfo
	Sums   []uint32 // Sums[n] is the checksum of the first n declared fields
}

// A KindField is the owner, or a declared field of a [Kind].
type KindField struct {
	Name       string
	First, End int // its cells are those from First up to End
	schema.Sharing
}

// resolveKinds sets EntityKinds and Fingerprint, once Kinds has the structs.
func (p *Protocol) resolveKinds(s *schema.Schema) {
	layout := replication.NewLayout(s)
	p.Fingerprint = layout.Fingerprint
	for _, laidOut := range layout.Kinds {
		decl := laidOut.Decl
		k := &Kind{
			Struct:  p.Kinds[slices.Index(s.Kinds, decl)],
			Number:  decl.Number,
			Create:  decl.Create,
			Destroy: decl.Destroy,
			Sums:    laidOut.Sums(),
		}
		for _, f := range laidOut.Fields {
			k.Fields = append(k.Fields, KindField{f.Name, f.First, f.End, f.Sharing})
		}
		for _, cell := range laidOut.Cells {
			k.Cells = append(k.Cells, cell.Info())
		}
		p.EntityKinds = append(p.EntityKinds, k)
	}
}

// InKind reports whether a packed type lies inside a kind, at any depth.
func (p *Protocol) InKind(packed *Struct) bool {
	return slices.ContainsFunc(p.Kinds, func(kind *Struct) bool { return holds(kind, packed) })
}

func holds(outer, packed *Struct) bool {
	return slices.ContainsFunc(outer.Fields, func(f *Field) bool {
		inner := f.Type.Innermost().Struct
		return inner == packed || inner != nil && holds(inner, packed)
	})
}
