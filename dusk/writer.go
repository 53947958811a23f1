package dusk

import "io"

// keepBuffer is the largest buffer that a Writer keeps when it is mostly unused.
const keepBuffer = 64 << 10

// A Writer writes messages to a stream. Each call makes one write, and nothing
// waits in a buffer. It is for one goroutine at a time.
//
// Once a write has failed, every later call returns that error, so that no
// message ever follows half of one.
type Writer struct {
	dst io.Writer
	buf []byte
	err error
}

// NewWriter returns a Writer to dst.
func NewWriter(dst io.Writer) *Writer { return &Writer{dst: dst} }

// Write writes the messages. If one is invalid, it returns that error and
// writes none, and the Writer stays usable.
func (w *Writer) Write(messages ...Message) error {
	w.buf = w.buf[:0]
	for _, m := range messages {
		if err := m.Err(); err != nil {
			return err
		}
		w.buf = append(w.buf, m.wire...)
	}
	return w.flush()
}

// flush writes w.buf, and lets go of it if it has grown far past what is needed.
func (w *Writer) flush() error {
	err := w.write(w.buf)
	if cap(w.buf) > max(keepBuffer, 4*len(w.buf)) {
		w.buf = nil
	}
	return err
}

// WriteBuilder writes the messages that b holds, or returns its error. It
// doesn't reset b.
func (w *Writer) WriteBuilder(b *Builder) error {
	if err := b.Err(); err != nil {
		return err
	}
	return w.write(b.buf)
}

func (w *Writer) write(b []byte) error {
	if w.err != nil || len(b) == 0 {
		return w.err
	}
	n, err := w.dst.Write(b)
	if w.err = err; err == nil && n < len(b) {
		w.err = io.ErrShortWrite
	}
	return w.err
}
