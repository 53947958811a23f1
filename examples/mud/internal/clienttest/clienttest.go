// Package clienttest runs servers for the tests of the terminal and the page.
package clienttest

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// Nasty is text that does harm wherever it is taken for more than text, and Tamed is
// how a client must show it.
const (
	Nasty = "<script>alert(1)</script>%s\x1b[2J\u202e"
	Tamed = `<script>alert(1)</script>%s\x1b[2J\u202e`
)

// Listen returns a TCP listener on loopback.
func Listen(t *testing.T) *link.Listener {
	listener, err := link.Listen("127.0.0.1:0", server.LinkOptions())
	require.NoError(t, err)
	return listener
}

// Game serves a quiet Lanternwick until the test ends, or until stop is called.
func Game(t *testing.T, listeners ...*link.Listener) (stop func()) {
	w, err := world.Builtin()
	require.NoError(t, err)
	w.Lairs = nil                                        // a monster might wander into the way
	w.Race("troll").HP, w.Race("troll").Damage = 9999, 0 // so a bout with one lasts
	players, err := store.Open(t.TempDir())
	require.NoError(t, err)
	srv, err := server.New(server.Options{
		World: w, Store: players, HashCost: store.Cost{KiB: 8, Passes: 1}, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- srv.Run(ctx, listeners...) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-done)
		require.NoError(t, players.Close())
	})
	t.Cleanup(stop)
	return stop
}

// Join adds a troll to a game.
func Join(t *testing.T, listener *link.Listener, name string) *client.Client {
	c, err := client.Dial(t.Context(), listener.URL(), client.Options{Player: name, Pass: "pw", Answer: client.AsNew("troll", "pw")})
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	require.NoError(t, c.Do(t.Context(), ""))
	return c
}

// Prankster is a server that puts [Nasty] wherever text can go, which the real one
// wouldn't. It refuses the name "nobody". At login and on the command "again" it asks
// a query with a choice, free text and hidden text, and then says what it was told.
// On "motto" it asks for the free text alone.
func Prankster(t *testing.T, listener *link.Listener) {
	loop := session.NewLoop()
	srv := session.NewServer(loop, session.ServerOptions{
		Schema: dialect.Schema(), Features: []string{dialect.FEATURE_RECEIPTS}, Logger: slog.New(slog.DiscardHandler),
		Login: func(_ context.Context, login *session.Login) (session.Welcome, error) {
			if login.Player == "nobody" {
				return session.Welcome{}, session.Refuse("no " + Nasty)
			}
			return session.Welcome{ID: 1}, nil
		},
	})
	loop.OnJoin(func(s *session.Session) {
		s.Send(dusk.EntityUpdate(protocol.MSG_ADD_ENTITY, dusk.Entity{ID: 1, Name: "me " + Nasty, Image: 999}))
		s.Send(dusk.EntityUpdate(protocol.MSG_ADD_ENTITY, dusk.Entity{ID: 2, Name: "it " + Nasty, Image: -1, X: 1}))
		s.Send(dusk.Transaction(protocol.MSG_INVENTORY, dusk.Item{Name: "item " + Nasty, Count: 1}))
		s.Send(dusk.Transaction(protocol.MSG_UPDATE_MERCHANT, dusk.Item{Name: "ware " + Nasty, Units: Nasty}))
		s.Send(dusk.String(protocol.MSG_CHAT, "chat "+Nasty))
		s.Ask(prank, report(s))
	})
	session.Handle(loop, func(s *session.Session, m protocol.MsgCommand) {
		switch m.Value {
		case "again":
			s.Ask(prank, report(s))
		case "motto":
			s.Ask(session.Query{Questions: prank.Questions[1:2]}, report(s))
		}
		s.Send(dusk.Notify(dialect.MSG_RECEIPT))
	})
	go srv.Serve(listener)
	go loop.Run(t.Context())
	t.Cleanup(func() { srv.Shutdown(context.Background()) })
}

var prank = session.Query{Questions: []session.Question{
	{Name: 0, Prompt: "prompt " + Nasty, Options: []string{"option " + Nasty, "tea"}},
	{Name: 1, Prompt: "Your motto"},
	{Name: 2, Prompt: "Your secret", Hidden: true},
}}

func report(s *session.Session) func(session.Answers, error) {
	return func(answers session.Answers, err error) {
		line := fmt.Sprintf("Told: %s, %s, and a secret of %d.", answers[0], answers[1], len(answers[2]))
		if err != nil {
			line = err.Error()
		}
		s.Send(dusk.String(protocol.MSG_CHAT, line))
	}
}
