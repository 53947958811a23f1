package rpc_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestSharedCodeRunsANestedCallOnceEverywhere(t *testing.T) {
	everyMode(t, func(g table) {
		for _, p := range g.peers {
			p.bomb.Run(game.MsgBomb{Victims: []int32{7, 8}})
		}
		require.Len(g, g.authority.calls, 3, "the authority doesn't wait")
		for _, p := range g.followers {
			require.Empty(g, p.calls)
		}
		g.authority.kill.Run(game.MsgKill{Value: 9})
		g.requireCalls("bomb", "kill 7", "kill 8", "kill 9")

		for _, p := range g.followers {
			got := p.session.Link().Stats().Received.ByName
			require.EqualValues(g, 2, got[game.MSG_BOMB].Messages+got[game.MSG_KILL].Messages+got[relayed.MSG_RELAY_FORWARD].Messages)
		}
	})
}

func TestCallsKeepTheirOrderUnderLoss(t *testing.T) {
	networked(t, func(g table) {
		g.network.Set(sim.Conditions{Lag: lag, Jitter: lag, Loss: 0.2, Reorder: 0.2})
		var want []string
		for i := range int32(200) {
			g.authority.bomb.Run(game.MsgBomb{Victims: []int32{i}})
			want = append(want, "bomb", fmt.Sprint("kill ", i))
			g.run(lag)
		}
		g.network.Set(sim.Conditions{Lag: lag})
		g.run(10 * time.Second)
		g.requireCalls(want...)
	})
}

func TestTheAuthorityGetsTheRoundedArgumentToo(t *testing.T) {
	everyMode(t, func(g table) {
		g.authority.mark.Run(game.MsgMark{X: 1.4})
		g.requireCalls("mark 1.5")
	})
}

func TestACallThatCantBeEncodedRunsNowhere(t *testing.T) {
	everyMode(t, func(g table) {
		g.authority.say.Run(game.MsgSay{Text: strings.Repeat("a", 41)})
		g.requireCalls()
		require.Len(g, g.authority.errs, 1)
		require.ErrorContains(g, g.authority.errs[0], "rpc: MSG_SAY: ")
	})
}

func TestACallThatCantBeSentRunsNowhere(t *testing.T) {
	networked(t, func(g table) {
		g.authority.noise.Run(game.MsgNoise{Value: make([]byte, 1<<20)})
		g.requireCalls()
		require.Len(g, g.authority.errs, 1)
		require.ErrorIs(g, g.authority.errs[0], dusk.ErrTooLarge)
	})
}

func TestAFollowerThatCantBeGivenACallIsSentAway(t *testing.T) {
	networked(t, func(g table) {
		narrow := linkOver(g.network)
		narrow.Limits.MaxSize = 1000
		listener, err := link.Listen("tcp://10.0.0.100:7424", narrow)
		require.NoError(g, err)
		go g.server.Serve(listener)
		g.url = listener.URL()
		eve := g.join("eve")

		g.authority.say.Run(game.MsgSay{Text: "hi", Token: strings.Repeat("a", 2000)})
		g.settle()
		require.Contains(g, reason(g, eve.ended), "too large for your connection")
		for _, p := range append(g.followers, g.authority) {
			require.Equal(g, []string{"0 says hi"}, p.calls)
		}
	})
}

func TestRunOnReachesOnePlayer(t *testing.T) {
	networked(t, func(g table) {
		ada, bob := g.followers[0], g.followers[1]
		for _, to := range []rpc.Peer{ada.Self(), 99, rpc.Nobody, -1} {
			g.authority.bomb.RunOn(to, game.MsgBomb{Victims: []int32{1}})
		}
		ada.kill.RunOn(bob.Self(), game.MsgKill{})
		g.settle()
		require.Equal(g, []string{"bomb", "kill 1"}, ada.calls)
		require.Empty(g, bob.calls)
		require.Empty(g, g.authority.calls)
	})
	solo := offline()
	solo.kill.RunOn(solo.Self(), game.MsgKill{Value: 3})
	require.Equal(t, []string{"kill 3"}, solo.calls)
}

func TestRunOnInsideABodyIsNotSent(t *testing.T) {
	networked(t, func(g table) {
		ada, bob := g.followers[0], g.followers[1]
		var outer *rpc.Call[dusk.Message]
		for _, p := range slices.Backward(g.peers) {
			outer = rpc.DefineName(p.Node, 100, link.Reliable, func(dusk.Message) { p.kill.RunOn(ada.Self(), game.MsgKill{Value: 5}) })
		}
		outer.Run(dusk.Notify(100))
		g.settle()
		require.Equal(g, []string{"kill 5"}, ada.calls)
		require.Empty(g, append(bob.calls, g.authority.calls...))
	})
}

func TestUnreliableCallsAreLostOnlyIfADatagramHoldsThem(t *testing.T) {
	networked(t, func(g table) {
		g.network.Set(sim.Conditions{Lag: lag, Loss: 0.2})
		for i := range 100 {
			g.authority.noise.Run(game.MsgNoise{Value: make([]byte, 1)})
			if i%10 == 0 {
				g.authority.noise.Run(game.MsgNoise{Value: make([]byte, 2000)})
			}
			g.run(5 * lag)
		}
		g.network.Set(sim.Conditions{Lag: lag})
		g.run(10 * time.Second)
		got := strings.Join(g.followers[0].calls, "\n") + "\n"
		require.Equal(g, 10, strings.Count(got, "noise 2000\n"))
		require.Equal(g, strings.HasPrefix(g.url, "quic"), strings.Count(got, "noise 1\n") < 100)
	})
}

func TestARequestIsCheckedChangedAndSentOn(t *testing.T) {
	everyMode(t, func(g table) {
		p := g.peers[len(g.peers)-1]
		p.ask.Send(game.MsgSay{Speaker: 42, Text: "hello"})
		g.requireCalls(fmt.Sprintf("%d says HELLO", p.Self()))
	})
}

func TestABadRequestCostsTrust(t *testing.T) {
	for name, bad := range map[string]dusk.Message{
		"refused by the handler":  game.MsgSay{}.Encode(),
		"the authority's call":    game.MsgBomb{Victims: []int32{1}}.Encode(),
		"a call with no request":  game.MsgNoise{}.Encode(),
		"out of the schema's max": dusk.List(game.MSG_SAY, dusk.String(game.FIELD_SAY_TEXT, strings.Repeat("a", 41))),
		"the wrong container":     dusk.Int(game.MSG_SAY, 1),
		"too large":               game.MsgSay{Text: "a", Token: strings.Repeat("a", 17<<10)}.Encode(),
	} {
		t.Run(name, func(t *testing.T) {
			networked(t, func(g table) {
				ada := g.followers[0]
				m := bad
				if g.authority.Term() > 0 {
					m = relayed.Wrap(int64(g.authority.Self()), bad, false)
				}
				require.NoError(g, ada.session.SendWith(m, link.Delivery{}))
				g.requireCalls()
				require.InDelta(g, 40, g.trust(ada), 1)

				for range 5 {
					ada.session.SendWith(m, link.Delivery{})
				}
				g.requireCalls()
				require.Equal(g, "Too much suspicious input.", reason(g, ada.ended))
				require.Contains(g, g.authority.events[len(g.authority.events)-1], "leave")
			})
		})
	}
}

func TestALargeRequestFailsAtItsSender(t *testing.T) {
	everyMode(t, func(g table) {
		p := g.peers[len(g.peers)-1]
		p.ask.Send(game.MsgSay{Text: "a", Token: strings.Repeat("a", 17<<10)})
		g.requireCalls()
		require.Len(g, p.errs, 1)
		require.ErrorIs(g, p.errs[0], dusk.ErrTooLarge)
	})
}

func TestWhatANodeLacksIsSkipped(t *testing.T) {
	networked(t, func(g table) {
		ada := g.followers[0]
		rpc.DefineName(g.authority.Node, 100, link.Reliable, func(dusk.Message) {}).Run(dusk.Notify(100))
		rpc.AcceptName(ada.Node, 101, link.Reliable, nil).Send(dusk.Notify(101))
		g.authority.kill.Run(game.MsgKill{Value: 1})
		g.requireCalls("kill 1")
		require.Empty(g, ada.errs)
		require.GreaterOrEqual(g, g.trust(ada), 50.0)
	})
}

func TestTheAuthoritysRequestInsideABodyKeepsOneOrder(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{})
		host, _ := b.join("host"), b.join("ada")
		var outer *rpc.Call[dusk.Message]
		for _, p := range slices.Backward(b.peers) {
			outer = rpc.DefineName(p.Node, 100, link.Reliable, func(dusk.Message) {
				p.ask.Send(game.MsgSay{Text: "ready"})
				p.kill.Run(game.MsgKill{Value: 1})
			})
		}
		outer.Run(dusk.Notify(100))
		b.requireCalls("kill 1", "1 says READY", "2 says READY")
		require.Empty(b, host.errs)
	})
}

func TestAPanicInABodyLeavesTheNodeUsable(t *testing.T) {
	networked(t, func(g table) {
		broken := rpc.DefineName(g.authority.Node, 100, link.Reliable, func(dusk.Message) { panic("a bug") })
		require.Panics(g, func() { broken.Run(dusk.Notify(100)) })
		g.authority.kill.Run(game.MsgKill{Value: 1})
		g.requireCalls("kill 1")
	})
}

func TestMistakesInDefinitionsPanic(t *testing.T) {
	n := offline().Node
	require.PanicsWithValue(t, "rpc: MSG_KILL is defined twice", func() { rpc.Define(n, func(game.MsgKill) {}) })
	require.PanicsWithValue(t, "rpc: the schema doesn't let the server send MSG_LIGHT", func() { rpc.Define(n, func(game.MsgLight) {}) })
	require.PanicsWithValue(t, "rpc: the schema doesn't let the client send MSG_BOMB", func() { rpc.Accept[game.MsgBomb](n, nil) })
	require.PanicsWithValue(t, "rpc: message 245 belongs to the relay", func() { rpc.DefineName(n, 245, link.Reliable, nil) })
}

func TestACallByNameRefusesAnotherName(t *testing.T) {
	p := offline()
	rpc.DefineName(p.Node, 100, link.Reliable, nil).Run(dusk.Notify(game.MSG_KILL))
	require.Len(t, p.errs, 1)
	require.ErrorContains(t, p.errs[0], "it was given message 5")
}

func TestPlayersComeAndGo(t *testing.T) {
	networked(t, func(g table) {
		ada, bob := g.followers[0], g.followers[1]
		a, b := ada.Self(), bob.Self()
		require.Contains(g, g.authority.Players(), rpc.Player{ID: a, Name: "ada", Version: 2})
		ada.session.Quit("")
		g.settle()
		g.authority.Drop(b, "Go home. "+strings.Repeat("😀", 100))
		g.settle()

		events := g.authority.events
		require.Equal(g, "lead []", events[0])
		require.Equal(g, fmt.Sprintf("join %d ada, join %d bob, leave %[1]d ada, leave %[2]d bob", a, b), strings.Join(events[len(events)-4:], ", "))
		require.Equal(g, []string{"follow"}, bob.events)
		require.Contains(g, reason(g, bob.ended), "Go home. 😀")
		require.Equal(g, rpc.Nobody, bob.Self())
		bob.ask.Send(game.MsgSay{Text: "anyone?"})
		g.requireCalls()
	})
	solo := offline()
	solo.loop.Poll()
	require.Equal(t, []string{"lead []", "join 1 solo"}, solo.events)
	require.NoError(t, solo.Checkpoint(dusk.Notify(1)))
}

func TestAPlayerNeedsAnID(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve("tcp", session.ServerOptions{
			Login: func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{}, nil },
		})
		require.Equal(b, "The server gave you no id.", reason(b, b.join("ada").ended))
		require.Equal(b, []string{"lead []"}, server.events)
	})
}

func TestASecondLoginEndsTheFirst(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve("tcp", session.ServerOptions{
			Login: func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{ID: 7}, nil },
		})
		first, second := b.join("ada"), b.join("ada")
		server.kill.Run(game.MsgKill{})
		b.settle()
		require.Equal(b, []string{"lead []", "join 7 ada", "leave 7 ada", "join 7 ada"}, server.events)
		require.Equal(b, "Someone has logged in with your id.", reason(b, first.ended))
		require.Len(b, second.calls, 1)
	})
}
