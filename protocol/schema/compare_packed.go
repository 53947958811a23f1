package schema

import (
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
)

// packed compares fields by their places, since a packed type has no numbers. A field
// that moved, went or changed its layout shifts all the bits after it, so that is the
// last report. A payload may end before a field that has a default, so only such a
// field can be added, and it must keep its default.
func (c *comparison) packed(oldType, newType *Type, at site) {
	old, new := oldType.Packed, newType.Packed
	if !c.visit(pairing{&old.Decl, &new.Decl, at.toOld}) {
		return
	}
	about := func(f *Field) site { return at.about(new.Name+"."+f.Name, f.Pos) }
	fromOld := oldType.example(at.name)
	for i, before := range old.Fields {
		if j := indexOfField(new.Fields, before.Name); j >= 0 && j != i {
			c.report(about(new.Fields[j]), true, c.old, fromOld, "it moved from place %d to %d; a new peer reads other bits of this, from an old one", i+1, j+1)
			return
		}
		if i >= len(new.Fields) {
			c.report(about(before), true, c.new, newType.example(at.name), "it is gone, but a packed field keeps its place for good; an old peer misses it in this")
			return
		}
		after := new.Fields[i]
		if before.Type.layout() != after.Type.layout() {
			c.report(about(after), true, c.old, fromOld, "its bits changed from %v to %v; a new peer refuses or misreads this from an old one", before.Type, after.Type)
			return
		}
		c.packedValues(oldType, newType, i, about(after))
		if before.Default != nil {
			shorter := oldType.withEntityID((&Packed{Code: old.Code, Fields: old.Fields[:i]}).example(at.name, (*Type).sampleValue))
			if after.Default == nil {
				c.narrowed(about(after), shorter, "it lost its default")
			} else {
				c.defaults(before, after, about(after), shorter)
			}
		}
	}
	for _, added := range new.Fields[len(old.Fields):] {
		if added.Default == nil {
			c.narrowed(about(added), fromOld, "it was added without a default")
		}
	}
}

// layout returns what decides the bits of a packed field, and their meaning.
func (t *Type) layout() Type {
	l := Type{Kind: t.Kind, Ranged: t.Ranged, Min: t.Min, Max: t.Max, Low: t.Low, High: t.High, Step: t.Step}
	switch packing, _ := t.Packing(); packing {
	case PackFixed:
		l.MaxLen = t.MaxLen
	case PackRanged:
		if !t.exceedsLong() {
			l.Kind = KindLong // the range alone decides the bits
		}
	}
	return l
}

// packedValues compares what may be in the field at index i, whose layout is unchanged.
func (c *comparison) packedValues(oldType, newType *Type, i int, at site) {
	old, new := oldType.Packed.Fields[i].Type, newType.Packed.Fields[i].Type
	with := func(t *Type, v Value) dusk.Message {
		return t.withEntityID(t.Packed.example(at.name, func(field *Type) Value {
			if field == t.Packed.Fields[i].Type {
				return v
			}
			return field.sampleValue()
		}))
	}
	longer := func(t *Type, than int) dusk.Message {
		if than >= maxExampleSize {
			return tooLargeExample
		}
		return with(t, Value{Text: strings.Repeat("x", than+1)})
	}
	switch before, after := old.maxLength(), new.maxLength(); {
	case after < before:
		c.narrowed(at, longer(oldType, after), "the greatest length narrowed from %d to %d", before, after)
	case after > before:
		c.widened(at, longer(newType, before), "the greatest length widened from %d to %d", before, after)
	case old.Enum != nil && new.Enum != nil:
		outer := at.wrap
		at.wrap = func(m dusk.Message) dusk.Message {
			v, _ := m.Long()
			return outer(with(oldType, Value{Int: old.nearest(v)}))
		}
		c.enums(old, new, at)
	}
}
