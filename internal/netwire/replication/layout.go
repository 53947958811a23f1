// Package replication is the encoding of package replica's messages, which
// docs/wire/replication.md specifies. A message parses by itself,
// so a dump can show one from the middle of a stream.
package replication

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The limits of the protocol.
const (
	Window     = 64      // updates that may follow the last one acknowledged
	MaxSlots   = 1 << 16 // entities in one mirror
	MaxBacklog = 1024    // requests that may follow the last one applied
	MaxSeeds   = 8
	MaxEpoch   = 1<<15 - 1

	maxCount = 1<<53 - 1 // of ticks, updates and requests
)

// A Layout is the kinds of a schema, ready for encoding.
type Layout struct {
	Kinds       []*Kind // in order of number
	Fingerprint uint32
	byNumber    [256]*Kind
}

// A Kind is an entity kind. Field 0 is the owner, and the declared ones follow.
type Kind struct {
	Decl     *schema.EntityKind
	Fields   []Field
	Cells    []Cell // those of each field in turn
	Defaults State
	Private  Mask
	At       []int    // the cells of its position
	texts    Mask     // the fields that hold strings or bytes
	compound Mask     // the fields that have other than one cell
	sums     []uint32 // sums[n] is the checksum of the first n declared fields
}

// OwnerField is the index of the field that every Kind has, and of its cell.
const OwnerField = 0

var owner = &schema.Field{Decl: schema.Decl{Name: "owner"}, Type: &schema.Type{Kind: schema.KindUlong}}

// NewLayout returns the layout of the kinds in s, which may be nil.
func NewLayout(s *schema.Schema) *Layout {
	l := new(Layout)
	if s == nil {
		return l
	}
	for _, decl := range s.Kinds {
		l.byNumber[decl.Number] = newKind(decl)
	}
	for _, k := range l.byNumber {
		if k != nil {
			l.Kinds = append(l.Kinds, k)
			entry := binary.BigEndian.AppendUint32([]byte{k.Decl.Number}, k.sums[len(k.Decl.Fields)])
			l.Fingerprint = crc32.Update(l.Fingerprint, crc32.IEEETable, entry)
		}
	}
	return l
}

func newKind(decl *schema.EntityKind) *Kind {
	k := &Kind{Decl: decl, sums: []uint32{0}}
	k.addField(owner)
	for i, declared := range decl.Fields {
		k.addField(declared)
		k.sums = append(k.sums, crc32.Update(k.sums[i], crc32.IEEETable, k.signature(1+i)))
	}
	k.Defaults = k.Build(func(cell int) Value { return k.Cells[cell].initial })
	for i, f := range decl.At {
		field := &k.Fields[1+slices.Index(decl.Fields, f)]
		k.At = append(k.At, field.First+decl.AtComponent[i])
	}
	return k
}

// signature returns the bytes that stand for a field in a fingerprint.
func (k *Kind) signature(field int) (b []byte) {
	const compoundMark = 255
	f := &k.Fields[field]
	if f.Part.Size != 1 {
		b = binary.BigEndian.AppendUint64([]byte{compoundMark}, uint64(f.Part.Size))
	}
	for cell := f.First; cell < f.End; cell++ {
		b = k.Cells[cell].appendSignature(b)
	}
	return b
}

// Kind returns the kind that has this number, or nil.
func (l *Layout) Kind(number uint8) *Kind { return l.byNumber[number] }
