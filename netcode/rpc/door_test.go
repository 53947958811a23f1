package rpc_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// visit has a follower come, act, and go again, while the host plays on.
func (b *bed) visit(act func(*peer)) {
	p, err := b.dial(inRoom("hall", "eve"))
	require.NoError(b, err)
	b.run(2 * lag)
	act(p)
	p.session.Quit("")
	b.run(2 * lag)
	b.peers = b.peers[:len(b.peers)-1]
}

func (b *bed) statsOf(p *peer) session.Stats {
	for s := range b.server.Sessions() {
		if s.ID() == p.Self() {
			return s.Stats()
		}
	}
	b.Fatal("the peer has gone")
	return session.Stats{}
}

func TestRejoiningCostsTheHostNothing(t *testing.T) {
	withRoom(t, rpc.RelayOptions{}, func(b *bed, host, _, _ *peer) {
		const stateCalls = 400
		host.OnJoin(func(p rpc.Player) {
			for range stateCalls {
				host.kill.RunOn(p.ID, game.MsgKill{})
			}
		})
		for range 100 {
			b.visit(func(*peer) {})
		}
		dan, err := b.dial(inRoom("hall", "dan"))
		require.NoError(b, err)
		for range 10 {
			b.visit(func(*peer) {})
		}
		require.Len(b, dan.calls, stateCalls, "an honest newcomer gets its turn")
		require.Zero(b, b.statsOf(host))
	})
}

func TestRejoiningBuysNoMoreRequests(t *testing.T) {
	withRoom(t, rpc.RelayOptions{Requests: session.Rate{PerSecond: 10, Burst: 50}}, func(b *bed, host, _, _ *peer) {
		start := time.Now()
		for range 50 {
			b.visit(func(eve *peer) {
				for range 50 {
					eve.ask.Send(game.MsgSay{Text: "a"})
				}
			})
		}
		require.NotEmpty(b, host.calls)
		require.Less(b, float64(len(host.calls)), 4*50+10*time.Since(start).Seconds())
	})
}

func TestAnsweringAFollowerCostsTheHostNoTrust(t *testing.T) {
	withRoom(t, rpc.RelayOptions{RoomSize: 3}, func(b *bed, host, _, bob *peer) {
		const requests, answers = 60, 50
		rpc.Accept(host.Node, func(from rpc.Peer, _ game.MsgLight) error {
			for range answers {
				host.kill.RunOn(from, game.MsgKill{})
			}
			return nil
		})
		light := rpc.Accept(bob.Node, func(rpc.Peer, game.MsgLight) error { return nil })
		for range requests {
			light.Send(game.MsgLight{})
		}
		b.run(10 * time.Second)
		require.Positive(b, b.statsOf(host).Delayed)
		require.GreaterOrEqual(b, b.trust(host), 50.0)
		require.Len(b, bob.calls, requests*answers)
	})
}

func TestOneWhoWaitsTakesOverAnEmptyRoom(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{RoomSize: 3})
		host := b.join("host")
		require.NoError(b, host.Checkpoint(state("map")))
		b.visit(func(eve *peer) {
			for range 15 {
				eve.ask.Send(game.MsgSay{Text: "a", Token: strings.Repeat("a", 16000)})
			}
		})
		b.settle()
		dan := b.join("dan")
		require.Empty(b, dan.events)

		host.session.Quit("")
		b.run(5 * lag)
		require.Equal(b, []string{"lead [map]", "join 3 dan"}, dan.events)
	})
}
