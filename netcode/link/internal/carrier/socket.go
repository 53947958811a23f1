package carrier

import (
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"
)

// Socket returns the connection under TLS and any other layers.
func Socket(conn net.Conn) net.Conn {
	for {
		layer, ok := conn.(interface{ NetConn() net.Conn })
		if !ok {
			return conn
		}
		conn = layer.NetConn()
	}
}

// Tune has a TCP socket fail once its peer has been gone for the timeout. It does
// what the socket and the system allow: a link works without.
func Tune(conn net.Conn, timeout time.Duration) {
	conn = Socket(conn)
	if c, ok := conn.(interface {
		SetKeepAliveConfig(net.KeepAliveConfig) error
	}); ok {
		const probes = 3
		c.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: timeout / 2, Interval: timeout / 2 / probes, Count: probes})
	}
	tuneSystem(conn, timeout)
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
	if errors.Is(err, syscall.ETIMEDOUT) {
		return fmt.Errorf("%w: the peer is gone: %w", ErrTimeout, err)
	}
	return err
}
