package sim

import (
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

type realListener struct {
	net.Listener
	world *world
}

func (l realListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.world.bridge(conn), nil
}

// flushTime bounds how long a real socket outlives its Close, to pass on what the
// conditions were still holding.
const flushTime = 10 * time.Second

// A bridged is one end of a simulated stream whose other end is joined to a socket.
type bridged struct {
	*conn
	closing func()
}

func (b bridged) Close() error {
	b.closing()
	return b.conn.Close()
}

func (w *world) bridge(socket net.Conn) net.Conn {
	near, far := w.pair(socket.LocalAddr(), socket.RemoteAddr())
	watched := carrier.KeepFailure(socket)
	closing, received := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(received)
		if _, err := io.Copy(far, watched); err != nil {
			far.out.change(func() { far.out.end(err) })
		}
		far.CloseWrite()
	}()
	go func() {
		_, err := io.Copy(watched, far)
		if tcp, ok := socket.(*net.TCPConn); ok && err != nil {
			tcp.SetLinger(0)
		} else if ok {
			tcp.CloseWrite()
		}
		far.in.change(func() { far.in.readerClosed = true }) // so that writes fail
		<-closing
		socket.Close()
		<-received
		far.Close()
	}()
	return bridged{near, sync.OnceFunc(func() {
		deadline := time.Now().Add(flushTime)
		far.SetReadDeadline(deadline)
		socket.SetWriteDeadline(deadline)
		close(closing)
	})}
}

// attach joins c to a real socket, which stays open until what c sent has left.
func (c *packetConn) attach(socket net.PacketConn) {
	c.address = socket.LocalAddr().(*net.UDPAddr).AddrPort()
	c.outbox = c.network.newMailbox()
	c.closed = make(chan struct{})
	go func() {
		defer socket.Close()
		for p, err := c.outbox.take(); err == nil; p, err = c.outbox.take() {
			socket.WriteTo(p.data, net.UDPAddrFromAddrPort(p.peer)) // a failure is one more loss
		}
	}()
	go func() {
		defer close(c.closed)
		for buf := make([]byte, 1<<16); ; {
			if n, from, err := socket.ReadFrom(buf); err == nil {
				c.inbox.post(buf[:n], from.(*net.UDPAddr).AddrPort())
			} else if errors.Is(err, net.ErrClosed) {
				return
			}
		}
	}()
}
