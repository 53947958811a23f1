package dusk

import (
	"errors"
	"io"
	"iter"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/scan"
)

const (
	// A buffer starts small, so that an idle connection costs little. It grows
	// to busyBuffer while the source keeps filling it, and past that only to
	// hold bytes of one message that have arrived.
	firstBuffer = 1 << 10
	busyBuffer  = 64 << 10

	// quietReads is how many small reads in a row show that a burst is over.
	// Fewer would have a mix of large and small messages resize it for ever.
	quietReads = 64

	// maxEmptyReads is how often in a row a source may return nothing at all.
	maxEmptyReads = 100
)

// A Reader reads messages from a stream. It buffers, so it may take more bytes
// from its source than it has returned. It is for one goroutine at a time.
type Reader struct {
	source  io.Reader
	limits  wire.Limits
	scanner scan.Scanner
	buf     []byte
	start   int   // buf[start:] has not been returned
	offset  int64 // of buf[start] in the stream
	quiet   int   // reads in a row that firstBuffer would have held
	pending error // from the source, to be reported after the bytes that came with it
	failed  *Error
}

// NewReader returns a Reader with the default limits.
func NewReader(source io.Reader) *Reader {
	r := &Reader{source: source}
	r.SetLimits(Limits{})
	return r
}

// SetLimits applies l to every message that has not been returned yet.
func (r *Reader) SetLimits(l Limits) {
	r.limits = wire.Limits(l).Effective()
	r.scanner = scan.NewScanner(r.limits.MaxSize, r.limits.MaxDepth)
}

// Read returns the next message as soon as it has arrived whole.
//
// If the stream ends between messages the error is [io.EOF], and inside one, an
// [*Error] that wraps [io.ErrUnexpectedEOF]. Any other *Error is a fault in the
// format, and final. An error of the source comes back as it is. After that, or
// after an end, Read may be called again, and goes on where it was.
func (r *Reader) Read() (Message, error) {
	for r.failed == nil {
		unread := r.Buffered()
		size, ok := r.scanner.Scan(unread)
		if size > 0 {
			r.start += size
			r.offset += int64(size)
			return Message{wire: string(unread[:size])}, nil
		}
		if !ok {
			r.failed = r.diagnose()
			break
		}
		if err := r.fill(); err == io.EOF && len(unread) > 0 {
			e := r.diagnose()
			return Message{err: e}, e
		} else if err != nil {
			return Message{err: &Error{Offset: r.offset, Err: err}}, err
		}
	}
	return Message{err: r.failed}, r.failed
}

// All yields messages until the stream ends. It never yields [io.EOF], and
// stops after any other error.
func (r *Reader) All() iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for {
			m, err := r.Read()
			if err == io.EOF || !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// Offset returns where in the stream the next message starts.
func (r *Reader) Offset() int64 { return r.offset }

// Buffered returns the bytes from [Reader.Offset] on that have arrived. After a
// fault they start with the message that has it. They are valid until the next Read.
func (r *Reader) Buffered() []byte { return r.buf[r.start:len(r.buf):len(r.buf)] }

// diagnose says why the buffered bytes don't start with a message.
func (r *Reader) diagnose() *Error {
	_, err := r.limits.Size(r.Buffered())
	e := errorOf(err)
	e.Offset += r.offset
	return e
}

var errBadRead = errors.New("dusk: the source's Read returned an impossible count")

// fill adds at least one byte to the buffer, or returns why not.
func (r *Reader) fill() (err error) {
	if err, r.pending = r.pending, nil; err != nil {
		return err
	}
	r.makeRoom()
	free := r.buf[len(r.buf):cap(r.buf)]
	for range maxEmptyReads {
		switch n, err := r.source.Read(free); {
		case n < 0 || n > len(free):
			return errBadRead
		case n > 0:
			r.buf, r.pending = r.buf[:len(r.buf)+n], err
			return nil
		case err != nil:
			return err
		}
	}
	return io.ErrNoProgress
}

// makeRoom moves the unread bytes to the front of a buffer with space to spare.
func (r *Reader) makeRoom() {
	unread, size := r.Buffered(), cap(r.buf)
	if r.quiet++; len(r.buf) >= firstBuffer/2 {
		r.quiet = 0
	}
	switch full := len(r.buf) == size; {
	case len(unread) == size || full && size < busyBuffer:
		size = max(size+min(size, scan.MaxSize-size), firstBuffer)
	case r.start == 0:
		return
	case len(unread) < firstBuffer && size > busyBuffer || r.quiet >= quietReads:
		size = firstBuffer // the large message, or the burst, is over
	}
	if size != cap(r.buf) {
		r.buf = make([]byte, 0, size)
	}
	r.buf, r.start = append(r.buf[:0], unread...), 0
}
