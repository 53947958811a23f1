package rules

import "github.com/duskmsg/duskmsg/examples/arena/internal/protocol"

const (
	shipRadius  = 18
	droneRadius = 14

	thrust     = 2.5
	drag       = 0.2
	reloadTime = 6
	boltSpeed  = 28

	// TopSpeed is more than a ship can fly in a tick: thrust over drag, and some for rounding.
	TopSpeed = thrust/drag + 1

	// BoltLife is how many ticks a bolt lasts.
	BoltLife = 22
)

// Fly returns a ship after one tick of input, and whether it has fired. It depends on
// nothing else, so a player can run it ahead of the authority.
func Fly(s protocol.Ship, in protocol.Input) (_ protocol.Ship, fired bool) {
	speed := At(s.Vx, s.Vy)
	speed = speed.Minus(speed.sized(min(max(speed.length()*drag, 0.5), speed.length())))
	s.Vx, s.Vy = speed.Plus(Vector{float64(in.X), float64(in.Y)}.sized(thrust)).rounded()
	s.X, s.Y = confine(At(s.X+s.Vx, s.Y+s.Vy), shipRadius).rounded()
	s.Angle = in.Angle

	s.Reload = max(s.Reload-1, 0)
	fired = in.Fire && s.Reload == 0
	if fired {
		s.Reload = reloadTime
	}
	return s, fired
}

// Shoot returns the bolt that a ship fires.
func Shoot(s protocol.Ship) protocol.Bolt {
	return protocol.Bolt{X: s.X, Y: s.Y, Angle: s.Angle, Pilot: s.Pilot, Life: BoltLife}
}

// Travel returns a bolt a tick later, and whether it is still in flight.
func Travel(b protocol.Bolt) (_ protocol.Bolt, flying bool) {
	to := At(b.X, b.Y).Plus(heading(b.Angle).Times(boltSpeed))
	b.X, b.Y = to.rounded()
	b.Life--
	return b, b.Life > 0 && confine(to, 0) == to
}

// Hits reports whether a bolt touches a unit at p. Its reach is most of a tick's
// travel, so that it can't pass through one.
func Hits(b protocol.Bolt, p Vector) bool { return At(b.X, b.Y).Distance(p) < 24 }
