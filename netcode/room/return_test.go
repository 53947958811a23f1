package room_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var errCut = errors.New("the wire was cut")

func TestASeatIsKeptThroughALostConnection(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		ada := b.seat("ada", "red")
		bob := b.seat("bob", "red")
		b.events.take()

		ada.session().Link().Abort(errCut)
		ada.say("from away")
		bob.say("to the absent")
		session.Send(bob.session(), game.MsgThrust{Value: 1})
		require.Equal(b, []string{"to the absent", "from away"}, ada.told.take())
		require.Equal(b, []string{"bob says to the absent in red", "ada says from away in red"}, b.events.take())
		require.Equal(b, map[string]float32{"ada in red": 0, "bob in red": 1}, ada.ships())
		require.EqualValues(b, 1, server.Totals().Resumes)
	})
}

func TestPastTheSeatsLimitsThePlayerStartsAfreshInItsRoom(t *testing.T) {
	for name, lose := range map[string]func(*bed, *node){
		"its time": func(b *bed, _ *node) { b.outage(20 * time.Second) },
		"its buffer": func(b *bed, server *node) {
			ada := server.sessionOf("ada")
			for range 100 {
				session.Send(ada, game.MsgNote{Place: strings.Repeat("n", 64)})
			}
			b.outage(3 * time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBed(t, func(b *bed) {
				options := b.withRules(room.Kind{Linger: time.Minute}, func(r *room.Room) {
					r.OnLeave(func(_ *room.Player, why error) { b.events.add(lossOf(why)) })
				})
				options.Server.Resume = session.Resume{Keep: 10 * time.Second, Buffer: 8 << 10}
				server := b.serve(options)
				ada := b.logIn("ada")
				ada.loop.OnLeave(func(_ *session.Session, why error) { ada.told.add(lossOf(why)) })
				ada.ask(room.Request{Name: "red", Kind: "hall", Password: "sesame"})
				red := server.Find("red")
				red.SetLocked(true)

				ada.session().Link().Abort(errCut)
				server.sessionOf("ada").Link().Abort(errCut)
				lose(b, server)
				time.Sleep(30 * time.Second)
				require.Equal(b, []string{"seat lost", "lobby: The connection has changed.", "room red"}, ada.told.take())
				require.Equal(b, []string{"ada joins red", "ada leaves red", "seat lost", "ada joins red"}, b.events.take())
				require.Same(b, red, server.Find("red"))
				require.True(b, ada.entry().Returning)
				require.Equal(b, map[string]float32{"ada in red": 0}, ada.ships())
			})
		})
	}
}

func lossOf(why error) string {
	if errors.Is(why, session.ErrSeatLost) {
		return "seat lost"
	}
	return why.Error()
}

func TestAfterARestartTheClientOpensItsRoomAgain(t *testing.T) {
	inBed(t, func(b *bed) {
		first := b.serve(room.Options{})
		ada := b.logIn("ada")
		ada.ask(room.Request{Kind: "hall", Password: "sesame"})
		name := ada.entry().Name
		session.Send(ada.session(), game.MsgThrust{Value: 1})
		settle()

		require.NoError(b, first.Shutdown(b.Context()))
		time.Sleep(10 * time.Second)
		second := b.serve(room.Options{})
		time.Sleep(10 * time.Second)
		require.Equal(b, map[string]float32{"ada in " + name: 0}, ada.ships())
		require.False(b, ada.entry().Returning)
		require.True(b, second.Find(name).Info().HasPassword)
	})
}

func TestASecondLogin(t *testing.T) {
	for name, setting := range map[string]session.SecondLogin{"replaces": session.ReplaceFirst, "is allowed": session.AllowSecond} {
		t.Run(name+", and takes the one seat", func(t *testing.T) {
			inBed(t, func(b *bed) {
				b.serve(room.Options{Server: session.ServerOptions{SecondLogin: setting}})
				bob := b.seat("bob", "red")
				first := b.seat("ada", "red")
				second := b.seat("ada", "red")
				require.ErrorIs(b, <-first.ended, session.ErrQuit)
				require.Equal(b, []string{"bob joins red", "ada joins red", "ada leaves red", "ada joins red"}, b.events.take())

				session.Send(second.session(), game.MsgThrust{Value: 1})
				want := map[string]float32{"ada in red": 1, "bob in red": 0}
				require.Equal(b, want, second.ships())
				require.Equal(b, want, bob.ships())
			})
		})
	}
	t.Run("is refused", func(t *testing.T) {
		inBed(t, func(b *bed) {
			b.serve(room.Options{Server: session.ServerOptions{SecondLogin: session.RefuseSecond}})
			first := b.seat("ada", "red")
			require.Nil(b, b.logIn("ada").session())
			require.Len(b, first.ships(), 1)
		})
	})
}

func TestADrainLetsTheMatchesEnd(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		ada := b.seat("ada", "red")
		bob := b.logIn("bob")
		drained := make(chan error, 1)
		go func() { drained <- server.Drain(context.Background()) }()
		settle()

		require.Nil(b, b.logIn("eve").session())
		require.Equal(b, "not now: The server is shutting down.", bob.ask(hall("blue")))
		ada.session().Link().Abort(errCut)
		ada.say("still here")
		require.Equal(b, []string{"still here"}, ada.told.take())
		require.Empty(b, drained)

		ada.session().Quit("")
		bob.session().Quit("")
		require.NoError(b, <-drained)
	})
}

func TestPlaceSendsAPlayerToTheServerOfItsRoom(t *testing.T) {
	inBed(t, func(b *bed) {
		far := b.serveAt("tcp://127.0.0.1:7001", room.Options{})
		place := func(_ context.Context, _ *session.Session, request room.Request, here func(room.Request) error) error {
			if request.Name == "far" {
				return &session.Redirect{Address: far.url}
			}
			return here(request)
		}
		near := b.serve(room.Options{Place: place})
		ada := b.seat("ada", "near")
		ada.do(func() { ada.Join(hall("far")) })
		require.Equal(b, map[string]float32{"ada in far": 0}, ada.ships())
		require.NotNil(b, far.Find("far"))
		require.Empty(b, near.Rooms(), "a room doesn't wait for a player who was sent on")

		homebody := b.logInWith(session.ClientOptions{Player: "bob", Redirects: -1})
		require.Contains(b, homebody.ask(hall("far")), "no: That room is on another server")
	})
}

func TestARoomGoesOnFromItsCheckpoint(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(b.withRules(room.Kind{}, func(r *room.Room) {
			r.OnSave(func() []dusk.Message { return []dusk.Message{game.MsgSay{Value: "round 2"}.Encode()} })
			for _, state := range r.Restored() {
				text, _ := state.Text()
				b.events.add(text)
			}
		}))
		ada := b.logIn("ada")
		ada.ask(room.Request{Name: "red", Kind: "hall", Password: "sesame"})
		session.Send(ada.session(), game.MsgThrust{Value: 1})
		b.events.take()

		red := server.Find("red")
		saved := make(chan dusk.Message)
		red.Do(func() {
			_, err := red.Checkpoint(10)
			require.ErrorIs(b, err, dusk.ErrTooLarge)
			checkpoint := must(red.Checkpoint(1 << 10))
			red.Interrupt("Moving.", 3*time.Second)
			saved <- checkpoint
		})
		checkpoint := <-saved
		require.NotContains(b, checkpoint.Wire(), "sesame")
		require.Equal(b, []string{"ada leaves red"}, b.events.take())
		require.Equal(b, room.Entry{Reason: "Moving.", Rejoining: true}, ada.entry())

		must(server.Open(room.Request{Name: "red", Kind: "hall", Checkpoint: checkpoint}))
		time.Sleep(3 * time.Second)
		require.Equal(b, []string{"round 2", "ada joins red"}, b.events.take())
		require.Equal(b, map[string]float32{"ada in red": 1}, ada.ships())
		require.True(b, ada.entry().Returning)
		require.Contains(b, b.logIn("eve").ask(hall("red")), "not the room's password")

		_, err := server.Open(room.Request{Kind: "hall", Checkpoint: dusk.Int(7, 1)})
		require.ErrorContains(b, err, "checkpoint")
	})
}
