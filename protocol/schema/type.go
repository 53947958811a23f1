package schema

import (
	"math"

	"github.com/duskmsg/duskmsg/dusk"
)

// A Kind is a type's word in the language.
type Kind uint8

// The kinds.
const (
	KindNotify Kind = iota
	KindBool
	KindByte
	KindShort
	KindInt
	KindLong
	KindUbyte
	KindUshort
	KindUint
	KindUlong
	KindFloat
	KindDouble
	KindTime
	KindDuration
	KindString
	KindBytes
	KindTileMap // map, on its own
	KindEntityUpdate
	KindTransaction
	KindList
	KindPacked
	KindRepeated
	KindIndexed
	KindKeyValue // map<K, V>
	KindVec2
	KindVec3
	KindQuat
	KindMessages // a batch of top-level messages
)

var kinds = [...]struct {
	word      string
	container dusk.Type
	bits      int   // of a number
	min, max  int64 // of an integer
}{
	KindNotify:       {"notify", dusk.TypeNotify, 0, 0, 0},
	KindBool:         {"bool", dusk.TypeByte, 0, 0, 1},
	KindByte:         {"byte", dusk.TypeByte, 8, math.MinInt8, math.MaxInt8},
	KindShort:        {"short", dusk.TypeShort, 16, math.MinInt16, math.MaxInt16},
	KindInt:          {"int", dusk.TypeInt, 32, math.MinInt32, math.MaxInt32},
	KindLong:         {"long", dusk.TypeLong, 64, math.MinInt64, math.MaxInt64},
	KindUbyte:        {"ubyte", dusk.TypeShort, 8, 0, math.MaxUint8},
	KindUshort:       {"ushort", dusk.TypeInt, 16, 0, math.MaxUint16},
	KindUint:         {"uint", dusk.TypeLong, 32, 0, math.MaxUint32},
	KindUlong:        {"ulong", dusk.TypeLong, 64, 0, math.MaxInt64},
	KindFloat:        {"float", dusk.TypeFloat, 32, 0, 0},
	KindDouble:       {"double", dusk.TypeDouble, 64, 0, 0},
	KindTime:         {"time", dusk.TypeLong, 0, math.MinInt64, math.MaxInt64},
	KindDuration:     {"duration", dusk.TypeLong, 64, math.MinInt64, math.MaxInt64},
	KindString:       {"string", dusk.TypeString, 0, 0, 0},
	KindBytes:        {"bytes", dusk.TypeBytes, 0, 0, 0},
	KindTileMap:      {"map", dusk.TypeMap, 0, 0, 0},
	KindEntityUpdate: {"entity-update", dusk.TypeEntityUpdate, 0, 0, 0},
	KindTransaction:  {"transaction", dusk.TypeTransaction, 0, 0, 0},
	KindList:         {"list", dusk.TypeList, 0, 0, 0},
	KindPacked:       {"packed", dusk.TypeInvalid, 0, 0, 0},
	KindRepeated:     {"repeated", dusk.TypeList, 0, 0, 0},
	KindIndexed:      {"indexed", dusk.TypeList, 0, 0, 0},
	KindKeyValue:     {"map", dusk.TypeList, 0, 0, 0},
	KindVec2:         {"vec2", dusk.TypeBytes, 0, 0, 0},
	KindVec3:         {"vec3", dusk.TypeBytes, 0, 0, 0},
	KindQuat:         {"quat", dusk.TypeBytes, 0, 0, 0},
	KindMessages:     {"messages", dusk.TypeList, 0, 0, 0},
	unresolved:       {"invalid", dusk.TypeInvalid, 0, 0, 0},
}

// String returns the kind's word.
func (k Kind) String() string {
	if int(k) >= len(kinds) {
		return "invalid"
	}
	return kinds[k].word
}

// IsInteger reports whether k is one of byte, short, int, long and their
// unsigned twins.
func (k Kind) IsInteger() bool { return KindByte <= k && k <= KindUlong }

// IsFloat reports whether k is float or double.
func (k Kind) IsFloat() bool { return k == KindFloat || k == KindDouble }

// Bits returns the width of a number, or 0 if k is none. Repeated numbers are
// an array of values of that width.
func (k Kind) Bits() int { return kinds[k].bits }

// Components returns how many floats a vec2, vec3 or quat has, and 0 for other kinds.
func (k Kind) Components() int {
	if k < KindVec2 || k > KindQuat {
		return 0
	}
	return 2 + int(k-KindVec2)
}

func (k Kind) isVector() bool { return k == KindVec2 || k == KindVec3 }

// hasFloatRange reports whether the range of a k is from Low to High.
func (k Kind) hasFloatRange() bool { return k.IsFloat() || k.isVector() }

// takesAnyInteger reports whether k is read from any integer container.
func (k Kind) takesAnyInteger() bool { return kinds[k].max != 0 }

// A Type says what a field holds.
type Type struct {
	Kind   Kind // for an enum, its base
	Entity bool // the entity variant

	Enum   *Enum // names the values of an integer, or the indexes of an indexed list
	List   *List
	Packed *Packed
	Key    *Type  // of a key/value map
	Elem   *Type  // of repeated, indexed or a key/value map
	Alias  *Alias // the name that it was written with, if any; the rest is filled in all the same

	// Ranged says that the schema gave a range. Without one, Min and Max are
	// those of the kind, except that a ulong goes on beyond Max. Where
	// a ulong's bound is above the highest long, it is the long with the same bits.
	Ranged          bool
	Min, Max        int64
	Low, High, Step float64 // of a float or double, or each of a vector's; Step only in a packed type or kind
	Varint          bool    // in a packed type or kind, a number near zero takes fewer bits

	// MaxLen bounds the wire bytes of a string or bytes, or the number of
	// elements or items. With 0, only the format does.
	MaxLen int
	Fixed  bool // bytes[N]: the length is exactly MaxLen

	pos     Position
	members *[]*Field // of a batch: the other messages that it may hold
}

// Container returns what carries a t on the wire.
func (t *Type) Container() dusk.Type {
	switch {
	case t.Kind == KindPacked:
		return t.Packed.Code
	case t.Kind == KindRepeated && !t.Elem.Entity && t.Elem.Kind == KindString:
		return dusk.TypeStrings
	case t.Kind == KindRepeated && !t.Elem.Entity && t.Elem.Kind.Bits() > 0:
		return dusk.TypeBytes
	}
	return kinds[t.Kind].container
}

// fits reports whether a reader of t takes this container, whatever its value.
func (t *Type) fits(container dusk.Type, entity bool) bool {
	if entity != (t.Entity || t.Kind == KindEntityUpdate) {
		return false
	}
	switch container {
	case dusk.TypeByte, dusk.TypeShort, dusk.TypeInt, dusk.TypeLong:
		return t.Kind.takesAnyInteger()
	}
	return container == t.Container()
}

// innermost returns the type of the elements inside all of t's collections, or t itself.
func (t *Type) innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// component returns the type of each float in a vector or quaternion.
func (t *Type) component() Type {
	return Type{Kind: KindFloat, Ranged: t.Ranged, Low: t.Low, High: t.High, Step: t.Step}
}
