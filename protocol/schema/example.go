package schema

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// maxExampleSize bounds the bytes of an example of one type. Lengths multiply, so
// one line of a schema can describe gigabytes: a size is worked out before anything
// is built, and past this bound the example is tooLargeExample.
const maxExampleSize = 256 << 10

// tooLargeExample is invalid, and so makes any list that holds it invalid too.
var tooLargeExample = dusk.Invalid(dusk.ErrTooLarge)

// Example returns a small message that fits m, one of the schema's messages. If
// m is a list, it has an example of each field, but of only one in a oneof. A field
// or element that can't be smaller than 256 KiB is left out.
func (s *Schema) Example(m *Field) dusk.Message {
	t := m.Type
	switch {
	case t.Packed != nil: // nothing can be left out of it
		return t.withEntityID(t.Packed.sample(m.Number, (*Type).sampleValue, math.MaxInt))
	case t.Elem != nil && t.example(m.Number).Err() != nil:
		return t.exampleHolding(m.Number)
	case t.List == nil:
		return t.example(m.Number)
	}
	var fields []dusk.Message
	for i, f := range t.List.Fields {
		if f.Oneof == "" || i == 0 || t.List.Fields[i-1].Oneof != f.Oneof {
			fields = append(fields, f.Type.example(f.Number))
		}
	}
	fields = slices.DeleteFunc(fields, func(f dusk.Message) bool { return f.Err() != nil })
	return t.exampleHolding(m.Number, fields...)
}

// sampleValue returns a value that t allows, other than zero if it can.
func (t *Type) sampleValue() Value {
	switch {
	case t.Ranged && t.Kind.hasFloatRange():
		return Value{Float: min(max(1, t.Low), t.High)}
	case t.Kind == KindRepeated:
		return Value{Int: 1} // its count
	}
	return Value{Int: t.nearest(1), Float: 1, Text: "x"}
}

func (t *Type) example(name dusk.Name) dusk.Message {
	switch {
	case t.Fixed:
		return t.exampleWithLength(name, t.MaxLen)
	case t.Elem != nil || t.Kind == KindBytes || t.Kind == KindTransaction || t.Kind == KindMessages:
		return t.exampleWithLength(name, 1)
	case t.Kind == KindPacked:
		return t.withEntityID(t.Packed.example(name, (*Type).sampleValue))
	}
	return t.exampleWithValue(name, t.sampleValue())
}

func (p *Packed) example(name dusk.Name, value func(*Type) Value) dusk.Message {
	return p.sample(name, value, maxExampleSize)
}

// sample returns a p in which everything is present, and has the value that is given for
// its type. It gives up past limit bytes.
func (p *Packed) sample(name dusk.Name, value func(*Type) Value, limit int) dusk.Message {
	if p.extent.minBits/8 > int64(limit) {
		return tooLargeExample
	}
	var c packed.Composer
	var compose func(t *Type)
	compose = func(t *Type) {
		switch packing, width := t.Packing(); {
		case c.Size() > limit:
		case packing == PackNested:
			for _, f := range t.Packed.Fields {
				f.composePresence(&c, true)
				compose(f.Type)
			}
		case packing == PackRepeated:
			count := value(t).Int
			c.Bits(uint64(count), width)
			for range count {
				compose(t.Elem)
			}
		case packing == PackFixed:
			c.Raw(make([]byte, t.MaxLen))
		default:
			d := Datum{Value: value(t)}
			t.composePacked(&c, Datum{Value: d.Value, Parts: slices.Repeat([]Datum{d}, t.Kind.Components())})
		}
	}
	compose(&Type{Kind: KindPacked, Packed: p})
	if c.Size() > limit {
		return tooLargeExample
	}
	return c.Message(name, p.Code)
}

// exampleWithValue returns a t that holds v, if it holds a single value.
func (t *Type) exampleWithValue(name dusk.Name, v Value) (m dusk.Message) {
	switch t.Container() {
	case dusk.TypeNotify:
		m = dusk.Notify(name)
	case dusk.TypeByte:
		m = dusk.Byte(name, int8(v.Int))
	case dusk.TypeShort:
		m = dusk.Short(name, int16(v.Int))
	case dusk.TypeInt:
		m = dusk.Int(name, int32(v.Int))
	case dusk.TypeLong:
		m = dusk.Long(name, v.Int)
	case dusk.TypeFloat:
		m = dusk.Float(name, float32(v.Float))
	case dusk.TypeDouble:
		m = dusk.Double(name, v.Float)
	case dusk.TypeString:
		m = dusk.String(name, v.Text)
	case dusk.TypeBytes:
		component := binary.BigEndian.AppendUint32(nil, math.Float32bits(float32(v.Float)))
		m = dusk.Bytes(name, slices.Repeat(component, t.Kind.Components()))
	case dusk.TypeMap:
		m = dusk.Map(name, dusk.TileMap{Width: 1, Height: 1, Layers: 1, Tiles: []int16{1}})
	case dusk.TypeEntityUpdate:
		m = dusk.EntityUpdate(name, dusk.Entity{ID: 1, Name: v.Text})
	default:
		m = dusk.List(name)
	}
	return t.withEntityID(m)
}

// exampleWithLength returns a t of n bytes or elements.
func (t *Type) exampleWithLength(name dusk.Name, n int) dusk.Message {
	switch {
	case n > maxExampleSize:
		return tooLargeExample
	case t.Kind == KindString:
		return t.exampleWithValue(name, Value{Text: strings.Repeat("x", n)})
	case t.Kind == KindBytes:
		return t.withEntityID(dusk.Bytes(name, make([]byte, n)))
	case t.Kind == KindTransaction:
		return dusk.Transaction(name, slices.Repeat([]dusk.Item{{Name: "x"}}, n)...)
	case t.Kind == KindMessages:
		return t.exampleBatch(name, n)
	}
	elementName := dusk.Name(0)
	if t.Kind == KindKeyValue {
		elementName = 1
	}
	element := t.Elem.example(elementName)
	if n > 1 && len(element.Wire())+t.fixedKeySize() > maxExampleSize/n {
		return tooLargeExample
	}
	var fields []dusk.Message
	for i := range n {
		switch {
		case t.Kind == KindIndexed && i > 0:
			fields = append(fields, t.Elem.example(dusk.Name(i)))
		case t.Kind == KindKeyValue:
			fields = append(fields, t.Key.exampleKey(i), element)
		default:
			fields = append(fields, element)
		}
	}
	return t.exampleHolding(name, fields...)
}

// exampleKey returns the key of a map that has i keys before it.
func (t *Type) exampleKey(i int) dusk.Message {
	if !t.Fixed {
		return t.exampleWithValue(0, Value{Int: t.Min + int64(i), Text: string(rune('0' + i))})
	}
	padded := binary.BigEndian.AppendUint16(make([]byte, t.MaxLen), uint16(i))
	return dusk.Bytes(0, padded[len(padded)-t.MaxLen:])
}

func (t *Type) fixedKeySize() int {
	if t.Key == nil || !t.Key.Fixed {
		return 0
	}
	return t.Key.MaxLen
}

// exampleBatch returns a batch of n messages, or of none if t can hold none.
func (t *Type) exampleBatch(name dusk.Name, n int) dusk.Message {
	for _, m := range *t.members {
		if batch := m.exampleCopies(name, n); batch.Err() == nil {
			return batch
		}
	}
	return dusk.List(name)
}

// exampleCopies returns a batch of this name, which holds the message m n times.
func (m *Field) exampleCopies(name dusk.Name, n int) dusk.Message {
	member := m.Type.example(m.Number)
	if int64(n)*int64(len(member.Wire())) > maxExampleSize {
		return tooLargeExample
	}
	return dusk.List(name, slices.Repeat([]dusk.Message{member}, n)...)
}

// exampleHolding returns a t with these fields or elements.
func (t *Type) exampleHolding(name dusk.Name, inside ...dusk.Message) dusk.Message {
	switch t.Container() {
	case dusk.TypeStrings:
		var texts []string
		for _, m := range inside {
			text, _ := m.Text()
			texts = append(texts, text)
		}
		return t.withEntityID(dusk.Strings(name, texts...))
	case dusk.TypeBytes:
		// Each number ends its message, big-endian, in a container at least as wide.
		var array []byte
		for _, m := range inside {
			array = append(array, m.Wire()[len(m.Wire())-t.Elem.Kind.Bits()/8:]...)
		}
		return t.withEntityID(dusk.Bytes(name, array))
	}
	return t.withEntityID(dusk.List(name, inside...))
}

func (t *Type) withEntityID(m dusk.Message) dusk.Message {
	if t.Entity {
		return m.For(1)
	}
	return m
}
