package rules

import (
	"fmt"
	"math"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
)

// AddBots adds pilots that fly themselves.
func (w *World) AddBots(count int) {
	for i := range count {
		w.Enter(0, fmt.Sprint("Bot ", i+1))
	}
}

func (w *World) flyBots() {
	for _, s := range w.Ships.All() {
		if p, _ := w.Pilots.Get(s.Pilot); p.Player == 0 {
			w.flyBot(s)
		}
	}
}

// flyBot circles the nearest unit, shoots at it none too well, and bombs a crowd.
// In a mode it shoots as it goes where that sends it.
func (w *World) flyBot(s protocol.Ship) {
	const reach, standoff, crowd = 460, 260, 4
	at := At(s.X, s.Y)
	prey, distance := w.nearestShip(at, s.Pilot)
	enemy, _ := w.Ships.Get(prey)
	target := At(enemy.X, enemy.Y)
	near := 0
	for _, d := range w.Drones.All() {
		gap := at.Distance(At(d.X, d.Y))
		if gap < distance {
			target, distance = At(d.X, d.Y), gap
		}
		if gap < standoff {
			near++
		}
	}

	way := w.waypoint(s.Pilot).Minus(at).sized(1)
	aim := way
	if distance < reach {
		aim = target.Minus(at).sized(1)
		way = aim.Times((distance - standoff) / 100).Plus(Vector{-aim.Y, aim.X}).Plus(way.Times(0.5))
	}
	if w.Mode != nil {
		way = Course(at, w.Mode.Destination(s.Pilot))
		if distance >= reach {
			aim = way
		}
	}
	for _, b := range w.Bombs.All() {
		if at.Distance(At(b.X, b.Y)) < BlastRadius+40 && b.Fuse < Fuse-5 {
			way = way.Plus(at.Minus(At(b.X, b.Y)).sized(4))
		}
	}

	wobble := float64(w.ticks)/9 + float64(s.Pilot%100)
	way = way.sized(1.3)
	w.Steer(s.Pilot, protocol.Input{
		X: int8(math.Round(way.X)), Y: int8(math.Round(way.Y)),
		Angle: Angle(math.Atan2(aim.Y, aim.X)*180/math.Pi + 16*math.Sin(wobble)),
		Fire:  distance < reach && math.Sin(wobble/2) > 0.3,
	})
	if near >= crowd {
		w.Plant(s.Pilot, at)
	}
}
