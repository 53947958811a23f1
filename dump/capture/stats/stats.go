// Package stats counts where the bytes of a stream or capture go.
package stats

import (
	"cmp"
	"slices"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Table counts messages by name and direction. The zero Table is empty.
type Table struct {
	// Schema, if it is set before the first Add, keeps batches and messages that can
	// hold a secret from counting as repeated.
	Schema *schema.Schema

	rows [schema.FromServer + 1][256]Row

	simple  *[256]bool // the names whose repeats count; nil until the first Add
	history history
	groups  [256]group // of the message being counted, and zero between messages
	names   []byte     // of its groups
}

// A Row is the messages of one name that go one way.
type Row struct {
	Name  dusk.Name
	From  schema.Direction
	Count int64
	Bytes int64

	// Repeated is the bytes that [dusk.Diff] could save: those of a list's fields whose
	// values were the same when they were last sent on that connection, in that message,
	// about that entity. As in Diff, a field counts only if all of it is the same, along
	// with any others of its name. A compressed message counts in proportion.
	Repeated int64
}

// A group is the fields of a list that share a name.
type group struct {
	hash uint64
	size int64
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

	if t.simple == nil {
		t.simple = new(named.Simple(t.Schema))
	}
	if e.Message.Type() == dusk.TypeList && t.simple[row.Name] {
		row.Repeated += t.repeatedBytes(&e) * int64(e.Size) / int64(len(e.Message.Wire()))
	}
}

// repeatedBytes records the fields of a list, and returns the size of those whose
// values haven't changed.
func (t *Table) repeatedBytes(e *capture.Event) (size int64) {
	t.names = t.names[:0]
	for field := range e.Message.Fields() {
		g := &t.groups[field.Name()]
		hash := hashValue(view.Bytes(field.Wire()))
		if g.size == 0 {
			t.names = append(t.names, byte(field.Name()))
		} else {
			hash = hashPair(g.hash, hash)
		}
		g.hash = hash
		g.size += int64(len(field.Wire()))
	}
	entity, _ := e.Message.EntityID()
	stream := uint64(e.Origin.Conn)<<16 | uint64(e.Origin.From)<<8 | uint64(e.Message.Name())
	list := hashPair(stream, uint64(entity))
	for _, name := range t.names {
		if t.history.repeats(hashPair(list, uint64(name)), t.groups[name].hash) {
			size += t.groups[name].size
		}
		t.groups[name] = group{}
	}
	return size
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
