package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

const (
	stormRange, stormMargin = 30, 6
	stormPeers              = 5
)

// A storm is a busy game on a network that loses a fifth of all messages, repeats
// some, reorders many, and now and then cuts a player off for seconds.
type storm struct {
	t       *testing.T
	rand    *rand.Rand
	options replica.Options
	world   *game.Authority
	clients [stormPeers + 1]*client
	now     int
	due     map[int][]func()
	sent    int

	checkpoint dusk.Message
	ids        map[replica.ID]bool
	existed    map[shipState]bool
}

type shipState struct {
	id    replica.ID
	owner replica.Peer
	ship  game.Ship
}

type client struct {
	*game.Mirror
	peer        replica.Peer
	avatar      replica.ID
	cutUntil    int
	told        map[replica.ID]game.Ship // what the callbacks add up to
	given, last int32                    // inputs: the last made, and the last applied
	gapAllowed  bool                     // a new stream drops the inputs of the old
}

func TestEveryMirrorEndsEqualToTheRelevantState(t *testing.T) {
	for seed, budget := range []int{replica.DefaultBudget, 400, 400} {
		t.Run(fmt.Sprintf("seed %d, budget %d", seed, budget), func(t *testing.T) {
			s := &storm{
				t: t, rand: rand.New(rand.NewPCG(uint64(seed), 1)), due: map[int][]func(){},
				options: replica.Options{Range: stormRange, Margin: stormMargin, Budget: budget},
				ids:     map[replica.ID]bool{}, existed: map[shipState]bool{},
			}
			s.world = must(game.NewAuthority(s.options))
			for range 10 {
				for range 1000 {
					s.play()
					s.tick()
				}
				s.calm()
				s.compare()
				if raced {
					return
				}
			}
			require.Greater(t, s.options.Epoch, 1, "the host never changed")
		})
	}
}

func (s *storm) chance(oneIn int) bool { return s.rand.IntN(oneIn) == 0 }

func (s *storm) coordinate() float32 { return float32(s.rand.IntN(100) - 50) }

func (s *storm) anyPeer() replica.Peer { return replica.Peer(s.rand.IntN(stormPeers + 1)) }

func (s *storm) newID(id replica.ID) {
	require.False(s.t, s.ids[id], "id %d was given twice", id)
	s.ids[id] = true
}

func (s *storm) newShip(owner replica.Peer) *ship {
	e := must(s.world.Ships.Create(owner, game.Ship{X: s.coordinate(), Y: s.coordinate(), Name: fmt.Sprint("ship ", s.rand.IntN(400))}))
	s.newID(e.ID())
	return e
}

func (s *storm) play() {
	for s.world.Ships.Len() < 100 {
		s.newShip(replica.Nobody)
	}
	if s.chance(20) {
		s.checkpoint = must(s.world.Save(1 << 20))
	}
	if s.chance(1500) && s.checkpoint.Err() == nil {
		s.options.Epoch++
		s.world = must(game.NewAuthority(s.options))
		require.NoError(s.t, s.world.Restore(s.checkpoint))
		for _, c := range s.clients {
			if c != nil {
				s.join(c)
			}
		}
	}
	for e := range s.world.Ships.All() {
		switch n := s.rand.IntN(2000); {
		case n < 300:
			x := e.Edit()
			x.X, x.Y = max(-50, min(50, x.X+float32(s.rand.IntN(9)-4))), max(-50, min(50, x.Y+float32(s.rand.IntN(9)-4)))
		case n < 330:
			x := e.Edit()
			x.HP = s.rand.Int32N(3)
			x.Ammo = uint16(s.rand.IntN(3))
			x.Heading = s.rand.Int32N(360)
		case n < 340:
			e.Edit().X = s.coordinate()
		case n < 342:
			e.Destroy()
		case n < 343:
			e.SetOwner(s.anyPeer())
		}
	}
	if peer := s.anyPeer(); peer != replica.Nobody && s.chance(30) {
		switch c := s.clients[peer]; {
		case c == nil:
			s.clients[peer] = s.newClient(peer)
			s.join(s.clients[peer])
		case s.chance(4):
			s.world.Viewer(peer).Leave()
			s.clients[peer] = nil
		case s.chance(4):
			s.join(c) // a reconnection
		case s.chance(4):
			c.cutUntil = s.now + s.rand.IntN(200)
		}
	}
	for _, c := range s.clients {
		if c != nil {
			s.act(c)
		}
	}
}

func (s *storm) newClient(peer replica.Peer) *client {
	c := &client{Mirror: must(game.NewMirror(replica.MirrorOptions{})), peer: peer, told: map[replica.ID]game.Ship{}}
	whole := func(e *remoteShip) {
		c.told[e.ID()] = e.Get()
		if !s.existed[shipState{e.ID(), e.Owner(), rounded(e.Get())}] {
			s.t.Fatalf("peer %d has a state that entity %d never had: %+v", peer, e.ID(), e.Get())
		}
		if !e.Mine() && e.Get().Ammo != 0 {
			s.t.Fatalf("peer %d can read the ammo of entity %d", peer, e.ID())
		}
	}
	c.Ships.OnEnter = func(e *remoteShip) { require.NotContains(s.t, c.told, e.ID()); whole(e) }
	c.Ships.OnChange = func(e *remoteShip, old game.Ship) {
		if c.told[e.ID()] != old {
			s.t.Fatalf("entity %d was %+v, not %+v", e.ID(), c.told[e.ID()], old)
		}
		whole(e)
	}
	c.Ships.OnLeave = func(e *remoteShip, _ bool) { require.Contains(s.t, c.told, e.ID()); delete(c.told, e.ID()) }
	return c
}

func (s *storm) join(c *client) {
	must(s.world.Join(c.peer, replica.ViewerOptions{}))
	c.avatar = 0
	c.gapAllowed = true
}

func (s *storm) act(c *client) {
	if !s.world.Viewer(c.peer).Follow(c.avatar) {
		c.avatar = s.newShip(c.peer).ID()
		s.world.Viewer(c.peer).Follow(c.avatar)
	}
	if s.chance(3) {
		c.given++
		require.NoError(s.t, c.Input(dusk.Int(99, c.given)))
	}
	if s.chance(50) && c.Synced() {
		s.newID(must(c.Beacons.Create(game.Beacon{X: int16(s.coordinate())})))
	}
	for e := range c.Beacons.All() {
		if _, there := c.Beacons.Predicted(e.ID()); there && e.Mine() && s.chance(50) {
			require.NoError(s.t, c.Beacons.Destroy(e.ID()))
		} else if there && s.chance(100) {
			require.NoError(s.t, c.Beacons.Write(e.ID(), func(b *game.Beacon) { b.Likes++ }))
		}
	}
}

// transmit has deliver called later, or twice, or never.
func (s *storm) transmit(c *client, deliver func()) {
	for s.sent++; s.now >= c.cutUntil && !s.chance(5); {
		at := s.now + 2
		if s.chance(4) {
			at += s.rand.IntN(6)
		}
		s.due[at] = append(s.due[at], deliver)
		if !s.chance(20) {
			return
		}
	}
}

func (s *storm) tick() {
	for v := range s.world.Viewers() {
		c := s.clients[v.Peer()]
		for input := range v.Inputs() {
			n := must(input.Int())
			require.True(s.t, n == c.last+1 || c.gapAllowed, "input %d follows %d", n, c.last)
			c.last = n
			c.gapAllowed = false
		}
	}
	for e := range s.world.Ships.All() {
		value := rounded(e.Get())
		s.existed[shipState{e.ID(), e.Owner(), value}] = true
		value.Ammo = 0
		s.existed[shipState{e.ID(), e.Owner(), value}] = true
	}
	require.NoError(s.t, s.world.Tick(func(to replica.Peer, m dusk.Message) {
		c := s.clients[to]
		require.LessOrEqual(s.t, len(m.Wire()), s.options.Budget)
		s.transmit(c, func() { require.NoError(s.t, c.Receive(m)) })
	}))
	for _, c := range s.clients {
		if c == nil {
			continue
		}
		if m, ok := c.Flush(); ok {
			s.transmit(c, func() {
				if v := s.world.Viewer(c.peer); v != nil {
					require.NoError(s.t, v.Receive(m))
				}
			})
		}
	}
	for _, deliver := range s.due[s.now] {
		deliver()
	}
	delete(s.due, s.now)
	s.now++
}

// calm stops the game, but not the losses, until nothing is sent any more.
func (s *storm) calm() {
	for quiet, start := 0, s.now; quiet < 20; quiet++ {
		before := s.sent
		s.tick()
		if s.sent > before {
			quiet = 0
		}
		require.Less(s.t, s.now-start, 1000, "the traffic never stops")
	}
}

func (s *storm) compare() {
	for v := range s.world.Viewers() {
		c := s.clients[v.Peer()]
		require.True(s.t, c.Synced())
		require.Empty(s.t, slices.Collect(c.Pending()))

		ships, haveShips := map[replica.ID]game.Ship{}, map[replica.ID]game.Ship{}
		avatar := s.world.Ships.Get(c.avatar)
		for e := range s.world.Ships.All() {
			seen := slices.Contains(slices.Collect(e.SeenBy()), c.peer)
			value := rounded(e.Get())
			if e.Owner() == c.peer {
				require.True(s.t, seen)
			} else {
				value.Ammo = 0
			}
			if e.Owner() != c.peer && avatar != nil {
				distance := math.Hypot(float64(value.X-avatar.Get().X), float64(value.Y-avatar.Get().Y))
				require.False(s.t, seen && distance > stormRange+stormMargin+0.01 || !seen && distance < stormRange-0.01)
			}
			if seen {
				ships[e.ID()] = value
			}
		}
		for e := range c.Ships.All() {
			haveShips[e.ID()] = rounded(e.Get())
			require.Equal(s.t, e.Get(), c.told[e.ID()])
		}
		require.Equal(s.t, ships, haveShips)
		require.Len(s.t, c.told, len(ships))

		beacons, haveBeacons := map[replica.ID]game.Beacon{}, map[replica.ID]game.Beacon{}
		for e := range s.world.Beacons.All() {
			if slices.Contains(slices.Collect(e.SeenBy()), c.peer) {
				beacons[e.ID()] = e.Get()
			}
		}
		for e := range c.Beacons.All() {
			haveBeacons[e.ID()] = e.Get()
		}
		require.Equal(s.t, beacons, haveBeacons)
	}
}

// rounded takes a ship's position to its step, as the wire does.
func rounded(x game.Ship) game.Ship {
	step := func(v float32) float32 { return float32(math.Round(float64(v)*100) / 100) }
	x.X, x.Y = step(x.X), step(x.Y)
	return x
}
