package dusk

import "sync"

// keepBuffer is the largest buffer that is kept when it is mostly unused.
const keepBuffer = 64 << 10

// scratch holds empty buffers, to encode into while the size is not yet known.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// copyAndRelease returns a copy of b, which was appended to *buf, or the error from
// making it. It gives buf back to the pool, with the room that b has gained.
func copyAndRelease(buf *[]byte, b []byte, err error) Message {
	if err != nil {
		scratch.Put(buf)
		return Invalid(err)
	}
	m := Message{wire: string(b)}
	if cap(b) <= keepBuffer {
		*buf = b[:0]
	}
	scratch.Put(buf)
	return m
}
