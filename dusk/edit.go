package dusk

import (
	"encoding/binary"
	"slices"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// With returns list m with these fields. Each replaces the field of its name,
// in place, or else is appended. All other fields are kept, known or not.
//
// Where a name repeats, all of m's fields of that name give way to all of the
// new ones, which stand where the first did.
func (m Message) With(fields ...Message) Message {
	if m.Type() != TypeList {
		return m.notList()
	}
	size := int64(len(m.wire))
	for _, f := range fields {
		if err := f.fitsBelow(1); err != nil {
			return Invalid(wire.In(m.Name(), err))
		}
		size += int64(len(f.wire))
	}
	if size > scan.MaxSize {
		return Invalid(tooLarge(m.Name()))
	}

	given := group(fields)
	out := m.rewrite(int(size))
	var replaced [256]bool
	for f := range m.Fields() {
		for next := given.take(f.Name()); next.wire != ""; next = given.take(f.Name()) {
			out.add(next)
			replaced[f.Name()] = true
		}
		if !replaced[f.Name()] {
			out.add(f)
		}
	}
	for _, f := range fields {
		if !replaced[f.Name()] {
			out.add(f)
		}
	}
	return out.message()
}

// Without returns list m without any field that has one of these names.
func (m Message) Without(names ...Name) Message {
	var keep [256]bool
	for name := range keep {
		keep[name] = true
	}
	for _, name := range names {
		keep[name] = false
	}
	return m.only(&keep)
}

// Diff returns list new with only the fields that differ from old's, or that
// old lacks. Fields are compared whole, and those that share a name together.
// Its [Message.Len] is 0 if nothing changed.
//
// Absence means "unchanged", so a field can't be taken away: if new lacks one
// of old's, the result is invalid, with [ErrMissing].
func Diff(old, new Message) Message {
	for _, m := range [...]Message{old, new} {
		if m.Type() != TypeList {
			return Message{err: m.mismatch("list")}
		}
	}
	before := group(slices.AppendSeq(make([]Message, 0, old.Len()), old.Fields()))
	var present, differs [256]bool
	for f := range new.Fields() {
		present[f.Name()] = true
		if !f.Equal(before.take(f.Name())) {
			differs[f.Name()] = true
		}
	}
	for _, f := range before.fields {
		if !present[f.Name()] {
			return Message{err: new.Get(f.Name()).trail.errorf(ErrMissing, "the old message has this field")}
		}
		if before.take(f.Name()).wire != "" {
			differs[f.Name()] = true
		}
	}
	return new.only(&differs)
}

// only returns list m with the fields whose names are marked.
func (m Message) only(names *[256]bool) Message {
	if m.Type() != TypeList {
		return m.notList()
	}
	size := scan.HeaderSize + 2 + scan.IDSize
	for f := range m.Fields() {
		if names[f.Name()] {
			size += len(f.wire)
		}
	}
	out := m.rewrite(size)
	for f := range m.Fields() {
		if names[f.Name()] {
			out.add(f)
		}
	}
	return out.message()
}

// A grouping hands out fields by name, each once and in their order.
type grouping struct {
	fields []Message
	first  [256]int32 // 1 + the index of the next field of each name, or 0
	after  []int32    // the same for the field after each; nil if no name repeats
}

func group(fields []Message) (g grouping) {
	g.fields = fields
	for i, f := range slices.Backward(fields) {
		if later := g.first[f.Name()]; later != 0 {
			if g.after == nil {
				g.after = make([]int32, len(fields))
			}
			g.after[i] = later
		}
		g.first[f.Name()] = int32(i + 1)
	}
	return g
}

// take returns the next field of this name, or a missing Message.
func (g *grouping) take(name Name) Message {
	i := g.first[name] - 1
	if i < 0 {
		return Message{}
	}
	g.first[name] = 0
	if g.after != nil {
		g.first[name] = g.after[i]
	}
	return g.fields[i]
}

// A rewrite is a list with the name and id of another, and new fields.
type rewrite struct {
	of    Message
	b     []byte
	count int
}

func (m Message) rewrite(size int) rewrite {
	return rewrite{of: m, b: append(make([]byte, 0, size), m.wire[0], m.wire[1], 0, 0)}
}

func (r *rewrite) add(field Message) {
	r.b = append(r.b, field.wire...)
	r.count++
}

func (r *rewrite) message() Message {
	if id, ok := r.of.EntityID(); ok {
		r.b = binary.BigEndian.AppendUint64(r.b, uint64(id))
	}
	return adopt(wire.EndList(r.b, 0, r.count))
}
