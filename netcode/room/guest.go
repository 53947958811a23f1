package room

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// placeTimeout bounds [Options.Place] and [Kind.Check] together.
const placeTimeout = 30 * time.Second

// errSuperseded ends a placement that nobody waits for any more.
var errSuperseded = errors.New("room: the player has gone, or wants something else")

// A guest is what a server knows of one session. It is under the server's lock.
type guest struct {
	session *session.Session
	room    *Room      // where its last move led, which is nil for the lobby
	latest  *placement // nil once that has succeeded, or been superseded
	joins   *rate.Limiter
	leaving bool // a redirect is on its way to it
}

// A placement is one attempt to get a guest into a room. A later one supersedes it.
type placement struct {
	guest   *guest
	wish    int32                   // the client's number for it, or 0
	again   bool                    // the client repeats it by itself
	cancel  context.CancelCauseFunc // nil unless it runs off the loops
	refused func(*session.Refusal)
}

// guestOf runs with the lock held. It returns nil for a session that can't be moved.
func (srv *Server) guestOf(s *session.Session) *guest {
	if !s.LoggedIn() || s.Err() != nil {
		return nil
	}
	g := srv.guests[s]
	if g == nil {
		g = &guest{session: s, joins: newLimiter(srv.options.Joins)}
		srv.guests[s] = g
	}
	if g.leaving {
		return nil
	}
	return g
}

func (srv *Server) forget(s *session.Session, _ error) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if g := srv.guests[s]; g != nil {
		g.supersede()
		delete(srv.guests, s)
	}
}

func (g *guest) supersede() {
	if g.latest != nil && g.latest.cancel != nil {
		g.latest.cancel(errSuperseded)
	}
	g.latest = nil
}

// overrule is supersede for a choice of the server's. A client that waits for the answer to
// a wish can't know of that, so it is refused. The lock is held.
func (srv *Server) overrule(g *guest) {
	p := g.latest
	g.supersede()
	if p != nil && p.wish != 0 {
		srv.refuse(p, temporary("The server has put you elsewhere.", retrySoon))
	}
}

// Move takes a player to a room, from the lobby or from another, and returns at once.
// The place where it is first handles those of its messages that are waiting.
//
// If the room can't be had the player stays, and refused, unless it is nil, runs on the
// loop of that place. It doesn't run if the player has been asked to go elsewhere by then.
func (srv *Server) Move(s *session.Session, request Request, refused func(*session.Refusal)) {
	srv.begin(s, request, &placement{refused: refused})
}

// Leave takes a player back to the lobby, and tells its client why.
func (srv *Server) Leave(s *session.Session, reason string) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if g := srv.guestOf(s); g != nil {
		srv.overrule(g)
		srv.sendToLobby(g, control.Entered{Reason: reason})
	}
}

// sendToLobby runs with the lock held.
func (srv *Server) sendToLobby(g *guest, notice control.Entered) {
	if g.room == nil {
		return
	}
	g.room = nil
	onReturn := srv.onReturn
	g.session.Move(nil, encodeEntered(notice), func() {
		for _, f := range onReturn {
			f(g.session)
		}
	})
}

func encodeEntered(e control.Entered) dusk.Message {
	return control.MsgRoomFromServer{Entered: &e}.Encode().Get(control.FIELD_NOTICE_ENTERED)
}

// receive runs on whichever loop has the session.
func (srv *Server) receive(s *session.Session, m control.MsgRoomFromClient) {
	if m.Leave != nil {
		srv.Leave(s, "")
	}
	if join := m.Join; join != nil {
		request := Request{Name: join.Name, Kind: join.Kind, Password: join.Password, FromClient: true}
		srv.begin(s, request, &placement{wish: join.Wish, again: join.Again, refused: func(why *session.Refusal) {
			session.Send(s, control.MsgRoomFromServer{Refused: &control.Refused{Wish: join.Wish, Reason: why.Reason, Retry: why.RetryAfter}})
		}})
	}
}

// begin starts a placement. It finishes at once, unless the game has a say in it.
func (srv *Server) begin(s *session.Session, request Request, p *placement) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	g := srv.guestOf(s)
	if g == nil {
		return
	}
	if p.again && (g.room != nil || g.latest != nil) {
		// What the server has decided for the player comes before where it used to be.
		s.Do(func() { p.refused(temporary("You are being taken to another room.", retrySoon)) })
		return
	}
	if p.wish == 0 {
		srv.overrule(g)
	} else {
		g.supersede()
	}
	p.guest = g
	g.latest = p

	switch {
	case request.FromClient && !g.joins.Allow():
		srv.refuse(p, temporary("You are changing rooms too fast.", untilAllowed(g.joins)))
	case srv.options.Place == nil && srv.kindToCheck(request) == "":
		if err := srv.seat(p, request); err != nil {
			srv.refuse(p, srv.refusalFor(request, err))
		}
	default:
		ctx, cancel := context.WithTimeout(context.Background(), placeTimeout)
		ctx, p.cancel = context.WithCancelCause(ctx)
		go func() {
			defer cancel()
			srv.finish(p, request, srv.consult(ctx, p, request))
		}()
	}
}

// kindToCheck returns the kind whose Check a request has to pass, if any. The lock is held.
func (srv *Server) kindToCheck(request Request) string {
	kind := srv.kindOf(request)
	if request.FromClient && srv.options.Kinds[kind].Check != nil {
		return kind
	}
	return ""
}

func (srv *Server) kindOf(request Request) string {
	if r := srv.rooms[request.Name]; r != nil && request.Kind == "" {
		return r.kindName
	}
	return request.Kind
}

// consult runs off the loops, and seats the player if the game's Place and Check agree.
func (srv *Server) consult(ctx context.Context, p *placement, request Request) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v\n\n%s", session.ErrPanic, value, debug.Stack())
		}
	}()
	here := func(request Request) error { return srv.checkAndSeat(ctx, p, request) }
	if place := srv.options.Place; place != nil {
		return place(ctx, p.guest.session, request, here)
	}
	return here(request)
}

func (srv *Server) checkAndSeat(ctx context.Context, p *placement, request Request) error {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if kind := srv.kindToCheck(request); kind != "" {
		request.Kind = kind // so that a room of another kind can't take the name meanwhile
		if err := srv.checkUnlocked(ctx, p.guest.session, request); err != nil {
			return err
		}
	}
	return srv.seat(p, request)
}

// checkUnlocked lets go of the lock while the game's Check runs.
func (srv *Server) checkUnlocked(ctx context.Context, s *session.Session, request Request) error {
	srv.mu.Unlock()
	defer srv.mu.Lock()
	return srv.options.Kinds[request.Kind].Check(ctx, s, request)
}

// redirect runs with the lock held. A player first leaves its room, so that it is never in
// that and the next at once. Should it not arrive, its client asks for the old one again.
func (srv *Server) redirect(p *placement, to *session.Redirect) {
	g := p.guest
	s := g.session
	if !s.FollowsRedirects() {
		srv.refuse(p, permanent("That room is on another server, and this client can't follow. Please update."))
		return
	}
	p.cancel(to)
	g.leaving = true
	send := func() {
		if err := s.Redirect(*to); err != nil && s.Err() == nil {
			srv.mu.Lock()
			defer srv.mu.Unlock()
			g.leaving = false
			srv.refuse(p, srv.refusalFor(Request{}, err))
		}
	}
	if g.room == nil {
		s.Do(send)
		return
	}
	g.room = nil
	s.Move(nil, encodeEntered(control.Entered{Retry: retrySoon}), send)
}

// finish acts on the outcome of a placement that ran off the loops.
func (srv *Server) finish(p *placement, request Request, err error) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	redirect, _ := errors.AsType[*session.Redirect](err)
	switch {
	case p.guest.latest != p:
	case redirect != nil:
		srv.redirect(p, redirect)
	case err == nil:
		p.guest.latest = nil // Place has dealt with the player in its own way
	default:
		srv.refuse(p, srv.refusalFor(request, err))
	}
}

// refusalFor returns what to tell the player, and logs an error that isn't for it to see.
func (srv *Server) refusalFor(request Request, err error) *session.Refusal {
	if refusal, _ := errors.AsType[*session.Refusal](err); refusal != nil {
		return refusal
	}
	srv.logger.Error("room not available", "room", request.Name, "kind", request.Kind, "error", err)
	return temporary("The room can't be had just now.", retrySoon)
}

// refuse runs with the lock held.
func (srv *Server) refuse(p *placement, why *session.Refusal) {
	srv.counts.Refused++
	g := p.guest
	g.latest = nil
	if p.refused != nil {
		g.session.Do(func() { p.refused(why) })
	}
}
