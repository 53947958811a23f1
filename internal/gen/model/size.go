package model

import (
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// LinkMaxSize is the size of the largest message that a link takes by default.
const LinkMaxSize = 1 << 20

// A sizer finds the fewest bytes that generated code writes for a value, and remembers
// them for each struct. Sizes are floats, since those of nested structs multiply.
type sizer map[*Struct]float64

// beyondLink returns t, or the type of its elements at some depth, if no link takes a value
// that is as long as that type's max. It also returns the least size of such a value.
func (s sizer) beyondLink(t *Type) (*Type, float64) {
	for ; t != nil; t = t.Elem {
		if !t.LimitsLength() {
			continue
		}
		if size := scan.ListHead + float64(t.MaxLen)*s.item(t); size > LinkMaxSize {
			return t, size
		}
	}
	return nil, 0
}

// item returns the least that each thing that t's max counts adds to its size.
func (s sizer) item(t *Type) float64 {
	if t.Packing == schema.PackRepeated {
		return s.packed(t.Elem)
	}
	switch t.Encoding {
	case Array:
		return float64(t.Elem.Kind.Bits() / 8)
	case Repeated, Indexed:
		return s.tagged(t.Elem)
	case KeyValue:
		return s.tagged(t.Key) + s.tagged(t.Elem)
	}
	return 1 // of bytes or text. Too few strings, items or messages fit a count for more to matter.
}

// tagged returns the least size of a message that holds a t.
func (s sizer) tagged(t *Type) float64 {
	size := float64(scan.HeaderSize + t.Size)
	if t.Entity {
		size += scan.IDSize
	}
	switch t.Encoding {
	case FixedBytes:
		size += float64(t.Length)
	case Vector:
		size += float64(t.Length * t.Elem.Size)
	case List:
		size += s.fields(t.Struct, s.tagged)
	case Packed:
		size += s.fields(t.Struct, s.packed)
	}
	return size
}

// packed returns the least size of a t in a payload.
func (s sizer) packed(t *Type) float64 {
	switch t.Packing {
	case schema.PackCounted, schema.PackVarint:
		return 1
	case schema.PackNested:
		return s.fields(t.Struct, s.packed)
	case schema.PackVector:
		return float64(t.Length*t.Width) / 8
	}
	return float64(t.Width) / 8
}

// fields adds up the fields that a struct always has.
func (s sizer) fields(of *Struct, sizeOf func(*Type) float64) float64 {
	if size, ok := s[of]; ok {
		return size
	}
	size := 0.0
	for _, f := range of.Fields {
		if !f.Optional {
			size += sizeOf(f.Type)
		}
	}
	s[of] = size
	return size
}
