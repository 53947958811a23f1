package schema

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

// A Change is a difference between two versions of a schema that matters to peers.
type Change struct {
	Pos    Position // in the new schema, or in the old for something that is gone
	Breaks bool     // if not, it is only worth knowing
	Text   string

	// Example is a message that shows the change, as Text describes. Its Sender is
	// one of the two schemas. A note, or a change to a kind, may have neither.
	// An example that would be out of proportion is not built: its error is
	// [dusk.ErrTooLarge].
	Example dusk.Message
	Sender  *Schema
}

func (c Change) String() string {
	if c.Breaks {
		return fmt.Sprintf("%v: break: %s", c.Pos, c.Text)
	}
	return fmt.Sprintf("%v: note: %s", c.Pos, c.Text)
}

// Compare returns the changes from old to new that break peers of old, and notes
// on some that don't. Messages and fields are matched by number, so adding and
// renaming them change nothing.
//
// It takes servers to be upgraded before their clients: a client's message may
// widen its bounds, with a note. Nothing else depends on the order of upgrades.
func Compare(old, new *Schema) []Change {
	c := &comparison{
		old:      old,
		new:      new,
		compared: map[pairing]bool{},
		entered:  map[scopes]bool{},
		reached:  map[*Decl]bool{},
		reported: map[string]bool{},
	}
	c.messages()
	c.inputs()
	c.entityKinds()
	// A type that no message uses may still be stored, or sent by hand.
	for _, before := range old.Lists {
		if i := slices.IndexFunc(new.Lists, func(l *List) bool { return l.Name == before.Name }); i >= 0 && !c.reached[&before.Decl] {
			c.lists(before, new.Lists[i], site{wrap: unwrapped, toOld: true})
		}
	}
	for _, before := range old.Packed {
		if i := slices.IndexFunc(new.Packed, func(p *Packed) bool { return p.Name == before.Name }); i >= 0 && !c.reached[&before.Decl] {
			after := new.Packed[i]
			c.types(&Type{Kind: KindPacked, Packed: before}, &Type{Kind: KindPacked, Packed: after},
				site{label: after.Name, pos: after.Pos, wrap: unwrapped, toOld: true})
		}
	}
	return c.changes
}

// A comparison walks two schemas side by side, from each message down to its numbers
// and strings. At each step it matches the old parts with the new, by number or, in a
// packed type or a kind, by place. It then asks whether one version can send something
// that the other refuses or misreads.
//
// If so, it builds a small value that shows it, such as the first number outside the
// new range. The walk carries a [site], which knows how to wrap that value in all the
// lists around it, so that the report has a whole message.
type comparison struct {
	old, new *Schema
	changes  []Change
	compared map[pairing]bool // so that the walk ends, though a list may hold itself
	entered  map[scopes]bool  // likewise, for the walk of inputs
	reached  map[*Decl]bool   // the old types that the walk has come to
	reported map[string]bool  // so that a type in many messages gives each change once

	examplesSize int // of those in changes
}

// maxExamplesSize is the size at which a comparison stops keeping examples.
const maxExamplesSize = 16 << 20

// A pairing is two versions of a list, enum or packed type, and who receives them.
type pairing struct {
	old, new *Decl
	toOld    bool
}

// visit records that a pair is being compared, and reports whether it is the first time.
func (c *comparison) visit(p pairing) (first bool) {
	first = !c.compared[p]
	c.compared[p] = true
	c.reached[p.old] = true
	return first
}

// A site is a place in a message that both versions have.
type site struct {
	label string
	pos   Position
	name  dusk.Name
	toOld bool // an old peer receives it

	// wrap turns a message for this place into a top-level one.
	wrap func(dusk.Message) dusk.Message
}

func unwrapped(m dusk.Message) dusk.Message { return m }

// inside returns the site of a field or element of the t at s.
func (s site) inside(t *Type, name dusk.Name) site {
	inner := s
	inner.name = name
	inner.wrap = func(m dusk.Message) dusk.Message { return s.wrap(t.exampleHolding(s.name, m)) }
	return inner
}

// valueOf returns the site of a value of the key/value map t at s.
func (s site) valueOf(t *Type) site {
	value := s
	value.name = 1
	value.wrap = func(m dusk.Message) dusk.Message { return s.wrap(t.exampleHolding(s.name, t.Key.example(0), m)) }
	return value
}

// about returns s with the label and position that a report gives.
func (s site) about(label string, pos Position) site {
	s.label = label
	s.pos = pos
	return s
}

func (c *comparison) report(at site, breaks bool, sender *Schema, example dusk.Message, format string, args ...any) {
	change := Change{Pos: at.pos, Breaks: breaks, Text: at.label + ": " + fmt.Sprintf(format, args...), Sender: sender}
	if c.reported[change.String()] {
		return
	}
	c.reported[change.String()] = true
	switch {
	case sender == nil:
	case c.examplesSize >= maxExamplesSize:
		change.Example = tooLargeExample
	default:
		change.Example = at.wrap(example)
		c.examplesSize += len(change.Example.Wire())
	}
	c.changes = append(c.changes, change)
}

// messages compares what the server sends, and then what the client does.
func (c *comparison) messages() {
	for _, from := range []Direction{FromServer, FromClient} {
		sent := func(s *Schema) []*Field {
			return slices.DeleteFunc(slices.Clone(s.Messages), func(m *Field) bool { return m.From != Either && m.From != from })
		}
		top := func(m *Field) site {
			return site{label: "message " + m.Name, pos: m.Pos, name: m.Number, wrap: unwrapped, toOld: from == FromServer || m.From == Either}
		}
		old := slices.DeleteFunc(sent(c.old), func(m *Field) bool {
			other := c.new.Message(m.Number, Either)
			lostDirection := other != nil && c.new.Message(m.Number, from) == nil
			if lostDirection {
				c.report(top(other), true, c.old, m.Type.example(m.Number), "the %v may no longer send it; a new peer refuses this from an old one", from)
			}
			return lostDirection
		})
		for _, m := range sent(c.new) {
			gainedDirection := c.old.Message(m.Number, Either) != nil && c.old.Message(m.Number, from) == nil
			if gainedDirection {
				c.report(top(m), true, c.new, m.Type.example(m.Number), "the %v may now send it; an old peer refuses this from a new one", from)
			}
		}
		c.fields(old, sent(c.new), c.old.Reserved, c.new.Reserved, top)
	}
}

// fields compares the messages of two schemas, or the fields of two lists.
func (c *comparison) fields(old, new []*Field, oldReserved, newReserved []Span, siteOf func(*Field) site) {
	entries := func(fields []*Field) (all []entry) {
		for _, f := range fields {
			example := func() dusk.Message { return f.Type.example(f.Number) }
			all = append(all, entry{f.Name, int64(f.Number), KindLong, siteOf(f), example})
		}
		return all
	}
	c.numbers(entries(old), entries(new), oldReserved, newReserved, func(i, j int) {
		before, after := old[i], new[j]
		at := siteOf(after)
		if before.Secret && !after.Secret {
			c.report(at, false, nil, dusk.Message{}, "it is no longer secret, so dumps and logs show it")
		}
		c.traffic(before, after, at)
		c.types(before.Type, after.Type, at)
	})
}

// traffic compares how sessions treat two versions of a message.
func (c *comparison) traffic(old, new *Field, at site) {
	switch batch := c.batchBeyondBurst(old, new); {
	case (old.Call == nil) != (new.Call == nil):
		c.report(at, true, c.old, old.Type.example(old.Number), "it is a call in only one version; one end waits for a reply that the other doesn't give")
	case batch != nil:
		c.report(at, true, c.old, old.exampleCopies(batch.Number, new.Burst+1),
			"its burst narrowed to %d; a new server refuses a batch that has more, as this from an old client does", new.Burst)
	case new.Rate != 0 && (old.Rate == 0 || new.Rate < old.Rate || new.Burst < old.Burst):
		c.report(at, false, nil, dusk.Message{}, "its rate narrowed to %v a second, after a burst of %d; an old peer that sends more is held back", new.Rate, new.Burst)
	}
	if old.Channel != new.Channel || old.Priority != new.Priority {
		c.report(at, false, nil, dusk.Message{}, "its channel or priority changed, and with that the messages among which it keeps its order")
	}
}

// batchBeyondBurst returns a batch in which an old client may send more of a message than
// its new burst, or nil if there is none.
func (c *comparison) batchBeyondBurst(old, new *Field) *Field {
	narrowed := new.Rate != 0 && (old.Rate == 0 || new.Burst < old.Burst)
	if !narrowed || old.From == FromServer || c.old.StandsAlone(old.Number) {
		return nil
	}
	for _, m := range c.old.Messages {
		if m != old && m.Type.Kind == KindMessages && m.From != FromServer && m.Type.maxLength() > new.Burst {
			return m
		}
	}
	return nil
}

// An entry is a message, field or enum value, with an example of it.
type entry struct {
	name    string
	number  int64
	kind    Kind // of number
	site    site
	example func() dusk.Message // called only for a report
}

func (e entry) numberText() string { return e.kind.integerText(e.number) }

// numbers checks that no number changes its meaning, and calls same with the
// indexes of each that both versions have. A number with a new name counts as renamed,
// unless either name has another number in the other version: then it is reused.
func (c *comparison) numbers(old, new []entry, oldReserved, newReserved []Span, same func(i, j int)) {
	byNumber := map[int64]int{}
	byName := map[string]int{}
	for j, e := range new {
		byNumber[e.number] = j
		byName[e.name] = j
	}
	oldNames := map[string]bool{}
	for _, e := range old {
		oldNames[e.name] = true
	}
	for i, before := range old {
		j, kept := byNumber[before.number]
		moved, named := byName[before.name]
		switch {
		case kept && new[j].name != before.name && (named || oldNames[new[j].name]):
			c.report(new[j].site, true, c.old, before.example(),
				"number %s is reused: it was %s; a new peer takes this, from an old one, for %s", before.numberText(), before.name, new[j].name)
		case kept:
			same(i, j)
		case !isReserved(newReserved, before.number):
			at := before.site
			if named {
				at = at.about(new[moved].site.label, new[moved].site.pos)
			}
			c.report(at, true, c.old, before.example(),
				"number %s is gone, and free to be reused; add \"reserved %[1]s\", since old peers still send this", before.numberText())
		case named:
			c.report(new[moved].site, false, nil, dusk.Message{}, "it moved from %s to %s, so each version ignores the other's", before.numberText(), new[moved].numberText())
		}
	}
	for _, after := range new {
		if isReserved(oldReserved, after.number) {
			c.report(after.site, true, c.new, after.example(),
				"number %s is reused: it was reserved; an older peer takes this for what the number once meant", after.numberText())
		}
	}
}

// lists compares two versions of the list at a site. The site's wrap takes the plain variant.
func (c *comparison) lists(old, new *List, at site) {
	if !c.visit(pairing{&old.Decl, &new.Decl, at.toOld}) {
		return
	}
	t := &Type{Kind: KindList, List: new}
	c.fields(old.Fields, new.Fields, old.Reserved, new.Reserved, func(f *Field) site {
		return at.inside(t, f.Number).about(new.Name+"."+f.Name, f.Pos)
	})
	for i, before := range old.Fields {
		after := new.Field(before.Number)
		if after == nil {
			continue
		}
		here := at.about(new.Name+"."+after.Name, after.Pos)
		c.defaults(before, after, here, t.exampleHolding(at.name))
		c.addedDefaults(before, after, here, t.exampleHolding(at.name))
		for _, earlier := range old.Fields[:i] {
			if other := new.Field(earlier.Number); other != nil {
				c.oneofs([2]*Field{earlier, before}, [2]*Field{other, after}, here)
			}
		}
	}
}

// defaults compares what a field is when absent, as it is in example.
func (c *comparison) defaults(old, new *Field, at site, example dusk.Message) {
	if old.absentValue() != new.absentValue() && old.Type.family() == new.Type.family() {
		c.report(at, true, c.old, example, "the default changed; where the field is absent, as here, an old peer reads %s and a new one %s",
			old.defaultText(), new.defaultText())
	}
}

// addedDefaults compares a packed type that is absent from a list, as it is in example. It
// then has the defaults of its fields, so it changes if one of them gains a default.
func (c *comparison) addedDefaults(old, new *Field, at site, example dusk.Message) {
	if old.Optional || new.Optional || old.Type.Kind != KindPacked || new.Type.Kind != KindPacked {
		return
	}
	oldParts, newParts := old.parts(), new.parts()
	for i := range min(len(oldParts), len(newParts)) {
		inner := at.about(at.label+"."+newParts[i].Name, newParts[i].Pos)
		if oldParts[i].Default == nil {
			c.defaults(oldParts[i], newParts[i], inner, example)
		}
		c.addedDefaults(oldParts[i], newParts[i], inner, example)
	}
}

// oneofs checks that two fields may go together in both versions, or in neither.
func (c *comparison) oneofs(old, new [2]*Field, at site) {
	exclusive := func(pair [2]*Field) bool { return pair[0].Oneof != "" && pair[0].Oneof == pair[1].Oneof }
	both := func(pair [2]*Field) dusk.Message {
		return dusk.List(at.name, pair[0].Type.example(pair[0].Number), pair[1].Type.example(pair[1].Number))
	}
	switch {
	case !exclusive(old) && exclusive(new):
		c.report(at, true, c.old, both(old), "it is now in a oneof with %s; a new peer refuses this from an old one", new[0].Name)
	case exclusive(old) && !exclusive(new):
		c.widened(at, both(new), "it is no longer in a oneof with %s", new[0].Name)
	}
}

// widened reports that a new peer can send what an old one refuses.
func (c *comparison) widened(at site, example dusk.Message, format string, args ...any) {
	if at.toOld {
		c.report(at, true, c.new, example, format+"; an old peer refuses this from a new one", args...)
	} else {
		c.report(at, false, c.new, example, format+"; upgrade servers first, since an old one refuses this from a new client", args...)
	}
}
