package world

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
)

// Headings are the four ways to step, as MSG_MOVE spells them.
const Headings = "nsew"

// A Point is a square of the map. The top left one is 0, 0.
type Point struct{ X, Y int }

// Step returns the square next to p, by one of the [Headings].
func (p Point) Step(heading byte) Point {
	dx, dy := dialect.Heading(heading)
	return Point{p.X + dx, p.Y + dy}
}

// Distance counts a diagonal as 1, so the squares within some distance make a square.
func (p Point) Distance(q Point) int { return max(p.X-q.X, q.X-p.X, p.Y-q.Y, q.Y-p.Y) }

func (p Point) String() string { return fmt.Sprintf("%d, %d", p.X, p.Y) }

// A Router finds ways across a world. It reuses its memory, so it is for one goroutine.
type Router struct {
	world   *World
	entered []byte  // for each square that has been reached, the heading that did it
	reached []Point // in order of distance
}

// NewRouter returns a Router for w.
func NewRouter(w *World) *Router { return &Router{world: w, entered: make([]byte, len(w.tiles))} }

// Route returns the fewest steps that lead from one square to within some distance
// of another. It gives up after looking at limit squares.
func (r *Router) Route(from, to Point, within, limit int) (steps []byte, ok bool) {
	w := r.world
	for _, p := range r.reached {
		r.entered[w.index(p)] = 0
	}
	r.reached = append(r.reached[:0], from)
	for i := 0; i < min(len(r.reached), limit); i++ {
		at := r.reached[i]
		if at.Distance(to) <= within {
			return r.retrace(from, at), true
		}
		for _, heading := range []byte(Headings) {
			if next := at.Step(heading); w.Open(next) && r.entered[w.index(next)] == 0 {
				r.entered[w.index(next)] = heading
				r.reached = append(r.reached, next)
			}
		}
	}
	return nil, false
}

func (r *Router) retrace(from, at Point) (steps []byte) {
	for at != from {
		heading := r.entered[r.world.index(at)]
		steps = append(steps, heading)
		dx, dy := dialect.Heading(heading)
		at = Point{at.X - dx, at.Y - dy}
	}
	slices.Reverse(steps)
	return steps
}
