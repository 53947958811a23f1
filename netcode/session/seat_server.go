package session

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
)

var (
	refusalSeatLost = &Refusal{Reason: "Your seat is gone. Please log in again."}
	refusalStale    = temporaryRefusal("A later connection has the seat.", retrySoon)

	// errHandedOver ends the session that a returning client's link first had.
	errHandedOver = errors.New("session: the link went to the seat that it resumes")
	errSuperseded = errors.New("session: the client has made another connection")
)

// A seatID is the hash of a token, so that the time that a search takes tells nothing of any token.
type seatID [sha256.Size]byte

func seatIDOf(token string) seatID { return sha256.Sum256([]byte(token)) }

// A serverSeat is the part of a seat that only a server has.
type serverSeat struct {
	returning *comeback     // waits for the reader; guarded by the session's lock
	wake      chan struct{} // signalled when that is set

	// The last connection that the client is known to have had, and what came on it. If
	// the welcome to a later one is lost, the client speaks of this one again.
	settled        int32
	settledReceipt link.Receipt
}

// A comeback is a client's request to resume, and the link that it came on.
type comeback struct {
	link                *link.Link
	attempt, connection int32
	receipt             link.Receipt
}

// newSeat makes a seat, whose token leads to s from now on.
func (srv *Server) newSeat(s *Session) *seat {
	t := &seat{token: rand.Text(), keep: srv.resume.Keep}
	t.wake = make(chan struct{}, 1)
	srv.update(func() { srv.seats[seatIDOf(t.token)] = s })
	return t
}

// grant is the field of a welcome that gives the client its seat.
func (t *seat) grant() dusk.Message {
	return dusk.List(netwire.FieldAuthSeat, dusk.String(netwire.FieldSeatToken, t.token), milliseconds(netwire.FieldSeatKeep, t.keep))
}

// releaseSeat runs on the reader, once s has ended. The client may not have heard why, so
// the reason is kept for as long as the seat would have been.
func (srv *Server) releaseSeat(s *Session) {
	seat := s.seat()
	s.mu.Lock()
	farewell := seat.farewell
	returning := seat.returning
	seat.returning = nil
	s.mu.Unlock()
	if returning != nil {
		s.turnBack(returning.link, whyNoSeat(farewell))
	}

	id := seatIDOf(seat.token)
	srv.update(func() {
		delete(srv.seats, id)
		if farewell != nil {
			srv.farewells[id] = farewell
			time.AfterFunc(seat.keep, func() { srv.update(func() { delete(srv.farewells, id) }) })
		}
	})
}

// whyNoSeat returns the answer to a client whose session has ended, with a farewell or with none.
func whyNoSeat(farewell *Refusal) *Refusal {
	if farewell == nil {
		return refusalSeatLost
	}
	ended := *farewell
	ended.ended = true
	return &ended
}

// turnBack refuses a link that came to resume s.
func (s *Session) turnBack(l *link.Link, why *Refusal) {
	l.SendWith(s.offer.refusal(why, s.peer.Load().terms), link.Delivery{Secret: true})
	l.End(nil)
}

// tryResume hands the gate's link to the seat that a request names, or says why not.
func (g *gate) tryResume(request dusk.Message) *Refusal {
	token, _ := request.Get(netwire.FieldSeatToken).Text()
	id := seatIDOf(token)
	srv := g.server
	srv.mu.Lock()
	s := srv.seats[id]
	farewell := srv.farewells[id]
	srv.mu.Unlock()
	if s == nil {
		return whyNoSeat(farewell)
	}

	receipt, ok := parseReceipt(request.Get(netwire.FieldSeatReceived))
	attempt, attemptErr := request.Get(netwire.FieldSeatAttempt).Int()
	connection, connectionErr := request.Get(netwire.FieldSeatConnection).Int()
	if !ok || attemptErr != nil || connectionErr != nil {
		g.invalid(errors.New("session: a malformed request to resume"))
		return refusalMalformed
	}
	// This uses up the gate's own ending, so that nothing done to it can touch the link.
	g.ending.Do(func() {
		g.cancel(errHandedOver)
		if why := s.offerLink(&comeback{link: g.Link(), attempt: attempt, connection: connection, receipt: receipt}); why != nil {
			s.turnBack(g.Link(), why)
		}
	})
	return nil
}

// offerLink leaves a comeback for the session's reader, and breaks the link that it may still be reading.
func (s *Session) offerLink(c *comeback) *Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := s.seat()
	switch {
	case seat.closed:
		return whyNoSeat(seat.farewell)
	case c.attempt <= seat.attempt:
		return refusalStale // it was slow to arrive, and the client has given up on it
	case seat.returning != nil:
		seat.returning.link.Abort(errSuperseded)
	}
	seat.attempt = c.attempt
	seat.returning = c
	s.Link().Abort(errSuperseded)
	signal(seat.wake)
	return nil
}

// awaitReturn runs on the reader, until the session has resumed or ended.
func (s *Session) awaitReturn(cause error) {
	counts := &s.counts
	counts.away.Add(1)
	defer counts.away.Add(-1)
	seat := s.seat()
	expiry := time.NewTimer(seat.keep)
	defer expiry.Stop()
	for {
		select {
		case <-seat.wake:
			resumed, err := s.takeReturning()
			if err != nil {
				s.end(err)
				return
			}
			if resumed {
				counts.resumes.Add(1)
				s.allowCatchingUp()
				s.announceBack()
				return
			}
		case <-expiry.C:
			s.end(fmt.Errorf("%w: the client was away for %v, after: %w", ErrSeatLost, seat.keep, cause))
			return
		case <-s.ctx.Done():
			return
		}
	}
}

// takeReturning resumes on the link that waits, if one does. After an error it leaves
// that link for releaseSeat to refuse.
func (s *Session) takeReturning() (resumed bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := s.seat()
	c := seat.returning
	if c == nil || seat.closed {
		return false, nil
	}
	var receipt link.Receipt
	switch c.connection {
	case seat.connection:
		receipt = c.receipt
		seat.settled = seat.connection
		seat.settledReceipt = s.Link().Receipt()
	case seat.settled:
		// The client never had the last welcome, so neither end took anything from that link.
	default:
		return false, fmt.Errorf("%w: the client speaks of a connection that it never had", ErrSeatLost)
	}
	if !seat.outbox.confirm(receipt) {
		return false, errBufferOverrun
	}

	seat.returning = nil
	p := s.peer.Load()
	received := dusk.List(netwire.FieldAuthSeat, encodeReceipt(netwire.FieldSeatReceived, seat.settledReceipt))
	c.link.SetReceiveLimit(0)
	c.link.SendWith(s.offer.welcome(Welcome{ID: p.id}, p.terms).With(received), link.Delivery{Secret: true})
	s.attach(c.link, c.attempt)
	return true, nil
}
