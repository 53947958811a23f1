package wire

import (
	"math"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A Span is input that a generated decoder reads without a [Cursor].
//
// Between peers of one version, a list of numbers and strings comes exactly as it
// is declared. A decoder tries that first: it finds where each string ends, tests
// every head at the offset where it must then be, and reads the values. If a test
// fails it may try [Span.Locate], and at last starts again with a Cursor, which takes
// every form of the list and words every error.
//
// A Span holds at most 4 KiB, so a longer list is left to the Cursor too. Its bytes
// must not be written to.
type Span struct {
	Run
	lasting bool // the bytes never change, so strings may share them
}

// SpanOf returns the start of b.
func SpanOf(b []byte) Span { return Span{Run: b[:min(len(b), maxSharedSize)]} }

// SpanOfString returns the start of the Wire of a dusk.Message.
func SpanOfString(wire string) Span {
	return Span{view.Bytes(wire[:min(len(wire), maxSharedSize)]), len(wire) <= maxSharedSize}
}

// Span returns what the cursor has yet to read, or nothing if lists may not nest
// depth deeper. A decoder that will keep text says so, and then all the elements of
// a small message share one copy of it.
func (c *Cursor) Span(depth int, keepsText bool) Span {
	rest := c.data[c.pos:]
	switch {
	case c.depthLeft < depth:
		return Span{}
	case keepsText && len(c.data) <= maxSharedSize:
		return SpanOfString(c.cut(c.pos, len(rest)))
	}
	return SpanOf(rest)
}

// Pass moves past size bytes that were read through [Cursor.Span], and reports
// whether there were any.
func (c *Cursor) Pass(size int) bool { return size > 0 && c.EndExact(c.pos+size) }

// Keep returns the bytes between two offsets, in memory that won't change.
func (s Span) Keep(from, to int) string {
	if s.lasting {
		return view.String(s.Run[from:to])
	}
	return string(s.Run[from:to])
}

// pastAnySpan is an offset past the end of every Span, to which more can be added.
const pastAnySpan = math.MaxInt32 / 2

// StringEnd returns where the plain string that starts at an offset claims to end.
// If none of this name starts there, the result is past the end of any [Span].
func (r Run) StringEnd(at int, name Name) int {
	head, _ := view.Uint32(r, at)
	if head>>16 != scan.String<<8|uint32(name) {
		return pastAnySpan
	}
	return at + scan.StringHead + int(uint16(head))
}

// IsText reports whether the bytes between two offsets are text that is the same in
// Go and on the wire: valid, with no NUL and no character above U+FFFF.
func (r Run) IsText(from, to int) bool { return mutf8.Plain(r[from:to]) }
