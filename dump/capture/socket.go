package capture

import (
	"errors"
	"io"
	"net"
	"syscall"
	"time"
)

// writeGrace is how long the end of a stream waits for a write in progress. One that
// has met a reset returns at once, so one that takes longer is to a live peer.
const writeGrace = time.Second

// A socket is one of a relay's connections, whose Read tells a reset from an orderly
// end. Linux reports a reset only once: if a write meets it first, reads find a
// plain end of file.
type socket struct {
	net.Conn
	writing  chan struct{} // full during a write; a lock whose wait can time out
	writeErr error         // guarded by writing
}

func newSocket(conn net.Conn) *socket {
	return &socket{Conn: conn, writing: make(chan struct{}, 1)}
}

func (s *socket) Write(b []byte) (int, error) {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	n, err := s.Conn.Write(b)
	// A broken pipe means that the peer had closed in good order, or that a read
	// has had the reset already.
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		s.writeErr = err
	}
	return n, err
}

func (s *socket) Read(b []byte) (int, error) {
	n, err := s.Conn.Read(b)
	if err != io.EOF {
		return n, err
	}
	select {
	case s.writing <- struct{}{}:
		if s.writeErr != nil {
			err = s.writeErr
		}
		<-s.writing
	case <-time.After(writeGrace):
	}
	return n, err
}

// resetOnClose makes closing conn send a reset, and not an orderly end.
func resetOnClose(conn net.Conn) {
	if c, ok := conn.(interface{ SetLinger(seconds int) error }); ok {
		c.SetLinger(0)
	}
}
