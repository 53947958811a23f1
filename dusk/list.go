package dusk

import (
	"encoding/binary"
	"iter"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Get returns the first field of list m that has this name. If there is none,
// the result is missing. Calls chain: m.Get(a).Get(b).Text().
//
// Get walks the list. To read many fields of a wide one, use [Message.Fields]
// or [Message.Index].
func (m Message) Get(name Name) Message {
	if m.Type() != TypeList {
		return m.notList()
	}
	inside := m.trail.then(m.Name())
	if start, end := scan.Find(m.bytes(), byte(name)); end > 0 {
		return Message{wire: m.wire[start:end], trail: inside}
	}
	return Message{trail: inside.then(name)}
}

// notList returns what a list's method gives for m, which isn't one.
func (m Message) notList() Message {
	if m.wire == "" {
		return m
	}
	return Message{err: m.mismatch("list")}
}

// Has reports whether m is a list with a field of this name.
func (m Message) Has(name Name) bool { return m.Type() == TypeList && m.Get(name).wire != "" }

// Len returns the number of fields in a list, of strings in a strings message,
// or of items in a transaction. For anything else it returns 0.
func (m Message) Len() int {
	switch m.Type() {
	case TypeList, TypeStrings, TypeTransaction:
		return int(binary.BigEndian.Uint16(m.body()))
	}
	return 0
}

// Fields yields the fields of list m, in order. If m is missing it yields
// nothing, and for any other failure one invalid Message.
//
// To visit the fields of fields too, use [Message.Walk]: a list doesn't carry
// its length, so Fields measures a nested one anew at each level.
func (m Message) Fields() iter.Seq[Message] {
	// With only one call of yield, the compiler puts the caller's loop body here.
	return func(yield func(Message) bool) {
		common, left, fields := m.startFields()
		for start := 0; left > 0; left-- {
			end := scan.FieldEnd(fields, start, left)
			if !yield(Message{wire: fields[start:end], trail: common.trail, err: common.err}) {
				return
			}
			start = end
		}
	}
}

// startFields returns how many messages Fields yields, their bytes, and what
// they have in common.
func (m Message) startFields() (common Message, count int, fields string) {
	switch {
	case m.Type() == TypeList:
		count, data := scan.Fields(m.bytes())
		return Message{trail: m.trail.then(m.Name())}, count, view.String(data)
	case m.missing():
		return m, 0, ""
	}
	return m.notList(), 1, scan.NoField
}

// Walk yields m and every message inside it, each list before its fields, with
// the number of lists that lie between: 0 for m, 1 for its fields, and so on.
// It takes time in step with m's size, however deep m is. If m is missing it
// yields nothing, and if m is otherwise invalid, m.
func (m Message) Walk() iter.Seq2[int, Message] {
	return func(yield func(int, Message) bool) {
		if m.wire == "" {
			if !m.missing() {
				yield(0, m)
			}
			return
		}
		trails := append(make([]trail, 0, 8), m.trail)
		for depth, b := range scan.Walk(m.bytes()) {
			field := Message{wire: view.String(b), trail: trails[depth]}
			if field.Type() == TypeList {
				trails = append(trails[:depth+1], field.trail.then(field.Name()))
			}
			if !yield(depth, field) {
				return
			}
		}
	}
}

// An Index finds the fields of one list without walking it. It is about 1 KiB,
// and meant to live on the stack.
type Index struct {
	list  Message
	start [256]uint32 // of the first field of each name, or 0
}

// Index walks list m once, and returns where its fields are.
func (m Message) Index() (x Index) {
	x.list = m
	if m.Type() != TypeList {
		return x
	}
	start := scan.HeaderSize + 2
	for f := range m.Fields() {
		if x.start[f.Name()] == 0 {
			x.start[f.Name()] = uint32(start)
		}
		start += len(f.wire)
	}
	return x
}

// Get returns what [Message.Get] does.
func (x *Index) Get(name Name) Message {
	if x.list.Type() != TypeList {
		return x.list.notList()
	}
	inside := x.list.trail.then(x.list.Name())
	if x.start[name] == 0 {
		return Message{trail: inside.then(name)}
	}
	rest := x.list.bytes()[x.start[name]:]
	return Message{wire: view.String(rest[:scan.Size(rest)]), trail: inside}
}
