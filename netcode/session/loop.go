package session

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
)

// A Loop holds handlers, and the events that wait for them. Any number of servers
// and clients may share one. Its methods are safe to call from any goroutine, and
// all but Run, Poll and Call also from a handler.
//
// A handler that panics ends its session, and no other.
type Loop struct {
	handlers [256]atomic.Pointer[handler]
	other    atomic.Pointer[handler]
	public   [256]atomic.Bool
	ready    chan struct{}

	mu      sync.Mutex
	queue   []event
	onJoin  []func(*Session)
	onLeave []func(*Session, error)
	onQuery func(*Session, Query)

	turn  sync.Mutex // held while events run
	spare []event
}

type handler = func(*Session, dusk.Message)

// An event is a function to run, or else a message for its handler.
type event struct {
	session *Session // nil for Do
	message dusk.Message
	run     func()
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
// only valid messages.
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
			e.run()
		case e.run != nil:
			e.session.guard(e.run)
		default:
			e.session.guard(func() { e.session.dispatch(e.message) })
		}
	}
	clear(events)
	l.spare = events[:0]
	return len(events)
}

// Do has the loop run f, after the events that are waiting. It never blocks.
// A panic in f belongs to no session, and is not recovered.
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

func (l *Loop) post(e event) {
	l.mu.Lock()
	l.queue = append(l.queue, e)
	l.mu.Unlock()
	signal(l.ready)
}

func (l *Loop) handler(name dusk.Name) handler {
	for _, f := range [...]*handler{l.handlers[name].Load(), l.other.Load()} {
		if f != nil && *f != nil {
			return *f
		}
	}
	return nil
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

// guard runs the application's code, and ends the session if that panics.
func (s *Session) guard(f func()) {
	defer func() {
		if value := recover(); value != nil {
			s.log(slog.LevelError, "panic", slog.Any("value", value), slog.String("stack", string(debug.Stack())))
			s.quit(fmt.Errorf("%w: %v", ErrPanic, value), temporaryRefusal("The server had an error.", retrySoon))
		}
	}()
	f()
}
