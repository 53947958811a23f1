package rpc_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// withRoom runs a test on a room of three, whose ids are 1, 2 and 3.
func withRoom(t *testing.T, options rpc.RelayOptions, test func(b *bed, host, ada, bob *peer)) {
	inBed(t, func(b *bed) {
		b.relay("tcp", options)
		test(b, b.join("host"), b.join("ada"), b.join("bob"))
	})
}

func state(text string) dusk.Message { return dusk.String(100, text) }

func TestTheOldestMemberTakesOverFromTheLastCheckpoint(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, bob *peer) {
		require.NoError(b, host.Checkpoint(state("old")))
		require.NoError(b, host.Checkpoint(state("map"), state("score")))
		require.NoError(b, bob.Checkpoint(state("a follower's")))
		host.session.Quit("")
		b.settle()
		require.False(b, host.Leads())
		require.Equal(b, []int{0, 64 << 10, 0}, []int{host.CheckpointLimit(), ada.CheckpointLimit(), bob.CheckpointLimit()})
		require.Equal(b, []int{2, 2, 2}, []int{ada.Term(), bob.Term(), b.join("eve").Term()})
		require.Equal(b, []string{"follow", "lead [map score]", "join 2 ada", "join 3 bob", "join 4 eve"}, ada.events)
		require.Equal(b, []string{"follow", "follow"}, bob.events)

		bob.ask.Send(game.MsgSay{Text: "still here"})
		b.settle()
		require.Equal(b, []string{"3 says STILL HERE"}, bob.calls)
	})
}

func TestTheCheckpointOutlastsASuccessorThatGoesAtOnce(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, bob *peer) {
		require.NoError(b, host.Checkpoint(state("map")))
		host.session.Close()
		ada.session.Close()
		b.settle()
		require.Equal(b, []string{"lead [map]", "join 3 bob"}, bob.events[len(bob.events)-2:])

		bob.session.Close()
		b.settle()
		require.Equal(b, []string{"lead []", "join 1 eve"}, b.join("eve").events, "an empty room is forgotten")
	})
}

func TestAHostThatVanishesIsReplaced(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{Server: session.ServerOptions{Limits: session.Limits{PingAfter: time.Second, PingTimeout: time.Second}}})
		// The host has a network of its own, which can be cut.
		own := sim.New(2, sim.Conditions{})
		shared, url := b.network, b.url
		b.network = own
		b.listen("tcp", b.server)
		host := b.join("host")
		b.network, b.url = shared, url
		ada := b.join("ada")

		own.Set(sim.Conditions{Loss: 1})
		b.run(3 * time.Second)
		require.True(b, ada.Leads())
		b.run(time.Minute)
		require.False(b, host.Leads())
		own.Set(sim.Conditions{})
	})
}

func TestARequestForAFormerHostIsNotGivenToTheNext(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, bob *peer) {
		host.session.Close()
		bob.ask.Send(game.MsgSay{Text: "too late"})
		b.requireCalls()
		require.GreaterOrEqual(b, b.trust(bob), 50.0)
	})
}

func TestANewcomerGetsNoCallFromBeforeItsJoin(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, _, _ *peer) {
		host.OnJoin(func(p rpc.Player) { host.say.RunOn(p.ID, game.MsgSay{Text: fmt.Sprint(host.calls)}) })
		eve, err := b.dial(inRoom("hall", "eve"))
		require.NoError(b, err)
		host.kill.Run(game.MsgKill{Value: 1}) // the relay knows of eve, and the host not yet
		b.settle()
		host.kill.Run(game.MsgKill{Value: 2})
		b.settle()
		require.Equal(b, []string{"0 says [kill 1]", "kill 2"}, eve.calls)
	})
}

func TestAFollowerCantActAsTheHost(t *testing.T) {
	kill := game.MsgKill{Value: 1}.Encode()
	for name, m := range map[string]dusk.Message{
		"a call to everyone":    relayed.Wrap(relayed.Everyone, kill, false),
		"a call to a follower":  relayed.Wrap(2, kill, true),
		"a checkpoint":          dusk.List(relayed.MSG_RELAY_CHECKPOINT, state("forged")),
		"a verdict":             relayed.MsgRelayVerdict{ID: 2, Drop: new("bye")}.Encode(),
		"a malformed verdict":   dusk.Notify(relayed.MSG_RELAY_VERDICT),
		"an envelope, no id":    dusk.List(relayed.MSG_RELAY_FORWARD, kill),
		"an envelope of two":    dusk.List(relayed.MSG_RELAY_FORWARD, kill, kill).For(1),
		"an envelope of no one": dusk.Notify(relayed.MSG_RELAY_FORWARD).For(1),
	} {
		t.Run(name, func(t *testing.T) {
			withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, bob *peer) {
				require.NoError(b, bob.session.Send(m))
				b.requireCalls()
				require.InDelta(b, 40, b.trust(bob), 1)
				host.session.Close()
				b.settle()
				require.Contains(b, ada.events, "lead []")
			})
		})
	}
}

func TestWrappingOneselfPosesAsNobody(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, bob *peer) {
		before := len(host.events)
		for _, inner := range []dusk.Message{
			relayed.Wrap(2, game.MsgSay{Text: "I am ada"}.Encode(), false),
			relayed.MsgRelayMember{ID: 2, Left: &struct{}{}}.Encode(),
			relayed.MsgRelayHost{ID: 3}.Encode(),
		} {
			require.NoError(b, bob.session.Send(relayed.Wrap(1, inner, false)))
			require.NoError(b, bob.session.Send(inner))
		}
		b.requireCalls()
		require.Len(b, host.events, before)
	})
}

func TestAFollowerReportsAHostsBadCallAndGoesOn(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, _ *peer) {
		require.NoError(b, host.session.Send(relayed.Wrap(2, dusk.String(game.MSG_KILL, "seven"), false)))
		host.kill.Run(game.MsgKill{Value: 1})
		b.requireCalls("kill 1")
		require.Len(b, ada.errs, 1)
		require.ErrorIs(b, ada.errs[0], dusk.ErrType)
	})
}

func TestRoomsDontHearEachOther(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, _, _ *peer) {
		first, _ := b.dial(inRoom("attic", "eve"))
		second, _ := b.dial(inRoom("attic", "dan"))
		b.settle()
		host.kill.Run(game.MsgKill{})
		host.kill.RunOn(second.Self(), game.MsgKill{})
		b.settle()
		require.True(b, first.Leads())
		require.Empty(b, append(first.calls, second.calls...))
	})
}

func TestRefusals(t *testing.T) {
	withPass := inRoom("hall", "eve")
	withPass.Pass = "guess"
	for want, options := range map[string]session.ClientOptions{
		"The room is full.":                                  inRoom("hall", "eve"),
		"That is not the room's password.":                   withPass,
		"The relay has no space for another room.":           inRoom("attic", "eve"),
		"This is a relay: name a room, in at most 64 bytes.": {Player: "eve"},
		"Your name is longer than 64 bytes.":                 inRoom("hall", strings.Repeat("e", 65)),
	} {
		withRoom(t, rpc.RelayOptions{Rooms: 1, RoomSize: 3}, func(b *bed, _, _, bob *peer) {
			_, err := b.dial(options)
			require.Equal(b, want, reason(b, err))
			bob.session.Close()
			b.settle()
			require.Equal(b, rpc.Peer(4), b.join("dan").Self(), "the seat is free again, and the id is not")
		})
	}
}

func TestARelayCanHaveAccounts(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{Server: session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			if owner, ok := strings.CutPrefix(l.Pass, "token of "); ok {
				return session.Welcome{Player: owner}, nil
			}
			return session.Welcome{}, session.Refuse("Who are you?")
		}}})
		options := inRoom("hall", "anyone")
		_, err := b.dial(options)
		require.Equal(b, "Who are you?", reason(b, err))
		for _, options.Pass = range []string{"token of ada", "token of bob"} {
			_, err = b.dial(options)
			require.NoError(b, err)
		}
		b.settle()
		require.Equal(b, []string{"lead []", "join 1 ada", "join 2 bob"}, b.peers[0].events)
	})
}

func TestACheckpointIsBounded(t *testing.T) {
	withRoom(t, rpc.RelayOptions{CheckpointSize: 100}, func(b *bed, host, ada, _ *peer) {
		fits := strings.Repeat("a", 96)
		large := state(strings.Repeat("b", 97))
		require.NoError(b, host.Checkpoint(state(fits)))
		require.ErrorIs(b, host.Checkpoint(large), dusk.ErrTooLarge)
		require.ErrorIs(b, host.Checkpoint(dusk.Message{}), dusk.ErrMissing)
		require.NoError(b, host.session.Send(dusk.List(relayed.MSG_RELAY_CHECKPOINT, large)))
		host.session.Close()
		b.settle()
		require.Contains(b, ada.events, "lead ["+fits+"]")
	})
}

func TestAFloodCostsTheFollowerItsSeatAndNotTheHost(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, ada, bob *peer) {
		for range 200 {
			bob.ask.Send(game.MsgSay{Text: "a", Token: strings.Repeat("a", 16000)})
		}
		b.run(10 * time.Second)
		require.Equal(b, "Too many requests.", reason(b, bob.ended))
		require.True(b, host.Leads())
		require.Less(b, len(host.calls), 30)
	})
}

func TestAHostMaySendToAFullRoomEachTick(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{})
		for i := range 16 {
			b.join(fmt.Sprint("player", i))
		}
		host := b.peers[0]
		for range 200 {
			for _, p := range host.Players() {
				host.kill.RunOn(p.ID, game.MsgKill{})
			}
			b.run(lag)
		}
		b.settle()
		require.Len(b, b.peers[15].calls, 200)
		require.GreaterOrEqual(b, b.trust(host), 50.0)
	})
}

func TestNoMemberLearnsAnAddressAndNoLogASecret(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	withRoom(t, rpc.RelayOptions{Server: session.ServerOptions{Logger: logger}}, func(b *bed, host, _, bob *peer) {
		for range 6 {
			bob.ask.Send(game.MsgSay{Token: "hunter2"})
		}
		b.settle()
		heard := fmt.Sprint(host.session.History())
		require.Contains(b, heard, `"bob"`)
		require.Contains(b, heard, "FIELD_SAY_TOKEN=2 string <hidden>")
		require.NotContains(b, heard, "10.0.1.")
	})
	require.Contains(t, log.String(), "says the host: MSG_SAY: nothing to say")
	require.NotContains(t, log.String(), "hunter2")
}

func TestAHostKeepsFewUnknownBytesOfARequest(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{})
		loop := session.NewLoop()
		var kept []int
		rpc.Accept(rpc.Follow(loop, rpc.Options{Schema: game.Schema()}), func(_ rpc.Peer, m game.MsgSay) error {
			kept = append(kept, m.UnknownFields.Len())
			return nil
		})
		options := inRoom("hall", "host")
		options.Link = linkOver(b.network)
		options.Logger = quiet
		host, err := session.Dial(b.Context(), b.url, loop, options)
		require.NoError(b, err)
		defer host.Close()

		ada := b.join("ada")
		for _, size := range []int{100, 15000} {
			say := game.MsgSay{Text: "hi"}.Encode().With(dusk.Bytes(200, make([]byte, size)))
			require.NoError(b, ada.session.Send(relayed.Wrap(host.ID(), say, false)))
		}
		b.settle()
		loop.Poll()
		require.Equal(b, []int{1, 0}, kept)
	})
}
