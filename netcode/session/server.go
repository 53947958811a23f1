package session

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxTurnedAway bounds the links that are being told that there is no room for
// them. Any more are cut off without a word.
const maxTurnedAway = 256

// ServerOptions configure a [Server]. The zero value lets anyone in.
type ServerOptions struct {
	// Login checks credentials. It runs off the loop, so it may hash and read the
	// disk, and up to [Limits.Checks] run at once. It refuses with a [*Refusal]:
	// see [Refuse] and [Login.Ask]. Any other error is logged, and the client is
	// told only to try again. The link isn't read during a check or the wait for
	// it, so the context doesn't end when the peer hangs up. To send the client to
	// another server, it returns a [*Redirect]. A resume doesn't call it.
	//
	// Without it every login succeeds, with the ids 1, 2, … in order of connection.
	Login func(context.Context, *Login) (Welcome, error)

	// Schema validates what clients send, and has the secrets, calls, batches, deliveries and rates.
	// [Limits.UnknownBytes] holds only for the messages that it declares.
	Schema *schema.Schema
	// Version is the application's. It defaults to the schema's, or 1.
	Version int
	// MinVersion turns away older clients. The original DuskZ is version 0.
	MinVersion int
	// Features are what the server can do: [Compression], or the application's own words.
	Features []string
	// Phrases are the texts that the server sends by template. A client that doesn't offer
	// [Phrases] is sent each as a plain string.
	Phrases *phrase.Book
	// Dictionary compresses short messages too, with each client that has the same one.
	// It adds [Compression] to the Features.
	Dictionary *dictionary.Dictionary

	// Resume keeps the seats of players who lose their connection.
	Resume Resume
	// SecondLogin says whether one player may have two sessions. By default they may.
	SecondLogin SecondLogin

	Limits  Limits
	History HistoryLimits
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// A Server makes sessions of links. Its methods are safe to call from any goroutine.
type Server struct {
	endpoint
	login  func(context.Context, *Login) (Welcome, error)
	checks turnstile
	roster roster
	events eventCounts

	secondLogin SecondLogin
	phrases     sentPhrases

	listening     context.Context // ends once it is draining, and no player can come back
	stopListening context.CancelFunc

	mu             sync.Mutex
	draining       bool
	serial         uint64
	seats          map[seatID]*Session
	farewells      map[seatID]*Refusal // of seats that this end has lately ended
	claims         map[claimKey]*claim
	drops          map[string]uint64
	timers         map[string]*Timer
	open           map[*Session]struct{}
	addresses      addressBook
	turnedAway     int // links that are being told so
	everTurnedAway uint64
	serving        int           // calls of Serve
	idle           chan struct{} // closed once it is draining, and all of those are gone
}

// NewServer returns a Server whose sessions are handled by loop.
func NewServer(loop *Loop, options ServerOptions) *Server {
	limits := options.Limits.withDefaults()
	own := ownFeatures{echo: true, resume: options.Resume.Keep > 0, redirect: true}
	srv := &Server{
		endpoint: endpoint{
			loop: loop, schema: options.Schema, logger: options.Logger, limits: limits, keep: options.History,
			offer:  newOffer(options.Schema, options.Version, options.MinVersion, options.Features, own),
			resume: options.Resume,
		},
		login:  options.Login,
		checks: newTurnstile(limits.Checks, limits.WaitingChecks),
		open:   make(map[*Session]struct{}),
		idle:   make(chan struct{}),

		secondLogin: options.SecondLogin,
		seats:       make(map[seatID]*Session),
		farewells:   make(map[seatID]*Refusal),
		claims:      make(map[claimKey]*claim),
		drops:       make(map[string]uint64),
		timers:      make(map[string]*Timer),
	}
	srv.server = srv
	srv.offer.addDictionary(options.Dictionary)
	srv.offerPhrases(options.Phrases)
	srv.counts.makeTables()
	srv.complete(schema.FromServer)
	srv.listening, srv.stopListening = context.WithCancel(context.Background())
	return srv
}

// complete fills in the defaults, for an end that sends as from.
func (e *endpoint) complete(from schema.Direction) {
	e.logger = cmp.Or(e.logger, slog.Default())
	setDefault(&e.keep.Messages, 32)
	setDefault(&e.keep.Bytes, 4<<10)
	setDefault(&e.resume.Buffer, 1<<20)
	e.delivery = e.deliveries(from)
	e.traits = e.findTraits()
}

// Serve makes a session of each link that the listener accepts, and closes the
// listener when it returns: with nil once [Server.Drain] or Shutdown ends it, or with
// the listener's error. A server may serve several listeners at once.
func (srv *Server) Serve(listener *link.Listener) error {
	srv.update(func() { srv.serving++ })
	defer srv.update(func() { srv.serving-- })
	defer listener.Close()
	for {
		l, err := listener.Accept(srv.listening)
		if err != nil {
			if srv.listening.Err() != nil {
				return nil
			}
			return err
		}
		srv.ServeLink(l)
	}
}

// ServeLink makes a session of one link, such as an end of [link.Pipe], and returns
// at once. The server owns the link.
func (srv *Server) ServeLink(l *link.Link) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	a := srv.addresses.find(l.RemoteAddr().Addr(), &srv.limits)
	// A player who comes back must not be kept out by a drain, or by their own seat. So
	// while there are seats, a link that has no place is heard, if only to resume.
	noPlace := srv.whyNoPlace(a)
	mayResume := len(srv.seats) > 0 && srv.listening.Err() == nil && !srv.isTwiceFull(a)
	if noPlace != nil && !mayResume {
		srv.turnAway(l, noPlace)
		return
	}
	srv.serial++
	s := srv.newSession(l, srv.serial)
	srv.open[s] = struct{}{}
	if a != nil {
		a.connections++
	}
	go srv.run(s, a, noPlace)
}

// whyNoPlace runs with the lock held, and returns nil if a new player may connect from a.
func (srv *Server) whyNoPlace(a *address) *Refusal {
	switch {
	case srv.draining:
		return refusalShutdown
	case len(srv.open) >= srv.limits.Connections:
		return temporaryRefusal("The server is full.", retrySoon)
	case a != nil && a.connections >= srv.limits.ConnectionsPerAddress:
		return temporaryRefusal("Too many connections from your address.", retrySoon)
	}
	return nil
}

// isTwiceFull runs with the lock held. At twice the limits, every seat may be resuming already.
func (srv *Server) isTwiceFull(a *address) bool {
	return len(srv.open)/2 >= srv.limits.Connections || a != nil && a.connections/2 >= srv.limits.ConnectionsPerAddress
}

func (srv *Server) run(s *Session, a *address, noPlace *Refusal) {
	s.log(slog.LevelDebug, "connected")
	s.inbox.gate = newGate(s, a, noPlace)
	s.run(nil)
	if s.inbox.gate != nil {
		s.inbox.gate.timer.Stop()
	}
	if s.Err() != errHandedOver {
		s.finish()
	}
	srv.update(func() {
		delete(srv.open, s)
		if a != nil {
			a.connections--
		}
		close(s.done)
	})
}

// noteEnd runs on the reader of a session that has ended.
func (srv *Server) noteEnd(s *Session) {
	reason := dropReason(s.Err())
	srv.update(func() { srv.drops[reason]++ })
	if s.seat() != nil {
		srv.releaseSeat(s)
	}
}

// turnAway runs with the lock held.
func (srv *Server) turnAway(l *link.Link, why *Refusal) {
	srv.everTurnedAway++
	count := srv.everTurnedAway
	if srv.turnedAway >= maxTurnedAway {
		l.Abort(ErrLimit)
		return
	}
	srv.turnedAway++
	go func() {
		if worthLogging(count) {
			srv.logger.Warn("turned away", "remote", l.RemoteAddr().String(), "reason", why.Reason, "count", count)
		}
		l.Send(srv.offer.refusal(why, terms{}))
		l.Close()
		srv.update(func() { srv.turnedAway-- })
	}()
}

// update makes a change under the lock, and sees whether a drain is then complete.
func (srv *Server) update(change func()) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	change()
	if srv.draining && len(srv.seats) == 0 {
		srv.stopListening()
	}
	if srv.draining && len(srv.open)+srv.turnedAway+srv.serving == 0 {
		select {
		case <-srv.idle:
		default:
			close(srv.idle)
		}
	}
}

// stop has the server take no more logins, and returns the sessions that it has.
func (srv *Server) stop() (open []*Session) {
	srv.update(func() {
		srv.draining = true
		open = slices.Collect(maps.Keys(srv.open))
	})
	return open
}

// Drain closes the listeners, sends away the peers that haven't logged in, and
// waits for the players to leave. If ctx ends first it returns ctx.Err(), and they
// play on: follow it with [Server.Shutdown].
//
// While any session can [Resume], the listeners stay open for that alone, and a
// player who is away is waited for.
func (srv *Server) Drain(ctx context.Context) error {
	for _, s := range srv.stop() {
		if !s.LoggedIn() {
			s.quit(ErrShutdown, refusalShutdown)
		}
	}
	return srv.wait(ctx)
}

// Shutdown closes the listeners, ends every session with MSG_QUIT, and waits until
// they are gone. If ctx ends first it breaks their links, and returns ctx.Err().
//
// It doesn't need the loop, where the leave handlers are then waiting: a game whose
// loop has stopped calls [Loop.Poll] once more.
func (srv *Server) Shutdown(ctx context.Context) error {
	open := srv.stop()
	srv.stopListening()
	for _, s := range open {
		s.quit(ErrShutdown, refusalShutdown)
	}
	err := srv.wait(ctx)
	if err != nil {
		for _, s := range open {
			s.Link().Abort(ErrShutdown)
		}
	}
	return err
}

func (srv *Server) wait(ctx context.Context) error {
	select {
	case <-srv.idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
