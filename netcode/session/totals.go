package session

import (
	"errors"
	"io"
	"maps"
	"strconv"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Totals are a server's figures at one moment, as plain values for any metrics library:
//
//	expvar.Publish("game", expvar.Func(func() any { return server.Totals() }))
//
// The first three go up and down. All others count from the server's start. No peer
// can add keys to the maps without bound, so they are fit for labels.
type Totals struct {
	Connections int // held against [Limits.Connections]: logged in or not, connected or away
	Sessions    int // that have joined, and not left
	Away        int // of those, waiting to resume

	Logins     uint64 // that succeeded
	Refusals   uint64 // of logins and resumes; questions and redirects are none
	Redirects  uint64 // at login
	Resumes    uint64
	TurnedAway uint64 // connections that there was no room for, or that came during a drain

	// Drops counts the ends of sessions, logged in or not, by their reason: closed, quit,
	// shutdown, replaced, redirected, seat_lost, timeout, limit, distrusted, version,
	// panic, queue_full, malformed or disconnected.
	Drops map[string]uint64
	// Stats is the sum of every session's.
	Stats Stats

	// Sent and Received have messages by their names in the schema, or else by number.
	// Probes, receipts and what a resume sends again are left out.
	Sent, Received map[string]link.Count
	// Handlers has the time that each name's handler takes, with its wrappers.
	Handlers map[string]Timing
	// Timers has those of [Server.Timer].
	Timers map[string]Timing
}

// counts are the figures that an endpoint's sessions add to with no lock. Only a server shows them.
type counts struct {
	away                                 atomic.Int64
	logins, refusals, redirects, resumes atomic.Uint64
	unknown, invalid, delayed, dropped   atomic.Uint64

	// A client has none of these, since they are large.
	sent, received *traffic
	handlers       *[256]atomic.Pointer[Timer] // each made on first use
}

func (c *counts) makeTables() {
	c.sent = new(traffic)
	c.received = new(traffic)
	c.handlers = new([256]atomic.Pointer[Timer])
}

type traffic [256]struct{ messages, bytes atomic.Uint64 }

func (t *traffic) add(m dusk.Message) {
	if t == nil {
		return
	}
	count := &t[m.Name()]
	count.messages.Add(1)
	count.bytes.Add(uint64(len(m.Wire())))
}

func (c *counts) handlerTimer(name dusk.Name) *Timer {
	timer := &c.handlers[name]
	if timer.Load() == nil {
		timer.CompareAndSwap(nil, new(Timer))
	}
	return timer.Load()
}

// dropReasons are tried in order, since one error may wrap another.
var dropReasons = []struct {
	err  error
	name string
}{
	{ErrSeatLost, "seat_lost"},
	{ErrClosed, "closed"},
	{ErrQuit, "quit"},
	{ErrShutdown, "shutdown"},
	{ErrReplaced, "replaced"},
	{ErrTimeout, "timeout"},
	{link.ErrTimeout, "timeout"},
	{ErrLimit, "limit"},
	{link.ErrOverBudget, "limit"},
	{ErrDistrusted, "distrusted"},
	{ErrVersion, "version"},
	{ErrPanic, "panic"},
	{link.ErrQueueFull, "queue_full"},
	{link.ErrCompressed, "malformed"},
	{io.ErrUnexpectedEOF, "disconnected"},
}

func dropReason(err error) string {
	for _, reason := range dropReasons {
		if errors.Is(err, reason.err) {
			return reason.name
		}
	}
	if _, ok := errors.AsType[*Redirect](err); ok {
		return "redirected"
	}
	if _, ok := errors.AsType[*dusk.Error](err); ok {
		return "malformed"
	}
	return "disconnected"
}

// Timer returns the timer of this name, for a game's ticks or anything else that
// should be among the [Totals]. Keep it, since each call takes the server's lock.
func (srv *Server) Timer(name string) *Timer {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if srv.timers[name] == nil {
		srv.timers[name] = new(Timer)
	}
	return srv.timers[name]
}

// Totals returns the server's figures. Its cost doesn't grow with the sessions. They
// play on meanwhile, so two figures may be a few messages apart.
func (srv *Server) Totals() Totals {
	c := &srv.counts
	t := Totals{
		Sessions:  srv.roster.len(),
		Away:      int(c.away.Load()),
		Logins:    c.logins.Load(),
		Refusals:  c.refusals.Load(),
		Redirects: c.redirects.Load(),
		Resumes:   c.resumes.Load(),
		Stats:     Stats{Unknown: c.unknown.Load(), Invalid: c.invalid.Load(), Delayed: c.delayed.Load(), Dropped: c.dropped.Load()},
		Sent:      srv.byName(c.sent, schema.FromServer),
		Received:  srv.byName(c.received, schema.FromClient),
		Handlers:  make(map[string]Timing),
		Timers:    make(map[string]Timing),
	}
	for name := range c.handlers {
		if timer := c.handlers[name].Load(); timer != nil {
			t.Handlers[srv.label(dusk.Name(name), schema.FromClient)] = timer.timing()
		}
	}

	srv.mu.Lock()
	defer srv.mu.Unlock()
	t.Connections = len(srv.open)
	t.TurnedAway = srv.everTurnedAway
	t.Drops = maps.Clone(srv.drops)
	for name, timer := range srv.timers {
		t.Timers[name] = timer.timing()
	}
	return t
}

func (srv *Server) byName(t *traffic, from schema.Direction) map[string]link.Count {
	all := make(map[string]link.Count)
	for name := range t {
		if messages := t[name].messages.Load(); messages > 0 {
			all[srv.label(dusk.Name(name), from)] = link.Count{Messages: messages, Bytes: t[name].bytes.Load()}
		}
	}
	return all
}

// label returns the name that the schema gives a message, or else its number.
func (srv *Server) label(name dusk.Name, from schema.Direction) string {
	if by := srv.schemaFor(name); by != nil {
		if m := by.Message(name, from); m != nil {
			return m.Name
		}
	}
	if name == netwire.MsgRoom {
		return "room"
	}
	return strconv.Itoa(int(name))
}
