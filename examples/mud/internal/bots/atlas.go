package bots

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
)

// An atlas finds routes for all the bots.
type atlas struct {
	world  *world.World
	mu     sync.Mutex
	router *world.Router
}

func newAtlas(w *world.World) *atlas { return &atlas{world: w, router: world.NewRouter(w)} }

func (a *atlas) route(from, to world.Point) []byte {
	if !a.world.Open(from) || !a.world.Open(to) {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	steps, _ := a.router.Route(from, to, 0, math.MaxInt)
	return steps
}

// homes scatters n places over all that can be reached, the farthest first. Bots that
// log in in that order are spread over the world by the time that the last is in.
func (a *atlas) homes(n int) []world.Point {
	w := a.world
	dice := rand.New(rand.NewPCG(1, 2))
	homes := slices.Repeat([]world.Point{w.Start}, n)
	walk := make(map[world.Point]int)
	for i := range homes {
		for range 100 {
			p := world.Point{X: dice.IntN(w.Width), Y: dice.IntN(w.Height)}
			if steps := len(a.route(w.Start, p)); steps > 0 {
				homes[i], walk[p] = p, steps
				break
			}
		}
	}
	slices.SortStableFunc(homes, func(p, q world.Point) int { return walk[q] - walk[p] })
	return homes
}
