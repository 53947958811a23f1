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
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// withRules returns options whose halls have more rules.
func (b *bed) withRules(kind room.Kind, more func(*room.Room)) room.Options {
	kind.Open = func(r *room.Room) error {
		err := b.hall(r)
		more(r)
		return err
	}
	return room.Options{Kinds: map[string]room.Kind{"hall": kind}}
}

func TestRoomsKeepToThemselves(t *testing.T) {
	inBed(t, func(b *bed) {
		b.serve(room.Options{})
		ada := b.seat("ada", "red")
		bob := b.seat("bob", "red")
		eve := b.seat("eve", "blue")
		ada.say("hello")
		session.Send(ada.session(), game.MsgThrust{Value: 1})

		require.Equal(b, []string{"hello"}, bob.told.take())
		require.Empty(b, eve.told.take())
		require.Equal(b, map[string]float32{"ada in red": 1, "bob in red": 0}, bob.ships())
		require.Equal(b, map[string]float32{"eve in blue": 0}, eve.ships())
	})
}

func TestTheMirrorFollowsAMove(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		b.seat("bob", "red")
		ada := b.seat("ada", "red")
		connection := ada.session().Link()

		require.Equal(b, "room blue", ada.ask(hall("blue")))
		require.Equal(b, map[string]float32{"ada in blue": 0}, ada.ships())
		ada.do(ada.Leave)
		require.Empty(b, ada.ships())
		server.Move(server.sessionOf("ada"), hall("red"), nil)
		require.Equal(b, map[string]float32{"ada in red": 0, "bob in red": 0}, ada.ships())

		require.Same(b, connection, ada.session().Link())
		require.Equal(b, []string{
			"bob joins red", "ada joins red", "ada leaves red", "ada joins blue", "ada leaves blue", "ada joins red",
		}, b.events.take())
		requireFullTrust(b, server.sessionOf("ada"))
	})
}

func TestAMessageIsHandledOnlyWhereItWasSent(t *testing.T) {
	inBed(t, func(b *bed) {
		b.serve(room.Options{})
		ada := b.seat("ada", "red")
		b.events.take()
		ada.do(func() {
			session.Send(ada.Session(), game.MsgSay{Value: "before"})
			ada.Join(hall("blue"))
		})
		time.Sleep(brisk.Lag) // the server has moved ada, who has yet to hear of it
		ada.say("between")
		settle()
		ada.say("after")
		require.Equal(b, []string{"ada says before in red", "ada leaves red", "ada joins blue", "ada says after in blue"}, b.events.take())
	})
}

func TestACallThatCrossesAMoveFailsAtOnce(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(b.withRules(room.Kind{}, func(r *room.Room) {
			game.CallBoost.Handle(r.Loop(), func(_ *session.Session, _ game.Boost, reply *session.Reply[game.Position, struct{}]) {
				b.events.add("boost in " + r.Name())
				time.AfterFunc(500*time.Millisecond, func() { reply.Return(game.Position{}) })
			})
		}))
		ada := b.seat("ada", "red")
		b.events.take()
		failures := make(chan error, 2)
		boost := func() {
			game.CallBoost.Send(ada.session(), game.Boost{}, time.Hour, func(_ game.Position, err error) { failures <- err })
		}
		boost()
		time.Sleep(100 * time.Millisecond)
		server.Move(server.sessionOf("ada"), hall("blue"), nil)
		boost()

		require.Equal(b, []string{"boost in red", "ada leaves red", "ada joins blue"}, b.events.take())
		require.Len(b, failures, 2)
		unanswered, late := <-failures, <-failures
		require.ErrorIs(b, unanswered, session.ErrMoved)
		require.NotErrorIs(b, unanswered, session.ErrRejected)
		require.ErrorIs(b, late, session.ErrMoved)
		require.ErrorIs(b, late, session.ErrRejected)
	})
}

func TestARoomTicksAtItsOwnRate(t *testing.T) {
	inBed(t, func(b *bed) {
		ticks := 0
		server := b.serve(b.withRules(room.Kind{Tick: 100 * time.Millisecond}, func(r *room.Room) { r.OnTick(func() { ticks++ }) }))
		r, err := server.Open(hall("red"))
		require.NoError(b, err)
		time.Sleep(1050 * time.Millisecond)
		r.Close("")
		<-r.Done()
		require.Equal(b, 10, ticks)
		require.EqualValues(b, 10, server.Totals().Timers["tick hall"].Count)
	})
}

// The room's goroutine may start before or after its first player arrives.
func TestTheFirstPlayerIsAFollowerOfTheRoomsNode(t *testing.T) {
	inBed(t, func(b *bed) {
		b.serve(b.withRules(room.Kind{}, func(r *room.Room) {
			greet := rpc.Define(r.Node(), func(game.MsgNote) {})
			r.OnTick(func() { require.Len(b, r.Node().Players(), len(r.Players())) })
			r.OnJoin(func(p *room.Player) { greet.RunOn(p.ID(), game.MsgNote{Place: r.Name()}) })
		}))
		ada := b.newGuest()
		rpc.Define(rpc.Follow(ada.loop, rpc.Options{}), func(m game.MsgNote) { ada.told.add("welcome to " + m.Place) })
		b.connect(ada, session.ClientOptions{Player: "ada"})
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			ada.do(func() { ada.Join(hall(name)) })
			require.Equal(b, []string{"room " + name, "welcome to " + name}, ada.told.take())
		}
	})
}

func TestTotalsNameTheMessageOfRooms(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		b.seat("ada", "red")
		require.EqualValues(b, 1, server.Totals().Sent["room"].Messages)
	})
}

func TestALongNameDoesNotEndTheExamplesRace(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{
			Server: session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{}, nil }},
			Kinds:  map[string]room.Kind{"hall": {Open: openRace}},
		})
		require.Len(b, b.seat(strings.Repeat("n", 100), "red").ships(), 1)
		require.Zero(b, server.Totals().Rooms.Failed)
	})
}

func TestAPanicEndsOneRoomOnly(t *testing.T) {
	crash := func() { panic("a bug") }
	for name, plant := range map[string]func(*room.Room){
		"open":    func(*room.Room) { crash() },
		"join":    func(r *room.Room) { r.OnJoin(func(*room.Player) { crash() }) },
		"tick":    func(r *room.Room) { r.OnTick(crash) },
		"do":      func(r *room.Room) { r.Do(crash) },
		"message": func(r *room.Room) { room.Handle(r, func(*room.Player, game.MsgSay) { crash() }) },
		"leave, and close": func(r *room.Room) {
			r.OnTick(crash)
			r.OnLeave(func(*room.Player, error) { crash() })
			r.OnClose(func(error) { crash() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBed(t, func(b *bed) {
				server := b.serve(b.withRules(room.Kind{}, func(r *room.Room) {
					if r.Name() == "red" {
						plant(r)
					}
				}))
				bob := b.seat("bob", "blue")
				ada := b.logIn("ada")
				ada.do(func() { ada.Join(hall("red")) })
				settle()
				ada.say("anything")
				require.Equal(b, []string{"room red", "lobby: The room had an error."}, ada.told.take())

				require.Equal(b, "room blue", ada.ask(hall("blue")))
				require.Len(b, bob.ships(), 2)
				require.Equal(b, room.Counts{Open: 1, Seats: 2, Opened: 2, Failed: 1, Joins: 3}, server.Totals().Rooms)
			})
		})
	}
}

func TestAnErrorFromOpenClosesTheRoom(t *testing.T) {
	inBed(t, func(b *bed) {
		noMap := errors.New("no such map")
		server := b.serve(room.Options{Kinds: map[string]room.Kind{"hall": {Open: func(*room.Room) error { return noMap }}}})
		r, err := server.Open(hall("red"))
		require.NoError(b, err)
		<-r.Done()
		require.ErrorIs(b, r.Err(), noMap)
	})
}

func TestAnEmptyRoomCloses(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{Kinds: map[string]room.Kind{"hall": {Open: b.hall}, "square": {KeepOpen: true}}})
		ada := b.seat("ada", "red")
		red := server.Find("red")
		require.Equal(b, "room town", ada.ask(room.Request{Name: "town", Kind: "square"}))
		require.ErrorIs(b, red.Err(), room.ErrEmpty)

		unused, err := server.Open(hall("blue"))
		require.NoError(b, err)
		ada.session().Quit("")
		time.Sleep(29 * time.Second)
		require.NoError(b, unused.Err())
		time.Sleep(2 * time.Second)
		require.Equal(b, []room.Info{{Name: "town", Kind: "square", Capacity: 16}}, server.Rooms())
	})
}

func TestCloseSendsThePlayersToTheLobby(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(b.withRules(room.Kind{}, func(r *room.Room) {
			r.OnClose(func(err error) { b.events.add(err.Error()) })
		}))
		server.OnReturn(func(s *session.Session) { session.Send(s, game.MsgSay{Value: "welcome back"}) })
		ada := b.seat("ada", "red")
		server.Find("red").Close("Time is up.")
		require.Equal(b, []string{"lobby: Time is up.", "welcome back"}, ada.told.take())
		require.Equal(b, []string{"ada joins red", "ada leaves red", "room: closed"}, b.events.take())
		require.Empty(b, ada.ships())
	})
}

func TestTheLobbysWrappersAndAPlayersDataReachTheRooms(t *testing.T) {
	inBed(t, func(b *bed) {
		var muted session.Key[bool]
		server := b.serve(room.Options{})
		server.lobby.OnJoin(func(s *session.Session) { muted.Set(s, s.Player() == "eve") })
		server.lobby.Wrap(func(s *session.Session, m dusk.Message, next func(*session.Session, dusk.Message)) {
			if !muted.Get(s) {
				next(s, m)
			}
		})
		ada := b.seat("ada", "red")
		b.seat("eve", "red").say("spam")
		ada.say("hello")
		require.Equal(b, []string{"hello"}, ada.told.take())
	})
}

func TestShutdownWaitsForTheRooms(t *testing.T) {
	inBed(t, func(b *bed) {
		saved := false
		server := b.serve(b.withRules(room.Kind{KeepOpen: true}, func(r *room.Room) {
			r.OnClose(func(err error) {
				time.Sleep(10 * time.Second)
				saved = errors.Is(err, session.ErrShutdown)
			})
		}))
		b.seat("ada", "red")
		require.NoError(b, server.Shutdown(context.Background()))
		require.True(b, saved)
	})
}
