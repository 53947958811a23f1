package rules

import "github.com/duskmsg/duskmsg/examples/arena/internal/protocol"

const (
	damage = 2 // of a bolt or a drone

	dronePoints = 1
	shipPoints  = 5
	bombBonus   = 2 // times the points
)

// Plant drops a pilot's bomb, if it is charged.
func (w *World) Plant(pilot int64, at Vector) {
	if id, s, ok := w.ShipOf(pilot); ok && s.Charge == FullCharge {
		s.Charge = 0
		w.Ships.Set(id, s)
		x, y := at.rounded()
		w.Bombs.Create(0, protocol.Bomb{X: x, Y: y, Pilot: pilot, Fuse: Fuse})
	}
}

// Blast removes a bomb. Each of its deaths is a Kill of its own.
func (w *World) Blast(blast protocol.MsgBlast) { w.Bombs.Destroy(blast.Bomb) }

// Kill removes a unit and pays its killer, unless it has gone already.
func (w *World) Kill(death protocol.MsgKill) {
	if !w.Drones.Destroy(death.Unit) && !w.Ships.Destroy(death.Unit) {
		return
	}
	if p, ok := w.Pilots.Get(death.Victim); ok {
		p.Wait = respawnTime
		w.Pilots.Set(death.Victim, p)
	}
	if p, ok := w.Pilots.Get(death.Killer); ok {
		p.Score = min(p.Score+death.Points, Goal)
		w.Pilots.Set(death.Killer, p)
	}
}

func (w *World) burnFuses() {
	for id, b := range w.Bombs.All() {
		b.Fuse--
		if b.Fuse > 0 {
			w.Bombs.Set(id, b)
			continue
		}
		w.Calls.Blast(protocol.MsgBlast{Bomb: id, At: protocol.Spot{X: b.X, Y: b.Y}, Pilot: b.Pilot, Deaths: w.caughtBy(b)})
	}
}

// caughtBy returns the units in a bomb's reach. Its own pilot's ship is no exception.
func (w *World) caughtBy(b protocol.Bomb) (deaths []protocol.Death) {
	within := func(x, y float32) bool { return At(x, y).Distance(At(b.X, b.Y)) <= BlastRadius }
	for id, d := range w.Drones.All() {
		if within(d.X, d.Y) {
			deaths = append(deaths, protocol.Death{Unit: id, Killer: b.Pilot, Points: dronePoints * bombBonus})
		}
	}
	for id, s := range w.Ships.All() {
		if within(s.X, s.Y) && s.Shield == 0 && !w.allied(s.Pilot, b.Pilot) {
			death := protocol.Death{Unit: id, Victim: s.Pilot, Killer: b.Pilot}
			if s.Pilot != b.Pilot {
				death.Points = shipPoints * bombBonus
			}
			deaths = append(deaths, death)
		}
	}
	return deaths
}

func (w *World) moveBolts() {
	for id, b := range w.Bolts.All() {
		if b, flying := Travel(b); flying && !w.strike(b) {
			w.Bolts.Set(id, b)
		} else {
			w.Bolts.Destroy(id)
		}
	}
}

// strike reports whether a bolt has hit something.
func (w *World) strike(b protocol.Bolt) bool {
	for id, d := range w.Drones.All() {
		if Hits(b, At(d.X, d.Y)) {
			w.Calls.Kill(protocol.MsgKill{Unit: id, Killer: b.Pilot, Points: dronePoints})
			return true
		}
	}
	for id, s := range w.Ships.All() {
		if s.Pilot != b.Pilot && Hits(b, At(s.X, s.Y)) && !w.allied(s.Pilot, b.Pilot) {
			w.hurt(id, b.Pilot)
			return true
		}
	}
	return false
}

func (w *World) hurt(ship, by int64) {
	switch s, _ := w.Ships.Get(ship); {
	case s.Shield > 0:
	case s.Hull > damage:
		s.Hull -= damage
		w.Ships.Set(ship, s)
	default:
		w.Calls.Kill(protocol.MsgKill{Unit: ship, Victim: s.Pilot, Killer: by, Points: shipPoints})
	}
}
