package model

import (
	"cmp"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An Encoding is a way to carry a value in a container. A printer has a case for each.
type Encoding uint8

// The encodings. Those from [List] on are lists on the wire.
const (
	Notify       Encoding = iota
	Bool                  // a byte that is 0 or 1
	Integer               // from Min to Max, read from any integer container; an enum or duration too
	Ulong                 // all 64 bits of a long; its bounds and values are the int64s with the same bits
	Time                  // a long of nanoseconds
	Float                 // a float or a double
	String                // modified UTF-8
	Bytes                 // of any length
	FixedBytes            // exactly Length bytes
	TileMap               // the map container
	EntityUpdate          // the container of that name
	Transaction           // likewise
	Packed                // the payload of a custom type
	Strings               // repeated strings, in a strings container
	Array                 // repeated numbers, big-endian in a bytes container
	Vector                // the Length floats of a vec2, vec3 or quat, likewise
	List                  // fields that are told apart by their names
	Repeated              // elements that are all named 0
	Indexed               // elements that are named by their indexes
	KeyValue              // keys named 0 and values named 1, by turns
	Messages              // top-level messages, each of which is valid if the list's sender had sent it alone
)

// A Type is what a field holds, and how that travels.
type Type struct {
	Encoding  Encoding
	Container dusk.Type
	Entity    bool // the container's entity variant
	Size      int  // the bytes of the container's value, if that is a number
	Bounds
	Layout // only in a packed type or kind

	Kind   schema.Kind  // the word in the schema, which gives a number's own width
	Enum   *schema.Enum // names the values of an Integer or Ulong
	Struct *Struct      // of List and Packed
	Key    *Type        // of KeyValue
	Elem   *Type        // of Strings, Array, Vector, Repeated, Indexed and KeyValue
	Length int          // of FixedBytes and Vector
}

// A Layout is how a value lies in the bits of a payload.
type Layout struct {
	Packing schema.Packing
	Width   int    // in bits, as [schema.Type.Packing] gives it
	Top     uint64 // the highest distance, if the bits hold one from the lowest value
}

// A Limit is the sort of restriction, a range or a max, that the schema puts on a value.
type Limit uint8

// The limits.
const (
	NoLimit    Limit = iota
	IntRange         // from Min to Max
	FloatRange       // from Low to High
	TextLength       // at most MaxLen bytes of modified UTF-8, or of UTF-8 in a packed type
	Count            // at most MaxLen bytes, items or elements
)

// Bounds are the values that a [Type] takes.
type Bounds struct {
	Limit Limit

	// Min and Max are set for every Bool and Integer. Without an IntRange they
	// are those of its Kind.
	Min, Max        int64
	Low, High, Step float64
	MaxLen          int

	// Narrow says that a number's container can hold values that are out of bounds, as
	// the short that carries a ubyte can. A decoder must then check each.
	Narrow bool
}

// LimitsLength reports whether MaxLen applies.
func (b Bounds) LimitsLength() bool { return b.Limit == TextLength || b.Limit == Count }

// LongestText returns the most bytes that a tagged string may take on the wire.
func (b Bounds) LongestText() int { return cmp.Or(b.MaxLen, scan.MaxStringSize) }

// WithoutID returns t as its plain container carries it.
func (t *Type) WithoutID() *Type {
	plain := *t
	plain.Entity = false
	return &plain
}

// HasEntityVariant reports whether t's container comes both with an id and without.
func (t *Type) HasEntityVariant() bool {
	variant, ok := scan.EntityCode(byte(t.Container))
	return ok && variant != byte(t.Container)
}

// FieldsPerItem returns how much each element adds to the count in t's head, or 0 if
// the head has no count from which their number follows.
func (t *Type) FieldsPerItem() int {
	switch t.Encoding {
	case Strings, Transaction, Repeated:
		return 1
	case KeyValue:
		return 2
	}
	return 0
}

// Innermost returns the type of the elements inside all of t's collections, or t itself.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// IsUnsigned reports whether t is an integer that is never negative. A varint of any
// other type is in zigzag order.
func (t *Type) IsUnsigned() bool { return schema.KindUbyte <= t.Kind && t.Kind <= schema.KindUlong }

// Highest returns an integer's highest value. That of a ulong is the int64 with the same bits.
func (t *Type) Highest() int64 {
	if t.Encoding == Ulong && t.Limit == NoLimit {
		return -1 // all 64 bits
	}
	return t.Max
}

// HasDefaults reports whether an empty t is anything but zero.
func (t *Type) HasDefaults() bool { return t.Struct != nil && t.Struct.HasDefaults }

// LimitsItems reports whether t's elements have a limit, and are no messages of
// their own. They are then checked together with t.
func (t *Type) LimitsItems() bool {
	return (t.Encoding == Strings || t.Encoding == Array || t.Encoding == Vector) && t.Elem.Limit != NoLimit
}

func (r resolver) resolveType(decl *schema.Type) *Type {
	if decl == nil {
		return nil
	}
	t := &Type{
		Encoding:  encodingOf(decl),
		Container: decl.Container(),
		Entity:    decl.Entity,
		Size:      numberSizes[decl.Container()],
		Bounds:    boundsOf(decl),
		Kind:      decl.Kind,
		Key:       r.resolveType(decl.Key),
		Elem:      r.resolveType(decl.Elem),
	}
	switch t.Encoding {
	case Integer, Ulong:
		t.Enum = decl.Enum
	case FixedBytes:
		t.Length = decl.MaxLen
	case List:
		t.Struct = r.lists[decl.List]
	case Packed:
		t.Struct = r.packed[decl.Packed]
	case Vector:
		t.Length = decl.Kind.Components()
		t.Elem = r.resolveType(componentOf(decl))
		t.Bounds = Bounds{} // a range is that of each component
	}
	return t
}

// componentOf returns the type of each float in a Vector.
func componentOf(vector *schema.Type) *schema.Type {
	return &schema.Type{Kind: schema.KindFloat, Ranged: vector.Ranged, Low: vector.Low, High: vector.High, Step: vector.Step}
}

// layOut sets the Layout of t, which was resolved from decl, and of its elements.
func (t *Type) layOut(decl *schema.Type) {
	t.Packing, t.Width = decl.Packing()
	switch t.Packing {
	case schema.PackRanged:
		t.Top = uint64(t.Max) - uint64(t.Min)
	case schema.PackStepped:
		t.Top = wire.Steps(t.High, t.Low, t.Step)
	case schema.PackRepeated:
		t.Elem.layOut(decl.Elem)
	case schema.PackVector:
		t.Elem.layOut(componentOf(decl))
	}
}

var numberSizes = map[dusk.Type]int{
	dusk.TypeByte: 1, dusk.TypeShort: 2, dusk.TypeInt: 4, dusk.TypeLong: 8, dusk.TypeFloat: 4, dusk.TypeDouble: 8,
}

// encodings has every kind but the integers.
var encodings = map[schema.Kind]Encoding{
	schema.KindNotify:       Notify,
	schema.KindBool:         Bool,
	schema.KindFloat:        Float,
	schema.KindDouble:       Float,
	schema.KindTime:         Time,
	schema.KindDuration:     Integer,
	schema.KindString:       String,
	schema.KindBytes:        Bytes,
	schema.KindTileMap:      TileMap,
	schema.KindEntityUpdate: EntityUpdate,
	schema.KindTransaction:  Transaction,
	schema.KindList:         List,
	schema.KindPacked:       Packed,
	schema.KindRepeated:     Repeated,
	schema.KindIndexed:      Indexed,
	schema.KindKeyValue:     KeyValue,
	schema.KindVec2:         Vector,
	schema.KindVec3:         Vector,
	schema.KindQuat:         Vector,
	schema.KindMessages:     Messages,
}

func encodingOf(t *schema.Type) Encoding {
	switch {
	case t.Kind == schema.KindUlong && (!t.Ranged || t.Max < 0):
		return Ulong
	case t.Kind.IsInteger():
		return Integer
	case t.Fixed:
		return FixedBytes
	case t.Kind == schema.KindRepeated && t.Container() == dusk.TypeStrings:
		return Strings
	case t.Kind == schema.KindRepeated && t.Container() == dusk.TypeBytes:
		return Array
	}
	return encodings[t.Kind]
}

func boundsOf(t *schema.Type) Bounds {
	b := Bounds{Min: t.Min, Max: t.Max, Low: t.Low, High: t.High, Step: t.Step, Narrow: t.Ranged}
	switch t.Kind {
	case schema.KindBool, schema.KindUbyte, schema.KindUshort, schema.KindUint:
		b.Narrow = true
	}
	switch {
	case t.Ranged && t.Kind.IsFloat():
		b.Limit = FloatRange
	case t.Ranged:
		b.Limit = IntRange
	case t.MaxLen > 0 && t.Kind == schema.KindString:
		b.Limit = TextLength
		b.MaxLen = t.MaxLen
	case t.MaxLen > 0 && !t.Fixed:
		b.Limit = Count
		b.MaxLen = t.MaxLen
	}
	return b
}
