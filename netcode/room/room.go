package room

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Reasons for a room to close, for [errors.Is]. The others are [session.ErrPanic],
// [session.ErrShutdown], and whatever [Kind.Open] returned.
var (
	// ErrEmpty means that nobody was left in it.
	ErrEmpty = errors.New("room: empty")
	// ErrClosed means that [Room.Close] or [Room.Interrupt] was called.
	ErrClosed = errors.New("room: closed")
	// ErrInterrupted means the latter. It is also ErrClosed.
	ErrInterrupted = fmt.Errorf("%w, to open again", ErrClosed)
)

// A Room is one match. It belongs to its own goroutine, on which [Kind.Open] and all its
// rules run. Only these are for any goroutine: Name, Info, Do, SetLocked, Close, Interrupt,
// Err and Done.
type Room struct {
	server   *Server
	name     string
	kindName string
	kind     Kind
	loop     *session.Loop
	err      atomic.Pointer[error]
	done     chan struct{}

	seating // under the server's lock

	node    *rpc.Node
	ticker  *time.Ticker // nil until something needs a tick
	players []*Player    // in the order of their joining
	present map[*session.Session]*Player
	onJoin  []func(*Player)
	onLeave []func(*Player, error)
	onTick  []func()
	onClose []func(error)
	onSave  func() []dusk.Message
	replication
	restored checkpoint
	errors   uint64 // see logError
}

func newRoom(srv *Server, name, kindName string, kind Kind) *Room {
	r := &Room{
		server: srv, name: name, kindName: kindName, kind: kind,
		loop: session.NewLoop(), done: make(chan struct{}), present: make(map[*session.Session]*Player),
	}
	r.wire()
	return r
}

// Name returns the room's name, which is a random one if nobody chose it.
func (r *Room) Name() string { return r.name }

// Info describes the room just now.
func (r *Room) Info() Info {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.info()
}

// Format names the room for every verb, and shows nothing that it holds.
func (r *Room) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "room %q", r.name) }

// Server returns the server, with which a room's rules move a player on.
func (r *Room) Server() *Server { return r.server }

// Loop returns the loop that handles the messages of the room's players. The room runs it.
func (r *Room) Loop() *session.Loop { return r.loop }

// Node returns the authority whose followers are the room's players, for [rpc.Define]
// and [rpc.Accept].
func (r *Room) Node() *rpc.Node { return r.node }

// OnTick adds a function to run once in each [Kind.Tick], after the messages that have come
// and before the updates go out. A room that falls behind skips ticks.
func (r *Room) OnTick(f func()) {
	r.onTick = append(r.onTick, f)
	r.startTicking()
}

// OnClose adds a function to run with [Room.Err], when the room has closed and its players
// have left. It is the last of the rules to run.
func (r *Room) OnClose(f func(error)) { r.onClose = append(r.onClose, f) }

// Do has the room's goroutine run f, unless the room closes first. It never blocks.
func (r *Room) Do(f func()) {
	if r.Err() != nil {
		return
	}
	r.loop.Do(func() {
		if r.Err() == nil {
			f()
		}
	})
}

// SetLocked says whether to refuse clients' wishes, as a match that has begun might. A
// player whose session was lost still gets back in.
func (r *Room) SetLocked(locked bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.locked != locked && r.Err() == nil {
		r.locked = locked
		r.publish()
	}
}

// Close closes the room without waiting. It has no more ticks and handles no more messages.
// Its players leave for the lobby, and their clients are told the reason.
func (r *Room) Close(reason string) { r.Interrupt(reason, 0) }

// Interrupt is [Room.Close] for a room that will open again, here or on another server.
// Its clients ask for it by themselves after the given time.
func (r *Room) Interrupt(reason string, retryAfter time.Duration) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	why := ErrClosed
	if retryAfter > 0 {
		why = ErrInterrupted
	}
	r.close(why, control.Entered{Reason: reason, Retry: max(retryAfter, 0)})
}

// Err returns why the room closed, or nil if it hasn't.
func (r *Room) Err() error {
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Done is closed when the last of the room's rules has run.
func (r *Room) Done() <-chan struct{} { return r.done }

// run is the room's goroutine.
func (r *Room) run() {
	r.guard(r.open)
	for r.Err() == nil || len(r.players) > 0 {
		var ticks <-chan time.Time
		if r.ticker != nil {
			ticks = r.ticker.C
		}
		select {
		case <-r.loop.Ready():
			r.loop.Poll()
		case <-ticks:
			r.loop.Poll()
			r.guard(r.tick)
		}
	}

	for _, f := range r.onClose {
		r.guard(func() { f(r.Err()) })
	}
	if r.ticker != nil {
		r.ticker.Stop()
	}
	r.log(slog.LevelDebug, "room closed", "reason", r.Err().Error())
	close(r.done)

	// Players who were on their way here still have to pass through.
	for r.Info().Players > 0 {
		<-r.loop.Ready()
		r.loop.Poll()
	}
}

// wire sets up the loop and the node. It has to be done before any player is sent to the
// loop, since the node starts with an event there.
func (r *Room) wire() {
	r.loop.OnPanic(r.crash)
	r.loop.Wrap(func(s *session.Session, m dusk.Message, next func(*session.Session, dusk.Message)) {
		if r.Err() == nil {
			next(s, m)
		}
	})
	sessions := &r.server.options.Server
	r.node = rpc.Serve(r.loop, rpc.Options{Schema: sessions.Schema, OnError: r.logError})
	r.loop.OnJoin(r.join)
	r.loop.OnLeave(r.depart)
}

func (r *Room) open() {
	r.log(slog.LevelDebug, "room opened")
	if r.kind.Open == nil {
		return
	}
	if err := r.kind.Open(r); err != nil {
		r.fail(err)
	}
}

func (r *Room) startTicking() {
	if r.ticker == nil {
		r.ticker = time.NewTicker(r.kind.Tick)
	}
}

func (r *Room) tick() {
	if r.Err() != nil {
		return
	}
	start := time.Now()
	for _, f := range r.onTick {
		f()
	}
	if r.Err() == nil {
		r.sendUpdates()
	}
	r.server.ticks[r.kindName].Observe(time.Since(start))
}

// guard runs the game's code, and closes the room if that panics.
func (r *Room) guard(f func()) {
	defer func() {
		if value := recover(); value != nil {
			r.crash(value)
		}
	}()
	f()
}

func (r *Room) crash(value any) {
	r.fail(fmt.Errorf("%w: %v", session.ErrPanic, value), "stack", string(debug.Stack()))
}

// fail closes the room for a fault of the game's. The players aren't told what it was.
func (r *Room) fail(err error, details ...any) {
	r.log(slog.LevelError, "room failed", append([]any{"error", err.Error()}, details...)...)
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.Err() == nil {
		r.server.counts.Failed++
		r.close(err, control.Entered{Reason: "The room had an error."})
	}
}
