package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
)

const (
	// resumeTimeout bounds the wait for the reply to one attempt.
	resumeTimeout = 5 * time.Second
	// maxResumeBackoff is short, since a player is waiting and the seat won't.
	maxResumeBackoff = 2 * time.Second
)

// A clientSeat is the part of a seat that only a client has.
type clientSeat struct {
	route   route
	options ClientOptions // with no credentials
}

// hasElsewhere reports whether the client has a first address other than this server's.
func (c *clientSeat) hasElsewhere() bool { return c.route.redirected || len(c.options.Fallbacks) > 0 }

// parseGrant returns the seat that a welcome gives, or nil.
func (c *clientLogin) parseGrant(welcome dusk.Message) *seat {
	grant := welcome.Get(netwire.FieldAuthSeat)
	token, _ := grant.Get(netwire.FieldSeatToken).Text()
	keep := min(c.resume.Keep, parseMilliseconds(grant.Get(netwire.FieldSeatKeep)))
	if token == "" || keep <= 0 {
		return nil
	}
	return &seat{token: token, keep: keep, clientSeat: clientSeat{route: c.route, options: c.options.withoutCredentials()}}
}

// comeBack runs on the reader, until the session has resumed or ended. It returns the
// messages that overtook the welcome.
func (s *Session) comeBack(cause error) (early []dusk.Message) {
	seat := s.seat()
	ctx, cancel := context.WithTimeout(s.ctx, seat.keep)
	defer cancel()
	waits := newBackoff(seat.options.MinBackoff, min(seat.options.MaxBackoff, maxResumeBackoff))
	for {
		sleep(ctx, waits.next())
		if ctx.Err() != nil {
			s.end(fmt.Errorf("%w: no way back within %v, after: %w", ErrSeatLost, seat.keep, cause))
			return nil
		}
		early, err := s.tryResume(ctx)
		_, redirected := errors.AsType[*Redirect](err)
		switch {
		case err == nil:
			s.announceBack()
			return early
		case redirected, isAny(err, ErrSeatLost, ErrQuit):
			s.end(err)
			return nil
		case seat.hasElsewhere() && errors.Is(err, syscall.ECONNREFUSED):
			// The server's process is gone, and another may have a place, so don't wait for this one.
			s.end(fmt.Errorf("%w: %w", ErrSeatLost, err))
			return nil
		}
		s.log(slog.LevelDebug, "not resumed yet", slog.String("reason", err.Error()))
	}
}

// tryResume makes one attempt.
func (s *Session) tryResume(ctx context.Context) (early []dusk.Message, err error) {
	seat := s.seat()
	l, err := link.Dial(ctx, seat.route.address, seat.options.Link)
	if err != nil {
		return nil, err
	}
	seat.attempt++
	c := clientLogin{Session: s.newSession(l, s.serial), options: seat.options}
	c.options.LoginTimeout = resumeTimeout
	reply, err := c.exchange(ctx, c.request().With(dusk.List(netwire.FieldAuthSeat,
		dusk.String(netwire.FieldSeatToken, seat.token),
		encodeReceipt(netwire.FieldSeatReceived, s.Link().Receipt()),
		dusk.Int(netwire.FieldSeatConnection, seat.connection),
		dusk.Int(netwire.FieldSeatAttempt, seat.attempt),
	)))
	if err == nil {
		err = s.resumeOn(c.Session, reply)
	}
	if err != nil {
		c.end(err)
		return nil, err
	}
	return c.early, nil
}

// resumeOn takes over the link of an attempt, if the reply lets it.
func (s *Session) resumeOn(attempt *Session, reply dusk.Message) error {
	switch refusal := parseRefusal(reply); {
	case refusal == nil:
	case refusal.ended:
		return s.quitBecause(refusal)
	case refusal.RetryAfter > 0:
		return refusal
	default:
		return fmt.Errorf("%w: the server says %q", ErrSeatLost, refusal.Reason)
	}
	receipt, ok := parseReceipt(reply.Get(netwire.FieldAuthSeat).Get(netwire.FieldSeatReceived))
	if !ok {
		attempt.Quit("")
		return fmt.Errorf("%w: the server took the resume for a new login", ErrSeatLost)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	seat := s.seat()
	switch {
	case seat.closed:
		return ErrClosed // and the reason is on its way to Err
	case !seat.outbox.confirm(receipt):
		return errBufferOverrun
	}
	s.attach(attempt.Link(), seat.attempt)
	return nil
}
