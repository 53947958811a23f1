package rules

import "math"

// The size of the field, as in arena.dusk.
const (
	Width  = 2800
	Height = 2000
)

// A Pillar stops ships, drones and bolts, but not a blast.
type Pillar struct {
	At     Vector
	Radius float64
}

// Pillars is all of them.
var Pillars = []Pillar{
	{Vector{1400, 1000}, 130},
	{Vector{950, 680}, 70}, {Vector{1850, 680}, 70}, {Vector{950, 1320}, 70}, {Vector{1850, 1320}, 70},
	{Vector{430, 400}, 100}, {Vector{2370, 400}, 100}, {Vector{430, 1600}, 100}, {Vector{2370, 1600}, 100},
	{Vector{1400, 320}, 55}, {Vector{1400, 1680}, 55}, {Vector{420, 1000}, 55}, {Vector{2380, 1000}, 55},
}

// A Vector is a place, or a way from one place to another.
type Vector struct{ X, Y float64 }

// At returns an entity's position as a Vector.
func At(x, y float32) Vector { return Vector{float64(x), float64(y)} }

// Plus returns v + w.
func (v Vector) Plus(w Vector) Vector { return Vector{v.X + w.X, v.Y + w.Y} }

// Minus returns v - w.
func (v Vector) Minus(w Vector) Vector { return Vector{v.X - w.X, v.Y - w.Y} }

// Times returns v, scaled.
func (v Vector) Times(k float64) Vector { return Vector{v.X * k, v.Y * k} }

// Distance returns how far v is from w.
func (v Vector) Distance(w Vector) float64 { return v.Minus(w).length() }

func (v Vector) dot(w Vector) float64 { return v.X*w.X + v.Y*w.Y }

func (v Vector) length() float64 { return math.Sqrt(v.X*v.X + v.Y*v.Y) }

// sized returns a vector of this length in v's direction. Zero stays zero.
func (v Vector) sized(length float64) Vector {
	if v == (Vector{}) {
		return v
	}
	return v.Times(length / v.length())
}

// rounded returns v in the schema's steps.
func (v Vector) rounded() (x, y float32) {
	return float32(math.Round(v.X*4) / 4), float32(math.Round(v.Y*4) / 4)
}

func heading(degrees float32) Vector {
	y, x := math.Sincos(float64(degrees) * math.Pi / 180)
	return Vector{x, y}
}

// Angle returns any number of degrees as a whole one from 0 to 359.
func Angle(degrees float64) float32 {
	return float32(math.Mod(math.Mod(math.Round(degrees), 360)+360, 360))
}

// confine returns the nearest place to p where a body of this radius has room.
func confine(p Vector, radius float64) Vector {
	for _, pillar := range Pillars {
		if away := p.Minus(pillar.At); away.length() < pillar.Radius+radius {
			p = pillar.At.Plus(away.sized(pillar.Radius + radius))
		}
	}
	return Vector{min(max(p.X, radius), Width-radius), min(max(p.Y, radius), Height-radius)}
}
