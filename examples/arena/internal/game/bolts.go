package game

import (
	"slices"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/netcode/replica"
)

// A bolt is one that a player flies for itself, for show: its own from the moment it
// fires, and another's from the moment it hears of it. The authority's do the damage.
type bolt struct {
	protocol.Bolt
	id    replica.ID // 0 for the player's own
	drawn stride
}

func (p *player) addBolt(e *replica.Remote[protocol.Bolt]) {
	if b := e.Get(); !p.isOwn(b.Pilot) {
		b.Life = rules.BoltLife
		p.bolts = append(p.bolts, bolt{b, e.ID(), stride{rules.At(b.X, b.Y), rules.At(b.X, b.Y)}})
	}
}

func (p *player) removeBolt(e *replica.Remote[protocol.Bolt], _ bool) {
	p.bolts = slices.DeleteFunc(p.bolts, func(b bolt) bool { return b.id == e.ID() })
}

func (p *player) moveBolts() {
	flying := p.bolts[:0]
	for _, b := range p.bolts {
		if moved, ok := rules.Travel(b.Bolt); ok && (b.id != 0 || !p.seemsToHit(b.Bolt)) {
			flying = append(flying, bolt{moved, b.id, stride{rules.At(b.X, b.Y), rules.At(moved.X, moved.Y)}})
		}
	}
	p.bolts = flying
}

func (p *player) seemsToHit(b protocol.Bolt) bool {
	for e := range p.mirror.Drones.All() {
		if d := e.Smooth(); rules.Hits(b, rules.At(d.X, d.Y)) {
			return true
		}
	}
	for e := range p.mirror.Ships.All() {
		if s := e.Smooth(); !e.Mine() && p.pilot(s.Pilot).Hue != p.pilot(b.Pilot).Hue && rules.Hits(b, rules.At(s.X, s.Y)) {
			return true
		}
	}
	return false
}
