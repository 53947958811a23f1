package relevance

import "math"

// A Point is a place in the world. Points on different layers are never in
// range of each other. A Point with an infinite or NaN coordinate is [Nowhere].
type Point struct {
	X, Y  float64
	Layer int // a map, a floor or a room

	everywhere bool
}

// Everywhere returns the Point that is in range of every other, on every
// layer, [Nowhere] included.
func Everywhere() Point { return Point{everywhere: true} }

// Nowhere returns a Point that is in range of [Everywhere] alone.
func Nowhere() Point { return Point{X: math.Inf(1)} }

// located reports whether p is neither everywhere nor nowhere.
func (p Point) located() bool {
	return !p.everywhere && math.Abs(p.X) <= math.MaxFloat64 && math.Abs(p.Y) <= math.MaxFloat64
}

// A Shape says how distance is measured.
type Shape uint8

const (
	Round  Shape = iota // in a straight line
	Square              // along the axis on which it is greater, as on a screen of tiles
)

// covers reports whether the offset (dx, dy) is no longer than reach.
func (s Shape) covers(dx, dy, reach float64) bool {
	if s == Square {
		return math.Abs(dx) <= reach && math.Abs(dy) <= reach
	}
	// The conversions forbid fused multiplication, so every processor agrees.
	return float64(dx*dx)+float64(dy*dy) <= reach*reach
}

// within reports whether a and b are no more than reach apart.
func (s Shape) within(a, b Point, reach float64) bool {
	if a.everywhere || b.everywhere {
		return true
	}
	return a.Layer == b.Layer && s.covers(a.X-b.X, a.Y-b.Y, reach) && a.located() && b.located()
}
