// Package stats counts where the bytes of a stream or capture go.
package stats

import (
	"cmp"
	"slices"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Table counts messages by name and direction. The zero Table is empty.
type Table struct {
	rows [schema.FromServer + 1][256]Row

	history history
	lists   []list // that are open in the message being counted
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
	entity int64
	path   uint64 // a hash of the connection, the direction and the names that lead here
}

// A list is a place whose fields are being counted.
type list struct {
	field
	last field  // its latest field
	run  uint64 // how many in a row before that had the same name and entity
}

// Add counts an event's message, if it has one.
func (t *Table) Add(e capture.Event) {
	if e.Message.Err() != nil {
		return
	}
	row := &t.rows[e.Origin.From][e.Message.Name()]
	row.Name, row.From = e.Message.Name(), e.Origin.From
	row.Count++
	row.Bytes += int64(e.Size)

	msg := view.Bytes(e.Message.Wire())
	repeated := t.repeatedBytes(msg, field{path: hashPair(uint64(e.Origin.Conn), uint64(e.Origin.From))})
	if e.Size != len(msg) {
		repeated = repeated * int64(e.Size) / int64(len(msg))
	}
	row.Repeated += repeated
}

// repeatedBytes records the fields of a top-level message, and returns the size
// of those whose values haven't changed.
func (t *Table) repeatedBytes(msg []byte, top field) (size int64) {
	t.lists = append(t.lists[:0], list{field: top})
	for depth, m := range scan.Walk(msg) {
		place := t.lists[depth].next(m)
		switch scan.Plain(m[0]) {
		case scan.List:
			t.lists = append(t.lists[:depth+1], list{field: place})
		case scan.Notify: // it has no value
		default:
			if t.history.repeats(hashPair(place.path, uint64(place.entity)), hashValue(m)) {
				size += int64(len(m))
			}
		}
	}
	return size
}

// next returns the place of msg, which is l's next field.
func (l *list) next(msg []byte) field {
	place := field{entity: l.entity, path: hashPair(l.path, uint64(msg[1]))}
	if id, ok := scan.ID(msg); ok {
		place.entity = id
	}
	if place == l.last {
		l.run++
	} else {
		l.run = 0
		l.last = place
	}
	place.path += l.run
	return place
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
		sum.Count += row.Count
		sum.Bytes += row.Bytes
		sum.Repeated += row.Repeated
	}
	return sum
}
