package dusk

import (
	"encoding/binary"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// newBuffer returns an empty slice that holds a header and a body of this size.
func newBuffer(body int) []byte { return make([]byte, 0, scan.HeaderSize+body) }

// Notify returns a message that has no value: its name says it all.
func Notify(name Name) Message { return adopt(wire.AppendNotify(newBuffer(0), name), nil) }

// Byte returns a message that holds an 8-bit integer.
func Byte(name Name, v int8) Message { return adopt(wire.AppendByte(newBuffer(1), name, v), nil) }

// Short returns a message that holds a 16-bit integer.
func Short(name Name, v int16) Message { return adopt(wire.AppendShort(newBuffer(2), name, v), nil) }

// Int returns a message that holds a 32-bit integer.
func Int(name Name, v int32) Message { return adopt(wire.AppendInt(newBuffer(4), name, v), nil) }

// Long returns a message that holds a 64-bit integer.
func Long(name Name, v int64) Message { return adopt(wire.AppendLong(newBuffer(8), name, v), nil) }

// Float returns a message that holds a 32-bit float, bit for bit.
func Float(name Name, v float32) Message { return adopt(wire.AppendFloat(newBuffer(4), name, v), nil) }

// Double returns a message that holds a 64-bit float, bit for bit.
func Double(name Name, v float64) Message {
	return adopt(wire.AppendDouble(newBuffer(8), name, v), nil)
}

// String returns a message that holds text. It is invalid if s is not UTF-8
// ([ErrString]) or takes more than 65,535 bytes on the wire ([ErrTooLarge]).
func String(name Name, s string) Message {
	return adopt(wire.AppendString(newBuffer(strSize(s)), name, s))
}

// Strings returns a message that holds up to 65,535 strings.
func Strings(name Name, list ...string) Message {
	size := 2
	for _, s := range list {
		size = min(size+strSize(s), scan.DefaultSize)
	}
	return adopt(checkMaxSize(wire.AppendStrings(newBuffer(size), name, list)))
}

// Bytes returns a message that holds a copy of b.
func Bytes(name Name, b []byte) Message {
	return adopt(wire.AppendBytes(newBuffer(binary.MaxVarintLen32+len(b)), name, b))
}

// Custom returns a message of an application's own type, from 128 to 191, that
// holds a copy of payload. Peers that don't know the type can still skip it.
func Custom(name Name, t Type, payload []byte) Message {
	return adopt(appendCustom(newBuffer(binary.MaxVarintLen32+len(payload)), name, t, payload))
}

func appendCustom(b []byte, name Name, t Type, payload []byte) ([]byte, error) {
	if t < scan.FirstCustom || t > scan.LastCustom {
		return b, trail(0).then(name).errorf(ErrType, "a custom type has a code from %d to %d, not %d",
			scan.FirstCustom, scan.LastCustom, uint8(t))
	}
	return wire.AppendCustom(b, name, t, payload)
}

// Map returns a message that holds a rectangle of tiles. It is invalid if their
// number is not what the dimensions make.
func Map(name Name, m TileMap) Message {
	return adopt(wire.AppendMap(newBuffer(12+2*len(m.Tiles)), name, m))
}

// EntityUpdate returns a message that describes an entity. Its entity id is e.ID.
func EntityUpdate(name Name, e Entity) Message {
	return adopt(wire.AppendEntityUpdate(newBuffer(2*scan.IDSize+strSize(e.Name)+9), name, e))
}

// Transaction returns a message that holds up to 32,767 items.
func Transaction(name Name, items ...Item) Message {
	size := 2
	for _, item := range items {
		size = min(size+strSize(item.Name)+8+strSize(item.Units), scan.DefaultSize)
	}
	return adopt(checkMaxSize(wire.AppendTransaction(newBuffer(size), name, items)))
}

// List returns a message that holds up to 32,767 others, in order. If one of
// them is invalid, so is the list, with that error and the list's name at the
// front of its path.
func List(name Name, fields ...Message) Message {
	size := int64(2)
	for _, f := range fields {
		if err := f.fitsBelow(1); err != nil {
			return Invalid(wire.In(name, err))
		}
		size += int64(len(f.wire))
	}
	if size > scan.MaxSize-scan.HeaderSize {
		return Invalid(tooLarge(name))
	}
	b := wire.AppendList(newBuffer(int(size)), name)
	for _, f := range fields {
		b = append(b, f.wire...)
	}
	return adopt(wire.EndList(b, 0, len(fields)))
}

// For returns the entity variant of m, which says that it is about this id. If
// m is one already, the id is replaced. A map or transaction has none ([ErrType]).
func (m Message) For(id int64) Message {
	if m.wire == "" {
		return m
	}
	return adopt(checkMaxSize(wire.SetEntityID(append(newBuffer(len(m.wire)+scan.IDSize), m.wire...), 0, id)))
}

// fitsBelow reports why m can't go inside this many lists, if it can't.
func (m Message) fitsBelow(lists int) error {
	const leastPerList = scan.HeaderSize + 2
	if lists+len(m.wire)/leastPerList > scan.MaxDepth && lists+scan.Depth(m.bytes()) > scan.MaxDepth {
		return tooDeep(m.Name())
	}
	return m.Err()
}

// strSize is the size of s on the wire, unless it has a NUL or an emoji.
func strSize(s string) int { return 2 + min(len(s), scan.MaxStringSize) }

// checkMaxSize passes on an encoder's result, with an error if it is 2 GiB or more.
func checkMaxSize(b []byte, err error) ([]byte, error) {
	if err == nil && int64(len(b)) > scan.MaxSize {
		err = tooLarge(Name(b[1]))
	}
	return b, err
}

func tooLarge(name Name) error {
	return trail(0).then(name).errorf(ErrTooLarge, "a message is smaller than 2 GiB")
}

func tooDeep(name Name) error {
	return trail(0).then(name).errorf(ErrTooDeep, "at most %d lists can nest", scan.MaxDepth)
}
