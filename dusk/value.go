package dusk

import (
	"encoding/binary"
	"math"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// Byte returns the value of any integer container, or [ErrRange] if it doesn't fit.
func (m Message) Byte() (int8, error) {
	v, err := m.integer(math.MinInt8, math.MaxInt8)
	return int8(v), err
}

// Short returns the value of any integer container, or [ErrRange] if it doesn't fit.
func (m Message) Short() (int16, error) {
	v, err := m.integer(math.MinInt16, math.MaxInt16)
	return int16(v), err
}

// Int returns the value of any integer container, or [ErrRange] if it doesn't fit.
func (m Message) Int() (int32, error) { return plainIntOr(m, Message.anyInt) }

// Long returns the value of any integer container.
func (m Message) Long() (int64, error) { return plainIntOr(m, Message.anyLong) }

// plainIntOr reads a plain int, the commonest container, and calls read for any
// other. read is a parameter because the inliner counts a call of a parameter as
// cheap, which lets Int and Long be inlined.
func plainIntOr[T int32 | int64](m Message, read func(Message) (T, error)) (T, error) {
	if len(m.wire) == scan.IntSize && m.wire[0] == scan.Int {
		return T(int32(binary.BigEndian.Uint32([]byte(m.wire[scan.HeaderSize:])))), nil
	}
	return read(m)
}

func (m Message) anyInt() (int32, error) {
	v, err := m.integer(math.MinInt32, math.MaxInt32)
	return int32(v), err
}

func (m Message) anyLong() (int64, error) {
	if len(m.wire) == longSize && m.wire[0] == scan.Long {
		return int64(binary.BigEndian.Uint64([]byte(m.wire[scan.HeaderSize:]))), nil
	}
	return m.integer(math.MinInt64, math.MaxInt64)
}

func (m Message) integer(lo, hi int64) (int64, error) {
	if m.wire == "" {
		return 0, m.whyInvalid()
	}
	v, ok := scan.Integer(m.bytes())
	if !ok {
		return 0, m.mismatch("an integer")
	}
	if v < lo || v > hi {
		return 0, m.errorf(ErrRange, "want %d to %d", lo, hi)
	}
	return v, nil
}

// Float returns the value of a float, bit for bit.
func (m Message) Float() (float32, error) {
	if m.Type() != TypeFloat {
		return 0, m.mismatch("float")
	}
	return math.Float32frombits(binary.BigEndian.Uint32(m.body())), nil
}

// Double returns the value of a double, bit for bit.
func (m Message) Double() (float64, error) {
	if m.Type() != TypeDouble {
		return 0, m.mismatch("double")
	}
	return math.Float64frombits(binary.BigEndian.Uint64(m.body())), nil
}

// Text returns the value of a string. It shares m's memory, unless the text has
// a NUL or a character above U+FFFF.
//
// Java can send a lone surrogate, which UTF-8 can't hold. Text then returns the
// string with U+FFFD in its place, and also [ErrString], so that two names or
// passwords never become one unnoticed. So do the other accessors that read text.
func (m Message) Text() (string, error) {
	if m.Type() != TypeString {
		return "", m.mismatch("string")
	}
	if start := scan.BodyOffset(m.wire[0]) + 2; mutf8.Plain(m.bytes()[start:]) {
		return m.wire[start:], nil
	}
	c := m.cursor()
	return c.ConsumeString(), m.finish(&c)
}

// Strings returns the value of a strings message.
func (m Message) Strings() ([]string, error) { return m.AppendStrings(nil) }

// AppendStrings is [Message.Strings] into the caller's slice.
func (m Message) AppendStrings(dst []string) ([]string, error) {
	c := m.cursor()
	return c.ConsumeStrings(dst), m.finish(&c)
}

// Bytes returns a copy of the value of a bytes message.
func (m Message) Bytes() ([]byte, error) { return m.AppendBytes(nil) }

// AppendBytes is [Message.Bytes] into the caller's slice.
func (m Message) AppendBytes(dst []byte) ([]byte, error) {
	if m.Type() != TypeBytes {
		return dst, m.mismatch("bytes")
	}
	body := m.body()
	return append(dst, body.Counted()...), nil
}

// Payload returns a copy of the payload of a custom type. [Message.Type] says which.
func (m Message) Payload() ([]byte, error) { return m.AppendPayload(nil) }

// AppendPayload is [Message.Payload] into the caller's slice.
func (m Message) AppendPayload(dst []byte) ([]byte, error) {
	if !m.Type().IsCustom() {
		return dst, m.mismatch("a custom type")
	}
	body := m.body()
	return append(dst, body.Counted()...), nil
}

// Map returns the value of a map, with a copy of its tiles.
func (m Message) Map() (TileMap, error) { return m.AppendMap(nil) }

// AppendMap is [Message.Map] into the caller's slice: the result's Tiles are dst
// with the tiles appended.
func (m Message) AppendMap(dst []int16) (TileMap, error) {
	c := m.cursor()
	return c.ConsumeMap(dst), m.finish(&c)
}

// EntityUpdate returns the value of an entity-update.
func (m Message) EntityUpdate() (Entity, error) {
	c := m.cursor()
	return c.ConsumeEntityUpdate(), m.finish(&c)
}

// Transaction returns the items of a transaction.
func (m Message) Transaction() ([]Item, error) { return m.AppendTransaction(nil) }

// AppendTransaction is [Message.Transaction] into the caller's slice.
func (m Message) AppendTransaction(dst []Item) ([]Item, error) {
	c := m.cursor()
	return c.ConsumeTransaction(dst), m.finish(&c)
}

func (m Message) body() scan.Body { return scan.BodyOf(m.bytes()) }

func (m Message) cursor() (c wire.Cursor) {
	c.ResetString(m.wire)
	return c
}

// finish returns the error from reading m through c, as an accessor's.
func (m Message) finish(c *wire.Cursor) error {
	if m.wire == "" {
		return m.whyInvalid()
	}
	if e := errorOf(c.Close()); e != nil {
		return m.errorf(e.Err, "%s", e.Detail)
	}
	return nil
}
