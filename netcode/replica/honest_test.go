package replica_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

// A season is a run of matches whose players ask only what their mirrors allow.
// A message goes to whichever viewer or mirror its player has when it arrives.
type season struct {
	t       *testing.T
	rand    *rand.Rand
	lag     int // the least ticks each way
	options replica.Options
	world   *game.Authority
	mirrors [4]*game.Mirror // peer i+1 is at index i
	now     int
	due     map[int][]func()
	sent    int

	checkpoint dusk.Message
	matchBegan int
	lastJoin   int
}

func TestHonestPlayersLoseNoTrust(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &season{t: t, rand: rand.New(rand.NewPCG(seed, 2)), lag: 1 + int(seed%6), due: map[int][]func(){}}
			s.options.Budget = 400
			s.newMatch()
			for range 12 {
				for range 3 {
					s.upset()
					s.play(1 + s.rand.IntN(40))
				}
				s.calm()
				s.compare()
				s.play(5)
				if raced {
					return
				}
			}
		})
	}
}

func (s *season) chance(oneIn int) bool { return s.rand.IntN(oneIn) == 0 }

func (s *season) anyPlayer() replica.Peer { return replica.Peer(1 + s.rand.IntN(len(s.mirrors))) }

// longestTrip is the most ticks that a message takes.
func (s *season) longestTrip() int { return s.lag + 8 }

func (s *season) upset() {
	switch s.rand.IntN(3) {
	case 0:
		s.join(s.anyPlayer())
	case 1:
		s.changeHost()
	default:
		s.endMatch()
	}
}

func (s *season) join(peer replica.Peer) {
	suspect := func(_ float64, why string) { s.t.Fatalf("tick %d: peer %d lost trust: %s", s.now, peer, why) }
	must(s.world.Join(peer, replica.ViewerOptions{Suspect: suspect}))
	s.lastJoin = s.now
}

func (s *season) joinAll() {
	for _, i := range s.rand.Perm(len(s.mirrors)) {
		s.join(replica.Peer(i + 1))
	}
}

func (s *season) changeHost() {
	s.options.Epoch++
	s.world = must(game.NewAuthority(s.options))
	require.NoError(s.t, s.world.Restore(s.checkpoint))
	s.joinAll()
}

// endMatch goes on to a match in the same epoch, or in a lower or a higher one.
func (s *season) endMatch() {
	if s.chance(2) {
		// Streams of one name are told apart by their counts, so those have to be under way.
		s.play(s.lastJoin + 6*s.longestTrip() - s.now)
	} else {
		s.play(s.matchBegan + 6*s.longestTrip() - s.now)
		s.options.Epoch = (s.options.Epoch + 50 + s.rand.IntN(2)*100) % 200
	}
	s.newMatch()
}

func (s *season) newMatch() {
	s.world = must(game.NewAuthority(s.options))
	s.matchBegan = s.now
	for range 30 {
		if s.chance(2) {
			must(s.world.Ships.Create(s.anyPlayer(), game.Ship{Name: fmt.Sprintf("ship %016x", s.rand.Uint64())}))
		} else {
			must(s.world.Beacons.Create(s.anyPlayer(), game.Beacon{}))
		}
	}
	s.checkpoint = must(s.world.Save(1 << 20))
	for i := range s.mirrors {
		s.mirrors[i] = must(game.NewMirror(replica.MirrorOptions{}))
	}
	s.joinAll()
}

func (s *season) play(ticks int) {
	for range ticks {
		if s.chance(30) {
			s.checkpoint = must(s.world.Save(1 << 20))
		}
		for e := range s.world.Ships.All() {
			if s.chance(5) {
				e.Edit().Heading = s.rand.Int32N(360)
			}
			if s.chance(40) {
				e.SetOwner(s.anyPlayer())
			}
		}
		for e := range s.world.Beacons.All() {
			if s.chance(40) {
				e.SetOwner(s.anyPlayer())
			}
		}
		for _, m := range s.mirrors {
			s.act(m)
		}
		s.tick()
	}
}

func (s *season) act(m *game.Mirror) {
	require.NoError(s.t, m.Input(game.MsgThrust{Value: 1}.Encode()))
	if m.Peer() != replica.Nobody && s.chance(40) {
		must(m.Beacons.Create(game.Beacon{}))
	}
	for e := range m.Ships.All() {
		if e.Mine() && s.chance(10) {
			require.NoError(s.t, m.Ships.Write(e.ID(), func(x *game.Ship) { x.Name = fmt.Sprint(s.now) }))
		}
	}
	for e := range m.Beacons.All() {
		if !s.chance(60) {
			continue
		}
		if _, there := m.Beacons.Predicted(e.ID()); there && e.Mine() {
			require.NoError(s.t, m.Beacons.Destroy(e.ID()))
		} else if there {
			require.NoError(s.t, m.Beacons.Write(e.ID(), func(x *game.Beacon) { x.Likes++ }))
		}
	}
}

// transmit has deliver called later, or twice, or never.
func (s *season) transmit(deliver func()) {
	s.sent++
	for _, arrives := range []bool{!s.chance(5), s.chance(20)} {
		at := s.now + s.lag
		if s.chance(4) {
			at += s.rand.IntN(s.longestTrip() - s.lag + 1)
		}
		if arrives {
			s.due[at] = append(s.due[at], deliver)
		}
	}
}

func (s *season) tick() {
	for v := range s.world.Viewers() {
		for input := range v.Inputs() {
			require.Equal(s.t, game.MSG_THRUST, input.Name())
		}
	}
	require.NoError(s.t, s.world.Tick(func(to replica.Peer, update dusk.Message) {
		match := s.matchBegan
		s.transmit(func() {
			// A mirror may refuse an update from another match.
			if err := s.mirrors[to-1].Receive(update); match == s.matchBegan {
				require.NoError(s.t, err, "tick %d", s.now)
			}
		})
	}))
	for i, m := range s.mirrors {
		if report, ok := m.Flush(); ok {
			s.transmit(func() { require.NoError(s.t, s.world.Viewer(replica.Peer(i+1)).Receive(report)) })
		}
	}
	for _, deliver := range s.due[s.now] {
		deliver()
	}
	delete(s.due, s.now)
	s.now++
}

// calm stops the game, but not the losses, until nothing is sent any more.
func (s *season) calm() {
	start := s.now
	for quiet := 0; quiet <= s.longestTrip(); quiet++ {
		before := s.sent
		s.tick()
		if s.sent > before {
			quiet = 0
		}
		require.Less(s.t, s.now-start, 1000, "the traffic never stops")
	}
}

func (s *season) compare() {
	var want []string
	for e := range s.world.Ships.All() {
		want = append(want, fmt.Sprint(e.ID(), e.Owner(), e.Get()))
	}
	for e := range s.world.Beacons.All() {
		want = append(want, fmt.Sprint(e.ID(), e.Owner(), e.Get()))
	}
	slices.Sort(want)
	for _, m := range s.mirrors {
		var have []string
		for e := range m.Ships.All() {
			have = append(have, fmt.Sprint(e.ID(), e.Owner(), e.Get()))
		}
		for e := range m.Beacons.All() {
			have = append(have, fmt.Sprint(e.ID(), e.Owner(), e.Get()))
		}
		slices.Sort(have)
		require.Equal(s.t, want, have, "tick %d", s.now)
		require.True(s.t, m.Synced())
		require.Empty(s.t, slices.Collect(m.Pending()))
	}
}
