package wire

import (
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// The Exact methods are how the code of the first duskgen reads a list that comes
// exactly as it is declared. Later code does that through a [Span].
//
//	at := c.ExactList(c.BeginExact(1), 2)
//	at = c.ExactString(at, FIELD_NAME, 40, &x.Name)
//	at = c.ExactString(at, FIELD_TITLE, 40, &x.Title)
//	if c.EndExact(at) {
//		return
//	}
//
// Each method takes an offset and returns the next, or Inexact if it finds
// anything else. None moves the cursor or fails, so the decoder can then start
// again in the usual way.

// Inexact is the offset after a list has turned out not to be as declared.
const Inexact = -1

// BeginExact returns the cursor's offset, if lists may nest this deep from there.
func (c *Cursor) BeginExact(depth int) int {
	if c.depthLeft < depth {
		return Inexact
	}
	return c.pos
}

// EndExact moves the cursor to an offset, unless that is [Inexact].
func (c *Cursor) EndExact(at int) bool {
	if at < c.pos || at > len(c.data) {
		return false
	}
	c.pos = at
	return true
}

// ExactName returns at, if the message there has this name.
func (c *Cursor) ExactName(at int, name Name) int {
	if at < 0 || at >= len(c.data)-1 || Name(c.data[at+1]) != name {
		return Inexact
	}
	return at
}

// ExactList passes the start of a plain list of count fields.
func (c *Cursor) ExactList(at, count int) int {
	if head, ok := view.Uint32(c.data, at); !ok || head&^0xFF0000 != scan.List<<24|uint32(count) {
		return Inexact
	}
	return at + 4
}

// ExactRun returns the bytes from an offset on.
func (c *Cursor) ExactRun(at int) Run {
	if uint(at) >= uint(len(c.data)) {
		return nil
	}
	return c.data[at:]
}

// ExactString passes a plain string of at most limit bytes, and stores it in v.
// Text with a NUL or a character above U+FFFF is not exact.
func (c *Cursor) ExactString(at int, name Name, limit int, v *string) int {
	head, ok := view.Uint32(c.data, at)
	start := at + 4
	n := int(uint16(head))
	if !ok || head>>16 != scan.String<<8|uint32(name) || n > limit {
		return Inexact
	}
	if !mutf8.ShortASCII(c.data, start+n, n) && (n > len(c.data)-start || !mutf8.Plain(c.data[start:start+n])) {
		return Inexact
	}
	*v = c.cut(start, n)
	return start + n
}
