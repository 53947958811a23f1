package packed

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

const (
	inlineWords = 16

	// maxPayload leaves room in the largest message for a header, an id and a length.
	maxPayload = scan.MaxSize - scan.HeaderSize - scan.IDSize - binary.MaxVarintLen32
)

// A Composer writes a payload, and grows as values are added. It holds the first
// 128 bytes in itself, so one on the stack makes a small message without
// allocating, and a reused one makes any.
//
// The zero Composer is ready. Methods chain, and the first error sticks until
// Reset. A Composer is for one goroutine at a time, and must not be copied.
type Composer struct {
	n    int64  // bits written
	open uint64 // the last n%64 of them, at the top
	err  error

	// The whole words. No slice points into inline, which would move c to the heap.
	inline [inlineWords]uint64
	spill  []uint64

	taught []taughtEntry // the table entries that the payload teaches, in order
}

// Reset empties c and clears its error, but keeps its memory.
func (c *Composer) Reset() *Composer {
	c.n = 0
	c.open = 0
	c.err = nil
	c.spill = c.spill[:0]
	c.dropTruncatedEntries()
	return c
}

// Grow reserves room for n more bytes.
func (c *Composer) Grow(n int) *Composer {
	switch {
	case n < 0:
		return c.Fail(dusk.ErrCount, "room for a negative number of bytes")
	case n > maxPayload-c.Size():
		return c.Fail(dusk.ErrTooLarge, "a message is smaller than 2 GiB")
	}
	words := int((c.n + 8*int64(n)) / 64)
	c.spill = slices.Grow(c.spill, max(0, words-inlineWords-len(c.spill)))
	return c
}

// Len returns the number of bits written.
func (c *Composer) Len() int64 { return c.n }

// Size returns the size of the payload in bytes, with its end mark.
func (c *Composer) Size() int { return int(min(c.n/8+1, scan.MaxSize)) }

// Truncate takes back all but the first n bits, where n is an earlier result of
// [Composer.Len]: write an item, and take it back if the datagram is then too
// large. An error stays.
func (c *Composer) Truncate(n int64) *Composer {
	if n < 0 || n > c.n {
		return c.Fail(dusk.ErrCount, "truncated to a length that it never had")
	}
	words := int(n / 64)
	if n/64 < c.n/64 {
		c.open = c.word(words)
	}
	c.open &^= ^uint64(0) >> (n % 64)
	c.n = n
	c.spill = c.spill[:max(0, words-inlineWords)]
	c.dropTruncatedEntries()
	return c
}

// Err returns the first error.
func (c *Composer) Err() error { return c.err }

// Fail records an error of the caller's own at the current bit, unless there is
// one already. The cause is usually a sentinel, and the detail quotes no value.
func (c *Composer) Fail(cause error, detail string) *Composer {
	if c.err == nil {
		c.err = errorAtBit(c.n, cause, detail)
	}
	return c
}

// AppendPayload appends the payload with its end mark, or nothing if there is an
// error. Like the other two results, it leaves c as it is.
func (c *Composer) AppendPayload(dst []byte) ([]byte, error) {
	if err := c.check(); err != nil {
		return dst, err
	}
	return c.appendPayload(dst), nil
}

// AppendMessage appends a whole message that holds the payload, or nothing if
// there is an error. An application's types are 128 to 191; this library's own,
// from 64, are taken too.
func (c *Composer) AppendMessage(dst []byte, name dusk.Name, t dusk.Type) ([]byte, error) {
	if !t.IsCustom() {
		return dst, wire.In(name, newError(dusk.ErrType, fmt.Sprintf("code %d is not a custom type", uint8(t))))
	}
	if err := c.check(); err != nil {
		return dst, wire.In(name, err)
	}
	dst = binary.AppendUvarint(append(dst, byte(t), byte(name)), uint64(c.Size()))
	return c.appendPayload(dst), nil
}

// Message returns what [Composer.AppendMessage] appends, in memory of its own.
// With an error, the Message is invalid and holds that error.
func (c *Composer) Message(name dusk.Name, t dusk.Type) dusk.Message {
	var room [8*inlineWords + 16]byte
	b, err := c.AppendMessage(room[:0], name, t)
	if err != nil {
		return dusk.Invalid(err)
	}
	m, _ := dusk.Limits{MaxSize: scan.MaxSize}.Parse(b) // m holds any error
	return m
}

func (c *Composer) check() error {
	if c.err == nil && c.Size() > maxPayload {
		return errorAtBit(c.n, dusk.ErrTooLarge, "a message is smaller than 2 GiB")
	}
	return c.err
}

func (c *Composer) appendPayload(dst []byte) []byte {
	dst = slices.Grow(dst, c.Size())
	for i := range int(c.n / 64) {
		dst = binary.BigEndian.AppendUint64(dst, c.word(i))
	}
	for last := c.open | 1<<63>>(c.n&63); last != 0; last <<= 8 {
		dst = append(dst, byte(last>>56))
	}
	return dst
}

// word returns whole word i.
func (c *Composer) word(i int) uint64 {
	if i < inlineWords {
		return c.inline[i]
	}
	return c.spill[i-inlineWords]
}

// put writes v, which fits, in n bits, from 0 to 64. Every value goes through it.
// It needn't look at c.err: after an error the bits are never shown.
func (c *Composer) put(v uint64, n uint) *Composer {
	free := 64 - uint(c.n&63)
	if n < free {
		c.open |= v << ((free - n) & 63)
	} else {
		over := n - free
		if i := c.n >> 6; i < inlineWords {
			c.inline[i] = c.open | v>>over
		} else {
			c.spill = append(c.spill, c.open|v>>over)
		}
		c.open = v << (64 - over)
	}
	c.n += int64(n)
	return c
}
