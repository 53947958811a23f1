// Package stats counts where the bytes of a stream or capture go.
package stats

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Table counts messages by name and direction. The zero Table is empty.
type Table struct {
	rows [schema.FromServer + 1][256]Row

	// The last value of each field, as a hash. When recent is full it becomes
	// older, so a field that has long been silent is forgotten.
	recent, older map[field]uint64
	lists         []list // that are open in the message being counted
}

// A Row is the messages of one name that go one way.
type Row struct {
	Name  dusk.Name
	From  schema.Direction
	Count int64
	Bytes int64

	// Repeated is the bytes of fields whose value was that of the last such
	// field: on the same connection, in the same message, about the same entity.
	// They are what [dusk.Diff] would save. A message that is not a list counts
	// as its own field. A compressed one counts in proportion.
	Repeated int64
}

// A field is a place in the traffic.
type field struct {
	conn   int
	entity int64
	path   uint64 // a hash
}

// A list is a place whose fields are being counted.
type list struct {
	field
	last field  // its latest field
	run  uint64 // how many in a row before that had the same name and entity
}

const remembered = 1 << 17

var seed = maphash.MakeSeed()

// Add counts an event's message, if it has one.
func (t *Table) Add(e capture.Event) {
	if e.Message.Err() != nil {
		return
	}
	row := &t.rows[e.Origin.From][e.Message.Name()]
	row.Name, row.From = e.Message.Name(), e.Origin.From
	row.Count++
	row.Bytes += int64(e.Size)

	repeated := 0
	t.lists = append(t.lists[:0], list{field: field{conn: e.Origin.Conn, path: uint64(e.Origin.From)}})
	for depth, m := range e.Message.Walk() {
		if place := t.lists[depth].next(m); m.Type() == dusk.TypeList {
			t.lists = append(t.lists[:depth+1], list{field: place})
		} else if m.Type() != dusk.TypeNotify && t.repeats(place, maphash.String(seed, m.Wire())) {
			repeated += len(m.Wire())
		}
	}
	row.Repeated += int64(repeated) * int64(e.Size) / int64(len(e.Message.Wire()))
}

// next returns the place of m, which is l's next field.
func (l *list) next(m dusk.Message) field {
	place := l.field
	place.path = maphash.Comparable(seed, [2]uint64{place.path, uint64(m.Name())})
	if id, ok := m.EntityID(); ok {
		place.entity = id
	}
	if l.run++; place != l.last {
		l.run, l.last = 0, place
	}
	place.path += l.run
	return place
}

func (t *Table) repeats(place field, value uint64) bool {
	last, ok := t.recent[place]
	if !ok {
		last, ok = t.older[place]
		if t.recent == nil || len(t.recent) == remembered {
			t.older, t.recent = t.recent, map[field]uint64{}
		}
	}
	t.recent[place] = value
	return ok && last == value
}

// Rows returns the rows that have a message, those with the most bytes first.
func (t *Table) Rows() (rows []Row) {
	for from := range t.rows {
		for _, row := range &t.rows[from] {
			if row.Count > 0 {
				rows = append(rows, row)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return rows
}

// Counts returns the number of messages of each name, from 0 to 255, as
// packed.NewHuffman takes them.
func (t *Table) Counts() []uint64 {
	counts := make([]uint64, 256)
	for _, row := range t.Rows() {
		counts[row.Name] += uint64(row.Count)
	}
	return counts
}

func total(rows []Row) (sum Row) {
	for _, row := range rows {
		sum.Count, sum.Bytes, sum.Repeated = sum.Count+row.Count, sum.Bytes+row.Bytes, sum.Repeated+row.Repeated
	}
	return sum
}
