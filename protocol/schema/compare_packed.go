package schema

import (
	"fmt"
	"iter"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
)

// packed compares fields by their places, since a packed type has no numbers. A field
// that moved, went or changed its layout shifts all the bits after it, so that is the
// last report. A payload may end before a field that is optional or repeated, or has a
// default, so only such a field can be added, and it must keep its default.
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
		if change := layoutChange(before, after); change != "" {
			c.report(about(after), true, c.old, fromOld, "%s; a new peer refuses or misreads this from an old one", change)
			return
		}
		if before.extent().secret && !after.extent().secret {
			c.report(about(after), false, nil, dusk.Message{}, "it is no longer secret, so dumps and logs show it")
		}
		for oldPart, newPart := range partsOfBoth(before, after) {
			c.packedValues(oldType, newType, oldPart.Type, newPart.Type, about(after))
		}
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
		if !added.MayBeMissing() {
			c.narrowed(about(added), fromOld, "it was added without a default")
		}
	}
}

// partsOfBoth walks two versions of a packed field side by side: the fields themselves,
// and then their elements and nested fields, as far as both have them.
func partsOfBoth(old, new *Field) iter.Seq2[*Field, *Field] {
	var walk func(old, new *Field, yield func(_, _ *Field) bool) bool
	walk = func(old, new *Field, yield func(_, _ *Field) bool) bool {
		if !yield(old, new) {
			return false
		}
		oldParts, newParts := old.parts(), new.parts()
		for i := range min(len(oldParts), len(newParts)) {
			if !walk(oldParts[i], newParts[i], yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(_, _ *Field) bool) { walk(old, new, yield) }
}

// parts returns the fields that are nested in f, or one that stands for its elements.
func (f *Field) parts() []*Field {
	switch f.Type.Kind {
	case KindPacked:
		return f.Type.Packed.Fields
	case KindRepeated:
		return []*Field{{Decl: f.Decl, Type: f.Type.Elem}}
	}
	return nil
}

// layoutChange describes the first difference between the bits of two versions of a
// packed field, or returns "".
func layoutChange(old, new *Field) string {
	for before, after := range partsOfBoth(old, new) {
		whose := "its bits"
		if after != new {
			whose = "the bits of " + after.Name
		}
		oldParts, newParts := before.parts(), after.parts()
		switch {
		case before.Optional != after.Optional || before.Type.layout() != after.Type.layout():
			return fmt.Sprintf("%s changed from %s to %s", whose, before.typeText(), after.typeText())
		case len(oldParts) != len(newParts):
			return fmt.Sprintf("%v had %d fields and has %d, but a packed type inside another can't change", after.Type, len(oldParts), len(newParts))
		}
		for i, part := range oldParts {
			if j := indexOfField(newParts, part.Name); j >= 0 && j != i {
				return fmt.Sprintf("%s moved from place %d to %d in %v", part.Name, i+1, j+1, after.Type)
			}
		}
	}
	return ""
}

// layout returns what decides the bits of a packed field, and their meaning, less its parts.
func (t *Type) layout() Type {
	l := Type{Kind: t.Kind, Ranged: t.Ranged, Min: t.Min, Max: t.Max, Low: t.Low, High: t.High, Step: t.Step, Varint: t.Varint}
	switch packing, width := t.Packing(); packing {
	case PackFixed, PackRepeated:
		l.MaxLen = width
	case PackRanged:
		if !t.exceedsLong() {
			l.Kind = KindLong // the range alone decides the bits
		}
	}
	return l
}

// packedValues compares what may be in one part of a packed type, whose layout is unchanged.
func (c *comparison) packedValues(oldType, newType, old, new *Type, at site) {
	with := func(t *Type, v Value) dusk.Message {
		part := new
		if t == oldType {
			part = old
		}
		return t.withEntityID(t.Packed.example(at.name, func(field *Type) Value {
			if field == part {
				return v
			}
			return field.sampleValue()
		}))
	}
	longer := func(t *Type, than int) dusk.Message {
		if than >= maxExampleSize {
			return tooLargeExample
		}
		return with(t, Value{Int: int64(than + 1), Text: strings.Repeat("x", than+1)})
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
