package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An endpoint is the settings that the sessions of one server or client share.
type endpoint struct {
	loop     *Loop
	server   *Server // nil on a client
	schema   *schema.Schema
	logger   *slog.Logger
	limits   Limits
	keep     HistoryLimits
	offer    offer
	resume   Resume
	counts   counts
	delivery [256]link.Delivery // of what this end sends
	traits   [256]traits
}

// A Session is one end of a conversation between a client and a server. Its
// methods are safe to call from any goroutine, and only Close waits.
type Session struct {
	*endpoint
	link    atomic.Pointer[link.Link] // replaced under mu, by a resume
	serial  uint64
	started time.Time

	ctx        context.Context // ends with the session, and its cause is Err
	cancel     context.CancelCauseFunc
	done       chan struct{}
	ending     sync.Once   // whoever wins it gives the reason, and ends the link
	discarding atomic.Bool // this end wants no more, so messages that wait are not handled

	rateForgiven atomic.Bool // see ForgiveRate

	peer  atomic.Pointer[peer]
	claim *claim // on a server that tells players apart; set before the join
	inbox inbox
	place place
	data  sync.Map // by *Key

	mu        sync.Mutex // never held across a wait, or the application's code
	score     score
	pulse     pulse
	queries   queries
	pending   pendingCalls // on a client
	openCalls []*openCall  // on a server
	history   history
	stats     Stats
}

// A peer is what the login has told of the other end. It is replaced, never changed.
type peer struct {
	terms
	loggedIn bool
	player   string
	id       int64
	welcome  dusk.Message
	seat     *seat // nil unless the session can resume
}

// Stats count the messages of a session that reached no handler, or did so late.
// [link.Link.Stats] has the traffic.
type Stats struct {
	Unknown uint64 // had no handler
	Invalid uint64 // broke the schema or the session protocol
	Delayed uint64 // came faster than [Limits.Messages], or their rate in the schema
	Dropped uint64 // came faster than their rate in the schema, and were unreliable or calls
}

func (e *endpoint) newSession(l *link.Link, serial uint64) *Session {
	s := &Session{endpoint: e, serial: serial, started: time.Now(), done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.link.Store(l)
	s.peer.Store(&peer{id: -1})
	s.inbox.room = make(chan struct{}, 1)
	s.score.points = e.limits.Trust.Start
	return s
}

// age is the session's clock.
func (s *Session) age() time.Duration { return time.Since(s.started) }

// LoggedIn reports whether the login has succeeded. It is false only for a
// handler under [Loop.AllowBeforeLogin].
func (s *Session) LoggedIn() bool { return s.peer.Load().loggedIn }

// Player returns the name that logged in.
func (s *Session) Player() string { return s.peer.Load().player }

// ID returns the player's [Welcome.ID], at either end, or -1 before login.
func (s *Session) ID() int64 { return s.peer.Load().id }

// Welcome returns the MSG_AUTH that accepted the login, with its [Welcome.Fields].
func (s *Session) Welcome() dusk.Message { return s.peer.Load().welcome }

// Version returns the peer's version, which is 0 for the original DuskZ.
func (s *Session) Version() int { return s.peer.Load().version }

// Has reports whether both ends offered a feature.
func (s *Session) Has(feature string) bool { return slices.Contains(s.peer.Load().features, feature) }

// Features returns the features that both ends offered.
func (s *Session) Features() []string { return slices.Clone(s.peer.Load().features) }

// RTT returns the smoothed round-trip time, or 0 if it isn't known yet. While
// messages arrive, it is measured from end to end every two seconds.
func (s *Session) RTT() time.Duration { return s.Link().RTT() }

// Link returns the link underneath, for its addresses, statistics and recording.
// Only the session may receive from it, and what is sent on it directly skips the
// session's checks. After a [Resume] it is another, with counts of its own.
func (s *Session) Link() *link.Link { return s.link.Load() }

// setCompression has the link do as the login agreed.
func (s *Session) setCompression() {
	s.Link().SetDictionary(s.Dictionary())
	if s.Has(Compression) {
		s.Link().SetCompression(link.CompressionOn)
	} else {
		s.Link().SetCompression(link.CompressionOff)
	}
}

// Stats returns the session's counts.
func (s *Session) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// count adds one to a figure of the session's, and to its endpoint's total.
func (s *Session) count(counter *uint64, total *atomic.Uint64) uint64 {
	total.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	*counter++
	return *counter
}

// Format names the session for every verb, and shows nothing that it holds.
func (s *Session) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "session %d of %q", s.serial, s.Player())
}

// Err returns why the session ended, or nil if it hasn't.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Done is closed when the session has ended, its socket and goroutines are gone,
// and its leave has been given to the loop.
func (s *Session) Done() <-chan struct{} { return s.done }

// Quit ends the session without waiting. The peer gets what was sent before, then
// MSG_QUIT. A server's reason, if it gives one, reaches the client as a [*Refusal].
// Messages from the peer that still wait for the loop are not handled.
func (s *Session) Quit(reason string) {
	if reason == "" {
		s.quit(ErrClosed, nil)
		return
	}
	s.quit(fmt.Errorf("%w: %s", ErrClosed, reason), &Refusal{Reason: reason})
}

// Close is [Session.Quit] with no reason, and then a wait for the link. It returns
// an error if messages were left undelivered, as far as this end can tell.
func (s *Session) Close() error {
	away := s.Away()
	s.Quit("")
	err := s.Link().Close()
	if away {
		return errors.New("session: closed while away, so the peer wasn't told")
	}
	return err
}

// quit ends the session from this end, and tells the peer.
func (s *Session) quit(err error, why *Refusal) {
	s.ending.Do(func() {
		s.closeSeat(cmp.Or(why, &Refusal{}))
		// On a byte stream the least urgent go last, behind all that is queued.
		last := link.Delivery{Secret: true}
		if !s.multiplexed() {
			last.Priority = link.Bulk
		}
		// The original client expects a MSG_AUTH only while it logs in.
		if p := s.peer.Load(); why != nil && s.server != nil && (p.version > 0 || !p.loggedIn) {
			s.transmit(s.offer.refusal(why, p.terms), last)
		}
		s.transmit(dusk.Notify(protocol.MSG_QUIT), last)
		s.Link().End(err)
		s.cancel(err)
	})
	s.discarding.Store(true) // only now, so that whoever sees it also sees Err
}

// multiplexed reports whether the link's channels and priorities travel apart, so
// that no message is sure to arrive after all others.
func (s *Session) multiplexed() bool { return s.Link().MaxUnreliable() > 0 }

// end ends the session without a word, because the peer has gone.
func (s *Session) end(err error) {
	s.ending.Do(func() {
		s.closeSeat(nil)
		s.Link().End(err)
		s.cancel(err)
	})
}

// join runs on the reader, once the peer has logged in.
func (s *Session) join(first func(*Session)) {
	s.logAlways(s.routineLevel(), "logged in", slog.Int64("id", s.ID()), slog.Int("version", s.Version()), slog.Any("features", s.peer.Load().features))
	s.startPulse()
	s.loop.post(event{session: s, run: func() {
		if s.server != nil {
			s.server.roster.add(s)
		}
		if first != nil {
			s.guard(func() { first(s) })
		}
		onJoin, _, _ := s.loop.callbacks()
		for _, f := range onJoin {
			s.guard(func() { f(s) })
		}
	}})
}

// finish runs on the reader, once the session has ended, and waits for the link.
func (s *Session) finish() {
	s.stopPulse()
	if s.server != nil {
		s.server.noteEnd(s)
	}
	s.logEnd()
	s.failQueries(s.Err())
	s.failPendingCalls(s.Err())
	if s.LoggedIn() {
		s.postLeave()
	}
	<-s.Link().Done()
}

func (s *Session) leave() {
	if s.server != nil {
		s.server.roster.remove(s)
	}
	_, onLeave, _ := s.loop.callbacks()
	for _, f := range onLeave {
		s.guard(func() { f(s, s.Err()) })
	}
	s.abandonOpenCalls()
	if s.claim != nil {
		s.server.release(s.claim)
	}
}
