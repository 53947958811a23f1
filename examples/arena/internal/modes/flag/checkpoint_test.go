package flag

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func scores(m *match) map[string]int32 {
	all := map[string]int32{}
	for _, p := range m.world.Pilots.All() {
		all[p.Name] = p.Score
	}
	return all
}

func TestEachRoomHasAMatchThatGoesOnFromItsCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		made := make(chan *match, 1)
		open := func(r *room.Room) error {
			game.Open(r, game.Options{Logger: quiet, Mode: func(w *rules.World, announce func(protocol.Effect)) game.Mode {
				m := New(w, announce).(*match)
				made <- m
				return m
			}})
			return nil
		}
		lobby := session.NewLoop()
		go lobby.Run(t.Context())
		server := room.NewServer(lobby, room.Options{
			Server: session.ServerOptions{Logger: quiet, Login: func(_ context.Context, login *session.Login) (session.Welcome, error) {
				return session.Welcome{ID: int64(login.Player[0])}, nil
			}},
			Kinds: map[string]room.Kind{"arena": {Open: open, Tick: rules.Tick}},
		})
		defer server.Shutdown(context.Background())
		seat := func(player, name string) {
			loop := session.NewLoop()
			room.NewClient(loop, room.ClientOptions{}).Join(room.Request{Name: name, Kind: "arena"})
			go loop.Run(t.Context())
			near, far := link.Pipe(link.Options{})
			server.ServeLink(far)
			_, err := session.Open(t.Context(), near, loop, session.ClientOptions{Player: player, Logger: quiet})
			require.NoError(t, err)
			time.Sleep(time.Second)
		}
		in := func(name string, f func()) { require.NoError(t, server.Find(name).Loop().Call(t.Context(), f)) }
		fly := func(m *match, to rules.Vector) {
			in("first", func() {
				id, ship := m.shipOf("ada")
				ship.X, ship.Y = float32(to.X), float32(to.Y)
				m.world.Ships.Set(id, ship)
			})
			time.Sleep(time.Second)
		}

		seat("ada", "first")
		seat("bob", "first")
		first := <-made
		seat("eve", "other")
		other := <-made
		fly(first, orangeBase)
		fly(first, blueBase)
		fly(first, orangeBase)
		in("other", func() { require.Zero(t, other.teams[0].captures) })

		var (
			checkpoint dusk.Message
			err        error
			before     match
		)
		in("first", func() {
			checkpoint, err = server.Find("first").Checkpoint(1 << 20)
			before = *first
		})
		require.NoError(t, err)
		require.EqualValues(t, 1, before.teams[0].captures)
		require.NotZero(t, before.teams[1].flag.ship)

		_, err = server.Open(room.Request{Name: "second", Kind: "arena", Checkpoint: checkpoint})
		require.NoError(t, err)
		second := <-made
		in("second", func() {
			require.Equal(t, before.teams, second.teams)
			require.Equal(t, before.left, second.left)
			require.Equal(t, map[string]int32{"ada": capturePoints, "bob": 0}, scores(second))
		})
		seat("ada", "second")
		time.Sleep(30 * time.Second)
		in("second", func() {
			require.Equal(t, map[string]int32{"ada": capturePoints}, scores(second), "only bob, who never came back, is gone")
			require.ErrorContains(t, second.Restore(dusk.List(savedName)), "not one of capture the flag")
		})
	})
}
