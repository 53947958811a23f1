package game

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var (
	quiet = slog.New(slog.DiscardHandler)

	good = sim.Conditions{Lag: 10 * time.Millisecond}
	bad  = sim.Conditions{Lag: 80 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2, Reorder: 0.05}
)

// A peer is a running game, and the handler of its log.
type peer struct {
	slog.Handler
	*Game
	t       *testing.T
	session *session.Session

	// These belong to the game's goroutine: see do.
	kills  []int64
	blasts []int64 // the deaths in each
	onKill func()
}

func (p *peer) Enabled(context.Context, slog.Level) bool { return true }

func (p *peer) Handle(_ context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn {
		p.t.Errorf("the game logged %q", r.Message)
	}
	r.Attrs(func(a slog.Attr) bool {
		switch r.Message {
		case "blast":
			p.blasts = append(p.blasts, a.Value.Int64())
		case "kill":
			p.kills = append(p.kills, a.Value.Int64())
			if p.onKill != nil {
				p.onKill()
			}
		}
		return false
	})
	return nil
}

// do runs f on the game's goroutine.
func (p *peer) do(f func()) { require.NoError(p.t, p.loop.Call(p.t.Context(), f)) }

func (p *peer) frame(c screen.Controls) screen.Frame {
	f, err := p.Frame(p.t.Context(), c)
	require.NoError(p.t, err)
	return f
}

const (
	frameTime = time.Second / 60
	pingAfter = 3 * time.Second
)

// hold keeps some keys down, and returns the frames that the page would have had.
func (p *peer) hold(c screen.Controls, d time.Duration) (frames []screen.Frame) {
	for range d / frameTime {
		frames = append(frames, p.frame(c))
		time.Sleep(frameTime)
	}
	return frames
}

// A bed is a game in one of the modes, over QUIC on a simulated network.
type bed struct {
	*testing.T
	network   *sim.Network
	server    *session.Server
	url       string
	bots      int
	peers     []*peer
	authority *peer
}

func inMode(t *testing.T, mode string, bots int, test func(*bed)) {
	t.Run(mode, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			b := &bed{T: t, network: sim.New(1, good), bots: bots}
			switch mode {
			case "offline":
				b.authority = b.start(func(l *session.Loop, o rpc.Options) *rpc.Node { return rpc.Offline(l, "solo", o) })
			case "server":
				b.authority = b.start(rpc.Serve)
				b.listen(session.NewServer(b.authority.loop, session.ServerOptions{Schema: protocol.Schema(), Logger: quiet}))
			case "relay":
				loop := session.NewLoop()
				go loop.Run(t.Context())
				b.listen(rpc.NewRelay(loop, rpc.RelayOptions{Server: session.ServerOptions{Logger: quiet}}))
				b.authority = b.join("host")
			}
			if mode != "offline" {
				b.join("ada")
				b.join("bob")
			}
			time.Sleep(time.Second / 2)
			test(b)
		})
	})
}

func (b *bed) links() link.Options {
	return link.Options{Network: b.network, Transports: []link.Transport{quic.Transport(quic.Options{})}}
}

func (b *bed) listen(server *session.Server) {
	listener, err := link.Listen("quic://127.0.0.1:7424", b.links())
	require.NoError(b, err)
	b.server, b.url = server, listener.URL()
	go server.Serve(listener)
	b.Cleanup(func() {
		server.Shutdown(context.Background())
		time.Sleep(time.Minute)
	})
}

func (b *bed) start(open func(*session.Loop, rpc.Options) *rpc.Node) *peer {
	p, loop := &peer{t: b.T}, session.NewLoop()
	node := open(loop, rpc.Options{Schema: protocol.Schema(), OnError: func(err error) { b.Error(err) }})
	p.Game = New(loop, node, Options{Bots: b.bots, Seed: 1, Logger: slog.New(p)})
	go p.Run(b.Context())
	b.peers = append(b.peers, p)
	return p
}

func (b *bed) join(name string) *peer {
	p := b.start(rpc.Follow)
	var err error
	p.session, err = session.Dial(b.Context(), b.url, p.loop, session.ClientOptions{
		Player: name, Fields: []dusk.Message{rpc.Room("hall")}, Schema: protocol.Schema(), Link: b.links(), Logger: quiet,
		PingAfter: pingAfter,
	})
	require.NoError(b, err)
	b.Cleanup(func() { p.session.Link().Abort(nil) })
	return p
}

// last returns the player who came last, which is a follower if there are any.
func (b *bed) last() *peer { return b.peers[len(b.peers)-1] }

// arrange changes the authority's world, and the ship of the last player in it.
func (b *bed) arrange(f func(w *rules.World, ship *protocol.Ship)) {
	var id rpc.Peer
	b.last().do(func() { id = b.last().node.Self() })
	b.authority.do(func() {
		h := b.authority.host
		shipID, ship, _ := h.world.ShipOf(h.seats[id].pilot)
		f(h.world, &ship)
		h.world.Ships.Set(shipID, ship)
	})
}

// clear puts the last player's ship at an open place, in a world with no drones to bother it.
func (b *bed) clear() {
	b.arrange(func(w *rules.World, ship *protocol.Ship) {
		for id := range w.Drones.All() {
			w.Drones.Destroy(id)
		}
		w.Drones = barren{w.Drones}
		ship.X, ship.Y = 300, 150
	})
	time.Sleep(4 * time.Second) // for the jump to pass out of its trail
}

// shieldAll keeps the ships from harm, and the drones from chasing them, for two seconds.
func shieldAll(w *rules.World) {
	for id, ship := range w.Ships.All() {
		ship.Shield = 60
		w.Ships.Set(id, ship)
	}
}

// In a barren table no drone spawns.
type barren struct{ rules.Table[protocol.Drone] }

func (barren) Create(int64, protocol.Drone) int64 { return 0 }

func (b *bed) trust(name string) float64 {
	for s := range b.server.Sessions() {
		if s.Player() == name {
			return s.Trust()
		}
	}
	return 0
}

func (p *peer) log() (kills, blasts []int64) {
	p.do(func() { kills, blasts = p.kills, p.blasts })
	return kills, blasts
}

func count(kills []int64) map[int64]int {
	times := map[int64]int{}
	for _, unit := range kills {
		times[unit]++
	}
	return times
}
