// Package recording is the file format in which a link keeps its messages.
//
// A file is [Magic], a version byte, and then records back to back:
//
//	time:i64     nanoseconds since 1970, in UTC
//	conn:u32     1, 2, … in order of appearance
//	from:u8      1 if the client sent the message, 2 if the server did
//	source       length:u8, then 0, 4 or 16 bytes of IP address, then port:u16
//	destination  likewise
//	size:u32     and that many bytes, which are one message
//
// Numbers are big-endian. There is no trailer, so a file can be read as it grows.
package recording

import (
	"encoding/binary"
	"io"
	"net/netip"
	"os"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Magic starts every recording. Its first byte is neither a type code nor text.
const Magic = "\x1eDUSKREC"

const version = 1

// A Record is one message, and where and when it passed.
type Record struct {
	Time                time.Time
	Conn                int
	From                schema.Direction
	Source, Destination netip.AddrPort // zero if the connection has no IP addresses
	Message             dusk.Message
}

// Create makes a new file that only its owner can read, since a recording holds
// passwords. (On Windows it is as open as its folder.) It fails if the file exists:
// that one may have other readers.
func Create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// A Writer writes a recording. It is for one goroutine at a time.
type Writer struct {
	dst io.Writer
	buf []byte
	err error
}

// NewWriter writes the start of a recording to dst.
func NewWriter(dst io.Writer) (*Writer, error) {
	if _, err := dst.Write(append([]byte(Magic), version)); err != nil {
		return nil, err
	}
	return &Writer{dst: dst}, nil
}

// Write writes the records in one write, or none if a message is invalid. An
// error in writing sticks, so that no record follows half of one.
func (w *Writer) Write(records ...Record) error {
	if w.err != nil {
		return w.err
	}
	b := w.buf[:0]
	for _, r := range records {
		if err := r.Message.Err(); err != nil {
			return err
		}
		b = binary.BigEndian.AppendUint64(b, uint64(r.Time.UnixNano()))
		b = binary.BigEndian.AppendUint32(b, uint32(r.Conn))
		b = append(b, byte(r.From))
		b = appendAddress(appendAddress(b, r.Source), r.Destination)
		b = binary.BigEndian.AppendUint32(b, uint32(len(r.Message.Wire())))
		b = append(b, r.Message.Wire()...)
	}
	if cap(b) <= 1<<20 {
		w.buf = b
	}
	_, w.err = w.dst.Write(b)
	return w.err
}

func appendAddress(b []byte, address netip.AddrPort) []byte {
	ip := address.Addr().AsSlice()
	b = append(append(b, byte(len(ip))), ip...)
	return binary.BigEndian.AppendUint16(b, address.Port())
}
