package rpc_test

import (
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const relayAddress = "10.0.0.100:7423"

// A firewall lets a packet in only from an address that one has gone out to, as a NAT does.
type firewall struct {
	link.Network
	sentTo    sync.Map    // of addresses, as strings
	relayOnly atomic.Bool // it passes nothing else, either way
}

type guardedSocket struct {
	net.PacketConn
	*firewall
}

func (f *firewall) ListenPacket(network, address string) (net.PacketConn, error) {
	socket, err := f.Network.ListenPacket(network, address)
	return guardedSocket{socket, f}, err
}

func (f *firewall) blocks(peer net.Addr) bool {
	return f.relayOnly.Load() && peer.String() != relayAddress
}

func (s guardedSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	s.sentTo.Store(to.String(), true)
	if s.blocks(to) {
		return len(p), nil
	}
	return s.PacketConn.WriteTo(p, to)
}

func (s guardedSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(p)
		if err != nil {
			return n, from, err
		}
		if _, known := s.sentTo.Load(from.String()); known && !s.blocks(from) {
			return n, from, nil
		}
	}
}

func (f *firewall) destinations() (all []string) {
	for address := range f.sentTo.Range {
		all = append(all, address.(string))
	}
	return all
}

// A talker is a peer with direct messages.
type talker struct {
	*peer
	firewall *firewall
	whisper  *rpc.Direct[game.MsgSay]
	voice    *rpc.Direct[game.MsgNoise]
	heard    []string
	noises   int
}

func newTalker(p *peer) *talker {
	t := &talker{peer: p}
	t.whisper = rpc.DefineDirect(p.Node, func(from rpc.Peer, m game.MsgSay) {
		if m.Text == "panic" {
			panic("in a handler")
		}
		t.heard = append(t.heard, fmt.Sprint(from, " ", m.Text))
	})
	t.voice = rpc.DefineDirect(p.Node, func(rpc.Peer, game.MsgNoise) { t.noises++ })
	return t
}

func talkerOver(network link.Network, player string) session.ClientOptions {
	options := inRoom("hall", player)
	options.Features = bothFeatures
	options.Link = link.Options{Network: network, Transports: []link.Transport{quic.Transport(quic.Options{Meet: true})}}
	return options
}

func (b *bed) enterDirect(player string) *talker {
	return b.enterFrom(fmt.Sprint("10.0.1.", len(b.peers)), player)
}

func (b *bed) enterFrom(address, player string) *talker {
	wall := &firewall{Network: b.network.Host(netip.MustParseAddr(address))}
	t := newTalker(b.enter(talkerOver(wall, player)))
	t.firewall = wall
	return t
}

// withTalkers runs a test on a room whose host, 1, has the features, as ada and bob do.
func withTalkers(t *testing.T, test func(b *bed, ada, bob *talker)) {
	inBed(t, func(b *bed) {
		b.relay("quic", withFeatures())
		host := b.enterDirect("host")
		test(b, b.enterDirect("ada"), b.enterDirect("bob"))
		require.Empty(b, host.heard)
		require.Empty(b, host.calls)
		require.NotContains(b, fmt.Sprint(host.session.History()), "MSG_RELAY_DIRECT")
		require.Equal(b, []string{relayAddress}, host.firewall.destinations())
	})
}

func (b *bed) consent(ada, bob *talker) {
	ada.Consent(bob.Self(), true)
	bob.Consent(ada.Self(), true)
	b.settle()
}

func (b *bed) requireRoute(want rpc.Route, ada, bob *talker) {
	b.Helper()
	require.Equal(b, []rpc.Route{want, want}, []rpc.Route{ada.Route(bob.Self()), bob.Route(ada.Self())})
}

func (b *bed) requireWhispers(ada, bob *talker) {
	b.Helper()
	ada.heard, bob.heard = nil, nil
	ada.whisper.Send(bob.Self(), game.MsgSay{Text: "psst"})
	bob.whisper.Send(ada.Self(), game.MsgSay{Text: "what"})
	b.settle()
	require.Equal(b, []string{fmt.Sprint(ada.Self(), " psst")}, bob.heard)
	require.Equal(b, []string{fmt.Sprint(bob.Self(), " what")}, ada.heard)
}

func TestTwoWhoConsentSkipTheRelay(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		b.consent(ada, bob)
		b.run(time.Minute) // an idle link stays
		b.requireRoute(rpc.ViaLink, ada, bob)
		b.requireWhispers(ada, bob)
		for range 300 {
			ada.voice.Send(bob.Self(), game.MsgNoise{Value: make([]byte, 100)})
			ada.whisper.Send(bob.Self(), game.MsgSay{})
			b.run(lag)
		}
		ada.voice.Send(bob.Self(), game.MsgNoise{Value: make([]byte, 16000)})
		b.settle()
		require.Equal(b, 301, bob.noises)
		require.NotContains(b, fmt.Sprint(bob.session.History()), "MSG_RELAY_DIRECT")

		b.peers[0].session.Quit("")
		b.settle()
		require.True(b, ada.Leads())
		b.requireRoute(rpc.ViaLink, ada, bob)

		bob.session.Quit("")
		b.settle()
		require.Equal(b, rpc.NoRoute, ada.Route(3))
		require.Empty(b, append(ada.errs, bob.errs...))
	})
}

func TestWithoutBothConsentsNoAddressIsRevealed(t *testing.T) {
	for name, act := range map[string]func(b *bed, ada, bob *talker){
		"none":             func(*bed, *talker, *talker) {},
		"one":              func(_ *bed, ada, bob *talker) { ada.Consent(bob.Self(), true) },
		"for someone else": func(_ *bed, ada, bob *talker) { ada.Consent(bob.Self(), true); bob.Consent(1, true) },
		"withdrawn": func(b *bed, ada, bob *talker) {
			ada.Consent(bob.Self(), true)
			ada.Consent(bob.Self(), false)
			b.settle()
			bob.Consent(ada.Self(), true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTalkers(t, func(b *bed, ada, bob *talker) {
				act(b, ada, bob)
				b.settle()
				b.requireRoute(rpc.ViaRelay, ada, bob)
				b.requireWhispers(ada, bob)
				for _, p := range []*talker{ada, bob} {
					require.NotContains(b, fmt.Sprint(p.session.History()), "10.0.1.")
					require.Equal(b, []string{relayAddress}, p.firewall.destinations())
				}
			})
		})
	}
}

func TestWithdrawingConsentEndsTheLink(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		b.consent(ada, bob)
		ada.Consent(bob.Self(), false)
		b.requireWhispers(ada, bob)
		b.run(2 * time.Minute)
		b.requireRoute(rpc.ViaRelay, ada, bob)
		b.consent(ada, bob)
		b.requireRoute(rpc.ViaLink, ada, bob)
	})
}

func TestIfTheyCantMeetTheRelayCarriesIt(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		ada.firewall.relayOnly.Store(true)
		b.consent(ada, bob)
		b.requireWhispers(ada, bob)
		b.run(15 * time.Second)
		b.requireRoute(rpc.ViaRelay, ada, bob)
		b.requireWhispers(ada, bob)
	})
}

func TestWhispersArriveOnceAndInOrderAsTheRouteChanges(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		b.network.Set(badNetwork)
		var (
			want   []string
			routes []rpc.Route
		)
		for i := range 700 {
			switch i {
			case 10:
				ada.Consent(bob.Self(), true)
				bob.Consent(ada.Self(), true)
			case 150:
				bob.firewall.relayOnly.Store(true)
			case 300:
				bob.firewall.relayOnly.Store(false)
			}
			ada.whisper.Send(bob.Self(), game.MsgSay{Text: fmt.Sprint(i)})
			want = append(want, fmt.Sprint("2 ", i))
			routes = append(routes, ada.Route(bob.Self()))
			b.run(5 * lag)
		}
		b.run(10 * time.Second)
		require.Equal(b, want, bob.heard)
		require.Equal(b, rpc.ViaRelay, routes[299])
		require.Contains(b, routes[:150], rpc.ViaLink)
		require.Contains(b, routes[300:], rpc.ViaLink)
	})
}

func TestABurstOnALinkThatHasDiedArrives(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		b.consent(ada, bob)
		bob.firewall.relayOnly.Store(true)
		for range 200 { // more in all than the relay takes at once
			for range 3 {
				ada.whisper.Send(bob.Self(), game.MsgSay{})
			}
			b.run(lag)
		}
		b.run(10 * time.Second)
		require.Len(b, bob.heard, 600)
	})
}

func TestTheRelayGivesOnlyAddressesThatItHasValidatedAndThatMeanTheSameToBoth(t *testing.T) {
	forged := func(id rpc.Peer) dusk.Message {
		return relayed.MsgRelaySignal{Introduce: &relayed.Introduction{ID: id, Address: "10.9.9.9:53"}}.Encode()
	}
	for name, join := range map[string]func(b *bed, ada *talker) *talker{
		"a member on the relay's machine": func(b *bed, _ *talker) *talker { return b.enterFrom("127.0.0.1", "eve") },
		"a member outside its network":    func(b *bed, _ *talker) *talker { return b.enterFrom("192.0.2.1", "eve") },
		"a member on a byte stream": func(b *bed, ada *talker) *talker {
			b.listen("tcp", b.server)
			eve := b.enterDirect("eve")
			require.NoError(b, session.Send(eve.session, relayed.MsgRelaySignal{Consent: &relayed.Consent{ID: ada.Self(), Pin: new([32]byte)}}))
			return eve
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTalkers(t, func(b *bed, ada, _ *talker) {
				eve := join(b, ada)
				b.consent(ada, eve)
				require.NoError(b, eve.session.Send(forged(ada.Self())))
				for _, inner := range []dusk.Message{forged(eve.Self()), relayed.Wrap(0, forged(eve.Self()), true)} {
					require.NoError(b, eve.session.Send(dusk.List(relayed.MSG_RELAY_DIRECT, inner).For(ada.Self())))
				}
				b.requireWhispers(ada, eve)
				require.Equal(b, []string{relayAddress}, ada.firewall.destinations())
			})
		})
	}
}

func TestAMemberWithoutTheFeatureIsSentNothing(t *testing.T) {
	withTalkers(t, func(b *bed, ada, _ *talker) {
		old := b.join("old")
		require.Equal(b, rpc.NoRoute, ada.Route(old.Self()))
		require.NoError(b, ada.session.Send(dusk.List(relayed.MSG_RELAY_DIRECT, relayed.Wrap(1, secretSay, false)).For(old.Self())))
		require.NoError(b, old.session.Send(dusk.List(relayed.MSG_RELAY_DIRECT, relayed.Wrap(1, secretSay, false)).For(ada.Self())))
		b.settle()
		require.Zero(b, old.session.Stats().Unknown)
		require.Empty(b, ada.heard)
	})
}

func TestTheRelayBoundsDirectMessages(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		ada.whisper.Send(bob.Self(), game.MsgSay{Token: strings.Repeat("a", 17000)})
		require.ErrorIs(b, ada.errs[0], dusk.ErrTooLarge)
		for range 250 {
			for range 10 {
				ada.voice.Send(bob.Self(), game.MsgNoise{})
			}
			b.run(lag)
		}
		b.requireWhispers(ada, bob)
		require.InDelta(b, 250+5*100, bob.noises, 20, "half of the burst, and then the rate")

		for range 600 {
			ada.whisper.Send(bob.Self(), game.MsgSay{})
		}
		b.run(5 * time.Second)
		require.Equal(b, "Too many direct messages.", reason(b, ada.ended))
		require.NoError(b, bob.ended)
	})
}

func TestADirectMessageThatBreaksTheSchemaCostsTrust(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		broken := relayed.Wrap(1, dusk.Int(game.MSG_SAY, 7), false)
		require.NoError(b, ada.session.Send(dusk.List(relayed.MSG_RELAY_DIRECT, broken).For(bob.Self())))
		b.settle()
		require.Empty(b, bob.heard)
		require.InDelta(b, 90, bob.Trust(ada.Self()), 1)
	})
}

func TestAHandlerThatPanicsOnALinkEndsItsSession(t *testing.T) {
	withTalkers(t, func(b *bed, ada, bob *talker) {
		b.consent(ada, bob)
		ada.whisper.Send(bob.Self(), game.MsgSay{Text: "panic"})
		b.settle()
		require.ErrorIs(b, bob.ended, session.ErrPanic)
		require.NoError(b, ada.ended)
	})
}
