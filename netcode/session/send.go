package session

import (
	"errors"
	"fmt"
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// Send queues m for the peer, and never blocks. It travels reliably, unless the
// schema marks it unreliable.
//
// An invalid or oversized m, or [ErrUnsupported], leaves the session as it was. Any
// other error wraps [link.ErrClosed], and the leave handlers will hear of it too.
func (s *Session) Send(m dusk.Message) error { return s.SendWith(m, s.delivery[m.Name()]) }

// SendWith is [Session.Send] with a choice of delivery. A message in which the
// schema has a secret is never compressed, whatever d says.
func (s *Session) SendWith(m dusk.Message, d link.Delivery) error {
	if s.Version() == 0 && !suitsOriginal(m) {
		return fmt.Errorf("%w: message %d", ErrUnsupported, m.Name())
	}
	d.Secret = d.Secret || s.delivery[m.Name()].Secret
	return s.sent(m, s.link.SendWith(m, d))
}

func (s *Session) sent(m dusk.Message, err error) error {
	if err == nil {
		s.remember(m, true)
	} else if errors.Is(err, link.ErrQueueFull) {
		s.end(s.link.Err()) // the reader may be waiting for the loop, and not in the link
	}
	return err
}

// SendAll sends m to each of some sessions, and compresses it or turns it into JSON
// at most once. It skips those that have ended, or for which m is [ErrUnsupported].
// If m is invalid or too large, it returns the first such error.
func SendAll(to iter.Seq[*Session], m dusk.Message, d link.Delivery) error {
	if err := m.Err(); err != nil {
		return err
	}
	var (
		first            error
		prepared         *link.Prepared
		checked, suitsIt bool
	)
	for s := range to {
		if s.Version() == 0 {
			if !checked {
				checked, suitsIt = true, suitsOriginal(m)
			}
			if !suitsIt {
				continue
			}
		}
		if secret := s.delivery[m.Name()].Secret; prepared == nil || secret && !d.Secret {
			d.Secret = d.Secret || secret
			prepared = link.Prepare(m, d)
		}
		if err := s.sent(m, s.link.SendPrepared(prepared)); first == nil && err != nil && !errors.Is(err, link.ErrClosed) {
			first = err
		}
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
