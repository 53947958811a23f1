package carrier

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"
	"time"
)

// Socket returns the connection under TLS and any other layers.
func Socket(conn net.Conn) net.Conn {
	for {
		outer, ok := conn.(layer)
		if !ok {
			return conn
		}
		conn = outer.NetConn()
	}
}

// A layer is a connection that runs over another, as TLS does.
type layer interface{ NetConn() net.Conn }

// findLayer returns the outermost of conn's layers that is a T.
func findLayer[T any](conn net.Conn) (found T, ok bool) {
	for {
		found, ok = conn.(T)
		outer, more := conn.(layer)
		if ok || !more {
			return found, ok
		}
		conn = outer.NetConn()
	}
}

// keepAliveProbes is how many probes in a row a vanished peer leaves unanswered.
const keepAliveProbes = 3

// Tune has a TCP socket fail once its peer has been gone for the timeout. It does
// what the socket and the system allow: a link works without. Use the result in
// place of conn: it also does what [KeepFailure] does.
func Tune(conn net.Conn, timeout time.Duration) net.Conn {
	if _, tuned := findLayer[*watched](conn); tuned {
		return conn
	}
	socket := Socket(conn)
	if c, ok := socket.(interface {
		SetKeepAliveConfig(net.KeepAliveConfig) error
	}); ok {
		c.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: timeout / 2, Interval: timeout / 2 / keepAliveProbes, Count: keepAliveProbes})
	}
	tuneSystem(socket, timeout)
	w := &watched{Conn: conn}
	if _, known := unacknowledged(socket); known {
		w.watchPeer(timeout)
	}
	return w
}

// Reset closes a socket at once. The system frees what it had yet to send, and
// the peer sees a failure and not an end.
func Reset(conn net.Conn) {
	conn = Socket(conn)
	if c, ok := conn.(interface{ SetLinger(seconds int) error }); ok {
		c.SetLinger(0)
	}
	conn.Close()
}

// Classify marks a socket's report of a vanished peer as [ErrTimeout].
func Classify(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok && slices.Contains(vanishedErrors, errno) {
		return fmt.Errorf("%w: the peer is gone: %w", ErrTimeout, err)
	}
	return err
}
