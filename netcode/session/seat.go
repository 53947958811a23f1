package session

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

// How a session outlives its connection
//
// Each end keeps the reliable messages that it sends in an outbox, and now and then asks
// the other for a receipt: a count of what the connection has brought. When the connection
// is lost, the client makes another and shows the seat's token. The two ends swap their
// last receipts, and each sends again what the other's lacks.
//
// The session's reader does all of this between two links. So whatever a receipt counts
// has been given to the loop, and nothing from the old link can follow the new.
//
// This file has what both ends do. The server's part is in seat_server.go, and the
// client's in seat_client.go.

// Resume lets a session outlive its connection, if both ends have a Keep. The client
// comes back by itself, and each end gets the reliable messages that it missed, once and
// in order. The game goes on with the same [Session], and sees no leave or join.
type Resume struct {
	// Keep is how long a server keeps the seat of a player who is away, or how long a
	// client tries to get back to it, within the server's Keep. Zero turns resuming off.
	Keep time.Duration
	// Buffer bounds what this end holds for sending again: 1 MiB by default, with each
	// message counted as 192 bytes more than it is. Keep it below the link's QueueLimit.
	Buffer int
}

// askEvery is how often a receipt is asked for, while any message lacks one.
const askEvery = time.Second

var errBufferOverrun = fmt.Errorf("%w: more was missed than Resume.Buffer holds", ErrSeatLost)

// A seat is the state of a session that can resume.
type seat struct {
	token string
	keep  time.Duration

	// These are guarded by the session's lock.
	outbox   outbox
	unasked  int         // the size of what was kept since a receipt was last asked for
	asked    int         // receipts that the peer owes
	askTimer *time.Timer // nil unless it is running
	away     bool
	resumes  int
	closed   bool     // the session is ending, and takes no other link
	farewell *Refusal // what a client that comes back is then told; nil if the seat was lost

	attempt    int32 // the client's latest attempt to resume
	connection int32 // the attempt that made the present link, or 0 for the login

	serverSeat
	clientSeat
}

// seat returns nil for a session that can't resume.
func (s *Session) seat() *seat { return s.peer.Load().seat }

// Away reports whether the session has lost its connection, and waits to resume.
// Meanwhile reliable messages are kept for the peer, and others are dropped.
func (s *Session) Away() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := s.seat()
	return seat != nil && seat.away && !seat.closed
}

// Resumes returns how many times the session has resumed.
func (s *Session) Resumes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seat := s.seat(); seat != nil {
		return seat.resumes
	}
	return 0
}

// run is the session's reader. It takes the messages that overtook the welcome, and
// then reads one link after another until the session ends.
func (s *Session) run(early []dusk.Message) {
	for s.Err() == nil {
		for _, m := range early {
			s.receive(m, s.age())
		}
		cause := s.read()
		if !s.survives(cause) {
			s.end(cause)
			return
		}
		s.goAway(cause)
		if s.server != nil {
			s.awaitReturn(cause)
		} else {
			early = s.comeBack(cause)
		}
	}
}

// survives reports whether the session can resume after its link ended for this cause.
// It doesn't if the peer quit, or did what it would only do again.
func (s *Session) survives(cause error) bool {
	_, malformed := errors.AsType[*dusk.Error](cause)
	if malformed && !errors.Is(cause, io.ErrUnexpectedEOF) {
		return false
	}
	if s.inbox.quitErr != nil || isAny(cause, link.ErrQueueFull, link.ErrCompressed) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := s.seat()
	return seat != nil && !seat.closed && s.Err() == nil
}

// dropLink gives up on a connection that has failed, and on the session too if that can't resume.
func (s *Session) dropLink(err error) {
	if s.seat() == nil {
		s.end(err)
	}
	s.Link().Abort(err)
}

func (s *Session) goAway(cause error) {
	s.stopPulse()
	s.Link().Abort(cause)
	<-s.Link().Done()
	s.mu.Lock()
	s.seat().away = true
	s.mu.Unlock()

	s.log(s.routineLevel(), "away", slog.String("reason", cause.Error()))
	s.Do(func() { s.runAway(cause) })
}

// attach makes l the session's link, and sends what the peer has missed. It runs with
// the lock held, so that no new message gets ahead of those.
func (s *Session) attach(l *link.Link, attempt int32) {
	seat := s.seat()
	s.link.Store(l)
	s.setCompression()
	seat.connection = attempt
	seat.away = false
	seat.resumes++
	seat.asked = 0
	seat.outbox.resend(l)
	s.askLater()
}

// announceBack follows attach.
func (s *Session) announceBack() {
	s.log(s.routineLevel(), "resumed")
	s.startPulse()
	s.Do(s.runBack)
}

// closeSeat is the first step of any end. From then on the session's link stays the same.
func (s *Session) closeSeat(farewell *Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seat := s.seat()
	if seat == nil {
		return
	}
	seat.closed = true
	seat.farewell = farewell
	seat.outbox = outbox{}
	if seat.askTimer != nil {
		seat.askTimer.Stop()
	}
}

// sendFromSeat runs with the lock held, and sends m so that a lost connection is no
// error. Unless p is nil, it is m prepared.
func (s *Session) sendFromSeat(m dusk.Message, d link.Delivery, p *link.Prepared) error {
	switch m.Name() {
	case protocol.MSG_AUTH, protocol.MSG_PING, protocol.MSG_QUIT: // these speak of one connection
		return s.sendOnLink(m, d, p)
	}
	if d.Mode != link.Reliable {
		return unlessDisconnected(s.sendOnLink(m, d, p))
	}
	if p == nil {
		p = link.Prepare(m.Clone(), d) // m may be borrowed
	}
	mark, err := s.Link().SendMarked(p)
	if err := unlessDisconnected(err); err != nil {
		return err
	}

	seat := s.seat()
	size := len(m.Wire()) + keptCost
	if !seat.outbox.add(keptMessage{prepared: p, delivery: d, mark: mark, size: size}, s.resume.Buffer) {
		seat.closed = true // at once, so that no resume can skip what was lost
		return fmt.Errorf("%w: %w", link.ErrClosed, errBufferOverrun)
	}
	seat.unasked += size
	if seat.unasked >= s.resume.Buffer/4 {
		s.askForReceipt()
	}
	s.askLater()
	return nil
}

// unlessDisconnected returns the error of a send, or nil if it only says that the connection is lost.
func unlessDisconnected(err error) error {
	if errors.Is(err, link.ErrClosed) && !errors.Is(err, link.ErrQueueFull) {
		return nil
	}
	return err
}

// askForReceipt runs with the lock held.
func (s *Session) askForReceipt() {
	seat := s.seat()
	seat.unasked = 0
	seat.asked++
	s.Link().Send(dusk.List(netwire.MsgControl, dusk.Notify(netwire.FieldControlAsk)))
}

// askLater runs with the lock held, and keeps a timer going while the outbox has anything.
func (s *Session) askLater() {
	seat := s.seat()
	if seat.askTimer != nil || seat.away || seat.outbox.isEmpty() {
		return
	}
	seat.askTimer = time.AfterFunc(askEvery, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		seat.askTimer = nil
		if !seat.outbox.isEmpty() {
			s.askForReceipt()
			s.askLater()
		}
	})
}

// isOwedReceipt reports whether m is a receipt that this end asked for. Such a one
// doesn't count against the peer's rate.
func (s *Session) isOwedReceipt(m dusk.Message) bool {
	if m.Name() != netwire.MsgControl || s.seat() == nil || len(m.Wire()) > tokenBytes {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seat().asked > 0 && m.Has(netwire.FieldControlReceived)
}

// receiveControl takes a receipt, or a request for one.
func (s *Session) receiveControl(m dusk.Message) {
	switch {
	case m.Has(netwire.FieldControlReceived):
		receipt, ok := parseReceipt(m.Get(netwire.FieldControlReceived))
		if !ok {
			s.invalid(errors.New("session: a malformed receipt"))
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if seat := s.seat(); seat.asked > 0 {
			seat.asked--
			seat.outbox.confirm(receipt)
		}
	case m.Has(netwire.FieldControlAsk):
		l := s.Link()
		l.Send(dusk.List(netwire.MsgControl, encodeReceipt(netwire.FieldControlReceived, l.Receipt())))
	default:
		s.unknown(m)
	}
}
