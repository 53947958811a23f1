package scoped

import (
	"encoding/binary"
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// DefaultUnknownBytes is the limit that an authority gives [TrimUnknown], unless it is told another.
const DefaultUnknownBytes = 1 << 10

// TrimUnknown bounds the parts of a client's message that no max in the schema does:
// unknown fields at any depth, fields that are shadowed by an earlier one of their name,
// and the bits after the last known field of a packed type. If those have more than limit
// bytes together, it returns m without any of them, and how many bytes they had.
//
// m must have passed s.Validate. It comes back as it is if s is nil or doesn't declare
// it, or if it is one of netcode's own. A message within the limit isn't even read.
func TrimUnknown(s *schema.Schema, m dusk.Message, limit int) (trimmed dusk.Message, removed int) {
	if len(m.Wire()) <= limit || s == nil || m.Name() >= netwire.First {
		return m, 0
	}
	declared := s.Message(m.Name(), schema.FromClient)
	if declared == nil {
		return m, 0
	}
	data := view.Bytes(m.Wire())
	measure := trimmer{schema: s}
	measure.field(declared.Type, data)
	if measure.unknown <= limit {
		return m, 0
	}
	rewrite := trimmer{schema: s, copying: true}
	rewrite.field(declared.Type, data)
	// It is no larger or deeper than m, which was within its receiver's limits.
	trimmed, _ = dusk.Limits{MaxSize: len(data), MaxDepth: math.MaxInt}.Parse(rewrite.known)
	return trimmed, measure.unknown
}

// A trimmer counts the unknown bytes of a message, and can copy the rest.
type trimmer struct {
	schema  *schema.Schema
	unknown int
	copying bool
	known   []byte
}

func (w *trimmer) keep(data []byte) {
	if w.copying {
		w.known = append(w.known, data...)
	}
}

// field takes the t that data starts with, and returns its size.
func (w *trimmer) field(t *schema.Type, data []byte) (size int) {
	if scan.Plain(data[0]) == scan.List {
		return w.list(t, data)
	}
	size = scan.Size(data)
	if t.Kind == schema.KindPacked {
		w.packed(t.Packed, data[:size])
	} else {
		w.keep(data[:size])
	}
	return size
}

func (w *trimmer) list(t *schema.Type, data []byte) (size int) {
	const countSize = 2
	countAt := len(w.known) + scan.HeaderSize
	size = scan.HeaderSize + countSize
	w.keep(data[:size])

	namesAreUnique := t.Kind == schema.KindList || t.Kind == schema.KindIndexed
	var seen [256]bool
	var kept uint16
	for range binary.BigEndian.Uint16(data[scan.HeaderSize:]) {
		rest := data[size:]
		name := dusk.Name(rest[1])
		inner := w.fieldType(t, name)
		if inner == nil || namesAreUnique && seen[name] {
			skipped := scan.Size(rest)
			w.unknown += skipped
			size += skipped
			continue
		}
		seen[name] = true
		kept++
		size += w.field(inner, rest)
	}
	if w.copying {
		binary.BigEndian.PutUint16(w.known[countAt:], kept)
	}
	if scan.HasID(data[0]) {
		w.keep(data[size : size+scan.IDSize])
		size += scan.IDSize
	}
	return size
}

// fieldType returns the type of a field in a list that carries t, or nil if it is unknown.
func (w *trimmer) fieldType(t *schema.Type, name dusk.Name) *schema.Type {
	switch {
	case t.Kind == schema.KindMessages && w.schema.Message(name, schema.FromClient) != nil:
		return w.schema.Message(name, schema.FromClient).Type
	case t.Kind == schema.KindKeyValue && name == 0:
		return t.Key
	case t.Kind != schema.KindList:
		return t.Elem
	case t.List.Field(name) != nil:
		return t.List.Field(name).Type
	}
	return nil
}

func (w *trimmer) packed(p *schema.Packed, msg []byte) {
	body := scan.BodyOf(msg)
	payload := body.Counted()
	var parser packed.Parser
	total := parser.Reset(payload).Len()
	for i := 0; i < len(p.Fields) && !parser.AtEnd(); i++ {
		skipField(&parser, p.Fields[i])
	}
	unknownBits := parser.Len()
	w.unknown += int((unknownBits + 7) / 8)
	if !w.copying {
		return
	}
	var composer packed.Composer
	composer.Tail(parser.Reset(payload).Rest()).Truncate(total - unknownBits)
	known := composer.Message(dusk.Name(msg[1]), p.Code)
	if id, ok := scan.ID(msg); ok {
		known = known.For(id)
	}
	w.keep(view.Bytes(known.Wire()))
}

func skipField(parser *packed.Parser, f *schema.Field) {
	present := true
	if f.Optional {
		parser.Bool(&present)
	}
	if present {
		skipValue(parser, f.Type)
	}
}

// skipValue passes over a valid t, which allocates nothing, as parsing it would.
func skipValue(parser *packed.Parser, t *schema.Type) {
	var number uint64
	packing, width := t.Packing()
	switch packing {
	case schema.PackNested:
		for _, f := range t.Packed.Fields {
			skipField(parser, f)
		}
	case schema.PackRepeated:
		parser.Bits(&number, width)
		for range number {
			skipValue(parser, t.Elem)
		}
	case schema.PackVarint:
		parser.Uvarint(&number)
	case schema.PackCounted:
		parser.Uvarint(&number)
		skipBits(parser, 8*int(number))
	case schema.PackVector:
		skipBits(parser, width*t.Kind.Components())
	default:
		skipBits(parser, width)
	}
}

func skipBits(parser *packed.Parser, count int) {
	for ; count > 0; count -= 64 {
		var skipped uint64
		parser.Bits(&skipped, min(count, 64))
	}
}
