package wire

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// AppendNotify appends a message that has no value.
func AppendNotify(b []byte, name Name) []byte {
	return append(b, scan.Notify, byte(name))
}

// AppendByte appends an 8-bit integer.
func AppendByte(b []byte, name Name, v int8) []byte {
	return append(b, scan.Byte, byte(name), byte(v))
}

// AppendShort appends a 16-bit integer.
func AppendShort(b []byte, name Name, v int16) []byte {
	return append(b, scan.Short, byte(name), byte(v>>8), byte(v))
}

// AppendInt appends a 32-bit integer.
func AppendInt(b []byte, name Name, v int32) []byte {
	u := uint32(v) // the compiler merges the four stores only for an unsigned number
	return append(b, scan.Int, byte(name), byte(u>>24), byte(u>>16), byte(u>>8), byte(u))
}

// AppendLong appends a 64-bit integer.
func AppendLong(b []byte, name Name, v int64) []byte {
	u := uint64(v)
	return append(b, scan.Long, byte(name),
		byte(u>>56), byte(u>>48), byte(u>>40), byte(u>>32), byte(u>>24), byte(u>>16), byte(u>>8), byte(u))
}

// AppendFloat appends a 32-bit float, bit for bit.
func AppendFloat(b []byte, name Name, v float32) []byte {
	return binary.BigEndian.AppendUint32(append(b, scan.Float, byte(name)), math.Float32bits(v))
}

// AppendDouble appends a 64-bit float, bit for bit.
func AppendDouble(b []byte, name Name, v float64) []byte {
	return binary.BigEndian.AppendUint64(append(b, scan.Double, byte(name)), math.Float64bits(v))
}

// ConsumeNotify reads a message that has no value.
func (c *Cursor) ConsumeNotify() { c.body(TypeNotify) }

// ConsumeInteger reads a byte, short, int or long whose value is from lo to hi.
func (c *Cursor) ConsumeInteger(lo, hi int64) int64 {
	if rest := c.data[c.pos:]; len(rest) >= scan.IntSize && rest[0] == scan.Int {
		if v := int64(int32(binary.BigEndian.Uint32(rest[2:]))); lo <= v && v <= hi {
			c.pos += scan.IntSize
			return v
		}
	}
	start := c.pos
	msg := c.next()
	if msg == nil {
		return 0
	}
	v, ok := scan.Integer(msg)
	if !ok {
		c.mismatch(start, "an integer")
	} else if v < lo || v > hi {
		c.fail(start, cause.ErrRange, fmt.Sprintf("want %d to %d", lo, hi))
		return 0
	}
	return v
}

// ConsumeFloat reads a 32-bit float.
func (c *Cursor) ConsumeFloat() float32 {
	body, ok := c.body(TypeFloat)
	if !ok {
		return 0
	}
	return math.Float32frombits(uint32(body.Int32()))
}

// ConsumeDouble reads a 64-bit float.
func (c *Cursor) ConsumeDouble() float64 {
	body, ok := c.body(TypeDouble)
	if !ok {
		return 0
	}
	return math.Float64frombits(uint64(body.Int64()))
}
