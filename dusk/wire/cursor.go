package wire

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// maxSharedSize is the size of the largest message whose strings are cut from one
// copy of it. In a larger one, a string that is kept would pin too much.
const maxSharedSize = 4096

// A Cursor checks and reads one message in a single pass. Each Consume method
// reads the next message, plain or entity variant, whatever its name.
//
// The first error sticks, and later calls return zero values, so a decoder
// checks once, with [Cursor.Close]. Only after a lone surrogate does reading go
// on. Strings never refer to memory that can change.
type Cursor struct {
	data      []byte // what may be read: all of input, or nothing after a failure
	pos       int
	depthLeft int
	frozen    string // an immutable copy of the end of the input, made for the first string that was read
	checked   bool   // the input has been a dusk.Message, under limits of its own
	err       *Error
}

// Reset starts reading b, within the default limits. b must not change until Close.
func (c *Cursor) Reset(b []byte) {
	*c = Cursor{data: b, depthLeft: scan.DefaultDepth}
	if len(b) > scan.DefaultSize {
		c.refuseSize()
	}
}

//go:noinline
func (c *Cursor) refuseSize() { c.fail(0, cause.ErrTooLarge, "") }

// ResetString starts reading the Wire of a dusk.Message, within the widest limits.
func (c *Cursor) ResetString(wire string) {
	*c = Cursor{data: view.Bytes(wire), depthLeft: scan.MaxDepth, checked: true}
	if len(wire) <= maxSharedSize {
		c.frozen = wire
	}
}

// Close returns the first error, or an error if bytes remain.
func (c *Cursor) Close() error {
	if c.pos == len(c.data) && c.err == nil {
		return nil
	}
	return c.whyUnfinished()
}

//go:noinline
func (c *Cursor) whyUnfinished() error {
	c.fail(c.pos, cause.ErrTrailing, "the message was not read to its end")
	return c.err
}

// Offset returns where the next message starts.
func (c *Cursor) Offset() int { return c.pos }

// ConsumeMessage reads any message. The result is part of the cursor's input:
// copy it to keep or change it.
func (c *Cursor) ConsumeMessage() []byte { return c.next() }

// EntityID returns the id of the message that was read from offset start to
// here. It is an error if that has none.
func (c *Cursor) EntityID(start int) int64 {
	if start >= c.pos {
		return 0
	}
	id, ok := scan.ID(c.data[start:c.pos])
	if !ok {
		c.fail(start, cause.ErrType, "want an entity id, and there is none")
	}
	return id
}

// Fail stops the cursor because of the message at offset start.
func (c *Cursor) Fail(start int, err error) {
	e := asError(err)
	c.fail(start, e.Err, e.Detail)
}

// next checks and passes one message. It returns nil after a failure.
func (c *Cursor) next() []byte {
	rest := c.data[c.pos:]
	if size := scan.FixedSize(rest); size > 0 {
		c.pos += size
		return rest[:size:size]
	}
	size, fault := scan.Check(rest, scan.MaxSize, max(0, c.depthLeft))
	if fault != nil {
		c.fail(c.pos, fault.Err, fault.Detail)
		return nil
	}
	c.pos += size
	return rest[:size:size]
}

// body checks and passes one message, which must be a t.
func (c *Cursor) body(t Type) (scan.Body, bool) {
	start := c.pos
	msg := c.next()
	if msg == nil {
		return nil, false
	}
	if Type(scan.Plain(msg[0])) != t {
		c.mismatch(start, t.String())
		return nil, false
	}
	return scan.BodyOf(msg), true
}

// cut returns size bytes of the input, from start, as a string.
func (c *Cursor) cut(start, size int) string {
	if from := len(c.frozen) - len(c.data) + start; from >= 0 {
		return c.frozen[from : from+size]
	}
	return c.freeze(start, size)
}

// freeze is cut for bytes that have not been copied yet.
func (c *Cursor) freeze(start, size int) string {
	if len(c.data) > maxSharedSize {
		return string(c.data[start : start+size])
	}
	c.frozen = string(c.data[start:])
	return c.frozen[:size]
}

func (c *Cursor) mismatch(start int, want string) {
	found := TypeInvalid
	if start < len(c.data) {
		found = Type(scan.Plain(c.data[start]))
	}
	c.fail(start, cause.ErrType, fmt.Sprintf("want %s, found %v", want, found))
}

// fail records an error, and leaves nothing more to read.
func (c *Cursor) fail(start int, why error, detail string) {
	c.note(start, why, detail)
	c.data, c.pos = nil, 0
}

// note records an error, if it is the first. If the input is not a valid message,
// it records the scanner's error instead, so that every decoder reports the same one.
func (c *Cursor) note(start int, why error, detail string) {
	if c.err != nil {
		return
	}
	maxSize, maxDepth := scan.DefaultSize, scan.DefaultDepth
	if c.checked {
		maxSize, maxDepth = scan.MaxSize, scan.MaxDepth
	}
	if c.err = checkWhole(c.data, maxSize, maxDepth); c.err == nil {
		start = max(0, min(start, len(c.data)))
		c.err = &Error{Offset: int64(start), Path: pathOf(scan.PathTo(c.data, start)), Err: why, Detail: detail}
	}
}
