package dusk

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A Builder makes the same messages as the constructors, in a buffer that it
// keeps, so that a reused one allocates nothing. It holds any number of
// top-level messages, which [Writer.WriteBuilder] sends together.
//
// The zero Builder is ready. Methods chain, and the first error sticks until
// Reset. A Builder is for one goroutine at a time.
type Builder struct {
	buf   []byte
	count int // messages so far in the innermost open list, or at the top
	last  int // where the latest of them starts
	open  []openList
	err   error
}

type openList struct {
	start  int
	before int // the messages before it in its parent
}

// Reset empties b and clears its error, but keeps its memory.
func (b *Builder) Reset() *Builder {
	b.buf = b.buf[:0]
	b.open = b.open[:0]
	b.count = 0
	b.err = nil
	return b
}

// List opens a list. What follows are its fields, up to the matching End.
func (b *Builder) List(name Name) *Builder {
	if len(b.open) >= scan.MaxDepth {
		b.fail(tooDeep(name))
	}
	b.open = append(b.open, openList{start: len(b.buf), before: b.count})
	b.buf = wire.AppendList(b.buf, name)
	b.count = 0
	return b
}

// End closes the innermost open list.
func (b *Builder) End() *Builder {
	if len(b.open) == 0 {
		return b.fail(trail(0).errorf(ErrSyntax, "End without an open list"))
	}
	list := b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	if _, err := wire.EndList(b.buf, list.start, b.count); err != nil {
		b.fail(err)
	}
	b.last = list.start
	b.count = list.before + 1
	return b
}

// For turns the message just added, or the list just ended, into its entity variant.
func (b *Builder) For(id int64) *Builder {
	if b.count == 0 {
		return b.fail(trail(0).errorf(ErrSyntax, "For needs a message before it; for a list, call it after End"))
	}
	if b.err != nil {
		return b
	}
	var err error
	b.buf, err = wire.SetEntityID(b.buf, b.last, id)
	return b.fail(err)
}

// Notify adds what [Notify] returns.
func (b *Builder) Notify(name Name) *Builder {
	b.begin()
	b.buf = append(b.buf, scan.Notify, byte(name))
	return b
}

// Byte adds what [Byte] returns.
func (b *Builder) Byte(name Name, v int8) *Builder {
	b.begin()
	b.buf = append(b.buf, scan.Byte, byte(name), byte(v))
	return b
}

// Short adds what [Short] returns.
func (b *Builder) Short(name Name, v int16) *Builder {
	b.begin()
	b.buf = append(b.buf, scan.Short, byte(name), byte(v>>8), byte(v))
	return b
}

// Int adds what [Int] returns.
func (b *Builder) Int(name Name, v int32) *Builder {
	// The compiler merges the stores of bytes that are cut from one unsigned number.
	head := scan.Int | uint16(name)<<8
	u := uint32(v)
	b.begin()
	b.buf = append(b.buf, byte(head), byte(head>>8), byte(u>>24), byte(u>>16), byte(u>>8), byte(u))
	return b
}

// Long adds what [Long] returns.
func (b *Builder) Long(name Name, v int64) *Builder {
	b.begin()
	b.buf = wire.AppendLong(b.buf, name, v)
	return b
}

// Float adds what [Float] returns.
func (b *Builder) Float(name Name, v float32) *Builder {
	return b.put(wire.AppendFloat(b.buf, name, v), nil)
}

// Double adds what [Double] returns.
func (b *Builder) Double(name Name, v float64) *Builder {
	return b.put(wire.AppendDouble(b.buf, name, v), nil)
}

// String adds what [String] returns.
func (b *Builder) String(name Name, s string) *Builder {
	// Short text that needs no conversion goes straight into the buffer's spare
	// room. If it doesn't fit there, CopyPlain reports false.
	const head = scan.HeaderSize + 2
	start := len(b.buf)
	all := b.buf[:cap(b.buf)]
	if len(s) > mutf8.Window || !mutf8.CopyPlain(all, start+head, s) {
		return b.put(wire.AppendString(b.buf, name, s))
	}
	wire.Run(all).PutHead(start, TypeString, name, len(s))
	b.begin()
	b.buf = b.buf[:start+head+len(s)]
	return b
}

// Strings adds what [Strings] returns.
func (b *Builder) Strings(name Name, list ...string) *Builder {
	return b.put(wire.AppendStrings(b.buf, name, list))
}

// Bytes adds what [Bytes] returns.
func (b *Builder) Bytes(name Name, content []byte) *Builder {
	return b.put(wire.AppendBytes(b.buf, name, content))
}

// Custom adds what [Custom] returns.
func (b *Builder) Custom(name Name, t Type, payload []byte) *Builder {
	return b.put(appendCustom(b.buf, name, t, payload))
}

// Map adds what [Map] returns.
func (b *Builder) Map(name Name, m TileMap) *Builder {
	return b.put(wire.AppendMap(b.buf, name, m))
}

// EntityUpdate adds what [EntityUpdate] returns.
func (b *Builder) EntityUpdate(name Name, e Entity) *Builder {
	return b.put(wire.AppendEntityUpdate(b.buf, name, e))
}

// Transaction adds what [Transaction] returns.
func (b *Builder) Transaction(name Name, items ...Item) *Builder {
	return b.put(wire.AppendTransaction(b.buf, name, items))
}

// Add adds a message that exists already.
func (b *Builder) Add(m Message) *Builder {
	if err := m.Err(); err != nil {
		return b.fail(err)
	}
	return b.put(append(b.buf, m.wire...), m.fitsBelow(len(b.open)))
}

// Err returns the first error, or an error if a list is still open.
func (b *Builder) Err() error {
	switch {
	case b.err != nil:
		return b.err
	case len(b.open) > 0:
		return b.inOpenLists(trail(0).errorf(ErrSyntax, "the list has no End"))
	case int64(len(b.buf)) > scan.MaxSize:
		return tooLarge(Name(b.buf[b.last+1]))
	}
	return nil
}

// Message returns a copy of the one message that b holds.
func (b *Builder) Message() Message {
	switch err := b.Err(); {
	case err != nil:
		return Invalid(err)
	case b.count != 1:
		return Message{err: trail(0).errorf(ErrCount, "the Builder holds %d messages, not one", b.count)}
	}
	return Message{wire: string(b.buf)}
}

// AppendBinary appends the encoding of all of b's messages to dst, or nothing
// if there is an error.
func (b *Builder) AppendBinary(dst []byte) ([]byte, error) {
	if err := b.Err(); err != nil {
		return dst, err
	}
	return append(dst, b.buf...), nil
}

// begin counts a message that is about to be appended. The smallest messages are then
// appended to b.buf directly: unlike a call of package wire, that stores only its length.
func (b *Builder) begin() {
	b.last = len(b.buf)
	b.count++
}

// put takes the result of appending one message to b.buf.
func (b *Builder) put(buf []byte, err error) *Builder {
	b.begin()
	b.buf = buf
	return b.fail(err)
}

// fail keeps err, if it is the first.
func (b *Builder) fail(err error) *Builder {
	if err != nil && b.err == nil {
		b.err = b.inOpenLists(err)
	}
	return b
}

func (b *Builder) inOpenLists(err error) error {
	e := *errorOf(err)
	path := make(Path, len(b.open))
	for i, list := range b.open {
		path[i] = Name(b.buf[list.start+1])
	}
	e.Path = slices.Concat(path, e.Path)
	return &e
}
