package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol/schema"
	"github.com/stretchr/testify/require"
)

func TestAHundredMovingEntitiesTakeAtMost330Bytes(t *testing.T) {
	var r *rand.Rand
	for name, tt := range map[string]struct {
		steps func() int
		lag   int // ticks between reports that arrive
	}{
		"up to 8 steps":            {func() int { return r.IntN(17) - 8 }, 1},
		"always 8 steps":           {func() int { return 8 }, 1},
		"none or 8":                {func() int { return 8 * r.IntN(2) }, 1},
		"up to 8, six ticks ahead": {func() int { return r.IntN(17) - 8 }, 6},
		"always 8, six ahead":      {func() int { return 8 }, 6},
	} {
		r = rand.New(rand.NewPCG(1, 1))
		b := newBed(t, replica.Options{Range: 100})
		var visible []*ship
		for i := range 10_000 { // so the ids in sight are far apart
			if e := b.ship(replica.Nobody, game.Ship{X: -400, HP: 100}); i%100 == 0 {
				e.Edit().X, visible = 0, append(visible, e)
			}
		}
		p := b.join()
		p.viewer.MoveTo(relevance.Point{})
		b.settle()
		largest := 0
		for tick := range 200 {
			for _, e := range visible {
				e.Edit().X += float32(tt.steps()) / 100
				e.Edit().Y -= float32(tt.steps()) / 100
			}
			p.losesReports = tick%tt.lag != 0
			b.tick()
			largest = max(largest, p.lastSize())
			for _, e := range visible {
				require.InDelta(t, e.Get().X, p.Ships.Get(e.ID()).Get().X, 0.0051)
			}
		}
		t.Logf("%s: %d bytes", name, largest)
		require.LessOrEqual(t, largest, 330, name)
	}
}

func TestNothingIsSentOnceTheStateIsAcknowledged(t *testing.T) {
	b := newBed(t, replica.Options{Range: 10})
	near := b.ship(0, game.Ship{X: 1})
	far := b.ship(0, game.Ship{X: 99})
	p := b.join()
	p.viewer.MoveTo(relevance.Point{})
	require.Equal(t, 2, b.tick())
	require.True(t, p.Synced())
	require.Zero(t, b.tick())

	near.Edit().X += 0.001 // less than a step
	near.Edit().Ammo++     // not for this viewer
	far.Edit().X++
	b.ship(0, game.Ship{}).Destroy()
	require.Zero(t, b.tick())

	for range 9 {
		near.Edit().X += 0.001
	}
	require.Equal(t, 2, b.tick())
	require.Zero(t, b.tick())
	require.InDelta(t, 1.01, p.Ships.Get(near.ID()).Get().X, 1e-6)
}

func TestAnEntityAtTheEdgeDoesNotFlicker(t *testing.T) {
	b := newBed(t, replica.Options{Range: 10, Margin: 2})
	e := b.ship(0, game.Ship{X: 11})
	p := b.join()
	p.viewer.MoveTo(relevance.Point{})
	var events []string
	p.Ships.OnEnter = func(*remoteShip) { events = append(events, "enter") }
	p.Ships.OnLeave = func(_ *remoteShip, destroyed bool) { events = append(events, fmt.Sprint("leave ", destroyed)) }
	for i := range 500 {
		e.Edit().X = float32(10.4 + 1.5*math.Sin(float64(i)))
		p.losesUpdates = i%5 == 0
		b.tick()
	}
	require.Equal(t, []string{"enter"}, events)
	e.Edit().X = 12.01
	b.settle()
	require.Equal(t, []string{"enter", "leave false"}, events)
}

func TestEveryTypeArrives(t *testing.T) {
	b := newBed(t, replica.Options{})
	e := must(b.Crates.Create(1, game.NewCrate()))
	p := b.join()
	for _, value := range []game.Crate{
		game.NewCrate(),
		{X: -512, Y: math.Inf(1), Floor: 255, Open: true, Weight: 0.1, Serial: math.MaxUint64, Debt: math.MinInt64, Level: 99,
			Fuse: time.Hour, Grade: game.GRADE_RARE, Label: "日本語", Cargo: []byte{0, 255}, Key: [4]byte{1, 2, 3, 4}},
		{X: 512, Y: -1e-300, Serial: 1 << 63, Debt: math.MaxInt64, Level: 1, Fuse: -1, Grade: -7, Cargo: []byte("日本語")},
		{Level: 1, Debt: -1},
	} {
		*e.Edit() = value
		b.settle()
		require.Equal(t, value, p.Crates.Get(e.ID()).Get())

		successor := must(game.NewAuthority(replica.Options{Epoch: 1}))
		require.NoError(t, successor.Restore(must(b.Save(1000))))
		require.Equal(t, value, successor.Crates.Get(e.ID()).Get())
	}
}

func TestABadValueIsReportedAndTheTickGoesOn(t *testing.T) {
	good := game.Ship{X: 1, HP: 50, Name: "ada"}
	for _, tt := range []struct {
		given, shown game.Ship
		err          string
	}{
		{game.Ship{X: 1, HP: -5, Name: "ada"}, game.Ship{X: 1, Name: "ada"}, "Ship.hp is outside int range 0 100"},
		{game.Ship{X: 600, HP: 101}, game.Ship{X: 512, HP: 100}, "Ship.x"},
		{game.Ship{X: float32(math.NaN())}, game.Ship{X: 1}, "Ship.x"},
		{game.Ship{Name: strings.Repeat("x", 25)}, game.Ship{Name: "ada"}, "Ship.name"},
		{game.Ship{Name: "\xff"}, game.Ship{Name: "ada"}, "Ship.name"},
	} {
		b := newBed(t, replica.Options{})
		_, err := b.Ships.Create(0, tt.given)
		require.ErrorIs(t, err, dusk.ErrRange)

		e := b.ship(0, good)
		p := b.join()
		*e.Edit() = tt.given
		err = b.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, p.Receive(m)) })
		require.ErrorIs(t, err, dusk.ErrRange)
		require.ErrorContains(t, err, tt.err)
		require.Equal(t, tt.shown, p.Ships.Get(e.ID()).Get())
	}
}

func TestWhatIsNotRelevantNeverReachesTheClient(t *testing.T) {
	b := newBed(t, replica.Options{Range: 10})
	teams := map[replica.Peer]game.Team{1: game.TEAM_RED, 2: game.TEAM_BLUE}
	b.Ships.Visible = func(viewer replica.Peer, e *ship) bool {
		return e.Get().HP > 0 || e.Get().Team == teams[viewer] // wrecks show only to their team
	}
	b.Ships.Redact = func(viewer replica.Peer, _ *ship, shown *game.Ship) {
		if shown.Team != teams[viewer] {
			shown.Heading = 0
		}
	}
	red, blue := b.join(), b.join()
	red.viewer.MoveTo(relevance.Point{})
	blue.viewer.MoveTo(relevance.Point{})
	both := b.ship(1, game.Ship{Name: "both", HP: 1, Ammo: 7, Heading: 90})
	b.ship(1, game.Ship{Name: "own", X: 99, HP: 1})
	b.ship(0, game.Ship{Name: "far", X: 99, HP: 1})
	wreck := b.ship(0, game.Ship{Name: "wreck"})
	b.ship(0, game.Ship{Name: "flag", X: 99, Team: game.TEAM_BLUE}).SetAlways(true)
	sees := func(p *player) (names []string) {
		b.settle()
		for e := range p.Ships.All() {
			names = append(names, e.Get().Name)
		}
		return names
	}
	require.ElementsMatch(t, []string{"both", "own", "wreck"}, sees(red))
	require.ElementsMatch(t, []string{"both", "flag"}, sees(blue))
	require.Equal(t, both.Get(), red.Ships.Get(both.ID()).Get())
	require.Equal(t, game.Ship{Name: "both", HP: 1}, blue.Ships.Get(both.ID()).Get())

	both.SetOwner(2)
	b.settle()
	require.Zero(t, red.Ships.Get(both.ID()).Get().Ammo)
	require.EqualValues(t, 7, blue.Ships.Get(both.ID()).Get().Ammo)
	require.True(t, blue.Ships.Get(both.ID()).Mine())

	teams[2] = game.TEAM_RED
	blue.viewer.Recheck()
	require.ElementsMatch(t, []string{"both", "wreck"}, sees(blue))
	require.EqualValues(t, 90, blue.Ships.Get(both.ID()).Get().Heading)

	teams[1] = game.TEAM_BLUE
	wreck.Recheck()
	require.ElementsMatch(t, []string{"both", "own"}, sees(red))
}

func TestLayersAndKindsWithoutAPosition(t *testing.T) {
	b := newBed(t, replica.Options{Range: 10})
	upstairs := must(b.Crates.Create(0, game.Crate{Floor: 1, Level: 1}))
	p := b.join()
	must(b.Crates.Create(0, game.Crate{Level: 1}))
	must(b.Scores.Create(0, game.Score{}))
	b.settle()
	require.Equal(t, []int{1, 0}, []int{p.Scores.Len(), p.Crates.Len()})
	require.True(t, p.viewer.Follow(upstairs.ID()))
	b.settle()
	require.Equal(t, 1, p.Crates.Len())
	require.NotNil(t, p.Crates.Get(upstairs.ID()))
}

func TestASmallChangeWaitsForItsThreshold(t *testing.T) {
	b := newBed(t, replica.Options{})
	e := b.ship(0, game.Ship{Heat: 0.3})
	p := b.join()
	var heats []float32
	p.Ships.OnChange = func(e *remoteShip, _ game.Ship) { heats = append(heats, e.Get().Heat) }
	b.settle()
	for range 12 {
		e.Edit().Heat++
		b.settle()
	}
	e.Edit().HP++ // any other change brings it along
	b.settle()
	require.Equal(t, []float32{5.3, 10.3, 12.3}, heats)
}

func TestALateJoinerGetsEverythingNearestFirst(t *testing.T) {
	b := newBed(t, replica.Options{Range: 500})
	for i := range 3000 {
		b.ship(0, game.Ship{X: float32(i*7919%3000) / 6})
	}
	b.settle()
	p := b.join()
	p.viewer.MoveTo(relevance.Point{})
	p.losesReports = true // so that it is seen not to wait for them
	b.tick()
	require.Greater(t, p.lastSize(), replica.DefaultBudget-20)
	for e := range p.Ships.All() {
		require.LessOrEqual(t, e.Get().X, float32(p.Ships.Len())/6)
	}
	for p.Ships.Len() < 3000 {
		require.False(t, p.Synced())
		require.LessOrEqual(t, p.lastSize(), replica.DefaultBudget)
		require.Less(t, len(p.updates), 30)
		b.tick()
	}
	p.losesReports = false
	b.settle()
	require.True(t, p.Synced())
}

func TestTheImportantGoMoreOftenAndNothingStarves(t *testing.T) {
	b := newBed(t, replica.Options{Budget: 400})
	b.Ships.Weight = func(_ replica.Peer, e *ship) float64 { return float64(e.Get().HP) }
	p := b.join()
	updates := map[replica.ID]int{}
	p.Ships.OnChange = func(e *remoteShip, _ game.Ship) { updates[e.ID()]++ }
	var ships []*ship
	for i := range 1000 {
		ships = append(ships, b.ship(0, game.Ship{HP: []int32{1, 10}[i%2]}))
	}
	avatar := b.ship(0, game.Ship{})
	p.viewer.Follow(avatar.ID())
	b.settle()
	for range 200 {
		for e := range b.Ships.All() {
			e.Edit().X++
		}
		b.tick()
	}
	require.Equal(t, 200, updates[avatar.ID()])
	for pair := range slices.Chunk(ships, 2) {
		light, heavy := updates[pair[0].ID()], updates[pair[1].ID()]
		require.GreaterOrEqual(t, light, 3)
		require.Greater(t, heavy, 5*light)
	}
}

func TestTheHistoryIsBounded(t *testing.T) {
	for _, updatesToo := range []bool{false, true} {
		b := newBed(t, replica.Options{})
		e := b.ship(0, game.Ship{})
		p := b.join()
		b.settle()
		p.losesReports, p.losesUpdates = true, updatesToo
		for range 500 {
			e.Edit().X++
			b.ship(0, game.Ship{Name: "passing"})
			for other := range b.Ships.All() {
				if other != e && b.Ships.Len() > 5 {
					other.Destroy()
				}
			}
			b.tick()
		}
		pairs, flights := p.viewer.Kept()
		require.Equal(t, 64, flights)
		require.Less(t, pairs, 80)
		require.Less(t, p.lastSize(), 16)

		p.losesReports, p.losesUpdates = false, false
		b.settle()
		require.Equal(t, e.Get(), p.Ships.Get(e.ID()).Get())
		pairs, _ = p.viewer.Kept()
		require.Equal(t, []int{5, 5}, []int{p.Ships.Len(), pairs})
	}
}

func TestAStringGoesByIDOnceItIsAcknowledged(t *testing.T) {
	const name = "the flying dutchman"
	b := newBed(t, replica.Options{})
	p := b.join()
	b.settle()
	spelled := func() bool {
		b.ship(0, game.Ship{Name: name, HP: 100})
		b.tick()
		return p.lastSize() > len(name)+8
	}
	p.losesReports = true
	require.True(t, spelled())
	p.losesReports = false
	require.True(t, spelled())
	require.False(t, spelled())
	for e := range p.Ships.All() {
		require.Equal(t, name, e.Get().Name)
	}
}

func TestCallbacksSeeTheWholeUpdate(t *testing.T) {
	b := newBed(t, replica.Options{})
	b.ship(0, game.Ship{})
	b.ship(0, game.Ship{})
	p := b.join()
	calls := 0
	p.Ships.OnEnter = func(*remoteShip) {
		calls++
		require.Equal(t, 2, p.Ships.Len())
		require.ErrorIs(t, p.Receive(p.updates[0]), replica.ErrForbidden)
	}
	b.settle()
	require.Equal(t, 2, calls)
}

func TestALoopMayCreateAndDestroy(t *testing.T) {
	b := newBed(t, replica.Options{})
	for range 6 {
		b.ship(0, game.Ship{})
	}
	var visited []replica.ID
	for e := range b.Ships.All() {
		visited = append(visited, e.ID())
		require.True(t, e.Destroy())
		require.False(t, e.Destroy())
		b.Ships.Get(e.ID() + 1).Destroy()
		b.ship(0, game.Ship{})
	}
	require.Equal(t, []replica.ID{1, 3, 5}, visited)
	require.Equal(t, 3, b.Ships.Len())
}

func TestBadSetups(t *testing.T) {
	for _, options := range []replica.Options{{Budget: 100}, {Budget: -1}, {Range: -1}, {Epoch: 1 << 15}, {Interval: time.Microsecond}, {MaxOwned: -1}} {
		_, err := game.NewAuthority(options)
		require.Error(t, err, "%+v", options)
	}
	_, err := replica.NewAuthority(nil, replica.Options{})
	require.ErrorIs(t, err, replica.ErrSchema)

	a := must(replica.NewAuthority(schema.MustParse("p.dusk", "protocol p\nkind Dot = 0 { x int }"), replica.Options{}))
	_, err = replica.NewTable[struct{ X int64 }](a, "Dot")
	require.EqualError(t, err, "replica: the kinds differ: struct { X int64 }.X can't hold Dot.x, which is int")
	_, err = replica.NewTable[int32](a, "Dot")
	require.ErrorIs(t, err, replica.ErrSchema)
	_, err = replica.NewTable[struct{ X int32 }](a, "Spot")
	require.ErrorIs(t, err, replica.ErrSchema)
	_, err = a.Join(replica.Nobody, replica.ViewerOptions{})
	require.ErrorIs(t, err, dusk.ErrRange)
	_, err = a.Join(1, replica.ViewerOptions{Budget: 10})
	require.ErrorIs(t, err, dusk.ErrTooLarge)
}

// A client can have a removal repeated for ever, by saying that each was lost.
func TestADeathOutOfSightIsNotTold(t *testing.T) {
	b := newBed(t, replica.Options{Range: 10})
	e := b.ship(0, game.Ship{})
	p := b.join()
	var deaths []bool
	p.Ships.OnLeave = func(_ *remoteShip, destroyed bool) { deaths = append(deaths, destroyed) }
	p.viewer.MoveTo(relevance.Point{})
	b.settle()

	e.Edit().X, p.losesUpdates = 99, true
	b.tick()
	e.Destroy()
	p.losesUpdates = false
	b.settle()
	require.Equal(t, []bool{false}, deaths)
}

func TestFollowingAnEntityBringsItUpToDate(t *testing.T) {
	b := newBed(t, replica.Options{})
	e := b.ship(0, game.Ship{})
	p := b.join()
	b.settle()
	e.Edit().Heat = 1 // below its threshold
	b.settle()
	p.viewer.Follow(e.ID())
	b.settle()
	require.EqualValues(t, 1, p.Ships.Get(e.ID()).Get().Heat)
}

func TestALargeFollowedEntityStarvesNoOther(t *testing.T) {
	type sign struct {
		Inputs int32
		Text   [700]byte
	}
	s := schema.MustParse("signs.dusk", "protocol signs\nkind Sign = 1 { inputs int; text bytes[700] }")
	world, mirror := must(replica.NewAuthority(s, replica.Options{})), must(replica.NewMirror(s, replica.MirrorOptions{}))
	signs, seen := must(replica.NewTable[sign](world, "Sign")), must(replica.NewView[sign](mirror, "Sign"))
	avatar, viewer := must(signs.Create(1, sign{})), must(world.Join(1, replica.ViewerOptions{}))
	viewer.Follow(avatar.ID())
	for range 3 {
		must(signs.Create(replica.Nobody, sign{Text: [700]byte{1}}))
	}
	for given := 1; given < 20; given++ {
		require.NoError(t, mirror.Input(dusk.Notify(99)))
		for range viewer.Inputs() {
			avatar.Edit().Inputs++
		}
		avatar.Edit().Text[0]++
		require.NoError(t, world.Tick(func(_ replica.Peer, m dusk.Message) { require.NoError(t, mirror.Receive(m)) }))
		report, _ := mirror.Flush()
		require.NoError(t, viewer.Receive(report))
		require.Equal(t, given, int(seen.Get(avatar.ID()).Get().Inputs)+len(slices.Collect(mirror.Pending())))
	}
	require.Equal(t, 4, seen.Len())
}
