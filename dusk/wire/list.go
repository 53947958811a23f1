package wire

import (
	"encoding/binary"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// AppendList appends the start of a list. The caller appends its fields, and
// then calls [EndList].
func AppendList(b []byte, name Name) []byte {
	return append(b, scan.List, byte(name), 0, 0)
}

// EndList records that the list that starts at b[start] has count fields. If
// they are more than 32,767, it removes the list.
func EndList(b []byte, start, count int) ([]byte, error) {
	if uint(count) > scan.MaxItems {
		return b[:start], tooMany(Name(b[start+1]), count, scan.MaxItems)
	}
	binary.BigEndian.PutUint16(b[start+scan.HeaderSize:], uint16(count))
	return b, nil
}

// A List is a list that a [Cursor] is inside.
type List struct {
	left   int
	entity bool
}

// ConsumeList enters a list. Read one field each time [Cursor.Next] reports
// true, and then call [Cursor.EndList].
func (c *Cursor) ConsumeList() List {
	rest := c.data[c.pos:]
	if len(rest) < 4 || scan.Plain(rest[0]) != scan.List || rest[2] > scan.MaxItems>>8 || c.depthLeft == 0 {
		c.mismatch(c.pos, "list")
		c.depthLeft--
		return List{}
	}
	c.pos += 4
	c.depthLeft--
	return List{left: int(binary.BigEndian.Uint16(rest[2:])), entity: rest[0] != scan.List}
}

// Next reports whether l has another field, and returns its name.
func (c *Cursor) Next(l *List) (Name, bool) {
	if l.left == 0 || c.pos+1 >= len(c.data) {
		return 0, false
	}
	l.left--
	return Name(c.data[c.pos+1]), true
}

// EndList leaves a list whose fields have all been read, and returns its entity
// id if it has one.
func (c *Cursor) EndList(l *List) (id int64, ok bool) {
	c.depthLeft++
	if l.left > 0 || l.entity && len(c.data)-c.pos < scan.IDSize {
		c.fail(c.pos, cause.ErrCount, "the list has fields that were not read")
		return 0, false
	}
	if l.entity {
		id = int64(binary.BigEndian.Uint64(c.data[c.pos:]))
		c.pos += scan.IDSize
	}
	return id, l.entity
}
