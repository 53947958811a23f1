package ws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A conn reads in a goroutine of its own, since package websocket closes the
// connection when a read's context ends, and answers pings only during a read.
type conn struct {
	*carrier.Inbox
	ws      *websocket.Conn
	socket  net.Conn
	control *control
	peer    netip.AddrPort
	frames  websocket.MessageType
	stopped chan struct{}
}

func newConn(ws *websocket.Conn, control *control, peer netip.AddrPort) *conn {
	c := &conn{
		Inbox: carrier.NewInbox(), ws: ws, socket: control.socket, control: control,
		peer: peer, frames: websocket.MessageBinary, stopped: make(chan struct{}),
	}
	if strings.EqualFold(ws.Subprotocol(), jsonProtocol) {
		c.frames = websocket.MessageText
	}
	ws.SetReadLimit(-1) // a frame is passed on in pieces, and the link limits each message in it
	go func() {
		defer close(c.stopped)
		c.Fail(explain(c.readFrames()))
	}()
	return c
}

func (c *conn) readFrames() error {
	buf := make([]byte, 4<<10)
	for {
		kind, frame, err := c.ws.Reader(context.Background())
		if err != nil {
			return err
		}
		if kind != c.frames {
			c.ws.Close(websocket.StatusUnsupportedData, `"dusk" has binary frames, and "dusk.json" text frames`)
			return fmt.Errorf("the wrong kind of frame for the subprotocol %q", c.ws.Subprotocol())
		}
		for end := false; !end; {
			n, err := frame.Read(buf)
			end = err == io.EOF
			if err != nil && !end {
				return err // and not the bytes that came with it, which are still masked
			}
			if !c.Put(carrier.Chunk{Data: buf[:n], End: end}) {
				return net.ErrClosed
			}
		}
	}
}

// explain turns an orderly close into io.EOF, and keeps any other end from passing
// for one.
func explain(err error) error {
	switch status := websocket.CloseStatus(err); {
	case status == websocket.StatusNormalClosure || status == websocket.StatusGoingAway || status == websocket.StatusNoStatusRcvd:
		return io.EOF
	case status >= 0:
		return fmt.Errorf("ws: the peer closed with status %d", status)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("ws: the connection ended with no close frame: %w", io.ErrUnexpectedEOF)
	}
	return carrier.Classify(fmt.Errorf("ws: %w", err))
}

func (c *conn) Write(_ carrier.Route, messages []byte) error {
	c.control.turn <- struct{}{}
	defer func() { <-c.control.turn }()
	return carrier.Classify(c.ws.Write(context.Background(), c.frames, messages))
}

// Shutdown waits for the peer's close frame, which follows its reading of all ours.
func (c *conn) Shutdown(ctx context.Context, _ <-chan struct{}) error {
	select {
	case <-c.stopped:
		return nil // the peer went first
	default:
	}
	// Package websocket gives the answer a fixed time, whatever the link's own limit.
	// To be more patient than that, first wait for a pong, which also follows them.
	const patience = 5 * time.Second
	if deadline, _ := ctx.Deadline(); time.Until(deadline) > patience {
		c.control.send(pingFrame, []byte(lastPing))
		select {
		case <-c.control.ponged:
		case <-c.stopped:
		case <-ctx.Done():
		}
	}
	if err := c.ws.Close(websocket.StatusNormalClosure, ""); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w: the peer didn't answer the close frame", carrier.ErrTimeout)
	}
	return ctx.Err()
}

func (c *conn) Abort() {
	carrier.Reset(c.socket)
	c.Fail(net.ErrClosed)
}

func (c *conn) Close() {
	c.Fail(net.ErrClosed)
	carrier.Socket(c.socket).Close() // first, or CloseNow could wait for a handshake
	c.ws.CloseNow()
	<-c.stopped
	c.control.writer.Wait()
}

func (c *conn) Traits() carrier.Traits {
	return carrier.Traits{JSON: c.frames == websocket.MessageText}
}

func (c *conn) Addrs() (local, remote netip.AddrPort) {
	return carrier.AddrPort(c.socket.LocalAddr()), c.peer
}

func (c *conn) MaxDatagram() int   { return 0 }
func (c *conn) Path() carrier.Path { return carrier.Measure(c.socket) }
