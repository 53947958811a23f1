// Package borrow encodes a value into memory that is lent for one send.
//
// The result is an ordinary dusk.Message, so a typed send follows every rule that
// any other does, and no lock is held while the application's encoder runs. In
// return, links and sessions copy whatever they keep of a message of up to MaxSize.
package borrow

import (
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
)

// MaxSize is the size of the largest message that [Encode] lends.
const MaxSize = 16 << 10

// maxPooled is the capacity of the largest buffer that is used again.
const maxPooled = 64 << 10

// A Buffer holds one message at a time.
type Buffer struct{ bytes []byte }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// NewBuffer returns a Buffer, which the caller releases.
func NewBuffer() *Buffer { return buffers.Get().(*Buffer) }

// Release ends the use of b, and of the message in it.
func (b *Buffer) Release() {
	if cap(b.bytes) <= maxPooled {
		buffers.Put(b)
	}
}

// Encode returns what [dusk.Encode] does, but valid only until b is released.
func Encode[T dusk.Encodable](b *Buffer, v T) dusk.Message {
	name := v.DuskName()
	encoded, err := v.AppendDusk(b.bytes[:0], name)
	if err != nil {
		return dusk.Encode(v) // which words the error
	}
	b.bytes = encoded
	m, err := dusk.ParseBorrowed(encoded)
	if err != nil || m.Name() != name {
		return dusk.Encode(v) // which has wider limits, or else words the error
	}
	if len(encoded) > MaxSize {
		return m.Clone()
	}
	return m
}
