package quic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// Every stream goes one way, and its first byte says what it is. A number below
// lanes starts the messages of that lane. The other two end a link: closing a QUIC
// connection throws away what is unread, so the closer first says goodbye, and
// waits to hear that everything before that was read.
const (
	lanes   = carrier.Channels * carrier.Priorities
	goodbye = lanes     // then a byte: how many lanes the sender opened, which have all ended
	receipt = lanes + 1 // the peer's lanes have been read to their ends
	streams = lanes + 2

	datagramLane = lanes // where the link gets datagrams
)

// The codes with which a connection is closed.
const (
	codeDone quicgo.ApplicationErrorCode = iota
	codeAborted
	codeViolation
)

type conn struct {
	*carrier.Inbox
	quic     *quicgo.Conn
	endpoint *endpoint
	meeting  *meeting // nil unless the conn is from Meet
	readers  sync.WaitGroup

	outgoing  [lanes]*quicgo.SendStream // each belongs to its lane's writer
	datagrams datagrams
	seen      [streams]atomic.Bool

	mu        sync.Mutex
	ended     int // lanes that were read to their end
	announced int // how many there are, or -1 before the goodbye

	finished  chan struct{} // the peer has said goodbye, and we have all that it sent
	confirmed chan struct{} // the peer has all that we sent
}

func newConn(q *quicgo.Conn, e *endpoint) *conn {
	c := &conn{
		Inbox: carrier.NewInbox(), quic: q, endpoint: e, announced: -1,
		finished: make(chan struct{}), confirmed: make(chan struct{}),
	}
	c.readers.Go(c.acceptStreams)
	c.readers.Go(c.readDatagrams)
	return c
}

func (c *conn) acceptStreams() {
	var streams sync.WaitGroup
	for {
		s, err := c.quic.AcceptUniStream(context.Background())
		if err != nil {
			streams.Wait() // each may have a last piece to pass on
			c.Fail(explain(err))
			return
		}
		streams.Go(func() {
			if err := c.readStream(s); err == io.EOF {
				c.violation(errors.New("a stream ends too soon"))
			} else if err != nil && !c.isClosed(err) {
				c.violation(err)
			}
		})
	}
}

// isClosed tells the connection's end, which acceptStreams reports, from a stream's.
func (c *conn) isClosed(err error) bool {
	return errors.Is(err, net.ErrClosed) || c.quic.Context().Err() != nil
}

func (c *conn) violation(err error) {
	c.Fail(fmt.Errorf("quic: the peer broke the framing: %v", err))
	c.quic.CloseWithError(codeViolation, "")
}

func (c *conn) readStream(s *quicgo.ReceiveStream) error {
	buf := make([]byte, 4<<10)
	if _, err := io.ReadFull(s, buf[:1]); err != nil {
		return err
	}
	switch kind := buf[0]; {
	case kind >= streams:
		return fmt.Errorf("a stream of kind %d", kind)
	case c.seen[kind].Swap(true):
		return fmt.Errorf("a second stream of kind %d", kind)
	case kind == receipt:
		close(c.confirmed)
	case kind == goodbye:
		if _, err := io.ReadFull(s, buf[:1]); err != nil {
			return err
		}
		return c.progress(func() { c.announced = int(buf[0]) })
	default:
		return c.readLane(s, kind, buf)
	}
	return nil
}

func (c *conn) readLane(s *quicgo.ReceiveStream, lane uint8, buf []byte) error {
	for {
		n, err := s.Read(buf)
		end := err == io.EOF
		if (n > 0 || end) && !c.Put(carrier.Chunk{Data: buf[:n], Lane: lane, End: end}) {
			return nil
		}
		if end {
			return c.progress(func() { c.ended++ })
		} else if err != nil {
			return err
		}
	}
}

// progress applies a step of the peer's ending, and confirms that if it is complete.
func (c *conn) progress(step func()) error {
	c.mu.Lock()
	step()
	ended, announced := c.ended, c.announced
	c.mu.Unlock()
	switch {
	case announced > lanes || 0 <= announced && announced < ended:
		return fmt.Errorf("a goodbye for %d lanes, when %d have ended", announced, ended)
	case ended == announced: // once at most: ended only grows, and announced is set once
		close(c.finished)
		c.signal(receipt)
		c.Fail(io.EOF)
	}
	return nil
}

// signal sends a stream that holds only these bytes.
func (c *conn) signal(content ...byte) error {
	s, err := c.quic.OpenUniStream()
	if err != nil {
		return err
	}
	s.SetPriority(0, false)
	if _, err := s.Write(content); err != nil {
		return err
	}
	return s.Close()
}

// explain gives the reason for a connection's end in the link's terms.
func explain(err error) error {
	if e, ok := errors.AsType[*quicgo.ApplicationError](err); ok && e.Remote {
		switch e.ErrorCode {
		case codeDone:
			return io.EOF
		case codeViolation:
			return errors.New("quic: the peer says that this end broke the framing")
		}
		return fmt.Errorf("quic: the peer aborted the link, with code %d", e.ErrorCode)
	}
	if _, ok := errors.AsType[*quicgo.IdleTimeoutError](err); ok {
		return fmt.Errorf("%w: the peer is gone", carrier.ErrTimeout)
	}
	return fmt.Errorf("quic: %w", err)
}

func (c *conn) Write(route carrier.Route, messages []byte) (err error) {
	if route.Datagram {
		err = c.writeDatagram(route, messages)
	} else {
		err = c.writeStream(route, messages)
	}
	if err != nil && err != (carrier.TooLarge{}) && err != carrier.ErrBusy {
		return explain(err)
	}
	return err
}

func (c *conn) writeStream(route carrier.Route, messages []byte) (err error) {
	s := c.outgoing[route.Lane()]
	if s == nil {
		if s, err = c.quic.OpenUniStream(); err != nil {
			return err
		}
		s.SetPriority(int8(1+route.Rank), true)
		c.outgoing[route.Lane()] = s
		messages = append([]byte{route.Lane()}, messages...)
	}
	_, err = s.Write(messages)
	return err
}

func (c *conn) Shutdown(ctx context.Context, _ <-chan struct{}) error {
	var opened byte
	for _, s := range c.outgoing {
		if s != nil {
			s.Close()
			opened++
		}
	}
	c.signal(goodbye, opened) // if it fails, so has the connection

	select {
	case <-c.confirmed:
	case <-c.finished:
	case <-c.quic.Context().Done():
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-c.finished:
		// The peer is ending too, so it takes no more. But closing now could lose
		// our receipt, which it needs.
		select {
		case <-c.quic.Context().Done():
		case <-c.confirmed:
		case <-time.After(max(time.Second, 6*c.Path().RTT)):
		case <-ctx.Done():
		}
		return nil
	case <-c.confirmed:
		return nil
	default:
	}
	if err := explain(context.Cause(c.quic.Context())); err != io.EOF && opened > 0 {
		return err
	}
	return nil
}

func (c *conn) Abort() {
	c.Fail(net.ErrClosed)
	c.quic.CloseWithError(codeAborted, "")
}

func (c *conn) Close() {
	c.Fail(net.ErrClosed)
	c.quic.CloseWithError(codeDone, "")
	c.readers.Wait()
	if c.meeting != nil {
		c.endpoint.venue.forget(c.meeting)
	}
	c.endpoint.release()
}

func (c *conn) Traits() carrier.Traits { return carrier.Traits{Multiplexed: true} }

func (c *conn) Addrs() (local, remote netip.AddrPort) {
	return carrier.AddrPort(c.quic.LocalAddr()), carrier.AddrPort(c.quic.RemoteAddr())
}

func (c *conn) Path() carrier.Path {
	s := c.quic.ConnectionStats()
	return carrier.Path{RTT: s.SmoothedRTT, PacketsSent: s.PacketsSent, PacketsLost: s.PacketsLost, Discarded: c.datagrams.discarded.Load()}
}
