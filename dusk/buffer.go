package dusk

import (
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/internal/mutf8"
)

const (
	// keepBuffer is the largest buffer that is kept when it is mostly unused.
	keepBuffer = 64 << 10

	// spareRoom is what a reused buffer has beyond its messages. Text is copied a
	// whole window at a time where there is room, and more slowly where there isn't.
	spareRoom = 2 * mutf8.Window
)

// emptied returns an empty buffer that holds as much as b does, with spare room.
// A large one is left as it is: its end is too small a part of it to matter.
func emptied(b []byte) []byte {
	if len(b) < keepBuffer/2 {
		b = slices.Grow(b, spareRoom)
	}
	return b[:0]
}

// scratch holds empty buffers, to encode into while the size is not yet known.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// fromScratch returns a copy of b, which was appended to *buf, or the error from
// making it. It gives buf back to the pool, with the room that b has gained.
func fromScratch(buf *[]byte, b []byte, err error) Message {
	if err != nil {
		scratch.Put(buf)
		return Invalid(err)
	}
	m := Message{wire: string(b)}
	if cap(b) <= keepBuffer {
		*buf = emptied(b)
	}
	scratch.Put(buf)
	return m
}
