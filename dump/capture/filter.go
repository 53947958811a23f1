package capture

import (
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Filter chooses events. Each field that is set must match; the zero Filter
// keeps everything.
type Filter struct {
	Conn         int
	From         schema.Direction
	Names        []dusk.Name // of the top-level message
	Entity       *int64      // the id of the message, or of any inside it
	Since, Until time.Time   // both included
}

// Keeps reports whether e passes. A note passes unless it is about another
// connection, direction or time.
func (f *Filter) Keeps(e Event) bool {
	switch o := e.Origin; {
	case e.Note != "" && o.Conn == 0:
		return true
	case f.Conn != 0 && o.Conn != f.Conn, f.From != schema.Either && o.From != f.From:
		return false
	case !f.Since.IsZero() && o.Time.Before(f.Since), !f.Until.IsZero() && o.Time.After(f.Until):
		return false
	case e.Note != "":
		return true
	case len(f.Names) > 0 && !slices.Contains(f.Names, e.Message.Name()):
		return false
	case f.Entity == nil:
		return true
	}
	for _, m := range e.Message.Walk() {
		if id, ok := m.EntityID(); ok && id == *f.Entity {
			return true
		}
	}
	return false
}
