package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// The functions here carry the Go types that have no container of their own.

// AppendBool appends a byte that is 0 or 1.
func AppendBool(b []byte, name Name, v bool) []byte { return AppendByte(b, name, int8(Bit(v))) }

// ConsumeBool reads an integer that is 0 or 1.
func (c *Cursor) ConsumeBool() bool { return c.ConsumeInteger(0, 1) == 1 }

// ConsumeUlong reads the bits of a long, or a narrower integer that is not negative.
func (c *Cursor) ConsumeUlong() uint64 {
	if t, _ := c.Peek(); t == TypeLong {
		return uint64(c.ConsumeInteger(math.MinInt64, math.MaxInt64))
	}
	return uint64(c.ConsumeInteger(0, math.MaxInt64))
}

// zeroTime stands for the zero time, which is too early for nanoseconds to reach.
const zeroTime = math.MinInt64

// Nanos returns the long that stands for t: the nanoseconds since 1970 began in UTC.
// That reaches from 1678 to 2262, and for other times it reports false. The zero
// time is the lowest long.
func Nanos(t time.Time) (nanos int64, ok bool) {
	if t.IsZero() {
		return zeroTime, true
	}
	nanos = t.UnixNano()
	return nanos, nanos != zeroTime && time.Unix(0, nanos).Equal(t)
}

// TimeAt is the inverse of [Nanos], in UTC.
func TimeAt(nanos int64) time.Time {
	if nanos == zeroTime {
		return time.Time{}
	}
	return time.Unix(0, nanos).UTC()
}

// AppendTime appends a long of t's [Nanos].
func AppendTime(b []byte, name Name, t time.Time) ([]byte, error) {
	nanos, ok := Nanos(t)
	if !ok {
		return b, refuse(name, cause.ErrRange, "want the zero time, or one from 1678 to 2262")
	}
	return AppendLong(b, name, nanos), nil
}

// ConsumeTime reads a time, in UTC.
func (c *Cursor) ConsumeTime() time.Time {
	nanos := c.ConsumeInteger(math.MinInt64, math.MaxInt64)
	if c.err != nil {
		return time.Time{}
	}
	return TimeAt(nanos)
}

// ConsumeFixed reads a bytes message of exactly len(dst) bytes into dst.
func (c *Cursor) ConsumeFixed(dst []byte) {
	start := c.pos
	content := c.ConsumeBytes()
	if c.err == nil && len(content) != len(dst) {
		c.fail(start, cause.ErrCount, fmt.Sprintf("want %d bytes, found %d", len(dst), len(content)))
	}
	copy(dst, content)
}

// Peek returns the container of the next message, which may not be valid, and
// whether it is an entity variant.
func (c *Cursor) Peek() (t Type, entity bool) {
	if c.pos >= len(c.data) {
		return TypeInvalid, false
	}
	return Type(scan.Plain(c.data[c.pos])), scan.HasID(c.data[c.pos])
}

// ExpectName fails unless the next message has this name.
func (c *Cursor) ExpectName(name Name) {
	if len(c.data)-c.pos < scan.HeaderSize || Name(c.data[c.pos+1]) != name {
		c.wrongName(name)
	}
}

func (c *Cursor) wrongName(want Name) {
	c.fail(c.pos, cause.ErrType, fmt.Sprintf("want a message named %d", want))
}

// ExpectNoID fails if the next message is an entity variant.
func (c *Cursor) ExpectNoID() {
	if c.pos < len(c.data) && scan.HasID(c.data[c.pos]) {
		c.unwantedID()
	}
}

func (c *Cursor) unwantedID() { c.fail(c.pos, cause.ErrType, "want no entity id, and there is one") }

// ExpectAtMost fails if the next message is a list, strings or transaction of more than
// limit items, each of which adds perItem to its count.
func (c *Cursor) ExpectAtMost(limit, perItem int) {
	switch t, _ := c.Peek(); t {
	case TypeList, TypeStrings, TypeTransaction:
		if at := c.pos + scan.BodyOffset(c.data[c.pos]); at+2 <= len(c.data) {
			count := int(binary.BigEndian.Uint16(c.data[at:]))
			c.Check(c.pos, CheckLen(0, count/perItem, limit))
		}
	}
}
