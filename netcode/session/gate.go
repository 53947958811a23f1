package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

// retrySoon is the wait that a refusal suggests when nothing tells it better.
const retrySoon = time.Second

var (
	refusalMalformed = &Refusal{Reason: "The login is malformed."}
	refusalBusy      = temporaryRefusal("The server is busy. Try again soon.", retrySoon)
	refusalBroken    = temporaryRefusal("The server can't check logins just now.", retrySoon)
	refusalShutdown  = temporaryRefusal("The server is shutting down.", retrySoon)
)

// A gate is a server's side of a session until login. It belongs to the session's
// reader, which runs the checks itself: what a client sends behind its login is
// read only once the verdict is known.
type gate struct {
	*Session
	address  *address // nil if it is exempt
	noPlace  *Refusal // unless it is nil, the peer may only resume
	attempts int
	asked    bool // questions have extended the deadline
	deadline time.Time
	timer    *time.Timer
}

func newGate(s *Session, a *address, noPlace *Refusal) *gate {
	s.Link().SetReceiveLimit(s.limits.LoginSize)
	timeout := s.limits.LoginTimeout
	if noPlace != nil {
		timeout = min(timeout, resumeTimeout)
	}
	g := &gate{Session: s, address: a, noPlace: noPlace, deadline: time.Now().Add(timeout)}
	g.timer = time.AfterFunc(timeout, func() {
		s.quit(fmt.Errorf("%w: no login", ErrTimeout), temporaryRefusal("The login took too long.", retrySoon))
	})
	return g
}

// attempt answers one MSG_AUTH, which is malformed if fault isn't nil.
func (g *gate) attempt(m dusk.Message, fault error) {
	if !g.timer.Stop() {
		return
	}
	remaining := time.Until(g.deadline)
	login := &Login{RemoteAddr: g.Link().RemoteAddr(), Message: m, address: g.address}

	var refusal *Refusal
	if fault != nil {
		refusal = refusalMalformed
		g.invalid(fault)
	} else if refusal = g.tryLogin(login); refusal == nil {
		return
	}
	g.refuse(login, refusal)

	if len(refusal.Questions) > 0 && !g.asked {
		g.asked = true
		remaining += min(g.limits.QueryTimeout, math.MaxInt64-max(remaining, 0))
	}
	g.deadline = time.Now().Add(remaining)
	g.timer.Reset(remaining)
	g.attempts++
	if g.attempts >= g.limits.LoginAttempts {
		g.quit(fmt.Errorf("%w: %d attempts to log in", ErrLimit, g.attempts), nil)
	}
}

// tryLogin fills in a well-formed login, and lets the peer in or says why not.
func (g *gate) tryLogin(login *Login) *Refusal {
	m := login.Message
	t := g.offer.agree(login.Message)
	g.peer.Store(&peer{terms: t, id: -1})
	login.Player, _ = m.Get(protocol.FIELD_AUTH_PLAYER).Clone().Text()
	login.Pass, _ = m.Get(protocol.FIELD_AUTH_PASS).Text()
	login.Client, _ = m.Get(protocol.FIELD_AUTH_CLIENT).Clone().Text()
	login.Version, login.Features = t.version, slices.Clone(t.features)
	login.HasAnswers = m.Has(protocol.FIELD_AUTH_NEWPLAYER) || m.Has(protocol.FIELD_AUTH_SECRETS)
	login.Ticket, _ = m.Get(netwire.FieldAuthTicket).Bytes()
	login.FollowsRedirects = t.redirect

	if request := m.Get(netwire.FieldAuthSeat); request.Has(netwire.FieldSeatToken) {
		return g.tryResume(request)
	}
	if g.noPlace != nil {
		g.turnAway()
		return g.noPlace
	}
	if t.version < g.offer.minVersion {
		r := &Refusal{Reason: fmt.Sprintf("This client is version %d, and the server needs %d or later. Please update.", t.version, g.offer.minVersion)}
		g.quit(fmt.Errorf("%w: version %d", ErrVersion, t.version), r)
		return r
	}
	welcome, err := g.check(login)
	if err == nil {
		player := cmp.Or(welcome.Player, login.Player)
		instance, _ := m.Get(netwire.FieldAuthInstance).Clone().Text()
		if refusal := g.claimPlayer(player, instance); refusal != nil {
			return refusal
		}
		g.admit(player, welcome, t)
		return nil
	}
	if redirect, _ := errors.AsType[*Redirect](err); redirect != nil {
		if !t.redirect {
			return refusalCantFollow
		}
		refusal, unsendable := redirect.refusal()
		if unsendable == nil {
			return refusal
		}
		err = unsendable
	}
	if refusal, _ := errors.AsType[*Refusal](err); refusal != nil {
		return refusal
	}
	if g.Err() == nil {
		g.log(slog.LevelError, "login check failed", playerAttr(login.Player), slog.Any("error", err))
	}
	return refusalBroken
}

// turnAway ends a connection that was let in only to resume, and has come to log in.
func (g *gate) turnAway() {
	g.server.update(func() { g.server.everTurnedAway++ })
	err := ErrLimit
	if g.noPlace == refusalShutdown {
		err = ErrShutdown
	}
	g.quit(fmt.Errorf("%w: no place for a new player", err), g.noPlace)
}

// check runs the application's check in its turn.
func (g *gate) check(login *Login) (w Welcome, err error) {
	srv := g.server
	if srv.login == nil {
		return Welcome{ID: int64(g.serial)}, nil
	}
	if err := g.lockout(); err != nil {
		return w, err
	}
	ctx, cancel := context.WithTimeout(g.ctx, g.limits.CheckTimeout)
	defer cancel()
	if !srv.checks.enter(ctx) {
		return w, refusalBusy
	}
	defer srv.checks.leave()
	// Guesses that queued together must not all be tried.
	if err := g.lockout(); err != nil {
		return w, err
	}

	err = ErrPanic
	g.guard(func() { w, err = srv.login(ctx, login) })
	if r, _ := errors.AsType[*Refusal](err); r != nil && g.address != nil && r.RetryAfter == 0 && len(r.Questions) == 0 {
		g.address.failures.Reserve()
	}
	return w, err
}

// lockout returns a refusal if the peer's address has failed too often.
func (g *gate) lockout() error {
	if g.address != nil {
		if wait := untilAllowed(g.address.failures); wait > 0 {
			return temporaryRefusal("Too many failed logins from your address. Try again later.", wait)
		}
	}
	return nil
}

func (g *gate) refuse(login *Login, r *Refusal) {
	if g.Err() != nil {
		return
	}
	player := playerAttr(login.Player)
	switch {
	case r.redirect != nil && !r.ended:
		g.counts.redirects.Add(1)
		g.log(slog.LevelInfo, "login redirected", player, slog.String("address", r.redirect.Address))
	case len(r.Questions) > 0:
		g.log(slog.LevelDebug, "login incomplete", player, slog.String("reason", r.Reason))
	default:
		g.counts.refusals.Add(1)
		g.log(slog.LevelInfo, "login refused", player, slog.String("reason", r.Reason))
	}
	g.sendReply(g.offer.refusal(r, g.peer.Load().terms))
}

func (g *gate) admit(player string, w Welcome, t terms) {
	reply := g.offer.welcome(w, t)
	// Before the reply, so that a drain never sends away one who was told "welcome".
	p := &peer{terms: t, loggedIn: true, player: player, id: w.ID, welcome: reply}
	if slices.Contains(t.features, Phrases) && g.server.phrases.book != nil {
		reply = reply.With(g.server.phrases.table)
	}
	if t.resume {
		p.seat = g.server.newSeat(g.Session)
		reply = reply.With(p.seat.grant())
	}
	g.peer.Store(p)
	g.counts.logins.Add(1)
	g.Link().SetReceiveLimit(0)
	g.sendReply(reply)
	g.setCompression()
	g.inbox.gate = nil
	g.join(w.Join)
}

// sendReply ends the session if the application has made a reply that can't be
// sent, for which the client would wait in vain.
func (g *gate) sendReply(m dusk.Message) {
	if err := g.Send(m); err != nil && !errors.Is(err, link.ErrClosed) {
		g.quit(fmt.Errorf("session: the reply to a login can't be sent: %w", err), refusalBroken)
	}
}
