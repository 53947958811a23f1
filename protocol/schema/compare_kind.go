package schema

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

const refused = "; a new authority refuses an old mirror"

// entityKinds compares kinds by number. An authority sends an older mirror only
// the kinds and the leading fields that it knows, so additions pass.
func (c *comparison) entityKinds() {
	for _, old := range c.old.Kinds {
		numbered := slices.IndexFunc(c.new.Kinds, func(k *EntityKind) bool { return k.Number == old.Number })
		named := slices.IndexFunc(c.new.Kinds, func(k *EntityKind) bool { return k.Name == old.Name })
		switch {
		case named >= 0 && named != numbered:
			c.reportKind(c.new.Kinds[named], nil, true, "it moved from %d to %d; an old mirror misses it, or takes another kind for it", old.Number, c.new.Kinds[named].Number)
		case numbered >= 0:
			c.entityKind(old, c.new.Kinds[numbered])
		case old.Create != ByAuthority:
			c.reportKind(old, nil, true, "it is gone; a new authority distrusts an old mirror that creates one")
		default:
			c.reportKind(old, nil, false, "it is gone; give no other kind the number %d while old mirrors remain", old.Number)
		}
	}
}

// entityKind compares who may create and destroy, and then the fields by their places.
func (c *comparison) entityKind(old, new *EntityKind) {
	narrowed := func(f *Field, verb string, before, after Access) {
		if after < before {
			c.reportKind(new, f, true, "%s narrowed from %v to %v; a new authority distrusts an old mirror that tries it", verb, before, after)
		}
	}
	narrowed(nil, "create", old.Create, new.Create)
	narrowed(nil, "destroy", old.Destroy, new.Destroy)

	for i, before := range old.Fields {
		if j := indexOfField(new.Fields, before.Name); j >= 0 && j != i {
			c.reportKind(new, new.Fields[j], true, "it moved from place %d to %d, but the field of a kind keeps its place for good", i+1, j+1)
			return
		}
		if i >= len(new.Fields) {
			c.reportKind(old, before, true, "it is gone, but the field of a kind keeps its place for good; a new authority refuses a checkpoint that has it")
			return
		}
		after := new.Fields[i]
		c.kindField(new, before, after)
		narrowed(after, "write", before.Write, after.Write)
		if before.Private && !after.Private {
			c.reportKind(new, after, false, "it is no longer the owner's alone, so every viewer gets it")
		}
	}
}

// kindField compares all that goes into a kind's sum, for one of its fields.
func (c *comparison) kindField(k *EntityKind, old, new *Field) {
	if change := layoutChange(old, new); change != "" {
		c.reportKind(k, new, true, "%s"+refused, change)
		return
	}
	for before, after := range partsOfBoth(old, new) {
		inside := textIf(after != new, "in %s, ", after.Name)
		switch a, b := before.Type, after.Type; {
		case a.MaxLen != b.MaxLen || (a.Enum == nil) != (b.Enum == nil):
			c.reportKind(k, new, true, "%sits bits changed from %v to %v"+refused, inside, a, b)
		case before.absentValue() != after.absentValue():
			c.reportKind(k, new, true, "%sthe default changed from %s to %s"+refused, inside, before.defaultText(), after.defaultText())
		case a.Enum != nil:
			c.enums(a, b, site{wrap: func(dusk.Message) dusk.Message { return dusk.Message{} }})
		}
	}
}

// reportKind reports a change to k, or to its field f. It has no example message.
func (c *comparison) reportKind(k *EntityKind, f *Field, breaks bool, format string, args ...any) {
	at := site{label: "kind " + k.Name, pos: k.Pos}
	if f != nil {
		at = at.about(k.Name+"."+f.Name, f.Pos)
	}
	c.report(at, breaks, nil, dusk.Message{}, format, args...)
}
