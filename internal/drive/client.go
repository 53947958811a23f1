// Package drive acts as a client of a live server, for duskdump: it sends messages
// that were written by hand, or plays one connection of a capture again.
//
// It works on a bare link, so that every message goes out just as it is given. Of a
// session it does only the upkeep: it answers pings, probes and requests for a receipt.
package drive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// ErrHungUp means that the server closed the connection in good order.
var ErrHungUp = errors.New("the server closed the connection")

// A Server says how to reach a server, and what to do with its replies.
type Server struct {
	Dial func() (*link.Link, error)
	// Schema may be nil.
	Schema *schema.Schema
	// Dictionary opens the replies to a login that names it. It may be nil.
	Dictionary *dictionary.Dictionary
	// Show gets each reply but those of the upkeep, on the caller's goroutine.
	Show func(capture.Event) error
	// Wait is how long to go on listening after the last message.
	Wait time.Duration
}

// A client is one connection to a server.
type client struct {
	link    *link.Link
	upkeep  upkeep
	replies chan capture.Event // closed when the link has ended
}

func (s *Server) connect() (*client, error) {
	l, err := s.Dial()
	if err != nil {
		return nil, err
	}
	// A login may offer compression. Sending plain messages is allowed all the same.
	l.SetDictionary(s.Dictionary)
	l.SetCompression(link.CompressionAccept)
	c := &client{link: l, upkeep: newUpkeep(s.Schema), replies: make(chan capture.Event, 16)}
	go c.receive()
	return c, nil
}

func (c *client) receive() {
	defer close(c.replies)
	origin := dump.Origin{Conn: 1, From: schema.FromServer, Source: c.link.RemoteAddr(), Destination: c.link.LocalAddr()}
	for {
		m, err := c.link.Receive(context.Background())
		if err != nil {
			return
		}
		if c.upkeep.includes(m) {
			c.upkeep.answer(c.link, m)
			continue
		}
		origin.Time = time.Now()
		c.replies <- capture.Event{Origin: origin, Message: m, Size: len(m.Wire())}
		origin.Offset += int64(len(m.Wire()))
	}
}

// send waits until the transport has taken m, so that no input can fill the link's queue.
func (c *client) send(ctx context.Context, m dusk.Message) error {
	if err := c.link.Send(m); err != nil {
		return err
	}
	if c.link.Flush(ctx) != nil {
		return ctx.Err() // nil if the link has ended, which m itself may have asked for
	}
	return nil
}

// whyEnded returns the reason for which the link has ended.
func (c *client) whyEnded() error {
	if err := c.link.Err(); err != io.EOF {
		return fmt.Errorf("the connection is lost: %w", err)
	}
	return ErrHungUp
}

func (c *client) close() {
	c.link.Close() // all that was sent has been flushed
	for range c.replies {
	}
}

// Send sends messages as they come, and shows the replies meanwhile. If the server ends
// the connection before [Server.Wait] is over, the error says so. The sequence runs on
// a goroutine of its own, and one step of it may outlast Send.
func (s *Server) Send(messages iter.Seq2[dusk.Message, error]) error {
	c, err := s.connect()
	if err != nil {
		return err
	}
	defer c.close()

	sent := make(chan error, 1)
	go func() { sent <- c.sendAll(messages) }()
	var waited <-chan time.Time
	for {
		select {
		case err := <-sent:
			// If the link has ended, the replies that it brought are still to be shown.
			if err != nil && !errors.Is(err, link.ErrClosed) {
				return err
			}
			waited = time.After(s.Wait)
		case reply, open := <-c.replies:
			if !open {
				return c.whyEnded()
			}
			if err := s.Show(reply); err != nil {
				return err
			}
		case <-waited:
			if c.link.Err() == nil {
				return nil
			}
		}
	}
}

func (c *client) sendAll(messages iter.Seq2[dusk.Message, error]) error {
	for m, err := range messages {
		if err != nil {
			return err
		}
		if err := c.send(context.Background(), m); err != nil {
			return err
		}
	}
	return nil
}
