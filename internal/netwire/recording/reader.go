package recording

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Reader reads a recording, and holds one record of it at a time.
type Reader struct {
	source  *bufio.Reader
	limits  dusk.Limits
	offset  int64 // of the next byte
	records int   // that have been started
	buf     bytes.Buffer
	err     error
}

// NewReader returns a Reader of source, which starts with [Magic]. It refuses a
// message that is beyond the limits.
func NewReader(source io.Reader, limits dusk.Limits) *Reader {
	return &Reader{source: bufio.NewReader(source), limits: dusk.Limits(wire.Limits(limits).Effective())}
}

// Read returns the next record as soon as it has arrived, or [io.EOF] between
// records. Any error is final, and names the record and its place in the file.
// It wraps [io.ErrUnexpectedEOF] for a file that was cut short, and a
// [*dusk.Error], whose offset counts from the message, for a broken message.
func (r *Reader) Read() (Record, error) {
	if r.err == nil && r.offset == 0 {
		if err := r.header(); err != nil {
			r.err = fmt.Errorf("recording: %w", err)
		}
	}
	if r.err == nil {
		_, r.err = r.source.Peek(1)
	}
	if r.err != nil {
		return Record{}, r.err
	}
	r.records++
	start := r.offset
	record, err := r.record()
	if err != nil {
		r.err = fmt.Errorf("recording: record %d, at byte %d: %w", r.records, start, err)
		return Record{}, r.err
	}
	return record, nil
}

func (r *Reader) header() error {
	b, err := r.take(len(Magic) + 1)
	switch {
	case err != nil:
		return err
	case string(b[:len(Magic)]) != Magic:
		return errors.New("the file is not a recording")
	case b[len(Magic)] != version:
		return fmt.Errorf("the file has version %d, and this program reads version %d", b[len(Magic)], version)
	}
	return nil
}

func (r *Reader) record() (record Record, err error) {
	b, err := r.take(8 + 4 + 1)
	if err != nil {
		return record, err
	}
	record.Time = time.Unix(0, int64(binary.BigEndian.Uint64(b)))
	record.Conn = int(int32(binary.BigEndian.Uint32(b[8:])))
	record.From = schema.Direction(b[12])
	if record.Conn < 0 || record.From > schema.FromServer {
		return record, fmt.Errorf("no such connection and direction: %d and %d", record.Conn, b[12])
	}
	if record.Source, err = r.address(); err != nil {
		return record, err
	}
	if record.Destination, err = r.address(); err != nil {
		return record, err
	}
	if b, err = r.take(4); err != nil {
		return record, err
	}
	size := binary.BigEndian.Uint32(b)
	if size > uint32(r.limits.MaxSize) {
		return record, fmt.Errorf("%w: a message of %d bytes, and the limit is %d", dusk.ErrTooLarge, size, r.limits.MaxSize)
	}
	if b, err = r.take(int(size)); err != nil {
		return record, err
	}
	record.Message, err = r.limits.Parse(b)
	return record, err
}

func (r *Reader) address() (netip.AddrPort, error) {
	b, err := r.take(1)
	if err != nil {
		return netip.AddrPort{}, err
	}
	size := int(b[0])
	if size != 0 && size != 4 && size != 16 {
		return netip.AddrPort{}, fmt.Errorf("an address of %d bytes", size)
	}
	if b, err = r.take(size + 2); err != nil {
		return netip.AddrPort{}, err
	}
	ip, _ := netip.AddrFromSlice(b[:size])
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(b[size:])), nil
}

// take returns the next n bytes, valid until the next call. Its memory follows
// the bytes that arrive, not n.
func (r *Reader) take(n int) ([]byte, error) {
	r.buf.Reset()
	got, err := io.CopyN(&r.buf, r.source, int64(n))
	r.offset += got
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return r.buf.Bytes(), err
}
