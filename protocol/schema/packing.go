package schema

import "github.com/duskmsg/duskmsg/dusk/packed"

// A Packing is how the field of a packed type is laid out in bits.
type Packing uint8

// The packings.
const (
	PackWhole   Packing = iota // a bool, or a number at its own width
	PackRanged                 // an integer, as its distance from Min
	PackStepped                // a float or double, as its distance from Low in steps
	PackCounted                // a string or bytes: a varint length, and that many bytes
	PackFixed                  // bytes[N], with no length
)

// canBePacked reports whether the field of a packed type or a kind may be a t.
func (t *Type) canBePacked() bool {
	k := t.Kind
	return !t.Entity && (k.Bits() > 0 || k == KindBool || k == KindString || k == KindBytes)
}

// Packing returns how a t is laid out in a packed type, and how many bits it takes
// there. For [PackCounted] that varies, and the width is 0.
func (t *Type) Packing() (p Packing, width int) {
	switch k := t.Kind; {
	case t.Fixed:
		return PackFixed, 8 * t.MaxLen
	case k == KindString || k == KindBytes:
		return PackCounted, 0
	case k == KindBool:
		return PackWhole, 1
	case t.Ranged && k.IsFloat():
		return PackStepped, t.floatRange().Bits()
	case t.Ranged:
		return PackRanged, t.intRange().Bits()
	}
	return PackWhole, t.Kind.Bits()
}

func (t *Type) intRange() packed.IntRange {
	if t.Kind == KindUlong {
		return packed.NewUintRange(uint64(t.Min), uint64(t.Max))
	}
	return packed.NewIntRange(t.Min, t.Max)
}

func (t *Type) floatRange() packed.FloatRange { return packed.NewFloatRange(t.Low, t.High, t.Step) }
