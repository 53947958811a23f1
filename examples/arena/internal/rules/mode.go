package rules

// A Mode changes what a [World] is played for. A world that has one has no drones, and
// leaves it to the mode to end a round.
type Mode interface {
	// Step runs at the end of each [World.Step].
	Step()
	// Team returns the hue for a new pilot. Pilots of one hue can't hurt each other.
	Team() (hue int16)
	// Start returns where a pilot's next ship appears.
	Start(pilot int64) Vector
	// Destination returns where a bot should fly. It fights what it meets on the way.
	Destination(pilot int64) Vector
}

// allied reports whether two different pilots are in one team.
func (w *World) allied(a, b int64) bool {
	if w.Mode == nil || a == b {
		return false
	}
	first, firstHere := w.Pilots.Get(a)
	second, secondHere := w.Pilots.Get(b)
	return firstHere && secondHere && first.Hue == second.Hue
}

// Course returns the direction in which to fly from one place to another, with a length
// of 1. It leads round a pillar that is in the way.
func Course(from, to Vector) Vector {
	const lookAhead, clearance = 110, 2 * shipRadius
	way := to.Minus(from).sized(1)
	side := Vector{-way.Y, way.X}
	for _, pillar := range Pillars {
		offset := pillar.At.Minus(from)
		ahead := offset.dot(way)
		aside := offset.dot(side)
		near := ahead > 0 && ahead < min(pillar.Radius+lookAhead, from.Distance(to))
		if !near || max(aside, -aside) > pillar.Radius+clearance {
			continue
		}
		tangent := Vector{-offset.Y, offset.X}.sized(1)
		if aside > 0 {
			return tangent.Times(-1)
		}
		return tangent
	}
	return way
}
