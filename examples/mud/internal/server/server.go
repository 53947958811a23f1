// Package server joins the rules to the network and the disk.
//
// One goroutine, the loop, runs the rules and every handler here, so they share no
// lock. What is slow happens elsewhere: passwords are hashed in login.go, and the
// store writes in the background.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	deliverEvery = 10 * time.Millisecond
	// saveEvery bounds how much walking and healing a crash can undo. It undoes nothing else.
	saveEvery    = 30 * time.Second
	shutdownWait = 5 * time.Second
)

// A Store keeps accounts, as [*store.Store] does.
type Store interface {
	Load(name string) (store.Account, error)
	Create(store.Account) error
	Save(a store.Account, done func(error))
}

// Options configure a Server. Only HashCost may be left out.
type Options struct {
	World    *world.World
	Store    Store
	HashCost store.Cost
	Logger   *slog.Logger
	// Dictionary, unless it is nil, compresses the traffic of each client that has it.
	Dictionary *dictionary.Dictionary
}

// LinkOptions suit a listener for this game: any command fits, and a client that
// has stopped reading is dropped before it has cost much.
func LinkOptions() link.Options {
	return link.Options{Limits: dusk.Limits{MaxSize: 128 << 10}, QueueLimit: 1 << 20}
}

// A Server runs one game.
type Server struct {
	options  Options
	game     *rules.Game
	loop     *session.Loop
	sessions *session.Server

	// The rest belongs to the loop.
	seats   map[*session.Session]*seat
	latest  map[string]*seat // by name, of everyone who has played since the start
	posted  []posting        // seats with mail, oldest first
	now     time.Duration
	saving  int
	failure error
}

// New returns a Server that is ready to Run.
func New(options Options) (*Server, error) {
	game, err := rules.New(options.World, rand.Uint64())
	if err != nil {
		return nil, err
	}
	srv := &Server{
		options: options, game: game, loop: session.NewLoop(),
		seats: make(map[*session.Session]*seat), latest: make(map[string]*seat),
	}
	srv.sessions = session.NewServer(srv.loop, session.ServerOptions{
		Login:      srv.login,
		Schema:     dialect.Schema(),
		Features:   []string{dialect.FEATURE_ATOMIC, dialect.FEATURE_RECEIPTS},
		Phrases:    &rules.Phrases,
		Dictionary: options.Dictionary,
		Logger:     options.Logger,
	})
	session.Handle(srv.loop, func(s *session.Session, command protocol.MsgCommand) {
		if seat := srv.seats[s]; seat != nil {
			seat.command(command.Value)
		}
	})
	srv.loop.OnLeave(func(s *session.Session, _ error) { srv.leave(s) })
	return srv, nil
}

// Totals returns the server's figures. It is safe to call from any goroutine.
func (srv *Server) Totals() session.Totals { return srv.sessions.Totals() }

// Run serves the listeners until ctx ends, or a listener or the disk fails. Then it
// sends everyone away, and saves them. It closes the listeners.
func (srv *Server) Run(ctx context.Context, listeners ...*link.Listener) error {
	for _, listener := range listeners {
		go func() {
			if err := srv.sessions.Serve(listener); err != nil {
				srv.loop.Do(func() { srv.fail(err) })
			}
		}()
	}

	start := time.Now()
	tickTimer := srv.sessions.Timer("tick")
	ticks, deliveries := time.NewTicker(rules.TickEvery), time.NewTicker(deliverEvery)
	defer ticks.Stop()
	defer deliveries.Stop()
	for ctx.Err() == nil && srv.failure == nil {
		select {
		case <-srv.loop.Ready():
			srv.loop.Poll()
		case <-ticks.C:
			now := time.Since(start)
			srv.game.Tick(now)
			srv.autosave()
			tickTimer.Observe(time.Since(start) - now)
		case <-deliveries.C:
			srv.now = time.Since(start)
			srv.deliverDue()
		case <-ctx.Done():
		}
	}
	srv.shutDown()
	return srv.failure
}

func (srv *Server) shutDown() {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownWait)
	defer cancel()
	for s := range srv.seats {
		tellOriginal(s, "The server is shutting down.")
	}
	srv.sessions.Shutdown(ctx) // an error means only that a slow peer was cut off
	srv.loop.Poll()
	for s := range srv.seats {
		srv.leave(s)
	}
	for srv.saving > 0 {
		<-srv.loop.Ready()
		srv.loop.Poll()
	}
}

func (srv *Server) fail(err error) {
	if srv.failure == nil {
		srv.failure = err
	}
}

// join seats a player whose login has been accepted.
func (srv *Server) join(s *session.Session, account store.Account) {
	name := account.Character.Name
	earlier := srv.latest[name]
	if earlier != nil {
		if earlier.session != nil {
			const reason = "You have logged in from somewhere else."
			tellOriginal(earlier.session, reason)
			earlier.session.Quit(reason)
			srv.leave(earlier.session)
		}
		account = earlier.account // the disk may be a save behind
	}
	seat := &seat{srv: srv, session: s, account: account, nextSave: srv.now + saveEvery}
	srv.seats[s], srv.latest[name] = seat, seat
	seat.player = srv.game.Join(s.ID(), account.Character, seat)
	if earlier != nil && earlier.saving > 0 {
		seat.Save(account.Character) // show nothing that isn't on disk yet
	}
	seat.deliver()
}

func (srv *Server) leave(s *session.Session) {
	if seat := srv.seats[s]; seat != nil {
		delete(srv.seats, s)
		srv.game.Leave(seat.player)
		seat.Save(seat.player.Character())
		seat.session, seat.player = nil, nil
	}
}

func (srv *Server) autosave() {
	for _, seat := range srv.seats {
		if srv.now >= seat.nextSave {
			srv.save(seat, seat.player.Character(), func() {})
		}
	}
}

// save calls saved on the loop, once the character is on disk. A server that can't
// save would promise what it can't keep, so it stops.
func (srv *Server) save(seat *seat, c rules.Character, saved func()) {
	seat.account.Character = c
	seat.nextSave = srv.now + saveEvery
	srv.saving++
	srv.options.Store.Save(seat.account, func(err error) {
		srv.loop.Do(func() {
			srv.saving--
			if err != nil {
				srv.fail(fmt.Errorf("saving %s: %w", c.Name, err))
			} else if srv.failure == nil {
				saved()
			}
		})
	})
}
