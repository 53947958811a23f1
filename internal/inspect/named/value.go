package named

import (
	"iter"
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Form says which parts of a [Value] count.
type Form uint8

// The forms.
const (
	Null    Form = iota // a collection with nothing in it, or an optional that was removed
	Scalar              // Type and Value: a number, bool, enum, time, string or bytes
	Object              // Members, by the names of fields
	Wrapper             // an Object around its member "value", such as an entity variant
	Map                 // Members, by their keys
	Array               // Members, with empty keys
	Nested              // Message
	Hidden              // a secret
	Unseen              // replication sent it, or what it differs from, before the capture began
	Raw                 // a message that the schema can't explain
)

// A Value is a message's content, or a part of that.
type Value struct {
	Form Form
	Type *schema.Type
	schema.Value
	Members iter.Seq2[string, Value]
	Message *Message

	// Unknown marks a Raw field that a generated struct has no place for. Its key is its number.
	Unknown bool
	// Bits is its size on the wire, or 0 if it is hidden or wasn't sent by itself.
	Bits int64

	appendRaw func(dst []byte) []byte
}

// The types of values that no schema declares.
var (
	boolType     = &schema.Type{Kind: schema.KindBool}
	intType      = &schema.Type{Kind: schema.KindInt}
	longType     = &schema.Type{Kind: schema.KindLong}
	ulongType    = &schema.Type{Kind: schema.KindUlong}
	floatType    = &schema.Type{Kind: schema.KindFloat}
	durationType = &schema.Type{Kind: schema.KindDuration}
	stringType   = &schema.Type{Kind: schema.KindString}
	bytesType    = &schema.Type{Kind: schema.KindBytes}
)

func scalar(t *schema.Type, v schema.Value) Value { return Value{Form: Scalar, Type: t, Value: v} }

func integer(t *schema.Type, n int64) Value { return scalar(t, schema.Value{Int: n}) }

// count returns a number that JavaScript holds exactly, and that so needs no quotes.
func count[T int8 | int16 | int32 | int | uint64](n T) Value { return integer(intType, int64(n)) }

func text(s string) Value { return scalar(stringType, schema.Value{Text: s}) }

func texts(all []string) Value { return array(len(all), func(i int) Value { return text(all[i]) }) }

func boolean(set bool) Value {
	if set {
		return integer(boolType, 1)
	}
	return integer(boolType, 0)
}

type member struct {
	key   string
	value Value
}

func object(members ...member) Value {
	return Value{Form: Object, Members: func(yield func(string, Value) bool) {
		for _, m := range members {
			if !yield(m.key, m.value) {
				return
			}
		}
	}}
}

func wrapper(members ...member) Value {
	v := object(members...)
	v.Form = Wrapper
	return v
}

// about returns an entity variant, as [dusk.About] has it.
func about(id int64, v Value) Value {
	return wrapper(member{"id", integer(longType, id)}, member{"value", v})
}

func array(length int, element func(i int) Value) Value {
	return Value{Form: Array, Members: func(yield func(string, Value) bool) {
		for i := range length {
			if !yield("", element(i)) {
				return
			}
		}
	}}
}

// without returns the object v, less one of its members.
func (v Value) without(key string) Value {
	var kept []member
	for k, value := range v.Members {
		if k != key {
			kept = append(kept, member{k, value})
		}
	}
	return object(kept...)
}

// Components names the parts of a vector or a quaternion.
var Components = [...]string{"x", "y", "z", "w"}

// ofDatum returns a value of a type that can be packed. An empty collection is Null, as
// a decoder leaves it nil, unless it is optional: there nil means absent.
func ofDatum(t *schema.Type, d schema.Datum, optional bool) Value {
	switch {
	case t.Kind == schema.KindPacked:
		return packedFields(t.Packed.Fields, d.Parts)
	case t.Kind.Components() > 0:
		var components []member
		for i, part := range d.Parts {
			components = append(components, member{Components[i], scalar(floatType, part.Value)})
		}
		return object(components...)
	case isByteSlice(t) && t.Kind == schema.KindRepeated:
		content := make([]byte, len(d.Parts))
		for i, part := range d.Parts {
			content[i] = byte(part.Int)
		}
		return byteSlice(content, optional)
	case isByteSlice(t):
		return byteSlice([]byte(d.Text), optional)
	case t.Kind == schema.KindRepeated && len(d.Parts) == 0 && !optional:
		return Value{}
	case t.Kind == schema.KindRepeated:
		return array(len(d.Parts), func(i int) Value { return ofDatum(t.Elem, d.Parts[i], false) })
	}
	return scalar(t, d.Value)
}

// isByteSlice reports whether a t is a []byte in Go, which JSON has in base64.
func isByteSlice(t *schema.Type) bool {
	if t.Kind == schema.KindRepeated {
		return t.Elem.Kind == schema.KindUbyte && t.Elem.Enum == nil && !t.Elem.Entity
	}
	return t.Kind == schema.KindBytes && !t.Fixed
}

func byteSlice(content []byte, optional bool) Value {
	if len(content) == 0 && !optional {
		return Value{}
	}
	return scalar(bytesType, schema.Value{Text: string(content)})
}

// initial returns what a decoder leaves in a field that wasn't sent.
func initial(f *schema.Field) Value {
	if f.Default != nil {
		return scalar(f.Type, *f.Default)
	}
	v := zero(f.Type)
	if f.Type.Entity {
		return about(0, v)
	}
	return v
}

// zero returns the zero value of t's plain variant, with the defaults of any fields in it.
func zero(t *schema.Type) Value {
	switch {
	case t.Kind == schema.KindNotify:
		return object()
	case t.Kind == schema.KindList:
		return packedFields(t.List.Fields, nil) // with none sent, it is no matter how they would be
	case t.Kind == schema.KindTileMap:
		return tileMap(dusk.TileMap{})
	case t.Kind == schema.KindEntityUpdate:
		return entityUpdate(dusk.Entity{})
	case t.Kind == schema.KindTime:
		return integer(t, math.MinInt64)
	case t.Fixed:
		return scalar(t, schema.Value{Text: string(make([]byte, t.MaxLen))})
	case t.Kind == schema.KindTransaction || t.Kind == schema.KindIndexed || t.Kind == schema.KindKeyValue:
		return Value{}
	}
	return ofDatum(t, schema.Datum{Parts: make([]schema.Datum, t.Kind.Components())}, false)
}

func tileMap(m dusk.TileMap) Value {
	var tiles Value
	if len(m.Tiles) > 0 {
		tiles = array(len(m.Tiles), func(i int) Value { return count(m.Tiles[i]) })
	}
	return object(member{"x", count(m.X)}, member{"y", count(m.Y)}, member{"width", count(m.Width)}, member{"height", count(m.Height)},
		member{"ground", count(m.Ground)}, member{"layers", count(m.Layers)}, member{"tiles", tiles})
}

func entityUpdate(e dusk.Entity) Value {
	members := []member{
		{"id", integer(longType, e.ID)}, {"name", text(e.Name)}, {"kind", count(e.Kind)},
		{"x", count(e.X)}, {"y", count(e.Y)}, {"image", count(e.Image)}, {"step", count(e.Step)},
	}
	if e.ID2 != nil {
		members = append(members, member{"id2", integer(longType, *e.ID2)})
	}
	return object(members...)
}

func transaction(items []dusk.Item) Value {
	return array(len(items), func(i int) Value {
		item := items[i]
		return object(member{"name", text(item.Name)}, member{"count", count(item.Count)}, member{"cost", count(item.Cost)}, member{"units", text(item.Units)})
	})
}
