package ws

import (
	"context"
	"crypto/rand"
	"net"
	"sync"
)

// The first bytes of control frames, and the flag in the second. See RFC 6455, 5.2.
const (
	pingFrame = 0x89
	pongFrame = 0x8a
	masked    = 0x80
)

const (
	// maxUnsent bounds the control frames that wait. Past it the older ones are
	// dropped, since a pong need answer only the latest ping.
	maxUnsent = 4 << 10
	// lastPing is the payload of the only ping that a link sends.
	lastPing = "closing"
)

// A control writes a connection's pings and pongs. Package websocket would end the
// connection if one had to wait 5 seconds, as it may behind a backlog of messages.
// Here they wait as long as it takes, and reading goes on meanwhile.
type control struct {
	socket net.Conn
	client bool
	turn   chan struct{} // full while a frame of messages, or control frames, are written
	ponged chan struct{} // gets a value when lastPing is answered
	writer sync.WaitGroup

	mu     sync.Mutex
	unsent []byte // whole frames; if there are any, a goroutine is on its way to them
}

func newControl(socket net.Conn, client bool) *control {
	return &control{socket: socket, client: client, turn: make(chan struct{}, 1), ponged: make(chan struct{}, 1)}
}

func (c *control) onPing(_ context.Context, payload []byte) (libraryAnswers bool) {
	c.send(pongFrame, payload)
	return false
}

func (c *control) onPong(_ context.Context, payload []byte) {
	if string(payload) != lastPing {
		return
	}
	select {
	case c.ponged <- struct{}{}:
	default:
	}
}

// send queues a frame, whose payload has at most 125 bytes.
func (c *control) send(first byte, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unsent) == 0 {
		c.writer.Go(c.write)
	}
	if len(c.unsent) > maxUnsent {
		c.unsent = c.unsent[:0]
	}
	var key [4]byte // a server's stays zero, and masks nothing
	if c.client {
		rand.Read(key[:])
		c.unsent = append(c.unsent, first, masked|byte(len(payload)))
		c.unsent = append(c.unsent, key[:]...)
	} else {
		c.unsent = append(c.unsent, first, byte(len(payload)))
	}
	for i, b := range payload {
		c.unsent = append(c.unsent, b^key[i%len(key)])
	}
}

// write needs no turn against package websocket's close frame, since each of the
// two is a single Write.
func (c *control) write() {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	c.mu.Lock()
	frames := c.unsent
	c.unsent = nil
	c.mu.Unlock()
	c.socket.Write(frames) // if it fails, so does the next read
}
