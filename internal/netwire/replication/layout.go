// Package replication is the encoding of package replica's messages, which
// docs/replica.md specifies. It keeps no entities: a message parses by itself,
// so a dump can show one from the middle of a stream.
package replication

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/duskmsg/duskmsg/dusk/packed"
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
	Defaults State
	Private  Mask
	At       []int    // the fields of its position
	texts    Mask     // the fields that are strings or bytes
	sums     []uint32 // sums[n] is the checksum of the first n declared fields
}

// OwnerField is the index of the field that every Kind has.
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
	k := &Kind{Decl: decl, Fields: []Field{newField(owner)}, sums: []uint32{0}}
	for i, declared := range decl.Fields {
		f := newField(declared)
		k.Fields = append(k.Fields, f)
		k.sums = append(k.sums, crc32.Update(k.sums[i], crc32.IEEETable, f.signature()))
		if declared.Private {
			k.Private |= 2 << i
		}
		if f.Form >= String {
			k.texts |= 2 << i
		}
	}
	k.Defaults = k.Build(func(i int) Value { return k.Fields[i].initial() })
	for _, f := range decl.At {
		k.At = append(k.At, 1+slices.Index(decl.Fields, f))
	}
	return k
}

// Kind returns the kind that has this number, or nil.
func (l *Layout) Kind(number uint8) *Kind { return l.byNumber[number] }

// A Term is what a peer knows of one kind.
type Term struct {
	Kind   uint8
	Fields int // declared ones
	Sum    uint32
}

// Vocabulary returns a Term for each kind.
func (l *Layout) Vocabulary() []Term {
	terms := make([]Term, len(l.Kinds))
	for i, k := range l.Kinds {
		terms[i] = Term{k.Decl.Number, len(k.Decl.Fields), k.sums[len(k.Decl.Fields)]}
	}
	return terms
}

// Extends reports whether k begins with the fields that t describes.
func (k *Kind) Extends(t Term) bool { return t.Fields < len(k.sums) && k.sums[t.Fields] == t.Sum }

func composeVocabulary(c *packed.Composer, terms []Term) {
	c.Small(uint64(len(terms)))
	for _, t := range terms {
		c.Uint8(t.Kind).Bits(uint64(t.Fields), 6).Uint32(t.Sum)
	}
}

func parseVocabulary(p *packed.Parser) []Term {
	terms := make([]Term, parseSmall(p, 256, "kinds"))
	for i := range terms {
		var fields uint64
		p.Uint8(&terms[i].Kind).Bits(&fields, 6).Uint32(&terms[i].Sum)
		terms[i].Fields = int(fields)
	}
	return terms
}
