package relevance_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/stretchr/testify/require"
)

type (
	options = relevance.Options[int, int]
	change  = relevance.Change[int, int]
	point   = relevance.Point
)

func newIndex(t testing.TB, o options) *relevance.Index[int, int] {
	x, err := relevance.New(o)
	require.NoError(t, err)
	return x
}

func TestRange(t *testing.T) {
	square := options{Range: 5, Shape: relevance.Square}
	inf := math.Inf(1)
	for name, tt := range map[string]struct {
		options        options
		viewer, entity point
		sees           bool
	}{
		"on the circle":          {options{Range: 5}, point{}, point{X: -3, Y: 4}, true},
		"outside the circle":     {options{Range: 5}, point{}, point{X: 4, Y: 4}, false},
		"in the square's corner": {square, point{}, point{X: 5, Y: -5}, true},
		"outside the square":     {square, point{}, point{X: 6}, false},
		"in the margin":          {options{Range: 5, Margin: 5}, point{}, point{X: 6}, false},
		"on another layer":       {square, point{}, point{Layer: 1}, false},
		"no range, same place":   {options{}, point{X: 2}, point{X: 2}, true},
		"endless range":          {options{Range: inf}, point{X: -1e300}, point{X: 1e300}, true},
		"far from the origin":    {square, point{X: 1e15}, point{X: 1e15 + 5}, true},
		"NaN":                    {options{Range: inf}, point{}, point{Y: math.NaN()}, false},
		"both nowhere":           {options{Range: inf}, relevance.Nowhere(), relevance.Nowhere(), false},
		"entity everywhere":      {square, relevance.Nowhere(), relevance.Everywhere(), true},
		"viewer everywhere":      {square, relevance.Everywhere(), point{X: 99, Layer: 3}, true},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndex(t, tt.options)
			x.Watch(1, tt.viewer)
			x.Place(2, tt.entity)
			x.Update()
			require.Equal(t, tt.sees, x.Sees(1, 2))
		})
	}
}

func TestBadOptions(t *testing.T) {
	for _, o := range []options{{Range: -1}, {Margin: -1}, {Range: math.NaN()}, {Shape: 2}} {
		_, err := relevance.New(o)
		require.Error(t, err)
	}
}

func TestHoveringAtTheEdgeDoesNotFlicker(t *testing.T) {
	x := newIndex(t, options{Range: 10, Margin: 2})
	x.Watch(1, point{})
	var changes []change
	for i := range 1000 {
		x.Place(2, point{X: 10.5 + 1.5*math.Sin(float64(i))})
		changes = append(changes, x.Update()...)
	}
	require.Equal(t, []change{{Viewer: 1, Entity: 2, Entered: true}}, changes)
}

// A model says who sees what by looking at every pair.
type model struct {
	options           options
	viewers, entities map[int]point
	pins, sight       map[[2]int]bool
}

func (m *model) update() {
	next := map[[2]int]bool{}
	for v, from := range m.viewers {
		for e, at := range m.entities {
			pair := [2]int{v, e}
			reach := m.options.Range
			if m.sight[pair] {
				reach += m.options.Margin
			}
			dx, dy := math.Abs(from.X-at.X), math.Abs(from.Y-at.Y)
			near := dx*dx+dy*dy <= reach*reach
			if m.options.Shape == relevance.Square {
				near = dx <= reach && dy <= reach
			}
			near = near && from.Layer == at.Layer || from == relevance.Everywhere() || at == relevance.Everywhere()
			if m.pins[pair] || near && m.options.Filter(v, e) {
				next[pair] = true
			}
		}
	}
	m.sight = next
}

func forget(side, key int, sets ...map[[2]int]bool) {
	for _, set := range sets {
		maps.DeleteFunc(set, func(pair [2]int, _ bool) bool { return pair[side] == key })
	}
}

func TestAgainstEveryPair(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		hidden, told := map[[2]int]bool{}, map[[2]int]bool{}
		m := model{
			options: options{Range: 6, Margin: 2, Shape: relevance.Shape(seed % 2), Filter: func(v, e int) bool { return !hidden[[2]int{v, e}] }},
			viewers: map[int]point{}, entities: map[int]point{}, pins: map[[2]int]bool{},
		}
		x := newIndex(t, m.options)
		somewhere := func() point {
			if n := r.IntN(30); n < 2 {
				return []point{relevance.Everywhere(), relevance.Nowhere()}[n]
			}
			return point{X: float64(r.IntN(30) - 15), Y: float64(r.IntN(30) - 15), Layer: r.IntN(2)}
		}
		for range 1000 {
			for range r.IntN(20) {
				v, e := r.IntN(8), r.IntN(25)
				pair := [2]int{v, e}
				switch r.IntN(14) {
				case 0:
					x.Remove(e)
					delete(m.entities, e)
					forget(1, e, m.pins, m.sight)
				case 1:
					x.Unwatch(v)
					delete(m.viewers, v)
					forget(0, v, m.pins, m.sight, told)
				case 2:
					x.Pin(v, e)
					_, hasViewer := m.viewers[v]
					_, hasEntity := m.entities[e]
					m.pins[pair] = hasViewer && hasEntity
				case 3:
					x.Unpin(v, e)
					delete(m.pins, pair)
				case 4:
					hidden[pair] = !hidden[pair]
					x.Recheck(e)
				case 5:
					hidden[pair] = !hidden[pair]
					x.RecheckViewer(v)
				case 6, 7, 8:
					m.viewers[v] = somewhere()
					x.Watch(v, m.viewers[v])
				default:
					m.entities[e] = somewhere()
					x.Place(e, m.entities[e])
				}
			}
			m.update()
			for _, c := range x.Update() {
				pair := [2]int{c.Viewer, c.Entity}
				require.NotEqual(t, c.Entered, told[pair], "told twice: %v", c)
				told[pair] = true
				if !c.Entered {
					delete(told, pair)
				}
			}
			byViewer, byEntity := map[[2]int]bool{}, map[[2]int]bool{}
			for key := range 25 {
				for e := range x.Visible(key) {
					byViewer[[2]int{key, e}] = x.Sees(key, e)
				}
				for _, v := range slices.Collect(x.Viewers(key)) {
					byEntity[[2]int{v, key}] = true
				}
			}
			require.Equal(t, m.sight, told)
			require.Equal(t, m.sight, byViewer)
			require.Equal(t, m.sight, byEntity)
		}
	}
}

func TestOnlyWhatMovedIsLookedAt(t *testing.T) {
	asked := 0
	x := newIndex(t, options{Range: 1, Filter: func(int, int) bool { asked++; return true }})
	for i := range 1000 {
		x.Watch(i, point{X: float64(10 * i)})
		x.Place(i, point{X: float64(10 * i)})
	}
	x.Update()
	asked = 0
	x.Place(7, point{X: 70.5})
	x.Place(8, point{X: 80})
	require.Empty(t, x.Update())
	require.Equal(t, 1, asked)
}

// A thousand viewers see about a hundred entities each. A thousand entities
// and a hundred viewers move.
func BenchmarkUpdate(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("entities=", n), func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 2))
			side := math.Sqrt(float64(n))
			x := newIndex(b, options{Range: math.Sqrt(100 / math.Pi), Margin: 0.5})
			at := make([]point, n)
			for i := range at {
				at[i] = point{X: r.Float64() * side, Y: r.Float64() * side}
				x.Place(i, at[i])
				if i < 1000 {
					x.Watch(i, at[i])
				}
			}
			x.Update()
			for b.Loop() {
				for i := 900; i < 1900; i++ {
					at[i].X += r.Float64()*0.2 - 0.1
					at[i].Y += r.Float64()*0.2 - 0.1
					x.Place(i, at[i])
					if i < 1000 {
						x.Watch(i, at[i])
					}
				}
				x.Update()
			}
		})
	}
}
