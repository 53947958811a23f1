package replication

import (
	"fmt"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// How a field becomes cells
//
// Whatever its type, a field is a row of cells whose length the schema fixes. A number, a
// text or a quat is one cell. A vector has one for each component, and a nested type has
// those of its fields. An optional part has a Presence first. A repeated part has a Count,
// and then the cells of as many elements as its max allows. The cells of what isn't there
// hold their defaults. So two states compare cell by cell, and a change is the cells that differ.

// A Field is the owner or a declared field of a kind.
type Field struct {
	*schema.Field
	Part       Part
	First, End int // its cells are those from First up to End
}

// A Part is a field, or something inside one.
type Part struct {
	Name     string // empty for an element
	Type     *schema.Type
	Optional bool
	Size     int // in cells, its Presence included

	// Parts are the fields of a nested type, the components of a vector, or one
	// that stands for each element of a repeated type.
	Parts []Part

	given *schema.Value // its default, or nil
}

// IsCell reports whether p, apart from its Presence, is one cell with no parts.
func (p *Part) IsCell() bool { return p.Parts == nil }

func newPart(decl *schema.Field) Part {
	t := decl.Type
	p := Part{Name: decl.Name, Type: t, Optional: decl.Optional, given: decl.Default}
	switch t.Kind {
	case schema.KindPacked:
		p.addParts(t.Packed.Fields)
	case schema.KindVec2, schema.KindVec3:
		p.addParts(components(t))
	case schema.KindRepeated:
		element := newPart(&schema.Field{Type: t.Elem})
		p.Parts = []Part{element}
		p.Size = 1 + t.MaxLen*element.Size
	default:
		p.Size = 1
	}
	if p.Optional {
		p.Size++
	}
	return p
}

func (p *Part) addParts(fields []*schema.Field) {
	p.Parts = make([]Part, len(fields))
	for i, f := range fields {
		p.Parts[i] = newPart(f)
		p.Size += p.Parts[i].Size
	}
}

// components returns the floats of a vector, as fields.
func components(vector *schema.Type) (fields []*schema.Field) {
	t := &schema.Type{Kind: schema.KindFloat, Ranged: vector.Ranged, Low: vector.Low, High: vector.High, Step: vector.Step}
	for _, name := range []string{"x", "y", "z"}[:vector.Kind.Components()] {
		fields = append(fields, &schema.Field{Decl: schema.Decl{Name: name}, Type: t})
	}
	return fields
}

// addField appends a field and its cells to k.
func (k *Kind) addField(decl *schema.Field) {
	index := len(k.Fields)
	f := Field{Field: decl, Part: newPart(decl), First: len(k.Cells)}
	f.End = f.First + f.Part.Size
	k.Fields = append(k.Fields, f)
	k.addCells(&f.Part, f.Name)
	if f.Private {
		k.Private |= 1 << index
	}
	if f.Part.Size != 1 {
		k.compound |= 1 << index
	}
}

// addCells appends the cells of a part of k's last field.
func (k *Kind) addCells(p *Part, path string) {
	end := len(k.Cells) + p.Size
	add := func(c Cell) {
		c.Name = path
		c.Field = len(k.Fields) - 1
		c.governs = end - len(k.Cells) - 1
		k.Cells = append(k.Cells, c)
		if c.Form.IsText() {
			k.texts |= 1 << c.Field
		}
	}
	if p.Optional {
		add(newGoverningCell(Presence, p.Type, 1))
	}
	switch {
	case p.IsCell():
		add(newCell(p.Type, p.given))
	case p.Type.Kind == schema.KindRepeated:
		add(newGoverningCell(Count, p.Type, p.Type.MaxLen))
		for i := range p.Type.MaxLen {
			k.addCells(&p.Parts[0], fmt.Sprintf("%s[%d]", path, i))
		}
	default:
		for i := range p.Parts {
			k.addCells(&p.Parts[i], path+"."+p.Parts[i].Name)
		}
	}
}
