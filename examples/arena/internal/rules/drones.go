package rules

import (
	"math/rand/v2"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
)

const (
	maxDrones = 64
	packSize  = 8
	packEvery = 45

	droneSpeed      = 5.5
	droneChaseRange = 520
)

// spawnDrones fills a thin field at once, and then adds a pack now and then.
func (w *World) spawnDrones() {
	count := 0
	for range w.Drones.All() {
		count++
	}
	if count+packSize > maxDrones || count >= maxDrones/2 && w.ticks%packEvery != 0 {
		return
	}
	nest := w.quietPlace()
	for i := range packSize {
		x, y := confine(nest.Plus(heading(float32(i*360/packSize)).Times(45)), droneRadius).rounded()
		w.Drones.Create(0, protocol.Drone{X: x, Y: y})
	}
}

// moveDrones has them drift in packs, and ram any ship that comes near.
func (w *World) moveDrones() {
	var swarm []Vector
	for _, d := range w.Drones.All() {
		swarm = append(swarm, At(d.X, d.Y))
	}
	for id, d := range w.Drones.All() {
		at := At(d.X, d.Y)
		way := w.waypoint(id / packSize).Minus(at).sized(droneSpeed / 3)
		if prey, distance := w.nearestShip(at, 0); distance < shipRadius+droneRadius {
			w.Calls.Kill(protocol.MsgKill{Unit: id})
			w.hurt(prey, 0)
			continue
		} else if s, _ := w.Ships.Get(prey); distance < droneChaseRange {
			way = At(s.X, s.Y).Minus(at).sized(droneSpeed)
		}
		for _, other := range swarm {
			if crowding := 3*droneRadius - at.Distance(other); crowding > 0 {
				way = way.Plus(at.Minus(other).sized(crowding / 5))
			}
		}
		d.X, d.Y = confine(at.Plus(way), droneRadius).rounded()
		w.Drones.Set(id, d)
	}
}

// waypoint returns where something with nothing to do is heading, which changes now and then.
func (w *World) waypoint(key int64) Vector {
	const patience = 240
	dice := rand.New(rand.NewPCG(uint64(key), uint64(w.ticks/patience)))
	return Vector{dice.Float64() * Width, dice.Float64() * Height}
}
