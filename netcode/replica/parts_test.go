package replica_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/stretchr/testify/require"
)

// An outing is an authority of package party, and the mirror of peer 1.
type outing struct {
	t      *testing.T
	world  *party.Authority
	viewer *replica.Viewer
	mirror *party.Mirror
}

func newOuting(t *testing.T, options replica.Options) *outing {
	world := must(party.NewAuthority(options))
	return &outing{t, world, must(world.Join(1, replica.ViewerOptions{})), must(party.NewMirror(replica.MirrorOptions{}))}
}

// tick runs one with no loss, and returns the size of its update.
func (o *outing) tick() (size int) {
	o.t.Helper()
	require.NoError(o.t, o.world.Tick(func(_ replica.Peer, m dusk.Message) {
		size = len(m.Wire())
		require.NoError(o.t, o.mirror.Receive(m))
	}))
	if report, ok := o.mirror.Flush(); ok {
		require.NoError(o.t, o.viewer.Receive(report))
	}
	return size
}

// yaw returns a turn about the y axis.
func yaw(degrees float64) dusk.Quat {
	sin, cos := math.Sincos(degrees * math.Pi / 360)
	return dusk.Quat{Y: float32(sin), W: float32(cos)}
}

func yawOf(q dusk.Quat) float64 {
	return math.Mod(math.Atan2(float64(q.Y), float64(q.W))*360/math.Pi+720, 360)
}

func maybe[T any](r *rand.Rand, v T) *T {
	if r.IntN(3) == 0 {
		return nil
	}
	return &v
}

func some[T any](r *rand.Rand, most int, item func(*rand.Rand) T) (items []T) {
	for range r.IntN(most + 1) {
		items = append(items, item(r))
	}
	return items
}

func anyBuff(r *rand.Rand) party.Buff {
	return party.Buff{Effect: uint8(r.IntN(3)), Stacks: uint8(1 + r.IntN(3))}
}

func anyBag(r *rand.Rand) party.Bag {
	coin := func(r *rand.Rand) uint16 { return uint16(r.IntN(3) * 30000) }
	return party.Bag{Label: maybe(r, []string{"", "oats", "gold"}[r.IntN(3)]), Coins: some(r, 3, coin), Charm: maybe(r, anyBuff(r))}
}

// exactQuats come back from the wire as they are.
var exactQuats = []dusk.Quat{{W: 1}, {X: 1}, {X: .5, Y: -.5, Z: .5, W: .5}}

// stir changes one field of a mule, to a value that the wire holds exactly.
func stir(r *rand.Rand, m *party.Mule) {
	point := func(r *rand.Rand) dusk.Vec2 { return dusk.Vec2{X: float32(3 * r.IntN(4)), Y: float32(3 * r.IntN(4))} }
	switch r.IntN(9) {
	case 0:
		m.Bags = some(r, 3, anyBag)
	case 1:
		if len(m.Bags) > 0 {
			m.Bags[r.IntN(len(m.Bags))] = anyBag(r)
		}
	case 2:
		m.Saddle = anyBuff(r)
	case 3:
		m.Goal = maybe(r, point(r))
	case 4:
		m.Lean = maybe(r, exactQuats[r.IntN(3)])
	case 5:
		m.Path = [][]dusk.Vec2{nil, {}, {point(r)}, {point(r), point(r)}}[r.IntN(4)]
	case 6:
		m.Brand = [][]byte{nil, {}, {1, 2}}[r.IntN(3)]
	case 7:
		m.Fed = maybe(r, []time.Time{{}, time.Unix(0, r.Int64()).UTC()}[r.IntN(2)])
	default:
		m.Miles = uint32(1000 + r.IntN(10))
		m.Mood = int8(r.IntN(256))
	}
}

func TestPartsStayWholeUnderLoss(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	o := newOuting(t, replica.Options{Budget: 600})
	mules := o.world.Mules
	for range 30 {
		must(mules.Create(1, party.NewMule()))
	}
	history := map[replica.ID][]party.Mule{}
	changes := 0
	o.mirror.Mules.OnChange = func(e *replica.Remote[party.Mule], _ party.Mule) {
		changes++
		require.Contains(t, history[e.ID()], e.Get(), "a state that the entity never had")
	}

	due := map[int][]func(){}
	for now := range 500 {
		transmit := func(m dusk.Message, receive func(dusk.Message) error) {
			for copies := []int{0, 1, 1, 2}[r.IntN(4)]; copies > 0; copies-- {
				at := now + r.IntN(5)
				due[at] = append(due[at], func() { require.NoError(t, receive(m)) })
			}
		}
		for e := range mules.All() {
			busy := now < 400
			if busy && r.IntN(8) == 0 {
				e.Edit().Bags = slices.Clone(e.Get().Bags) // the history has the old ones
				stir(r, e.Edit())
			}
			if busy && r.IntN(100) == 0 && o.mirror.Mules.Get(e.ID()) != nil {
				require.NoError(t, o.mirror.Mules.Write(e.ID(), func(m *party.Mule) { stir(r, m) }))
			}
			past := history[e.ID()]
			history[e.ID()] = append([]party.Mule{e.Get()}, past[:min(len(past), 40)]...)
		}
		require.NoError(t, o.world.Tick(func(_ replica.Peer, m dusk.Message) {
			require.LessOrEqual(t, len(m.Wire()), 600)
			transmit(m, o.mirror.Receive)
		}))
		if report, ok := o.mirror.Flush(); ok {
			transmit(report, o.viewer.Receive)
		}
		for _, deliver := range due[now] {
			deliver()
		}
	}
	require.Greater(t, changes, 500)

	successor := must(party.NewAuthority(replica.Options{Epoch: 1}))
	require.NoError(t, successor.Restore(must(o.world.Save(1<<20))))
	for e := range mules.All() {
		require.Equal(t, e.Get(), o.mirror.Mules.Get(e.ID()).Get())
		require.Equal(t, e.Get(), successor.Mules.Get(e.ID()).Get())
	}
}

func TestOnlyWhatChangedInsideIsSent(t *testing.T) {
	o := newOuting(t, replica.Options{})
	var heroes []*replica.Entity[party.Hero]
	for range 40 {
		buffs := slices.Repeat([]party.Buff{{Effect: 9, Stacks: 2}}, 8)
		heroes = append(heroes, must(o.world.Heros.Create(1, party.Hero{Buffs: buffs})))
	}
	o.tick()
	bitsEach := func(edit func(*party.Hero)) int {
		const head = 16 // bytes, with the first operation's kind and selection
		for _, e := range heroes {
			edit(e.Edit())
		}
		return (o.tick() - head) * 8 / len(heroes)
	}
	require.LessOrEqual(t, bitsEach(func(h *party.Hero) { h.Buffs[5].Stacks++ }), 2+3)
	require.LessOrEqual(t, bitsEach(func(h *party.Hero) { h.Place.Z += 0.02 }), 2+3)
	require.LessOrEqual(t, bitsEach(func(h *party.Hero) { h.Facing = yaw(30) }), 2+32)
	require.Equal(t, heroes[39].Get().Buffs, o.mirror.Heros.Get(heroes[39].ID()).Get().Buffs)
}

func TestAPositionInAVectorDecidesSight(t *testing.T) {
	o := newOuting(t, replica.Options{Range: 10})
	o.viewer.Follow(must(o.world.Heros.Create(1, party.Hero{Account: [16]byte{1}})).ID())
	above := must(o.world.Heros.Create(2, party.Hero{Place: dusk.Vec3{Y: 100}, Account: [16]byte{2}}))
	far := must(o.world.Heros.Create(2, party.Hero{Place: dusk.Vec3{Z: 100}}))
	o.tick()
	require.Equal(t, party.Hero{Place: dusk.Vec3{Y: 100}, Facing: dusk.Quat{W: 1}}, o.mirror.Heros.Get(above.ID()).Get())
	require.Nil(t, o.mirror.Heros.Get(far.ID()))
}

func TestAQuatTurnsTheShortWayAtUnitLength(t *testing.T) {
	// The wire negates a rotation as it passes 270 degrees.
	for _, turn := range []struct{ from, by float64 }{{10, 80}, {250, 60}, {330, 100}, {100, -170}, {45, 0.3}} {
		synctest.Test(t, func(t *testing.T) {
			o := newOuting(t, replica.Options{})
			hero := must(o.world.Heros.Create(1, party.Hero{Facing: yaw(turn.from)}))
			o.tick()
			time.Sleep(50 * time.Millisecond)
			hero.Edit().Facing = yaw(turn.from + turn.by)
			hero.Edit().Place.Y = 4
			o.tick()
			time.Sleep(100 * time.Millisecond)
			for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
				shown := o.mirror.Heros.Get(hero.ID()).Smooth()
				q := shown.Facing
				require.InDelta(t, 0, math.Remainder(yawOf(q)-turn.from-share*turn.by, 360), 0.2)
				require.InDelta(t, 1, q.X*q.X+q.Y*q.Y+q.Z*q.Z+q.W*q.W, 1e-6)
				require.InDelta(t, 4*share, shown.Place.Y, 1e-3)
				time.Sleep(12500 * time.Microsecond)
			}
		})
	}
}

func TestAnOptionalFieldMovesOnlyWhileItIsThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOuting(t, replica.Options{})
		mule := must(o.world.Mules.Create(1, party.NewMule()))
		for _, goal := range []*dusk.Vec2{nil, {X: 10}, {X: 20}, nil} {
			mule.Edit().Goal = goal
			o.tick()
			time.Sleep(50 * time.Millisecond)
		}
		shown := func(wait time.Duration) *dusk.Vec2 {
			time.Sleep(wait)
			return o.mirror.Mules.Get(mule.ID()).Smooth().Goal
		}
		require.Equal(t, &dusk.Vec2{X: 15}, shown(25*time.Millisecond))
		require.Equal(t, &dusk.Vec2{X: 20}, shown(50*time.Millisecond))
		require.Nil(t, shown(50*time.Millisecond))
	})
}

func TestThresholdsOfParts(t *testing.T) {
	o := newOuting(t, replica.Options{})
	mule := must(o.world.Mules.Create(1, party.NewMule()))
	o.tick()
	isSent := func(edit func(*party.Mule)) bool {
		edit(mule.Edit())
		return o.tick() > 0
	}
	require.True(t, isSent(func(m *party.Mule) { m.Goal = new(dusk.Vec2) }))
	require.False(t, isSent(func(m *party.Mule) { m.Goal.Y = 1.9 }))
	require.True(t, isSent(func(m *party.Mule) { m.Goal.Y = 2 }))
	require.True(t, isSent(func(m *party.Mule) { m.Lean = new(yaw(265)) }))
	require.False(t, isSent(func(m *party.Mule) { *m.Lean = yaw(274) }))
	require.True(t, isSent(func(m *party.Mule) { *m.Lean = yaw(276) }))
	require.True(t, isSent(func(m *party.Mule) { m.Lean = nil }))
}

func TestABadPartIsNamedAndKeepsItsLastValue(t *testing.T) {
	for want, spoil := range map[string]func(*party.Hero){
		"Hero.buffs is outside repeated Buff max 8":       func(h *party.Hero) { h.Buffs = make([]party.Buff, 9) },
		"Hero.buffs[0].stacks is outside ubyte range 1 8": func(h *party.Hero) { h.Buffs[0].Stacks = 0 },
		"Hero.place.y is outside float":                   func(h *party.Hero) { h.Place.Y = float32(math.NaN()) },
		"Hero.facing is outside quat":                     func(h *party.Hero) { h.Facing.X = float32(math.Inf(1)) },
		"Hero.since is outside time":                      func(h *party.Hero) { h.Since = h.Since.AddDate(900, 0, 0) },
	} {
		o := newOuting(t, replica.Options{})
		hero := must(o.world.Heros.Create(1, party.Hero{Facing: yaw(9), Buffs: []party.Buff{{Stacks: 1}}, Since: time.Unix(5, 0)}))
		o.tick()
		spoil(hero.Edit())
		err := o.world.Tick(func(replica.Peer, dusk.Message) { t.Error("something changed") })
		require.ErrorIs(t, err, dusk.ErrRange)
		require.ErrorContains(t, err, want)
	}
}

func TestAWriteReplacesAFieldWholeOrNotAtAll(t *testing.T) {
	o := newOuting(t, replica.Options{})
	value := party.NewMule()
	value.Bags = []party.Bag{{Coins: []uint16{1}}}
	o.tick()
	id := must(o.mirror.Mules.Create(value))
	o.tick()
	o.tick()
	mule := o.world.Mules.Get(id)

	mule.Edit().Bags = append(mule.Get().Bags, party.Bag{}) // the mirror has yet to hear of this
	require.NoError(t, o.mirror.Mules.Write(id, func(m *party.Mule) { m.Bags[0].Coins[0] = 2 }))
	o.tick()
	require.Equal(t, []party.Bag{{Coins: []uint16{2}}}, mule.Get().Bags)
	o.tick()

	o.world.Mules.Approve = func(replica.Peer, *replica.Entity[party.Mule], *party.Mule) bool { return false }
	require.NoError(t, o.mirror.Mules.Write(id, func(m *party.Mule) { m.Bags[0].Coins[0] = 3 }))
	o.tick()
	require.Equal(t, []party.Bag{{Coins: []uint16{2}}}, mule.Get().Bags)
}

func TestPartsInTypesWrittenByHand(t *testing.T) {
	type (
		point struct{ East, North float32 }
		step  struct {
			To    point
			Pause *time.Duration
		}
		route struct{ Steps []step }
	)
	s := kinds("packed Step = 128 { to vec2; pause optional duration }\nkind Route = 1 { steps repeated Step max 2 }")
	a := must(replica.NewAuthority(s, replica.Options{}))
	_, err := replica.NewTable[struct{ Steps []point }](a, "Route")
	require.ErrorContains(t, err, ".Steps can't hold Route.steps, which is repeated Step max 2")

	want := route{[]step{{To: point{1, 2}}, {Pause: new(time.Second)}}}
	id := must(must(replica.NewTable[route](a, "Route")).Create(0, want)).ID()
	must(a.Join(1, replica.ViewerOptions{}))
	mirror := must(replica.NewMirror(s, replica.MirrorOptions{}))
	require.NoError(t, a.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, mirror.Receive(m)) }))
	require.Equal(t, want, must(replica.NewView[route](mirror, "Route")).Get(id).Get())
}

func TestReadingAllocatesOnlySlicesAndPointers(t *testing.T) {
	o := newOuting(t, replica.Options{})
	hero := must(o.world.Heros.Create(1, party.Hero{Facing: yaw(9), Since: time.Unix(5, 0)}))
	o.tick()
	remote := o.mirror.Heros.Get(hero.ID())
	allocations := testing.AllocsPerRun(10, func() { remote.Get(); remote.Smooth() })
	require.True(t, allocations == 0 || raced, "%v allocations", allocations) // the race detector empties pools
}
