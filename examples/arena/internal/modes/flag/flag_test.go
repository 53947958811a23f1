package flag

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var quiet = slog.New(slog.DiscardHandler)

// A server runs the mode over QUIC, with 80 ms of lag and 20% loss once a player has joined.
type server struct {
	*testing.T
	network *sim.Network
	loop    *session.Loop
	url     string
	match   *match
}

func serve(t *testing.T, bots int, test func(*server)) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{T: t, network: sim.New(1, sim.Conditions{}), loop: session.NewLoop()}
		s.run(s.loop, rpc.Serve, game.Options{Bots: bots, Seed: 1, Mode: func(w *rules.World, announce func(protocol.Effect)) game.Mode {
			s.match = New(w, announce).(*match)
			return s.match
		}})
		listener, err := link.Listen("quic://127.0.0.1:7424", s.links())
		require.NoError(t, err)
		s.url = listener.URL()
		sessions := session.NewServer(s.loop, session.ServerOptions{Schema: protocol.Schema(), Features: []string{game.Cues}, Logger: quiet})
		go sessions.Serve(listener)
		t.Cleanup(func() {
			sessions.Shutdown(context.Background())
			time.Sleep(time.Minute)
		})
		test(s)
	})
}

func (s *server) links() link.Options {
	return link.Options{Network: s.network, Transports: []link.Transport{quic.Transport(quic.Options{})}}
}

// Write fails the test, since it gets only what a game logs as a warning or worse.
func (s *server) Write(line []byte) (int, error) {
	s.Errorf("%s", line)
	return len(line), nil
}

func (s *server) run(loop *session.Loop, open func(*session.Loop, rpc.Options) *rpc.Node, options game.Options) *game.Game {
	options.Logger = slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelWarn}))
	g := game.New(loop, open(loop, rpc.Options{Schema: protocol.Schema(), OnError: func(err error) { s.Error(err) }}), options)
	go g.Run(s.Context())
	return g
}

func (s *server) join(name string, features ...string) *game.Game {
	s.network.Set(sim.Conditions{Lag: 10 * time.Millisecond})
	loop := session.NewLoop()
	g := s.run(loop, rpc.Follow, game.Options{})
	client, err := session.Dial(s.Context(), s.url, loop, session.ClientOptions{
		Player: name, Features: features, Schema: protocol.Schema(), Link: s.links(), Logger: quiet,
	})
	require.NoError(s, err)
	s.Cleanup(func() { client.Link().Abort(nil) })
	s.network.Set(sim.Conditions{Lag: 80 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2})
	s.until(g, func(f screen.Frame) bool { return f.You != nil })
	return g
}

func (s *server) do(f func(*match)) {
	require.NoError(s, s.loop.Call(s.Context(), func() { f(s.match) }))
}

// until returns the first of a player's frames that meets a condition.
func (s *server) until(g *game.Game, condition func(screen.Frame) bool) screen.Frame {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(rules.Tick) {
		f, err := g.Frame(s.Context(), screen.Controls{})
		require.NoError(s, err)
		if condition(f) {
			return f
		}
		require.True(s, time.Now().Before(deadline), "the last scene: %+v", f.Scene)
	}
}

func (s *server) advised(g *game.Game, text string) screen.Frame {
	s.Helper()
	return s.until(g, func(f screen.Frame) bool { return len(f.Lines) == 1 && f.Lines[0].Text == text && len(f.Markers) == 4 })
}

func (m *match) shipOf(name string) (int64, protocol.Ship) {
	for id, ship := range m.world.Ships.All() {
		if p, _ := m.world.Pilots.Get(ship.Pilot); p.Name == name {
			return id, ship
		}
	}
	return 0, protocol.Ship{}
}

// put moves a player's ship, and waits for the server's next ticks.
func (s *server) put(name string, at rules.Vector) {
	s.do(func(m *match) {
		id, ship := m.shipOf(name)
		ship.X, ship.Y, ship.Shield = float32(at.X), float32(at.Y), 0
		m.world.Ships.Set(id, ship)
	})
	time.Sleep(3 * rules.Tick)
}

// setClock sets how many ticks are left of the round or the break, and waits for the next.
func (s *server) setClock(left int) {
	s.do(func(m *match) { m.left = left })
	time.Sleep(3 * rules.Tick)
}

var (
	blueBase   = rules.Vector{X: 200, Y: 1000}
	orangeBase = rules.Vector{X: 2600, Y: 1000}
	midfield   = rules.Vector{X: 1230, Y: 520}
)

func TestARoundUnderLossAndLag(t *testing.T) {
	serve(t, 0, func(s *server) {
		ada := s.join("ada", game.Cues)
		bob := s.join("bob", game.Cues)
		s.put("ada", orangeBase)
		s.put("ada", midfield)
		s.advised(bob, "They have your flag! Shoot down its carrier.")
		s.until(ada, func(f screen.Frame) bool {
			return len(f.Markers) == 4 && f.You.X == 1230 && f.Markers[3].Point == screen.Point{X: f.You.X, Y: f.You.Y}
		})

		s.put("bob", blueBase)
		s.put("bob", midfield)
		s.put("ada", blueBase)
		f := s.advised(ada, "You have their flag, but can't score until yours is home.")
		require.Zero(s, f.Tallies[0].Value)

		s.do(func(m *match) {
			id, ship := m.shipOf("bob")
			m.world.Calls.Kill(protocol.MsgKill{Unit: id, Victim: ship.Pilot})
		})
		s.until(ada, func(f screen.Frame) bool { return f.Markers[2].Point == screen.Point{X: 1230, Y: 520} })
		s.put("ada", midfield)
		s.advised(ada, "You have their flag! Bring it to your base.")
		s.put("ada", blueBase)

		late := s.join("cy", game.Cues)
		f = s.advised(late, "You are Blue. Bring the Orange flag to your base. First to 3 wins.")
		require.Equal(s, screen.Tally{Label: "Blue", Hue: 200, Value: 1}, f.Tallies[0])
		require.Less(s, f.Tallies[1].Value, int32(180))

		old := s.join("old")
		s.until(old, func(f screen.Frame) bool { return len(f.Scores) == 4 })
		for range 2 {
			s.put("ada", orangeBase)
			s.put("ada", blueBase)
		}
		s.setClock(roundTime) // so that no run of losses hides the break
		s.advised(bob, "Blue wins the round. The next starts soon.")
		f = s.until(bob, func(f screen.Frame) bool { return f.Camera != nil && len(f.Ships) > 0 && f.Ships[0].X < 400 })
		require.Equal(s, &screen.Point{X: 200, Y: 1000}, f.Camera)
		require.Zero(s, s.until(old, func(f screen.Frame) bool { return f.Winner == "ada" }).Scene)

		s.setClock(1)
		f = s.until(bob, func(f screen.Frame) bool { return f.Camera == nil })
		require.Zero(s, f.Tallies[0].Value)
	})
}

func TestAFlagThatIsLeftLyingGoesHomeAndTimeEndsTheRound(t *testing.T) {
	serve(t, 0, func(s *server) {
		s.join("ada", game.Cues)
		bob := s.join("bob", game.Cues)
		s.put("ada", orangeBase)
		s.put("ada", midfield)
		s.do(func(m *match) { m.world.Exit(m.teams[1].flag.pilot) })
		s.advised(bob, "Your flag is down. Touch it to send it home.")
		s.until(bob, func(f screen.Frame) bool {
			return len(f.Events) > 0 && f.Events[0].Text == "The Orange flag is back at its base"
		})
		s.setClock(1)
		s.setClock(roundTime)
		s.advised(bob, "The round is a draw. The next starts soon.")
	})
}

func TestOnlyEnemiesHurtEachOther(t *testing.T) {
	serve(t, 0, func(s *server) {
		for _, name := range []string{"blue", "orange", "ally"} {
			s.join(name, game.Cues)
		}
		s.put("ally", midfield)
		s.put("orange", midfield.Plus(rules.Vector{X: 100}))
		s.do(func(m *match) {
			_, blue := m.shipOf("blue")
			m.world.Bolts.Create(0, protocol.Bolt{X: 1180, Y: 520, Pilot: blue.Pilot, Life: rules.BoltLife})
			m.world.Bombs.Create(0, protocol.Bomb{X: 1230, Y: 520, Pilot: blue.Pilot, Fuse: 10})
			for range 6 {
				m.world.Step()
			}
			_, ally := m.shipOf("ally")
			_, orange := m.shipOf("orange")
			if ally.Hull != rules.FullHull || orange.Hull == rules.FullHull {
				s.Errorf("after the bolt, the ally's hull is %d and the enemy's %d", ally.Hull, orange.Hull)
			}
		})
		time.Sleep(time.Second)
		var ally, orange int64
		s.do(func(m *match) {
			ally, _ = m.shipOf("ally")
			orange, _ = m.shipOf("orange")
		})
		require.NotZero(s, ally)
		require.Zero(s, orange)
	})
}

func TestBotsPlayARoundToItsEnd(t *testing.T) {
	for _, bots := range []int{1, 2, 4, 7} {
		serve(t, bots, func(s *server) {
			var played match
			for !played.inBreak {
				time.Sleep(time.Second)
				s.do(func(m *match) { played = *m })
			}
			require.Positive(s, played.teams[0].captures+played.teams[1].captures, "with %d bots", bots)
			s.Log(bots, "bots:", played.teams[0].captures, "to", played.teams[1].captures)
		})
	}
}
