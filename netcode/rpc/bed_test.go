package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var quiet = slog.New(slog.DiscardHandler)

// A peer is a node that plays the test game, and writes down what happens to it.
type peer struct {
	*rpc.Node
	loop    *session.Loop
	session *session.Session

	calls  []string // the bodies that ran
	events []string // changes of role and of players
	errs   []error
	ended  error

	bomb  *rpc.Call[game.MsgBomb]
	kill  *rpc.Call[game.MsgKill]
	say   *rpc.Call[game.MsgSay]
	mark  *rpc.Call[game.MsgMark]
	noise *rpc.Call[game.MsgNoise]
	ask   *rpc.Request[game.MsgSay]
}

func newPeer(open func(*session.Loop, rpc.Options) *rpc.Node) *peer {
	p := &peer{loop: session.NewLoop()}
	p.Node = open(p.loop, rpc.Options{Schema: game.Schema(), OnError: func(err error) { p.errs = append(p.errs, err) }})
	ran := func(format string, args ...any) { p.calls = append(p.calls, fmt.Sprintf(format, args...)) }
	saw := func(format string, args ...any) { p.events = append(p.events, fmt.Sprintf(format, args...)) }

	p.kill = rpc.Define(p.Node, func(m game.MsgKill) { ran("kill %d", m.Value) })
	p.bomb = rpc.Define(p.Node, func(m game.MsgBomb) {
		ran("bomb")
		for _, victim := range m.Victims {
			p.kill.Run(game.MsgKill{Value: victim})
		}
	})
	p.say = rpc.Define(p.Node, func(m game.MsgSay) { ran("%d says %s", m.Speaker, m.Text) })
	p.mark = rpc.Define(p.Node, func(m game.MsgMark) { ran("mark %v", m.X) })
	p.noise = rpc.Define(p.Node, func(m game.MsgNoise) { ran("noise %d", len(m.Value)) })
	p.ask = rpc.Accept(p.Node, func(from rpc.Peer, m game.MsgSay) error {
		if m.Text == "" {
			return errors.New("nothing to say")
		}
		p.say.Run(game.MsgSay{Speaker: from, Text: strings.ToUpper(m.Text)})
		return nil
	})

	p.OnLead(func(checkpoint []dusk.Message) {
		var state []string
		for _, m := range checkpoint {
			text, _ := m.Text()
			state = append(state, text)
		}
		saw("lead %v", state)
	})
	p.OnFollow(func() { saw("follow") })
	p.OnJoin(func(q rpc.Player) { saw("join %d %s", q.ID, q.Name) })
	p.OnLeave(func(q rpc.Player) { saw("leave %d %s", q.ID, q.Name) })
	p.loop.OnLeave(func(s *session.Session, err error) {
		if s == p.session {
			p.ended = err
		}
	})
	return p
}

// A bed is a simulated network, and the peers on it. The test's goroutine drives them all.
type bed struct {
	*testing.T
	network *sim.Network
	url     string
	server  *session.Server
	peers   []*peer
}

const lag = 20 * time.Millisecond

func inBed(t *testing.T, test func(*bed)) {
	synctest.Test(t, func(t *testing.T) { test(&bed{T: t, network: sim.New(1, sim.Conditions{Lag: lag})}) })
}

func linkOver(network *sim.Network) link.Options {
	return link.Options{Network: network, Transports: []link.Transport{quic.Transport(quic.Options{})}}
}

func (b *bed) listen(scheme string, server *session.Server) {
	listener, err := link.Listen(scheme+"://10.0.0.100:7423", linkOver(b.network))
	require.NoError(b, err)
	b.url = listener.URL()
	b.server = server
	go server.Serve(listener)
	b.Cleanup(func() {
		b.network.Set(sim.Conditions{})
		server.Shutdown(context.Background())
		time.Sleep(time.Minute)
	})
}

func (b *bed) serve(scheme string, options session.ServerOptions) *peer {
	p := newPeer(rpc.Serve)
	options.Schema = game.Schema()
	options.Logger = quiet
	b.listen(scheme, session.NewServer(p.loop, options))
	b.peers = append(b.peers, p)
	return p
}

func (b *bed) relay(scheme string, options rpc.RelayOptions) {
	ctx, stop := context.WithCancel(context.Background())
	b.Cleanup(stop)
	loop := session.NewLoop()
	go loop.Run(ctx)
	if options.Server.Logger == nil {
		options.Server.Logger = quiet
	}
	b.listen(scheme, rpc.NewRelay(loop, options))
}

// dial logs in from an address of its own. No peer runs meanwhile.
func (b *bed) dial(options session.ClientOptions) (*peer, error) {
	p := newPeer(rpc.Follow)
	options.Schema = game.Schema()
	options.Logger = quiet
	if options.Link.Network == nil {
		recorder := options.Link.Recorder
		options.Link = linkOver(b.network.Host(netip.AddrFrom4([4]byte{10, 0, 1, byte(len(b.peers))})))
		options.Link.Recorder = recorder
	}
	var err error
	if p.session, err = session.Dial(b.Context(), b.url, p.loop, options); err == nil {
		b.peers = append(b.peers, p)
		b.Cleanup(func() { p.session.Link().Abort(nil) })
	}
	return p, err
}

func inRoom(room, player string) session.ClientOptions {
	return session.ClientOptions{Player: player, Fields: []dusk.Message{rpc.Room(room)}}
}

func (b *bed) join(player string) *peer {
	p, err := b.dial(inRoom("hall", player))
	require.NoError(b, err)
	b.settle()
	return p
}

func (b *bed) settle() { b.run(time.Second) }

func (b *bed) run(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(lag) {
		synctest.Wait()
		for _, p := range b.peers {
			p.loop.Poll()
		}
	}
}

// A table is a game under way.
type table struct {
	*bed
	authority *peer
	followers []*peer
}

// networked runs a test on a server and in a room, over a stream and over QUIC.
func networked(t *testing.T, test func(table)) {
	for _, mode := range []string{"server", "relay"} {
		for _, scheme := range []string{"tcp", "quic"} {
			t.Run(mode+"/"+scheme, func(t *testing.T) {
				inBed(t, func(b *bed) {
					g := table{bed: b}
					if mode == "server" {
						g.authority = b.serve(scheme, session.ServerOptions{})
					} else {
						b.relay(scheme, rpc.RelayOptions{})
						g.authority = b.join("host")
					}
					g.followers = []*peer{b.join("ada"), b.join("bob")}
					test(g)
				})
			})
		}
	}
}

// everyMode is networked, and offline too.
func everyMode(t *testing.T, test func(table)) {
	networked(t, test)
	t.Run("offline", func(t *testing.T) {
		inBed(t, func(b *bed) {
			b.peers = []*peer{offline()}
			b.settle()
			test(table{bed: b, authority: b.peers[0]})
		})
	})
}

func offline() *peer {
	return newPeer(func(l *session.Loop, o rpc.Options) *rpc.Node { return rpc.Offline(l, "solo", o) })
}

// requireCalls says which bodies have run on every peer, once all is quiet.
func (b *bed) requireCalls(want ...string) {
	b.Helper()
	b.settle()
	for _, p := range b.peers {
		require.Equal(b, want, p.calls, "on peer %d", p.Self())
	}
}

// trust returns a peer's score at the server or relay, or 0 if it has gone.
func (b *bed) trust(p *peer) float64 {
	for s := range b.server.Sessions() {
		if s.Player() == p.session.Player() {
			return s.Trust()
		}
	}
	return 0
}

func reason(t require.TestingT, err error) string {
	refusal, ok := errors.AsType[*session.Refusal](err)
	require.True(t, ok, "not a refusal: %v", err)
	return refusal.Reason
}
