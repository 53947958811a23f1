package schema

import "github.com/duskmsg/duskmsg/internal/codec/scan"

// Packed types nest, so a few lines can describe a great many fields. These limits keep
// the work of reading one in step with its bits.
const (
	maxNestedFields = 1024
	maxVarintBits   = 80
	unbounded       = 1 << 40
)

// An extent is what a packed field comes to, with all that is nested in it.
type extent struct {
	minBits, maxBits int64
	values           int64 // the most, with every repeated field at its max
	fields           int   // those in the element of a repeated field count once
	depth            int   // of packed types inside it
	secret           bool

	measuring, measured bool
}

// measure finds the extent of p and of the types in it, and refuses one that holds itself
// or is too large. The field is then marked unresolved, so that nothing else walks into it.
func (l *loader) measure(p *Packed, depth int) {
	if p.extent.measured {
		return
	}
	p.extent.measuring = true
	sum := extent{measured: true}
	nested := 0
	for _, f := range p.Fields {
		t := f.Type.innermost()
		if t.Packed != nil && !t.Packed.extent.measuring && depth < maxNesting {
			l.measure(t.Packed, depth+1)
		}
		switch {
		case t.Packed == nil:
		case t.Packed.extent.measuring:
			l.errorf(t.pos, "%s would hold itself, which a packed type can't; declare a list", t.Packed.Name)
			*t = Type{Kind: unresolved}
		case depth >= maxNesting || t.Packed.extent.depth >= maxNesting:
			l.errorf(t.pos, "packed types nest more than %d deep; declare a list for the outer part", maxNesting)
			*t = Type{Kind: unresolved}
		case nested+t.Packed.extent.fields > maxNestedFields:
			l.errorf(t.pos, "the types inside %s have more than %d fields in all; declare a list for the outer part", p.Name, maxNestedFields)
			*t = Type{Kind: unresolved}
		default:
			nested += t.Packed.extent.fields
		}
		e := f.extent()
		sum.minBits += e.minBits
		sum.maxBits = min(sum.maxBits+e.maxBits, unbounded)
		sum.values = min(sum.values+e.values, unbounded)
		sum.fields += 1 + e.fields
		sum.depth = max(sum.depth, e.depth)
		sum.secret = sum.secret || e.secret
	}
	p.extent = sum
}

func (f *Field) extent() extent {
	e := f.Type.extent()
	e.secret = e.secret || f.Secret
	if f.Optional {
		e.minBits = 1
		e.maxBits++
	}
	return e
}

func (t *Type) extent() extent {
	packing, bits := t.Packing()
	width := int64(bits)
	switch {
	case packing == PackNested:
		e := t.Packed.extent
		e.depth++
		return e
	case packing == PackRepeated:
		e := t.Elem.extent()
		e.minBits = width
		count := int64(min(t.MaxLen, scan.MaxItems))
		e.values = min(1+count*e.values, unbounded)
		e.maxBits = min(width+count*e.maxBits, unbounded)
		return e
	case packing == PackCounted && t.MaxLen == 0:
		return extent{values: 1, minBits: 8, maxBits: unbounded}
	case packing == PackCounted:
		return extent{values: 1, minBits: 8, maxBits: maxVarintBits + 8*int64(t.MaxLen)}
	case packing == PackVarint:
		return extent{values: 1, minBits: 8, maxBits: maxVarintBits}
	case packing == PackVector:
		components := int64(t.Kind.Components())
		return extent{values: components, minBits: components * width, maxBits: components * width}
	}
	return extent{values: 1, minBits: width, maxBits: width}
}

// checkPackedType refuses what a field of owner, "packed type" or "kind", can't be.
func (l *loader) checkPackedType(t *Type, owner string) (ok bool) {
	switch k := t.Kind; {
	case k == unresolved:
	case !t.canBePacked():
		l.errorf(t.pos, "the field of a %s is a bool, number, enum, time, duration, string, bytes, vector, quat or packed type, or repeats one; put this one in a list", owner)
	case k.hasFloatRange() && t.Ranged != (t.Step != 0):
		l.errorf(t.pos, "a %v in a %s has both a range and a step, or neither", k, owner)
	case k.hasFloatRange() && t.Ranged && t.floatRange().Err() != nil:
		l.errorf(t.pos, "the step is too small for this range; make it larger, or remove both")
	case k != KindRepeated:
		return true
	case t.Elem.Kind == KindRepeated:
		l.errorf(t.pos, "in a %s, repeated doesn't hold repeated; declare a packed type for the inner one", owner)
	case !l.checkPackedType(t.Elem, owner):
	case t.MaxLen == 0 || t.MaxLen > scan.MaxItems:
		l.errorf(t.pos, "in a %s, repeated needs a max of up to %d, which decides the bits of its count", owner, scan.MaxItems)
	case t.Elem.extent().minBits == 0:
		l.errorf(t.pos, "these elements take no bits, so only their count would be sent; send that as a number")
	default:
		return true
	}
	return false
}

func (t *Type) canBePacked() bool {
	k := t.Kind
	single := k.takesAnyInteger() || k.IsFloat() || k == KindString || k == KindBytes
	return !t.Entity && (single || k.Components() > 0 || k == KindPacked || k == KindRepeated)
}
