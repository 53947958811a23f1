package session

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// A Loop holds handlers, and the events that wait for them. Any number of servers
// and clients may share one. Its methods are safe to call from any goroutine, and
// all but Run, Poll and Call also from a handler.
//
// A handler that panics ends its session, and no other: but see [Loop.OnPanic].
type Loop struct {
	handlers [256]atomic.Pointer[handler]
	other    atomic.Pointer[handler]
	public   [256]atomic.Bool
	wrapped  atomic.Pointer[handler] // the wrappers around deliver, if there are any
	onPanic  atomic.Pointer[func(any)]
	ready    chan struct{}

	mu      sync.Mutex
	queue   []event
	onJoin  []func(*Session)
	onLeave []func(*Session, error)
	onAway  []func(*Session, error)
	onBack  []func(*Session)
	onQuery func(*Session, Query)

	wrappers []func(*Session, dusk.Message, handler)

	turn  sync.Mutex // held while events run
	spare []event
}

type handler = func(*Session, dusk.Message)

// An event is a function to run, a move, or else a message for its handler.
type event struct {
	session *Session // nil for Do
	message dusk.Message
	stamp   stamp // of the message
	run     func()
	move    *move
}

// NewLoop returns a Loop with no handlers.
func NewLoop() *Loop { return &Loop{ready: make(chan struct{}, 1)} }

// Handle makes f the handler for messages of type T, which duskgen generates:
//
//	session.Handle(loop, func(s *session.Session, m protocol.MsgCommand) { … })
//
// It allocates only what the value refers to, and f may keep that. A message that
// doesn't decode counts as invalid. Otherwise it is [Loop.HandleName].
func Handle[T any, P interface {
	*T
	DuskName() dusk.Name
	dusk.Unmarshaler
}](l *Loop, f func(*Session, T)) {
	value := new(T) // one serves every message, since a loop runs one handler at a time
	l.HandleName(P(value).DuskName(), func(s *Session, m dusk.Message) {
		defer func() {
			var zero T
			*value = zero
		}()
		if err := P(value).UnmarshalDusk(m); err != nil {
			s.invalid(err)
			return
		}
		f(s, *value)
	})
}

// HandleName makes f the handler for messages of this name, in place of any
// other. Nil removes it. The name need not be in the schema, but if it is, f sees
// only valid messages. The handler of a batch gets it whole: without one, each message
// inside goes to its own.
//
// It panics for the names that sessions use themselves: 0-3 and 240-243.
func (l *Loop) HandleName(name dusk.Name, f func(*Session, dusk.Message)) {
	if isSessionName(name) {
		panic(fmt.Sprintf("session: message %d belongs to the session, and can't have a handler", name))
	}
	l.handlers[name].Store(&f)
}

// HandleOther makes f the handler for every name that has none. Without it such
// messages are skipped, and counted in [Stats.Unknown].
func (l *Loop) HandleOther(f func(*Session, dusk.Message)) { l.other.Store(&f) }

// Wrap puts f around every handler of messages, to time, trace or veto them. It calls
// next, before it returns, to have the message handled. The first to be added is outermost.
//
//	loop.Wrap(func(s *session.Session, m dusk.Message, next func(*session.Session, dusk.Message)) {
//		if !muted(s) { next(s, m) }
//	})
//
// The wrappers of a server's loop also go around the handlers of each loop that its
// sessions move to, such as a room's. So they may run on several goroutines at once.
func (l *Loop) Wrap(f func(s *Session, m dusk.Message, next func(*Session, dusk.Message))) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wrappers = append(l.wrappers, f)
	chain := l.deliver
	for _, wrapper := range slices.Backward(l.wrappers) {
		next := chain
		chain = func(s *Session, m dusk.Message) { wrapper(s, m, next) }
	}
	l.wrapped.Store(&chain)
}

// OnPanic has f take each panic of what this loop runs for [Loop.Do], or for a session
// that has logged in. The session then goes on, and nothing is logged. The stack that
// panicked is still there while f runs, for [debug.Stack].
func (l *Loop) OnPanic(f func(value any)) { l.onPanic.Store(&f) }

// AllowBeforeLogin lets the handlers of these names hear from a peer that hasn't
// logged in. Such a session gets no join or leave until it does.
func (l *Loop) AllowBeforeLogin(names ...dusk.Name) {
	for _, name := range names {
		l.public[name].Store(true)
	}
}

// OnJoin adds a function to run when a session has logged in, before any message
// that follows the login. It is the place to send a newcomer the current state.
func (l *Loop) OnJoin(f func(*Session)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onJoin = append(l.onJoin, f)
}

// OnLeave adds a function to run, with [Session.Err], when a session that joined
// has ended. It is that session's last event.
func (l *Loop) OnLeave(f func(*Session, error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onLeave = append(l.onLeave, f)
}

// OnAway adds a function to run when a session has lost its connection, and its seat is
// being kept. It runs only on the loop that has the session, as OnBack's does.
func (l *Loop) OnAway(f func(*Session, error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onAway = append(l.onAway, f)
}

// OnBack adds a function to run when a session that was away has a connection again.
func (l *Loop) OnBack(f func(*Session)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onBack = append(l.onBack, f)
}

func (s *Session) runAway(err error) {
	l := s.current()
	l.mu.Lock()
	onAway := l.onAway
	l.mu.Unlock()
	for _, f := range onAway {
		s.guard(func() { f(s, err) })
	}
}

func (s *Session) runBack() {
	l := s.current()
	l.mu.Lock()
	onBack := l.onBack
	l.mu.Unlock()
	for _, f := range onBack {
		s.guard(func() { f(s) })
	}
}

// OnQuery sets a client's function for the queries that come during play. It
// calls [Session.Answer] or [Session.Decline], then or later. Without one, every
// query is declined.
func (l *Loop) OnQuery(f func(*Session, Query)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onQuery = f
}

// Run runs events as they come, until ctx ends.
func (l *Loop) Run(ctx context.Context) {
	for {
		select {
		case <-l.ready:
			l.Poll()
		case <-ctx.Done():
			return
		}
	}
}

// Ready has a value when events may be waiting for [Loop.Poll]. It is for a game
// that selects on other things too, such as its ticker.
func (l *Loop) Ready() <-chan struct{} { return l.ready }

// Poll runs the events that are waiting, and returns how many there were. It
// waits for no more, and one session has at most 256 messages among them.
func (l *Loop) Poll() int {
	l.turn.Lock()
	defer l.turn.Unlock()
	l.mu.Lock()
	events := l.queue
	l.queue = l.spare
	l.spare = nil
	l.mu.Unlock()

	for i := range events {
		switch e := &events[i]; {
		case e.session == nil:
			l.guard(e.run)
		case e.move != nil:
			e.session.depart(e.move)
		case e.run != nil:
			e.session.guard(e.run)
		default:
			e.session.guard(func() { e.session.dispatch(e) })
		}
	}
	clear(events)
	l.spare = events[:0]
	return len(events)
}

// Do has the loop run f, after the events that are waiting. It never blocks.
// A panic in f belongs to no session, and only [Loop.OnPanic] recovers it.
func (l *Loop) Do(f func()) { l.post(event{run: f}) }

// Call is [Loop.Do] that waits for f, as the check of a login does to consult the
// game. If ctx ends before f starts, f never runs, and Call returns ctx.Err(). If f
// panics, it is Call that does, and the loop goes on.
func (l *Loop) Call(ctx context.Context, f func()) error {
	var claimed atomic.Bool
	var crash string
	done := make(chan struct{})
	l.Do(func() {
		defer close(done)
		defer func() {
			if value := recover(); value != nil {
				crash = fmt.Sprintf("%v\n\non the loop: %s", value, debug.Stack())
			}
		}()
		if claimed.CompareAndSwap(false, true) {
			f()
		}
	})
	select {
	case <-done:
	case <-ctx.Done():
		if claimed.CompareAndSwap(false, true) {
			return ctx.Err()
		}
		<-done
	}
	if crash != "" {
		panic(crash)
	}
	return nil
}

// post queues an event. A session's goes to whichever loop has that session.
func (l *Loop) post(e event) {
	if e.session != nil {
		e.session.route(e)
		return
	}
	l.push(e)
}

func (l *Loop) push(e event) {
	l.mu.Lock()
	l.queue = append(l.queue, e)
	l.mu.Unlock()
	signal(l.ready)
}

func (l *Loop) handler(name dusk.Name) handler {
	if f := l.namedHandler(name); f != nil {
		return f
	}
	if f := l.other.Load(); f != nil {
		return *f
	}
	return nil
}

// namedHandler leaves out the handler of [Loop.HandleOther].
func (l *Loop) namedHandler(name dusk.Name) handler {
	if f := l.handlers[name].Load(); f != nil {
		return *f
	}
	return nil
}

// handle runs on the loop, and gives a message to its wrappers and its handler.
func (s *Session) handle(e *event) {
	switch name := e.message.Name(); {
	case name == netwire.MsgRoom && s.hasRooms():
		s.handleRoomMessage(e.message)
	case !s.isOfThisVisit(e):
		s.rejectCall(e.message, callStale)
	default:
		s.apply(e.message)
	}
}

// apply is handle for a message of this visit, which may be a member of a batch.
func (s *Session) apply(m dusk.Message) {
	name := m.Name()
	l := s.current()
	switch traits := s.traits[name]; {
	case traits.batch && l.namedHandler(name) == nil:
		s.applyBatch(m)
	case isSessionName(name), l.handler(name) == nil, traits.call && l.namedHandler(name) == nil:
		s.unknown(m)
		s.rejectCall(m, callUnhandled)
	case traits.call:
		s.deliverCall(m)
	default:
		s.loop.wrapAndDeliver(s, m)
	}
}

func (l *Loop) wrapAndDeliver(s *Session, m dusk.Message) {
	if chain := l.wrapped.Load(); chain != nil {
		(*chain)(s, m)
		return
	}
	l.deliver(s, m)
}

// deliver is what l's innermost wrapper calls.
func (l *Loop) deliver(s *Session, m dusk.Message) {
	if current := s.current(); current != l {
		current.wrapAndDeliver(s, m)
	} else if f := l.handler(m.Name()); f != nil {
		s.place.delivered = true
		f(s, m)
	}
}

func (l *Loop) callbacks() (join []func(*Session), leave []func(*Session, error), query func(*Session, Query)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.onJoin, l.onLeave, l.onQuery
}

// signal leaves a value in c, whose capacity is 1.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// guard runs the application's code, and gives a panic to OnPanic if that is set.
func (l *Loop) guard(f func()) {
	if onPanic := l.panicHandler(); onPanic != nil {
		defer func() {
			if value := recover(); value != nil {
				onPanic(value)
			}
		}()
	}
	f()
}

func (l *Loop) panicHandler() func(any) {
	if f := l.onPanic.Load(); f != nil {
		return *f
	}
	return nil
}

// guard runs the application's code, and ends the session if that panics.
func (s *Session) guard(f func()) {
	if l := s.current(); l.panicHandler() != nil && s.LoggedIn() {
		l.guard(f)
		return
	}
	defer func() {
		if value := recover(); value != nil {
			s.log(slog.LevelError, "panic", slog.Any("value", value), slog.String("stack", string(debug.Stack())))
			s.quit(fmt.Errorf("%w: %v", ErrPanic, value), temporaryRefusal("The server had an error.", retrySoon))
		}
	}()
	f()
}
