package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A Record is a list that a [Cursor] is reading into a struct, where the first
// field of each name wins.
type Record struct {
	list List
	name Name
	seen nameSet
	kept *keptFields
}

// firstKept is room for a few unknown fields, so that they don't grow it one by one.
const firstKept = 64

type keptFields struct {
	wire  []byte
	count int
}

type nameSet [4]uint64

func (s *nameSet) has(name Name) bool { return s[name/64]&(1<<(name%64)) != 0 }
func (s *nameSet) flip(name Name)     { s[name/64] ^= 1 << (name % 64) }

// Name returns the name of the field that the cursor is at.
func (r *Record) Name() Name { return r.name }

// ConsumeRecord enters a list. Each time [Cursor.NextField] reports true, read
// the field or call [Cursor.Keep]; then call [Cursor.EndRecord].
func (c *Cursor) ConsumeRecord() Record { return Record{list: c.ConsumeList()} }

// NextField moves to the next field whose name has not been read yet.
func (c *Cursor) NextField(r *Record) bool { return r.list.left > 0 && c.nextField(r) }

func (c *Cursor) nextField(r *Record) (ok bool) {
	for {
		if r.name, ok = c.Next(&r.list); !ok {
			return false
		}
		if !r.seen.has(r.name) {
			r.seen.flip(r.name)
			return true
		}
		c.next()
	}
}

// NextIs is [Cursor.NextField] for a decoder that expects a name. If it reports
// false it has done nothing.
func (c *Cursor) NextIs(r *Record, name Name) bool {
	at := uint(c.pos + 1)
	seen := &r.seen[name/64]
	if r.list.left == 0 || at >= uint(len(c.data)) || Name(c.data[at]) != name || *seen>>(name%64)&1 != 0 {
		return false
	}
	r.list.left--
	*seen |= 1 << (name % 64)
	return true
}

// Keep reads a field that the caller doesn't know, for [Cursor.EndRecord] to
// hand over. Later fields of its name are kept too.
func (c *Cursor) Keep(r *Record) {
	r.seen.flip(r.name)
	if r.kept == nil {
		r.kept = &keptFields{wire: make([]byte, 0, min(len(c.data)-c.pos, firstKept))}
	}
	r.kept.wire = append(r.kept.wire, c.next()...)
	r.kept.count++
}

// Exclusive fails if a field with one of these names came before the one that
// the cursor is at, which is in a oneof with them.
func (c *Cursor) Exclusive(r *Record, names ...Name) {
	for _, name := range names {
		if name != r.name && r.seen.has(name) {
			c.fail(c.pos, cause.ErrCount, fmt.Sprintf("only one of fields %d and %d may be there", name, r.name))
		}
	}
}

// EndRecord leaves the list. The fields that were kept replace those of the same
// names in unknown, which may be nil.
func (c *Cursor) EndRecord(r *Record, unknown *Unknown) {
	if r.list == (List{}) && r.kept == nil {
		c.depthLeft++
		return
	}
	c.EndList(&r.list)
	if r.kept != nil && unknown != nil && c.err == nil {
		*unknown = unknown.with(Unknown{view.String(r.kept.wire), r.kept.count})
	}
}

// Unknown holds the fields of a list that its reader didn't know, so that they
// survive being decoded and encoded again. It is immutable and comparable, and
// the zero value holds none.
type Unknown struct {
	wire  string
	count int
}

// Len returns the number of fields.
func (u Unknown) Len() int { return u.count }

// Wire returns the fields' encodings, back to back.
func (u Unknown) Wire() string { return u.wire }

// Format prints only how many fields there are, since they may be secret.
func (u Unknown) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "(%d unknown)", u.count) }

func (u Unknown) each(yield func(field []byte) bool) {
	for rest := view.Bytes(u.wire); len(rest) > 0; {
		size := scan.Size(rest)
		if !yield(rest[:size]) {
			return
		}
		rest = rest[size:]
	}
}

func (u Unknown) with(newer Unknown) Unknown {
	if u.count == 0 {
		return newer
	}
	var replaced [256]bool
	for field := range newer.each {
		replaced[field[1]] = true
	}
	var older []byte
	for field := range u.each {
		if !replaced[field[1]] {
			older = append(older, field...)
			newer.count++
		}
	}
	newer.wire = string(older) + newer.wire
	return newer
}

// AppendRecord appends the start of a list that has count fields, up to 256.
func AppendRecord(b []byte, name Name, count int) []byte {
	return binary.BigEndian.AppendUint32(b, scan.List<<24|uint32(name)<<16|uint32(count))
}

// EndRecord is [EndList] after appending the unknown fields to the count known
// ones. A list that is as [AppendRecord] announced it needs neither.
func EndRecord(b []byte, start, count int, unknown Unknown) ([]byte, error) {
	return EndList(append(b, unknown.wire...), start, count+unknown.count)
}

// ConsumeWire reads any message, and returns it in memory that won't change.
func (c *Cursor) ConsumeWire() string {
	start := c.pos
	if msg := c.next(); msg != nil {
		return c.cut(start, len(msg))
	}
	return ""
}
