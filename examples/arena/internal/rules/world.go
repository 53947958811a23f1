// Package rules is the game itself. It has no networking: it keeps its state in tables
// and announces what happens by calls, and doesn't know who else hears of either.
package rules

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
)

// What a player is told of the rules. Times are in ticks.
const (
	Tick = time.Second / 30

	Sight       = 760
	Goal        = 150
	FullHull    = 10
	FullCharge  = 150
	Fuse        = 40
	BlastRadius = 200
)

const (
	respawnTime = 60
	shieldTime  = 60
)

// A Table holds the entities of one kind. Ids are above 0, and unique among all kinds.
type Table[T any] interface {
	// Create adds an entity that belongs to a player, or with 0 to none. It
	// returns 0 for a value that the schema doesn't allow.
	Create(player int64, value T) (id int64)
	Get(id int64) (T, bool)
	Set(id int64, value T)
	// Destroy reports whether the entity was there.
	Destroy(id int64) bool
	// All yields the entities that are there at its start, unless they have gone since.
	All() iter.Seq2[int64, T]
}

// Calls are how a World announces things. Each must end up in the World's own method
// of that name, and a Blast also in a Kill for each of its deaths.
type Calls struct {
	Kill  func(protocol.MsgKill)
	Blast func(protocol.MsgBlast)
	Win   func(protocol.MsgWin)
}

// A World is the whole game. All its state but a mode's is in the tables, so
// whoever has those can go on with it.
type World struct {
	Pilots Table[protocol.Pilot]
	Ships  Table[protocol.Ship]
	Drones Table[protocol.Drone]
	Bolts  Table[protocol.Bolt]
	Bombs  Table[protocol.Bomb]

	Calls Calls
	Rand  *rand.Rand
	Mode  Mode // nil for the usual game, of all against all

	ticks int64 // only varies where things wander
}

// Step moves everything on by a tick, but the players' ships: see [World.Steer].
func (w *World) Step() {
	w.ticks++
	w.launchShips()
	w.rechargeShips()
	w.flyBots()
	if w.Mode == nil {
		w.spawnDrones()
	}
	w.moveDrones()
	w.moveBolts()
	w.burnFuses()
	if w.Mode != nil {
		w.Mode.Step()
		return
	}
	for id, p := range w.Pilots.All() {
		if p.Score >= Goal {
			w.Calls.Win(protocol.MsgWin{Value: id})
		}
	}
}

// Enter adds a pilot, whose ship comes with the next Step. A name that is taken gets a
// number. It returns 0 if the name is too long.
func (w *World) Enter(player int64, name string) (pilot int64) {
	return w.Pilots.Create(player, protocol.Pilot{Name: w.freeName(name), Player: player, Hue: w.newHue(player)})
}

// newHue returns the hue of a new pilot's team or, without teams, one that is free.
func (w *World) newHue(player int64) int16 {
	if w.Mode != nil {
		return w.Mode.Team()
	}
	taken := map[int16]bool{}
	for _, p := range w.Pilots.All() {
		taken[p.Hue] = true
	}
	hues := []int16{185, 55, 310, 160, 85, 220, 25, 275, 120} // red is the drones'
	if player == 0 {
		slices.Reverse(hues)
	}
	hues = slices.DeleteFunc(hues, func(hue int16) bool { return taken[hue] })
	return append(hues, int16(w.Rand.IntN(300)))[0]
}

// freeName returns the first of "name", "name 2", "name 3"… that no pilot has. Spaces
// are tidied, since a page doesn't show the difference.
func (w *World) freeName(name string) string {
	taken := map[string]bool{}
	for _, p := range w.Pilots.All() {
		taken[p.Name] = true
	}
	name = strings.Join(strings.Fields(name), " ")
	free := name
	for number := 2; taken[free]; number++ {
		free = fmt.Sprint(name, " ", number)
	}
	return free
}

// Exit removes a pilot and its ship.
func (w *World) Exit(pilot int64) {
	if id, _, ok := w.ShipOf(pilot); ok {
		w.Ships.Destroy(id)
	}
	w.Pilots.Destroy(pilot)
}

// ShipOf returns a pilot's ship, if it has one just now.
func (w *World) ShipOf(pilot int64) (id int64, s protocol.Ship, ok bool) {
	for id, s := range w.Ships.All() {
		if s.Pilot == pilot {
			return id, s, true
		}
	}
	return 0, s, false
}

// Steer moves a pilot's ship by one tick of input.
func (w *World) Steer(pilot int64, in protocol.Input) {
	if id, s, ok := w.ShipOf(pilot); ok {
		s, fired := Fly(s, in)
		w.Ships.Set(id, s)
		if fired {
			w.Bolts.Create(0, Shoot(s))
		}
	}
}

// Win ends a round.
func (w *World) Win(protocol.MsgWin) {
	for id, p := range w.Pilots.All() {
		p.Score = 0
		w.Pilots.Set(id, p)
	}
}

func (w *World) launchShips() {
	for id, p := range w.Pilots.All() {
		if p.Wait > 0 {
			p.Wait--
			w.Pilots.Set(id, p)
		} else if _, _, flying := w.ShipOf(id); !flying {
			x, y := w.start(id).rounded()
			w.Ships.Create(p.Player, protocol.Ship{X: x, Y: y, Pilot: id, Hull: FullHull, Shield: shieldTime, Charge: FullCharge})
		}
	}
}

func (w *World) start(pilot int64) Vector {
	if w.Mode != nil {
		return confine(w.Mode.Start(pilot), shipRadius)
	}
	return w.quietPlace()
}

func (w *World) rechargeShips() {
	const repairTime = 60
	for id, s := range w.Ships.All() {
		s.Shield = max(s.Shield-1, 0)
		s.Charge = min(s.Charge+1, FullCharge)
		if w.ticks%repairTime == 0 {
			s.Hull = min(s.Hull+1, FullHull)
		}
		w.Ships.Set(id, s)
	}
}

// quietPlace returns the furthest from any ship of a few random places.
func (w *World) quietPlace() (best Vector) {
	most := -1.0
	for range 4 {
		p := confine(Vector{w.Rand.Float64() * Width, w.Rand.Float64() * Height}, 60)
		if _, distance := w.nearestShip(p, 0); distance > most {
			best, most = p, distance
		}
	}
	return best
}

// nearestShip leaves out one pilot's, its allies', and any with a shield.
// With none, the distance is beyond the field.
func (w *World) nearestShip(p Vector, except int64) (id int64, distance float64) {
	distance = Width + Height
	for other, s := range w.Ships.All() {
		if d := p.Distance(At(s.X, s.Y)); d < distance && s.Pilot != except && s.Shield == 0 && !w.allied(s.Pilot, except) {
			id, distance = other, d
		}
	}
	return id, distance
}
