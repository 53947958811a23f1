package carrier

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// TCP is the transport of the schemes tcp and tls.
type TCP struct{}

func (TCP) Scheme(scheme string) (known, secure bool) {
	return scheme == "tcp" || scheme == "tls", scheme == "tls"
}

func (TCP) Dial(ctx context.Context, u *url.URL, config *Config) (Conn, error) {
	conn, err := Connect(ctx, Address(u, DefaultPort), config)
	if err != nil {
		return nil, err
	}
	return NewStream(conn), nil
}

func (TCP) Listen(u *url.URL, config *Config) (Listener, error) {
	inner, err := config.Network.Listen("tcp", Address(u, DefaultPort))
	if err != nil {
		return nil, err
	}
	return NewStreamListener(inner, config), nil
}

type streamListener struct{ *Gate }

// NewStreamListener returns a Listener of the byte streams that inner accepts.
func NewStreamListener(inner net.Listener, config *Config) Listener {
	return streamListener{NewGate(inner, config)}
}

func (l streamListener) Accept(ctx context.Context) (Conn, error) {
	conn, err := l.accept(ctx)
	if err != nil {
		return nil, err
	}
	return NewStream(conn), nil
}

// A stream waits with a small buffer of its own, and borrows a large one only
// after a read that filled its buffer.
const (
	smallRead = 1 << 10
	largeRead = 32 << 10
)

var largeBuffers = sync.Pool{New: func() any { return new([largeRead]byte) }}

type stream struct {
	net.Conn
	reads atomic.Uint32
	err   error
	full  bool
	large *[largeRead]byte
	small [smallRead]byte
}

// NewStream returns the Conn of a byte stream. It has no goroutine.
func NewStream(conn net.Conn) Conn { return &stream{Conn: conn} }

func (s *stream) Read() (Chunk, error) {
	buf := s.buffer()
	for range 100 { // a faulty net.Conn may return nothing for ever
		if s.err != nil {
			return Chunk{}, s.err
		}
		n, err := s.Conn.Read(buf)
		late := errors.Is(err, os.ErrDeadlineExceeded)
		s.full = n == len(buf)
		if !late {
			s.err = Classify(err)
		}
		if n > 0 {
			s.reads.Add(1)
			return Chunk{Data: buf[:n]}, nil
		} else if late {
			return Chunk{}, err
		}
	}
	return Chunk{}, io.ErrNoProgress
}

func (s *stream) buffer() []byte {
	if s.full {
		if s.large == nil {
			s.large = largeBuffers.Get().(*[largeRead]byte)
		}
		return s.large[:]
	}
	if s.large != nil {
		largeBuffers.Put(s.large)
		s.large = nil
	}
	return s.small[:]
}

func (s *stream) Write(_ Route, messages []byte) error {
	n, err := s.Conn.Write(messages)
	if err == nil && n < len(messages) {
		return io.ErrShortWrite
	}
	return Classify(err)
}

// Shutdown lingers because a closed socket answers the peer's next bytes with a
// reset, which destroys what either system still holds. It ends when the peer
// closes too, or has everything and has gone quiet.
func (s *stream) Shutdown(ctx context.Context, drained <-chan struct{}) error {
	type halfCloser interface{ CloseWrite() error }
	socket := Socket(s.Conn)
	half, ok := findLayer[halfCloser](s.Conn)
	if !ok || half.CloseWrite() != nil {
		return ctx.Err() // there is nothing to wait with, or nobody to wait for
	}
	quiet := time.Second
	if _, known := unacknowledged(socket); known {
		quiet = 100 * time.Millisecond
	}
	for delivered := false; ; {
		reads := s.reads.Load()
		select {
		case <-time.After(quiet):
			n, _ := unacknowledged(socket)
			delivered = n == 0
			if delivered && reads == s.reads.Load() {
				return nil
			}
			continue
		case <-drained:
		case <-ctx.Done():
		}
		if delivered {
			return nil
		}
		return ctx.Err()
	}
}

func (s *stream) Close()           { s.Conn.Close() }
func (s *stream) Abort()           { Reset(s.Conn) }
func (s *stream) Traits() Traits   { return Traits{} }
func (s *stream) MaxDatagram() int { return 0 }
func (s *stream) Path() Path       { return Measure(s.Conn) }

func (s *stream) Addrs() (local, remote netip.AddrPort) {
	return AddrPort(s.LocalAddr()), AddrPort(s.RemoteAddr())
}
