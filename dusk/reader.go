package dusk

import (
	"errors"
	"io"
	"iter"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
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

	// Messages that arrive together share a copy of up to maxShared bytes. A message
	// above maxSharedMessage gets its own copy, since few others would fit beside it.
	maxShared        = 4 << 10
	maxSharedMessage = maxShared / 4

	// maxEmptyReads is how often in a row a source may return nothing at all.
	maxEmptyReads = 100
)

// A Reader reads messages from a stream. It buffers, so it may take more bytes
// from its source than it has returned. It is for one goroutine at a time.
//
// Small messages that arrive together share one allocation of up to 4 KiB, which
// never changes. Keeping one of them, or a string from it, keeps all of that
// alive. [Message.Clone] and [strings.Clone] let it go.
type Reader struct {
	source  io.Reader
	limits  wire.Limits
	scanner scan.Scanner
	buf     []byte
	start   int    // buf[start:] has not been returned
	shared  string // a copy of the first bytes of buf[start:], to cut messages from
	dropped int64  // bytes of the stream before buf
	quiet   int    // reads in a row that firstBuffer would have held
	pending error  // from the source, to be reported after the bytes that came with it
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
	size := scan.FixedSize(view.Bytes(r.shared))
	if size == 0 || size > r.limits.MaxSize {
		return r.scanNext()
	}
	return r.cutShared(size), nil
}

// scanNext is Read for anything but a number that has been copied already.
func (r *Reader) scanNext() (Message, error) {
	for r.failed == nil {
		unread := r.Buffered()
		size, ok := r.scanner.Scan(unread)
		switch {
		case size > 0 && size <= len(r.shared):
			return r.cutShared(size), nil
		case size > 0 && size <= maxSharedMessage:
			r.shared = string(unread[:min(len(unread), maxShared)])
			return r.cutShared(size), nil
		}
		r.shared = ""
		if size > 0 {
			r.start += size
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
			return Message{err: &Error{Offset: r.Offset(), Err: err}}, err
		}
	}
	return Message{err: r.failed}, r.failed
}

// cutShared returns the next message, which is checked and lies in r.shared.
func (r *Reader) cutShared(size int) Message {
	m := Message{wire: r.shared[:size]}
	r.shared = r.shared[size:]
	r.start += size
	return m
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
func (r *Reader) Offset() int64 { return r.dropped + int64(r.start) }

// Buffered returns the bytes from [Reader.Offset] on that have arrived. After a
// fault they start with the message that has it. They are valid until the next Read.
func (r *Reader) Buffered() []byte { return r.buf[r.start:len(r.buf):len(r.buf)] }

// diagnose says why the buffered bytes don't start with a message.
func (r *Reader) diagnose() *Error {
	_, err := r.limits.Size(r.Buffered())
	e := errorOf(err)
	e.Offset += r.Offset()
	return e
}

var errBadRead = errors.New("dusk: the source's Read returned an impossible count")

// fill adds at least one byte to the buffer, or returns why not.
func (r *Reader) fill() error {
	if err := r.pending; err != nil {
		r.pending = nil
		return err
	}
	r.makeRoom()
	free := r.buf[len(r.buf):cap(r.buf)]
	for range maxEmptyReads {
		switch n, err := r.source.Read(free); {
		case n < 0 || n > len(free):
			return errBadRead
		case n > 0:
			r.buf = r.buf[:len(r.buf)+n]
			r.pending = err
			return nil
		case err != nil:
			return err
		}
	}
	return io.ErrNoProgress
}

// makeRoom moves the unread bytes to the front of a buffer with space to spare.
func (r *Reader) makeRoom() {
	unread := r.Buffered()
	size := cap(r.buf)
	r.quiet++
	if len(r.buf) >= firstBuffer/2 {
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
	r.buf = append(r.buf[:0], unread...)
	r.dropped += int64(r.start)
	r.start = 0
}
