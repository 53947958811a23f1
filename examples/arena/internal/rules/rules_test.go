package rules_test

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
)

// A table is a map: the rules need no more.
type table[T any] struct {
	lastID *int64
	rows   map[int64]T
}

func newTable[T any](lastID *int64) table[T] { return table[T]{lastID, map[int64]T{}} }

func (t table[T]) Create(_ int64, value T) int64 {
	*t.lastID++
	t.rows[*t.lastID] = value
	return *t.lastID
}

func (t table[T]) Get(id int64) (T, bool) {
	value, ok := t.rows[id]
	return value, ok
}

func (t table[T]) Set(id int64, value T) { t.rows[id] = value }

func (t table[T]) Destroy(id int64) bool {
	_, ok := t.rows[id]
	delete(t.rows, id)
	return ok
}

func (t table[T]) All() iter.Seq2[int64, T] {
	return func(yield func(int64, T) bool) {
		for _, id := range slices.Sorted(maps.Keys(t.rows)) {
			if value, ok := t.rows[id]; ok && !yield(id, value) {
				return
			}
		}
	}
}

type world struct {
	rules.World
	blasts []protocol.MsgBlast
	wins   int
}

func newWorld() *world {
	id := new(int64)
	w := &world{World: rules.World{
		Pilots: newTable[protocol.Pilot](id), Ships: newTable[protocol.Ship](id), Drones: newTable[protocol.Drone](id),
		Bolts: newTable[protocol.Bolt](id), Bombs: newTable[protocol.Bomb](id), Rand: rand.New(rand.NewPCG(1, 2)),
	}}
	w.Calls = rules.Calls{
		Kill: w.Kill,
		Win:  func(m protocol.MsgWin) { w.wins++; w.Win(m) },
		Blast: func(m protocol.MsgBlast) {
			w.blasts = append(w.blasts, m)
			w.Blast(m)
			for _, death := range m.Deaths {
				w.Kill(protocol.MsgKill(death))
			}
		},
	}
	return w
}

func (w *world) add(s protocol.Ship) (pilot, ship int64) {
	s.Pilot, s.Hull = w.Enter(1, "someone"), rules.FullHull
	return s.Pilot, w.Ships.Create(1, s)
}

func TestABombKillsAllInReachButTheShielded(t *testing.T) {
	w := newWorld()
	bomber, own := w.add(protocol.Ship{X: 1000, Y: 100})
	victim, near := w.add(protocol.Ship{X: 1000 + rules.BlastRadius, Y: 100})
	w.add(protocol.Ship{X: 999 - rules.BlastRadius, Y: 100})
	w.add(protocol.Ship{X: 1000, Y: 100, Shield: 10})
	drone := w.Drones.Create(0, protocol.Drone{X: 1000, Y: 200})
	w.Bombs.Create(0, protocol.Bomb{X: 1000, Y: 100, Pilot: bomber, Fuse: 1})
	w.Step()

	require.Len(t, w.blasts, 1)
	require.Equal(t, []protocol.Death{
		{Unit: drone, Killer: bomber, Points: 2},
		{Unit: own, Victim: bomber, Killer: bomber},
		{Unit: near, Victim: victim, Killer: bomber, Points: 10},
	}, w.blasts[0].Deaths)
	w.Kill(protocol.MsgKill(w.blasts[0].Deaths[2]))
	pilot, _ := w.Pilots.Get(bomber)
	require.EqualValues(t, 12, pilot.Score, "a death pays once")
}

func TestABombNeedsAFullCharge(t *testing.T) {
	w := newWorld()
	pilot, _ := w.add(protocol.Ship{X: 100, Y: 100, Charge: rules.FullCharge})
	w.Plant(pilot, rules.Vector{X: 100, Y: 100})
	w.Plant(pilot, rules.Vector{X: 100, Y: 100})
	require.Len(t, maps.Collect(w.Bombs.All()), 1)
}

func TestFlightStopsAtWallsAndPillars(t *testing.T) {
	for name, test := range map[string]struct {
		input protocol.Input
		want  rules.Vector
	}{
		"a wall":   {protocol.Input{X: -1}, rules.Vector{X: 18, Y: 1000}},
		"a pillar": {protocol.Input{X: 1}, rules.Vector{X: 420 - 55 - 18, Y: 1000}},
	} {
		ship := protocol.Ship{X: 200, Y: 1000}
		for range 100 {
			ship, _ = rules.Fly(ship, test.input)
		}
		require.Equal(t, test.want, rules.At(ship.X, ship.Y), name)
	}
}

func TestBotsFinishARoundInAFewMinutes(t *testing.T) {
	w := newWorld()
	w.AddBots(4)
	ticks := 0
	for ; w.wins == 0 && ticks < 30*300; ticks++ {
		w.Step()
	}
	t.Log(ticks/30, "seconds, and", len(w.blasts), "blasts")
	require.Equal(t, 1, w.wins)
	require.Greater(t, ticks, 30*40)
}
