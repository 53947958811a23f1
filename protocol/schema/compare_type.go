package schema

import (
	"cmp"
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// family returns one kind for all those whose values mean the same.
func (t *Type) family() Kind {
	if t.Kind.IsInteger() || t.Kind == KindBool {
		return KindLong
	}
	return t.Kind
}

// readsLike reports whether a reader of t takes the container of other, and gives
// it the same meaning.
func (t *Type) readsLike(other *Type) bool {
	switch {
	case t.Entity != other.Entity || t.family() != other.family():
		return false
	case t.family() == KindLong:
		// The upper half of a ulong is negative on the wire.
		return !(t.exceedsLong() && other.hasNegatives() || other.exceedsLong() && t.hasNegatives())
	case t.Container() != other.Container():
		return false
	case t.Kind == KindRepeated && t.Container() == dusk.TypeBytes:
		return t.Elem.Kind == other.Elem.Kind // an array has no tags, so it can't widen
	}
	return true
}

// types compares two versions of the type at a site. If the container or its meaning
// changed, that is the one report. Otherwise it compares their limits, and then what
// is inside them.
func (c *comparison) types(old, new *Type, at site) {
	if !old.readsLike(new) {
		example := old.example(at.name)
		if old.family() == KindLong && (old.exceedsLong() || old.hasNegatives()) {
			example = old.exampleWithValue(at.name, Value{Int: old.nearest(-1)})
		}
		c.report(at, true, c.old, example, "the container changed from %s to %s; a new peer refuses or misreads this from an old one", old.nameAndContainer(), new.nameAndContainer())
		return
	}
	if old.Enum != nil && new.Enum != nil {
		c.enums(old, new, at)
	}
	c.lengths(old, new, at)
	switch {
	case old.family() == KindLong || old.Kind.hasFloatRange():
		c.ranges(old, new, at)
	case old.Kind == KindList:
		outer := at.wrap
		at.wrap = func(m dusk.Message) dusk.Message { return outer(new.withEntityID(m)) }
		c.lists(old.List, new.List, at)
	case old.Kind == KindPacked:
		c.packed(old, new, at)
	case old.Kind == KindKeyValue:
		key := at
		key.name = 0
		key.wrap = func(m dusk.Message) dusk.Message { return at.wrap(old.exampleHolding(at.name, m, old.Elem.example(1))) }
		c.types(old.Key, new.Key, key)
		c.types(old.Elem, new.Elem, at.valueOf(old))
	case old.Elem != nil:
		c.types(old.Elem, new.Elem, at.inside(old, 0))
	}
}

// nameAndContainer names t, and also its container if t is a declared type.
func (t *Type) nameAndContainer() string {
	return t.String() + textIf(t.Packed != nil || t.List != nil || t.Enum != nil, " (%v)", t.Container())
}

func (c *comparison) enums(old, new *Type, at site) {
	if !c.visit(pairing{old: &old.Enum.Decl, new: &new.Enum.Decl}) {
		return
	}
	entries := func(t *Type) (all []entry) {
		for _, v := range t.Enum.Values {
			example := func() dusk.Message {
				if t.Kind == KindIndexed {
					return t.exampleHolding(at.name, t.Elem.example(dusk.Name(v.Number)))
				}
				return t.exampleWithValue(at.name, Value{Int: v.Number})
			}
			all = append(all, entry{v.Name, v.Number, t.Enum.Base, at.about(t.Enum.Name+"."+v.Name, v.Pos), example})
		}
		return all
	}
	c.numbers(entries(old), entries(new), old.Enum.Reserved, new.Enum.Reserved, func(int, int) {})
}

func (c *comparison) ranges(old, new *Type, at site) {
	if v, ok := old.valueOutside(new); ok {
		c.narrowed(at, old.exampleWithValue(at.name, v), "the range narrowed from %s to %s", old.rangeText(), new.rangeText())
	} else if v, ok := new.valueOutside(old); ok && old.Ranged {
		c.widened(at, new.exampleWithValue(at.name, v), "the range widened from %s to %s", old.rangeText(), new.rangeText())
	} else if ok {
		c.report(at, false, c.new, new.exampleWithValue(at.name, v), "it widened from %v to %v; old readers refuse values outside %s, such as this", old.Kind, new.Kind, old.rangeText())
	}
}

// valueOutside returns a number that t allows and other doesn't, if there is one.
func (t *Type) valueOutside(other *Type) (Value, bool) {
	if !t.Kind.hasFloatRange() {
		v, ok := t.integerOutside(other)
		return Value{Int: v}, ok
	}
	for _, v := range []Value{{Float: t.High}, {Float: t.Low}, {Float: math.Inf(1)}} {
		if t.checkRange(v) == nil && other.checkRange(v) != nil {
			return v, true
		}
	}
	return Value{}, false
}

func (t *Type) rangeText() string {
	switch {
	case !t.Kind.hasFloatRange():
		return t.Kind.integerText(t.values().First) + ".." + t.Kind.integerText(t.values().Last)
	case t.Ranged:
		return fmt.Sprintf("%v..%v", t.Low, t.High)
	}
	return "any number"
}

func (c *comparison) lengths(old, new *Type, at site) {
	before, after := old.maxLength(), new.maxLength()
	switch {
	case new.Fixed && (!old.Fixed || before != after):
		length := before
		if !old.Fixed {
			length = 0
		}
		c.narrowed(at, old.exampleWithLength(at.name, length), "the length changed from %v to %v", old, new)
	case after < before && old.Fixed:
		c.narrowed(at, old.example(at.name), "the length changed from %v to %v", old, new)
	case after < before:
		c.narrowed(at, old.exampleWithLength(at.name, after+1), "the greatest length narrowed from %d to %d", before, after)
	case after > before:
		c.widened(at, new.exampleWithLength(at.name, before+1), "the greatest length widened from %d to %d", before, after)
	case old.Fixed && !new.Fixed:
		c.widened(at, new.exampleWithLength(at.name, 0), "the length changed from %v to %v", old, new)
	}
}

// maxLength returns the greatest length of t that the schema, the format and the
// default limit allow.
func (t *Type) maxLength() int {
	limit := scan.MaxItems
	switch container := t.Container(); {
	case container == dusk.TypeString:
		limit = scan.MaxStringSize
	case container == dusk.TypeStrings:
		limit = scan.MaxStrings
	case t.Kind == KindBytes || t.Kind.Components() > 0:
		limit = scan.DefaultSize
	case container == dusk.TypeBytes:
		limit = scan.DefaultSize / (t.Elem.Kind.Bits() / 8)
	case t.Kind == KindIndexed:
		limit = math.MaxUint8 + 1
	case t.Kind == KindKeyValue && t.Key.Fixed && t.Key.MaxLen == 1:
		limit = math.MaxUint8 + 1
	case t.Kind == KindKeyValue:
		limit = scan.MaxItems / 2
	}
	return min(cmp.Or(t.MaxLen, limit), limit)
}

func (c *comparison) narrowed(at site, example dusk.Message, format string, args ...any) {
	c.report(at, true, c.old, example, format+"; a new peer refuses this from an old one", args...)
}
