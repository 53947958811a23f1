package dusk

import (
	"io"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A Writer writes messages to a stream. Each call makes one write, and nothing
// waits in a buffer. It is for one goroutine at a time.
//
// Once a write has failed, every later call returns that error, so that no
// message ever follows half of one.
type Writer struct {
	dst io.Writer
	buf []byte // empty, with the room that earlier calls needed
	err error
}

// NewWriter returns a Writer to dst.
func NewWriter(dst io.Writer) *Writer { return &Writer{dst: dst} }

// Write writes the messages. If one is invalid, it returns that error and
// writes none, and the Writer stays usable.
func (w *Writer) Write(messages ...Message) error {
	b := w.buf
	for _, m := range messages {
		if err := m.Err(); err != nil {
			return err
		}
		b = append(b, m.wire...)
	}
	w.keep(b)
	return w.write(b)
}

// Write encodes v straight into w's buffer and writes it. It is w.Write(Encode(v))
// without the Message, and allocates nothing once the buffer has grown. If v
// can't be encoded, it returns that error, and the Writer stays usable.
//
// Unlike [Encode], Write trusts AppendDusk to append exactly one valid message,
// as generated code does. Pass v by value: a pointer moves it to the heap.
func Write[T Encodable](w *Writer, v T) error {
	name := v.DuskName()
	b, err := v.AppendDusk(w.buf, name)
	if err != nil {
		return namedError(name, err)
	}
	if int64(len(b)) > scan.MaxSize {
		return tooLarge(name)
	}
	if cap(b) != cap(w.buf) || cap(b) > keepBuffer {
		w.keep(b)
	}
	if w.err != nil {
		return w.err
	}
	n, err := w.dst.Write(b) // not through w.write, since that call shows in a small message's time
	return w.wrote(b, n, err)
}

// keep makes b the buffer for the next call, unless it has grown far past what is needed.
func (w *Writer) keep(b []byte) {
	if cap(b) > keepBuffer && cap(b)/4 > len(b) {
		w.buf = nil
	} else {
		w.buf = b[:0]
	}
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
	return w.wrote(b, n, err)
}

// wrote takes the result of writing b, and makes a failure stick.
func (w *Writer) wrote(b []byte, n int, err error) error {
	if err == nil && n < len(b) {
		err = io.ErrShortWrite
	}
	if err != nil {
		w.err = err
	}
	return err
}
