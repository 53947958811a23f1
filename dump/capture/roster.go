package capture

import (
	"container/list"
	"fmt"
)

// A roster numbers connections 1, 2, … in order of their first packets. It waits
// until one's first event goes out, so that as many as possible of the earlier
// ones have shown whether they are Dusk; the others, and those that came and went
// in silence, take no number.
type roster struct {
	waiting  list.List // of *entry, oldest first
	numbered int
}

// An entry is a connection's place in a roster.
type entry struct {
	place    *list.Element
	admitted bool // it is taken for Dusk
	number   int
}

func (r *roster) enter() *entry {
	e := new(entry)
	e.place = r.waiting.PushBack(e)
	return e
}

func (r *roster) remove(e *entry) {
	if e.place != nil {
		r.waiting.Remove(e.place)
		e.place = nil
	}
}

// number gives e its number, after those of the entries before it. One of those
// that is not yet known to be Dusk is passed over, and may get a later number.
func (r *roster) number(e *entry) int {
	for e.number == 0 {
		next := e
		if e.place != nil {
			next = r.waiting.Front().Value.(*entry)
		}
		r.remove(next)
		if next.admitted || next == e {
			r.numbered++
			next.number = r.numbered
		}
	}
	return e.number
}

// A report is an event that lacks its connection's number.
type report struct {
	Event
	entry  *entry // nil unless it is about one connection that speaks Dusk
	packet int64  // orders those of the same time
	ended  string // how, if this is a connection's [End] and no event
}

// complete returns the event of a report, with its connection's number.
func (r *roster) complete(report *report) Event {
	e := report.Event
	if report.entry != nil {
		e.Origin.Conn = r.number(report.entry)
		if e.Note != "" {
			e.Note = fmt.Sprintf("conn %d, %s", e.Origin.Conn, e.Note)
		}
	}
	return e
}
