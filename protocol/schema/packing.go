package schema

import (
	"math/bits"

	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A Packing is how the field of a packed type is laid out in bits. An optional field
// has one bit first, and nothing more if that is 0.
type Packing uint8

// The packings.
const (
	PackWhole    Packing = iota // a bool, or a number at its own width
	PackRanged                  // an integer, as its distance from Min
	PackStepped                 // a float or double, as its distance from Low in steps
	PackCounted                 // a string or bytes: a varint length, and that many bytes
	PackFixed                   // bytes[N], with no length
	PackVarint                  // an integer, time or duration, in LEB128; in zigzag order unless it is unsigned
	PackNested                  // all the fields of another packed type
	PackRepeated                // a count, and that many elements
	PackVector                  // each component, whole or stepped as a float is
	PackQuat                    // as [packed.Composer.Quat] has it
)

// Packing returns how a t is laid out in a packed type, and how many bits it takes there.
// The width of [PackRepeated] is its count's, and that of [PackVector] each component's.
// Where it varies, it is 0.
func (t *Type) Packing() (p Packing, width int) {
	switch k := t.Kind; {
	case t.Fixed:
		return PackFixed, 8 * t.MaxLen
	case k == KindString || k == KindBytes:
		return PackCounted, 0
	case k == KindBool:
		return PackWhole, 1
	case t.Varint:
		return PackVarint, 0
	case k == KindPacked:
		return PackNested, 0
	case k == KindRepeated:
		return PackRepeated, bits.Len(uint(t.MaxLen))
	case k == KindQuat:
		return PackQuat, packed.QuatBits
	case k.isVector():
		component := t.component()
		_, width = component.Packing()
		return PackVector, width
	case k == KindTime:
		return PackWhole, KindLong.Bits()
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
