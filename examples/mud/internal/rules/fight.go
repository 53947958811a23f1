package rules

import (
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	blowEvery  = 800 * time.Millisecond
	outOfReach = 4               // a fight ends at more than this distance
	safeTime   = 4 * time.Second // after fleeing or logging in, no monster attacks
)

// A fighter is the part of an entity that hits and is hit.
type fighter struct {
	hp, maxHP      int32
	damage, armour int32
	foe            *entity
	nextBlow       time.Duration
}

func (g *Game) attack(p *Player, rest string) {
	switch e := g.find(p, rest, func(e *entity) bool { return e.monster != nil }); {
	case e == nil:
		p.tell(nothingToAttack)
	case e.player == p:
		p.tell(attackSelf)
	case e.player == nil && e.monster == nil:
		p.tell(noQuarrel, visible(e.title()))
	default:
		g.approach(p, e, g.challenge)
	}
}

// challenge starts a fight with a neighbour.
func (g *Game) challenge(p *Player, e *entity) {
	switch {
	case p.foe == e:
		p.tell(alreadyFighting)
	case e.player != nil && (e.flags != 0 || e.atHalfHealth() || p.atHalfHealth()):
		p.tell(noBout)
	default:
		g.engage(&p.entity, e)
	}
}

// atHalfHealth reports whether f is hurt enough to lose a bout between players.
func (f *fighter) atHalfHealth() bool { return f.hp <= f.maxHP/2 }

// engage sets attacker on defender, who fights back unless busy with another.
func (g *Game) engage(attacker, defender *entity) {
	sides := []*entity{attacker}
	attacker.foe = defender
	attacker.flags = protocol.ENTITY_FLAG_ALLY
	if defender.foe == nil {
		sides = append(sides, defender)
		defender.foe = attacker
		defender.flags = protocol.ENTITY_FLAG_ENEMY
		defender.nextBlow = max(defender.nextBlow, g.now+blowEvery/2)
	}

	// A client that drew between these messages would show half a battle.
	for _, e := range sides {
		if p := e.player; p != nil {
			p.client.SendAtomic(
				protocol.MsgBattleStart{Opponent: e.foe.name}.Encode(),
				attacker.flagsMessage(),
				defender.flagsMessage(),
				p.offer("flee"),
				chat(attacks, visible(capital(attacker.title())), visible(defender.title())),
			)
		}
	}
	for _, e := range sides {
		flags := e.flagsMessage()
		for onlooker := range g.sight.Viewers(e) {
			if !slices.Contains(sides, &onlooker.entity) {
				onlooker.client.Send(flags)
			}
		}
	}
}

// fight gives e its turn, if it has a foe.
func (g *Game) fight(e *entity) {
	if e.foe == nil {
		return
	}
	if distance := e.at.Distance(e.foe.at); distance > outOfReach {
		g.disengage(e)
	} else if distance <= 1 && g.now >= e.nextBlow {
		e.nextBlow = g.now + blowEvery
		if e.foe.foe == nil {
			g.engage(e.foe, e)
		}
		g.strike(e, e.foe)
	}
}

func (g *Game) strike(e, target *entity) {
	damage, what := int32(0), "Miss!"
	if g.dice.IntN(8) > 0 {
		force := e.damage/2 + g.dice.Int32N(e.damage+1)
		damage, what = max(force-g.dice.Int32N(target.armour+1), 1), "Hit!"
	}
	bout := e.player != nil && target.player != nil
	if bout {
		damage = min(damage, max(target.hp-target.maxHP/2, 0))
	}
	target.hp = max(target.hp-damage, 0)
	g.show(target, protocol.MsgBattleUpdate{
		Target: target.id, Damage: damage, HP: target.hp, Maxhp: target.maxHP, Source: e.id, What: what,
	}.Encode())

	if damage == 0 {
		tellBoth(e, target, chat(misses, visible(capital(e.title())), visible(target.title())))
	} else {
		tellBoth(e, target, chat(hits, visible(capital(e.title())), visible(target.title()), phrase.Number(damage)))
	}
	switch {
	case bout && target.atHalfHealth():
		tellBoth(e, target, chat(yields, visible(target.name), visible(e.name)))
		g.endFights(target)
	case target.hp == 0 && target.monster != nil:
		g.slay(target.monster)
	case target.hp == 0:
		g.faint(target.player)
	}
}

func tellBoth(a, b *entity, m dusk.Message) {
	for _, e := range []*entity{a, b} {
		if e.player != nil {
			e.player.client.Send(m)
		}
	}
}

// faint sends a beaten player back to the start, healed and a tenth poorer. Players never die.
func (g *Game) faint(p *Player) {
	fee := p.self.Cash / 10
	p.self.Cash -= fee
	p.hp = p.maxHP
	p.errand = errand{}
	p.unsaved = true
	p.tell(knockedOut, phrase.Number(fee), visible(money))
	g.teleport(&p.entity, g.world.Start)
}

func (g *Game) flee(p *Player, _ string) {
	if p.foe == nil {
		p.tell(nothingToFlee)
		return
	}
	p.tell(fled, visible(p.foe.title()))
	if p.at.Distance(p.foe.at) <= 1 {
		g.strike(p.foe, &p.entity) // a parting blow
	}
	g.endFights(&p.entity)
	p.safeUntil = g.now + safeTime
}

// endFights ends every fight that e is in.
func (g *Game) endFights(e *entity) {
	for _, p := range g.players {
		if p.foe == e {
			g.disengage(&p.entity)
		}
	}
	for _, m := range g.monsters {
		if m.foe == e {
			g.disengage(m.entity)
		}
	}
	g.disengage(e)
}

func (g *Game) disengage(e *entity) {
	if e.foe != nil {
		e.foe = nil
		g.setFlags(e, 0)
	}
}
