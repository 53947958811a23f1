package dusk

import (
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/view"
)

// An Encodable is a value that knows its own name, as each message type that
// duskgen writes does.
type Encodable interface {
	Marshaler
	DuskName() Name
}

// Encode returns v as a Message, which is invalid if v can't be encoded. It is
// what the Encode method of a generated type calls.
func Encode[T Encodable](v T) Message {
	buf := scratch.Get().(*[]byte)
	name := v.DuskName()
	b, err := v.AppendDusk((*buf)[:0], name)
	var m Message
	if err == nil {
		m, err = Parse(b)
	}
	if cap(b) <= keepBuffer {
		*buf = b
		scratch.Put(buf)
	}
	if err != nil {
		m, _ = Marshal(name, v)
	}
	return m
}

// Write encodes v straight into w's buffer and writes it, with no allocation.
// If v can't be encoded, it returns that error, and the Writer stays usable.
func Write[T Encodable](w *Writer, v T) error {
	b, err := v.AppendDusk(w.buf[:0], v.DuskName())
	if err != nil {
		return err
	}
	w.buf = b
	return w.flush()
}

// ParseBorrowed is [Parse] without the copy. The Message, and every string that
// is read from it, refers to b, which must not change while any is in use.
func ParseBorrowed(b []byte) (Message, error) {
	if err := (wire.Limits{}).Check(b); err != nil {
		return Invalid(err), err
	}
	return Message{wire: view.String(b)}, nil
}

// UnmarshalBytes is [Parse] and [Unmarshal].
func UnmarshalBytes(b []byte, v any) error {
	m, _ := Parse(b)
	return Unmarshal(m, v)
}
