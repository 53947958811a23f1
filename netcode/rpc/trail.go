package rpc

import (
	"errors"
	"fmt"
	"math"
)

// ErrFar is the cause of the error from [Trail.Check].
var ErrFar = errors.New("rpc: the player hasn't been there lately")

// A Position is a place in the game's own units. A flat game leaves Z zero.
type Position struct{ X, Y, Z float64 }

func (p Position) minus(q Position) Position { return Position{p.X - q.X, p.Y - q.Y, p.Z - q.Z} }
func (p Position) dot(q Position) float64    { return p.X*q.X + p.Y*q.Y + p.Z*q.Z }

// A Trail is the path that a player has lately taken, as the authority has it. A request
// is some ticks old when it arrives, so the position in it is checked against the whole path.
type Trail struct {
	points []Position // a ring, once it is full
	oldest int
}

// NewTrail returns a trail that keeps this many positions, and at least one: the ticks
// in the longest lag that the game allows for.
func NewTrail(length int) *Trail { return &Trail{points: make([]Position, 0, max(length, 1))} }

// Add extends the trail to p. Call it each tick, whether or not the player has moved.
func (t *Trail) Add(p Position) {
	if len(t.points) < cap(t.points) {
		t.points = append(t.points, p)
		return
	}
	t.points[t.oldest] = p
	t.oldest = (t.oldest + 1) % len(t.points)
}

// Reset forgets the trail. Call it at a teleport, whose line the player never walked.
func (t *Trail) Reset() { t.points, t.oldest = t.points[:0], 0 }

// Check returns the place on the trail that is nearest to the claimed one, for the
// authority to use instead. If that is more than slack away, the trail is empty or the
// claim isn't finite, the error wraps [ErrFar].
func (t *Trail) Check(claimed Position, slack float64) (Position, error) {
	var nearest Position
	least := math.Inf(1)
	for i := range t.points {
		p := nearestBetween(t.at(max(i-1, 0)), t.at(i), claimed)
		if gap := p.minus(claimed); gap.dot(gap) < least {
			nearest, least = p, gap.dot(gap)
		}
	}
	if distance := math.Sqrt(least); !(distance <= slack) || math.IsInf(distance, 1) {
		return nearest, fmt.Errorf("%w: it is %.3g away, and %.3g is allowed", ErrFar, distance, slack)
	}
	return nearest, nil
}

func (t *Trail) at(i int) Position { return t.points[(t.oldest+i)%len(t.points)] }

// nearestBetween returns the point of the line from a to b that is nearest to p.
func nearestBetween(a, b, p Position) Position {
	line := b.minus(a)
	switch along := p.minus(a).dot(line) / line.dot(line); {
	case along >= 1:
		return b
	case along > 0:
		return Position{a.X + along*line.X, a.Y + along*line.Y, a.Z + along*line.Z}
	}
	return a // also where a and b are one point, and along is NaN
}
