package rules

import (
	"fmt"
	"math"
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	strideEvery = 150 * time.Millisecond // on an errand
	nearby      = 600                    // squares to search for the way to something in view
)

// An errand is a walk that goes on by itself: along a route, or up to a target.
type errand struct {
	route    []byte
	target   *entity
	then     func(*Player, *entity) // on reaching the target
	nextStep time.Duration
}

func (e *errand) active() bool { return len(e.route) > 0 || e.target != nil }

func stepping(heading byte) func(*Game, *Player, string) {
	return func(g *Game, p *Player, _ string) { g.step(p, heading) }
}

// step moves a player, or deals with what is in the way. Players pass through each other.
func (g *Game) step(p *Player, heading byte) {
	p.errand = errand{}
	to := p.at.Step(heading)
	in := g.nearest(p, func(e *entity) bool {
		return e.at == to && (e.monster != nil && p.foe == nil || e.person != nil || e.kind == protocol.ENTITY_KIND_SIGN)
	})
	switch {
	case in == nil && g.world.Open(to):
		g.stride(p, heading)
	case in == nil:
		p.tell(inTheWay, visible(g.world.Ground(to).Name))
	case in.monster != nil:
		g.challenge(p, in)
	case in.person != nil:
		g.greet(p, in)
	default:
		g.describe(p, in)
	}
}

func (g *Game) stride(p *Player, heading byte) {
	g.spend(p, beat)
	g.wakeIfAsleep(p)
	g.move(&p.entity, heading)
}

// arrive does what standing on a square does.
func (g *Game) arrive(p *Player) {
	if e := g.nearest(p, func(e *entity) bool { return e.at == p.at && e.item != "" }); e != nil {
		p.tell(hereLies, visible(e.item))
	}
	g.enterShop(p, g.nearest(p, func(e *entity) bool { return e.at == p.at && e.shop != nil }))
}

func (g *Game) goTo(p *Player, rest string) {
	var to world.Point
	if _, err := fmt.Sscan(rest, &to.X, &to.Y); err != nil {
		p.tell(goWhere, phrase.Number(p.at.X), phrase.Number(p.at.Y))
		return
	}
	if g.world.Open(to) {
		if route, ok := g.router.Route(p.at, to, 0, math.MaxInt); ok {
			p.errand = errand{route: route}
			g.walk(p)
			return
		}
	}
	p.tell(noWay, phrase.Number(to.X), phrase.Number(to.Y))
}

func (g *Game) stop(p *Player, _ string) {
	p.errand = errand{}
	p.tell(stopped)
}

// approach calls then once p is next to the target, which may be at once.
func (g *Game) approach(p *Player, target *entity, then func(*Player, *entity)) {
	p.errand = errand{target: target, then: then}
	g.walk(p)
}

// walk takes the next step of an errand.
func (g *Game) walk(p *Player) {
	e := p.errand
	switch {
	case !e.active():
	case e.target != nil && !g.sight.Sees(p, e.target):
		p.errand = errand{}
		p.tell(lostSight, visible(e.target.title()))
	case e.target != nil && p.at.Distance(e.target.at) <= 1:
		p.errand = errand{}
		e.then(p, e.target)
	case g.now < e.nextStep || !g.canAct(p):
	case e.target == nil:
		p.errand.route = e.route[1:]
		p.errand.nextStep = g.now + strideEvery
		g.stride(p, e.route[0])
	default:
		if route, ok := g.router.Route(p.at, e.target.at, 1, nearby); ok {
			p.errand.nextStep = g.now + strideEvery
			g.stride(p, route[0])
		} else {
			p.errand = errand{}
			p.tell(unreachable, visible(e.target.title()))
		}
	}
}
