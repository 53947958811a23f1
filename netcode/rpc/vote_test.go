package rpc_test

import (
	"context"
	"fmt"
	"net/netip"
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

const (
	votingAge = 30 * time.Second
	votedOut  = "The other players have voted you out."
)

var (
	bothFeatures = []string{rpc.FeatureVotes, rpc.FeatureDirect}
	badNetwork   = sim.Conditions{Lag: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2, Reorder: 0.05}
)

func withFeatures() rpc.RelayOptions {
	return rpc.RelayOptions{Server: session.ServerOptions{Features: bothFeatures}}
}

func voter(player string) session.ClientOptions {
	options := inRoom("hall", player)
	options.Features = []string{rpc.FeatureVotes}
	return options
}

func (b *bed) enter(options session.ClientOptions) *peer {
	p, err := b.dial(options)
	require.NoError(b, err)
	b.settle()
	return p
}

// withVoters runs a test on a room whose members are old enough to vote. The first is the host.
func withVoters(t *testing.T, size int, test func(b *bed, members []*peer)) {
	inBed(t, func(b *bed) {
		b.relay("tcp", withFeatures())
		for i := range size {
			b.enter(voter(fmt.Sprint("player", i)))
		}
		b.run(votingAge)
		test(b, b.peers)
	})
}

func doubt(accused *peer, cost float64, witnesses ...*peer) {
	for _, p := range witnesses {
		p.Doubt(accused.session.ID(), cost, "cheats")
	}
}

func TestItTakesMoreThanHalfOfTheRoom(t *testing.T) {
	for _, c := range []struct {
		size, agree int
		passes      bool
	}{{2, 1, false}, {3, 1, false}, {3, 2, true}, {4, 2, false}, {4, 3, true}, {5, 2, false}, {5, 3, true}} {
		t.Run(fmt.Sprint(c.agree, " of ", c.size), func(t *testing.T) {
			withVoters(t, c.size, func(b *bed, members []*peer) {
				doubt(members[0], 60, members[1:1+c.agree]...)
				b.run(10 * time.Second)
				require.Equal(b, c.passes, members[1].Leads())
				require.Equal(b, !c.passes, members[0].Leads())
			})
			withVoters(t, c.size, func(b *bed, members []*peer) {
				last := members[c.size-1]
				doubt(last, 60, members[:c.agree]...)
				b.run(10 * time.Second)
				if c.passes {
					require.Equal(b, votedOut, reason(b, last.ended))
					require.Len(b, members[1].Members(), c.size-2)
				} else {
					require.NoError(b, last.ended)
				}
			})
		})
	}
}

func TestAReplacedHostPlaysOnUnderLossAndLag(t *testing.T) {
	for _, scheme := range []string{"tcp", "quic"} {
		inBed(t, func(b *bed) {
			b.relay(scheme, withFeatures())
			host, ada, bob := b.enter(voter("host")), b.enter(voter("ada")), b.enter(voter("bob"))
			require.NoError(b, host.Checkpoint(state("map")))
			b.run(votingAge)
			b.network.Set(badNetwork)

			doubt(host, 35, bob) // too little to accuse, and enough to agree
			doubt(host, 60, ada)
			for range 250 { // whatever is on its way at the change must cost nobody anything
				for _, p := range b.peers {
					if p.Leads() {
						p.kill.RunOn(ada.Self(), game.MsgKill{})
						require.NoError(b, p.Checkpoint(state("map")))
					} else {
						require.NoError(b, p.session.Send(relayed.Wrap(p.Host(), dusk.Notify(game.MSG_BOMB+100), false)))
					}
				}
				b.run(lag)
			}
			require.Equal(b, []string{"follow", "lead [map]", "join 2 ada", "join 3 bob", "join 1 host"}, ada.events)
			require.Equal(b, "follow", host.events[len(host.events)-1])

			host.ask.Send(game.MsgSay{Text: "sorry"})
			b.run(5 * time.Second)
			for _, p := range b.peers {
				require.Contains(b, p.calls, "1 says SORRY")
				require.Equal(b, ada.Self(), p.Host())
				require.Empty(b, p.errs)
				require.Greater(b, b.trust(p), 50.0)
			}
			require.Equal(b, 100.0, bob.Trust(host.Self()))
		})
	}
}

func TestARequestToAReplacedHostDoesNotReachItAsACall(t *testing.T) {
	withVoters(t, 3, func(b *bed, members []*peer) {
		host, ada, bob := members[0], members[1], members[2]
		doubt(host, 60, ada, bob)
		for !ada.Leads() {
			ada.ask.Send(game.MsgSay{Text: "a request"})
			b.run(lag)
		}
		b.settle()
		require.NotContains(b, host.calls, "0 says a request")
	})
}

func TestAScoreThatRunsOutSlowlyStartsAVote(t *testing.T) {
	withVoters(t, 3, func(b *bed, members []*peer) {
		seconds := 0
		for ; members[0].Leads() && seconds < 100; seconds++ {
			doubt(members[0], 3, members[1:]...)
			b.settle()
		}
		require.InDelta(b, 40, seconds, 1)
	})
}

func TestAFailedVoteSetsTheScoresToTheirAverage(t *testing.T) {
	withVoters(t, 4, func(b *bed, members []*peer) {
		doubt(members[0], 15, members[2])
		doubt(members[0], 75, members[1])
		b.settle()
		for _, p := range members[1:] {
			require.InDelta(b, 70, p.Trust(1), 1)
		}
	})
}

func TestAMinorityCantWearTheScoresDown(t *testing.T) {
	withVoters(t, 5, func(b *bed, members []*peer) {
		for range 30 {
			doubt(members[0], 100, members[1], members[2])
			b.run(5 * time.Second)
			doubt(members[0], 2, members[3], members[4]) // a little lag
		}
		require.Less(b, members[3].Trust(1), 30.0)
		require.True(b, members[0].Leads())
	})
}

func TestNewcomersHaveNoVote(t *testing.T) {
	withVoters(t, 2, func(b *bed, members []*peer) {
		host := members[0]
		for range 3 {
			b.enter(voter("eve"))
		}
		doubt(host, 60, b.peers[1:]...)
		b.run(votingAge)
		require.True(b, host.Leads())
		doubt(host, 60, b.peers[1:]...)
		b.settle()
		require.False(b, host.Leads())
	})
}

func TestOnePersonHasOneVote(t *testing.T) {
	from := func(b *bed, address string) link.Options {
		return linkOver(b.network.Host(netip.MustParseAddr(address)))
	}
	for name, c := range map[string]struct {
		accounts      bool
		first, second string
		passes        bool
	}{
		"one address":          {false, "10.0.2.1", "10.0.2.1", false},
		"one network of IPv6":  {false, "2001:db8::1", "2001:db8::2", false},
		"one account":          {true, "10.0.2.1", "10.0.2.2", false},
		"namesakes":            {false, "10.0.2.1", "10.0.2.2", true},
		"two on this machine":  {false, "127.0.0.1", "127.0.0.1", true},
		"two networks of IPv6": {false, "2001:db8::1", "2001:db8:1::1", true},
	} {
		t.Run(name, func(t *testing.T) {
			inBed(t, func(b *bed) {
				relay := withFeatures()
				if c.accounts {
					relay.Server.Login = func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{}, nil }
				}
				b.relay("tcp", relay)
				host := b.enter(voter("host"))
				for _, address := range []string{c.first, c.second} {
					options := voter("eve")
					options.Link = from(b, address)
					b.enter(options)
				}
				b.run(votingAge)
				doubt(host, 60, b.peers[1:]...)
				b.settle()
				require.Equal(b, !c.passes, host.Leads())
			})
		})
	}
}

func TestLeavingAndComingBackSwaysNoVote(t *testing.T) {
	withVoters(t, 5, func(b *bed, members []*peer) {
		host, eve := members[0], members[1]
		b.peers = members[:3] // the other two answer nothing, so the vote stays open
		doubt(host, 60, eve, members[2])
		b.run(5 * lag)
		members[3].session.Quit("")
		members[4].session.Quit("")
		eve.session.Quit("")
		doubt(host, 60, b.enter(voter("player1")))
		b.run(10 * time.Second)
		require.True(b, host.Leads())
	})
}

func TestAHostCantDropThoseWhoAreVotingOnIt(t *testing.T) {
	for _, bobAgrees := range []bool{true, false} {
		withVoters(t, 3, func(b *bed, members []*peer) {
			host, ada, bob := members[0], members[1], members[2]
			b.peers = []*peer{host, ada} // bob is slow to answer
			doubt(host, 60, ada)
			b.settle()
			host.Drop(ada.Self(), "bye")
			host.Suspect(bob.Self(), 1000, "votes")
			b.settle()
			require.NoError(b, ada.session.Err())
			require.NoError(b, bob.session.Err())

			if bobAgrees {
				doubt(host, 40, bob)
			}
			b.peers = members
			b.run(10 * time.Second)
			require.Equal(b, bobAgrees, ada.Leads())
			require.Equal(b, bobAgrees, ada.ended == nil, "the drop only waits for a vote that fails")
			require.Equal(b, bobAgrees, bob.ended == nil)
		})
	}
}

func TestAMemberWithoutTheFeatureCountsAgainstAndCanBeVotedOut(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", withFeatures())
		host, old := b.join("host"), b.join("old")
		ada, bob := b.enter(voter("ada")), b.enter(voter("bob"))
		b.run(votingAge)
		doubt(host, 60, old, ada, bob)
		b.run(10 * time.Second)
		require.True(b, host.Leads(), "two of four")
		require.Empty(b, old.Members())
		require.NotContains(b, fmt.Sprint(old.session.History()), "ada")

		old.session.Quit("")
		b.settle()
		doubt(host, 60, ada, bob)
		b.settle()
		require.True(b, ada.Leads())
		require.Equal(b, votedOut, reason(b, host.ended))
	})
}

func TestWithoutARelayThatHasThemTheFeaturesDoNothing(t *testing.T) {
	for _, mode := range []string{"relay", "server"} {
		inBed(t, func(b *bed) {
			if mode == "relay" {
				b.relay("quic", rpc.RelayOptions{})
				b.join("host")
			} else {
				b.serve("quic", session.ServerOptions{Features: bothFeatures})
			}
			ada, bob := b.enterDirect("ada"), b.enterDirect("bob")
			b.run(votingAge)
			doubt(ada.peer, 100, bob.peer)
			bob.Consent(ada.Self(), true)
			bob.whisper.Send(ada.Self(), game.MsgSay{Text: "psst"})
			b.settle()
			require.Equal(b, rpc.NoRoute, bob.Route(ada.Self()))
			require.Empty(b, bob.Members())
			require.Empty(b, ada.heard)
			require.Empty(b, bob.errs)
			require.Greater(b, b.trust(bob.peer), 50.0)
		})
	}
}

func TestARelayCanHaveAccountsAndRoomPasswords(t *testing.T) {
	inBed(t, func(b *bed) {
		b.relay("tcp", rpc.RelayOptions{
			Server:        session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{}, nil }},
			RoomPasswords: true,
		})
		options := inRoom("hall", "ada")
		options.Pass = "sesame"
		b.enter(options)
		b.enter(options)
		_, err := b.dial(inRoom("hall", "eve"))
		require.Equal(b, "That is not the room's password.", reason(b, err))
	})
}
