package session

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
)

// How a session changes loops
//
// A move is an event like any other, so the loop that has the session first runs all
// that came before it. What comes after it is held back. When the move's turn comes,
// that loop lets the session go, and gives the next one the arrival and then what was
// held. So a session's events keep their order, and never run on two loops at once.

// ErrMoved is what a loop's leave handlers, its open queries and its open calls get when a session
// goes on to another loop.
var ErrMoved = errors.New("session: moved to another loop")

// A place says which loop has a session. The zero value means its endpoint's own.
type place struct {
	loop atomic.Pointer[Loop]

	mu     sync.Mutex
	moving bool    // a move is in the loop's queue
	held   []event // what came after it
	ended  bool    // the leave has been posted

	delivered bool // a handler has been reached: see deliverCall; it belongs to the loop

	visits
}

type move struct {
	to     *Loop
	notice dusk.Message
	first  func()
	last   bool // the session has ended, and goes home for its leave
}

// Move hands a server's session to another loop, after the events that are waiting. Nil
// stands for the server's own. Package room is built on it, and most games want that.
//
// The loop that the session leaves runs its leave handlers and fails its open queries and
// calls, with [ErrMoved]. The next runs first, unless that is nil, and then its join handlers.
// The server's own loop does neither: there a join is the login and a leave the end,
// wherever the session is by then.
//
// A client that knows of rooms is told, with notice as the field "entered" of
// docs/wire/rooms.md, or an empty one for the zero Message. Neither end then handles
// what the other sent before it knew.
//
// Move reports whether all that will happen. It won't before login or after the end.
func (s *Session) Move(to *Loop, notice dusk.Message, first func()) bool {
	p := &s.place
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.server == nil || !s.LoggedIn() || p.ended {
		return false
	}
	s.routeLocked(event{session: s, move: &move{to: cmp.Or(to, s.loop), notice: notice, first: first}})
	return true
}

// Do is [Loop.Do] on whichever loop has the session, in order with its events. A panic
// in f is like one in a handler.
func (s *Session) Do(f func()) { s.route(event{session: s, run: f}) }

// current returns the loop that has the session.
func (s *Session) current() *Loop { return cmp.Or(s.place.loop.Load(), s.loop) }

func (s *Session) route(e event) {
	s.place.mu.Lock()
	defer s.place.mu.Unlock()
	s.routeLocked(e)
}

func (s *Session) routeLocked(e event) {
	p := &s.place
	if p.moving {
		p.held = append(p.held, e)
		return
	}
	p.moving = e.move != nil
	s.current().push(e)
}

// postLeave gives the session's last event to its endpoint's loop, by way of the loop that has it.
func (s *Session) postLeave() {
	p := &s.place
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	if p.moving || s.current() != s.loop {
		s.routeLocked(event{session: s, move: &move{to: s.loop, last: true}})
		return
	}
	s.routeLocked(event{session: s, run: s.leave})
}

// depart runs on the loop that the session leaves.
func (s *Session) depart(m *move) {
	s.settle()
	if from := s.current(); from != s.loop {
		why := ErrMoved
		if m.last {
			why = s.Err()
		}
		_, onLeave, _ := from.callbacks()
		for _, f := range onLeave {
			s.guard(func() { f(s, why) })
		}
		s.settle()
	}
	s.abandonOpenCalls() // only now, so that a leave handler may still reply

	p := &s.place
	p.mu.Lock()
	defer p.mu.Unlock()
	held := p.held
	p.held = nil
	p.moving = false
	p.loop.Store(m.to)
	s.routeLocked(event{session: s, run: func() { s.arrive(m) }})
	for _, e := range held {
		s.routeLocked(e)
	}
}

// settle fails the open queries, and runs the functions that were held back. Those touch
// the state of the loop that the session is leaving, so they can't go with it.
func (s *Session) settle() {
	s.failQueries(ErrMoved)
	for _, f := range s.takeHeldFunctions() {
		s.guard(f)
	}
}

// takeHeldFunctions leaves those that were posted after a further move.
func (s *Session) takeHeldFunctions() (functions []func()) {
	p := &s.place
	p.mu.Lock()
	defer p.mu.Unlock()
	further := false
	p.held = slices.DeleteFunc(p.held, func(e event) bool {
		further = further || e.move != nil
		if further || e.run == nil {
			return false
		}
		functions = append(functions, e.run)
		return true
	})
	return functions
}

// arrive runs on the loop that the session has come to.
func (s *Session) arrive(m *move) {
	if m.last {
		s.leave()
		return
	}
	s.beginVisit(m.notice)
	if m.first != nil {
		s.guard(m.first)
	}
	if m.to != s.loop {
		onJoin, _, _ := m.to.callbacks()
		for _, f := range onJoin {
			s.guard(func() { f(s) })
		}
	}
}
