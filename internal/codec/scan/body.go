package scan

import (
	"encoding/binary"
	"math"
)

// A Body is what remains to be read of a valid message's body. Each method
// takes its value off the front.
type Body []byte

// BodyOf returns what follows the header, and the id if that comes first.
func BodyOf(msg []byte) Body { return msg[BodyOffset(msg[0]):] }

// Take takes n bytes.
func (b *Body) Take(n int) []byte {
	taken := (*b)[:n]
	*b = (*b)[n:]
	return taken
}

// Int8 takes one byte.
func (b *Body) Int8() int8 { return int8(b.Take(1)[0]) }

// Int16 takes two bytes.
func (b *Body) Int16() int16 { return int16(binary.BigEndian.Uint16(b.Take(2))) }

// Int32 takes four bytes.
func (b *Body) Int32() int32 { return int32(binary.BigEndian.Uint32(b.Take(4))) }

// Int64 takes eight bytes.
func (b *Body) Int64() int64 { return int64(binary.BigEndian.Uint64(b.Take(8))) }

// Int takes a signed integer of size bytes.
func (b *Body) Int(size int) int64 {
	taken := b.Take(size)
	v := int64(int8(taken[0]))
	for _, next := range taken[1:] {
		v = v<<8 | int64(next)
	}
	return v
}

// AppendInt appends the low size bytes of v, as [Body.Int] takes them. It may
// overwrite the bytes of dst's capacity that follow the result.
func AppendInt(dst []byte, v int64, size int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v)<<(64-8*size))[:len(dst)+size]
}

// IntRange returns the least and the greatest signed integer of size bytes.
func IntRange(size int) (lo, hi int64) {
	hi = math.MaxInt64 >> (64 - 8*size)
	return -hi - 1, hi
}

// Count takes an unsigned 16-bit count.
func (b *Body) Count() int { return int(binary.BigEndian.Uint16(b.Take(2))) }

// Str takes a str and returns its modified UTF-8.
func (b *Body) Str() []byte { return b.Take(b.Count()) }

// Counted takes a varint length and that many bytes, and returns the bytes.
func (b *Body) Counted() []byte {
	length, n := binary.Uvarint(*b)
	return b.Take(n + int(length))[n:]
}

// Integer returns the value of a valid message in any integer container.
func Integer(msg []byte) (v int64, ok bool) {
	body := BodyOf(msg)
	switch Plain(msg[0]) {
	case Int:
		return int64(body.Int32()), true
	case Byte:
		return int64(body.Int8()), true
	case Long:
		return body.Int64(), true
	case Short:
		return int64(body.Int16()), true
	}
	return 0, false
}
