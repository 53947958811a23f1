package session

import (
	"errors"
	"fmt"
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/internal/borrow"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// Send queues m for the peer, and never blocks. It travels as the schema says: by
// default reliably, on channel 0, at normal priority.
//
// An invalid or oversized m, or [ErrUnsupported], leaves the session as it was. Any
// other error wraps [link.ErrClosed], and the leave handlers will hear of it too. A lost
// connection is no error while the session can [Resume].
func (s *Session) Send(m dusk.Message) error { return s.SendWith(m, s.delivery[m.Name()]) }

// Send is [Session.Send] for a value of a generated type. Like [link.Send], it
// encodes a value of up to 16 KiB with no allocation:
//
//	session.Send(s, protocol.MsgChat{Value: "hello"})
//
// If v can't be encoded, it returns that error and leaves the session as it was.
// For many sessions, call v's Encode once, and give that to [SendAll].
func Send[T dusk.Encodable](s *Session, v T) error {
	buffer := borrow.NewBuffer()
	defer buffer.Release()
	return s.Send(borrow.Encode(buffer, v))
}

// SendWith is [Session.Send] with a choice of delivery. A message in which the
// schema has a secret is never compressed, whatever d says.
func (s *Session) SendWith(m dusk.Message, d link.Delivery) error {
	if s.needsPlainText(m) {
		m = s.server.phrases.book.Expand(m)
	}
	if s.Version() == 0 && !originalCanRead(m) {
		return fmt.Errorf("%w: message %d", ErrUnsupported, m.Name())
	}
	d.Secret = d.Secret || s.delivery[m.Name()].Secret
	return s.noticeOverflow(s.transmit(m, d))
}

func (s *Session) transmit(m dusk.Message, d link.Delivery) error {
	stamped := s.stamp(m, d)
	err := s.sendRecorded(stamped, d, nil, s.keptOf(stamped))
	if err == nil {
		s.counts.sent.add(m)
	}
	return err
}

// sendRecorded holds the lock over the send, so that the history has a message before
// the answer to it. Unless p is nil, it is m prepared.
func (s *Session) sendRecorded(m dusk.Message, d link.Delivery, p *link.Prepared, kept string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seat := s.seat(); seat != nil && !seat.closed {
		err = s.sendFromSeat(m, d, p)
	} else {
		err = s.sendOnLink(m, d, p)
	}
	if err == nil {
		s.rememberSent(m, kept)
	}
	return err
}

func (s *Session) sendOnLink(m dusk.Message, d link.Delivery, p *link.Prepared) error {
	if p != nil {
		return s.Link().SendPrepared(p)
	}
	return s.Link().SendWith(m, d)
}

// noticeOverflow ends the session if a send has overrun the link's queue or the seat's
// buffer. The reader may be waiting for the loop, and wouldn't see it.
func (s *Session) noticeOverflow(err error) error {
	switch {
	case err == nil:
	case errors.Is(err, link.ErrQueueFull):
		s.end(s.Link().Err())
	case errors.Is(err, errBufferOverrun):
		s.end(errBufferOverrun)
	}
	return err
}

// sendPrepared is SendWith for one of the receivers of SendAll.
func (s *Session) sendPrepared(m dusk.Message, d link.Delivery, p *link.Prepared, kept string) error {
	if s.needsStamp(m, d) {
		return s.SendWith(m, d)
	}
	err := s.sendRecorded(m, d, p, kept)
	if err == nil {
		s.counts.sent.add(m)
	}
	return s.noticeOverflow(err)
}

// SendAll sends m to each of some sessions, and compresses it or turns it into JSON
// at most once. It skips those that have ended, or for which m is [ErrUnsupported].
// If m is invalid or too large, it returns the first such error.
func SendAll(to iter.Seq[*Session], m dusk.Message, d link.Delivery) error {
	if err := m.Err(); err != nil {
		return err
	}
	var (
		first             error
		from              *endpoint // whose settings the next two follow
		prepared          *link.Prepared
		kept              string
		checked, readable bool
		copied            bool
	)
	note := func(err error) {
		if first == nil && err != nil && !errors.Is(err, link.ErrClosed) && !errors.Is(err, ErrUnsupported) {
			first = err
		}
	}
	for s := range to {
		if s.needsPlainText(m) {
			note(s.SendWith(m, d))
			continue
		}
		if s.Version() == 0 {
			if !checked {
				checked = true
				readable = originalCanRead(m)
			}
			if !readable {
				continue
			}
		}
		if !copied && d.Mode == link.Reliable && s.seat() != nil {
			m = m.Clone() // a seat keeps it, and it may be borrowed
			copied = true
			from = nil
		}
		if s.endpoint != from {
			d.Secret = d.Secret || s.delivery[m.Name()].Secret
			from = s.endpoint
			prepared = link.Prepare(m, d)
			kept = s.keptOf(m)
		}
		note(s.sendPrepared(m, d, prepared, kept))
	}
	return first
}

// Broadcast is [SendAll] to [Server.Sessions], with the delivery of [Session.Send].
func (srv *Server) Broadcast(m dusk.Message) error {
	return SendAll(srv.Sessions(), m, srv.delivery[m.Name()])
}

// BroadcastIf is [Server.Broadcast] to the sessions that want chooses, such as by
// their [Session.Version] or [Session.Has].
func (srv *Server) BroadcastIf(m dusk.Message, want func(*Session) bool) error {
	return SendAll(func(yield func(*Session) bool) {
		for s := range srv.Sessions() {
			if want(s) && !yield(s) {
				return
			}
		}
	}, m, srv.delivery[m.Name()])
}
