package rules

import (
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	territory   = 3  // how far a monster roams from its lair
	leash       = 10 // and how far it gives chase
	attackRange = 3  // how near a player may come to a fierce one
	chaseEvery  = 350 * time.Millisecond
)

type monster struct {
	*entity
	lair world.Lair
	next time.Duration // its next move, or its return
}

func (g *Game) addMonster(lair world.Lair) {
	kind := lair.Monster
	m := &monster{entity: g.newEntity(protocol.ENTITY_KIND_MOBILE, kind.Image.Index, kind.Name, kind.About), lair: lair}
	m.monster = m
	m.fighter = fighter{maxHP: kind.HP, damage: kind.Damage, armour: kind.Armour}
	g.monsters = append(g.monsters, m)
	g.revive(m)
}

func (g *Game) revive(m *monster) {
	m.hp = m.maxHP
	g.place(m.entity, m.lair.At)
	g.scheduleWander(m)
}

func (g *Game) scheduleWander(m *monster) {
	m.next = g.now + time.Duration(1500+g.dice.IntN(3000))*time.Millisecond
}

func (g *Game) tickMonster(m *monster) {
	if m.hp > 0 && m.foe == nil && m.lair.Monster.Fierce {
		g.attackNearbyPlayer(m)
	}
	g.fight(m.entity)
	switch {
	case m.foe != nil && m.at.Distance(m.foe.at) <= 1:
		m.next = g.now + chaseEvery
	case g.now < m.next:
	case m.hp == 0:
		g.revive(m)
	case m.foe != nil && m.at.Distance(m.lair.At) < leash:
		g.pursue(m, m.foe.at)
	case m.at.Distance(m.lair.At) > territory:
		g.disengage(m.entity)
		g.pursue(m, m.lair.At)
	default:
		g.roam(m)
	}
}

// attackNearbyPlayer attacks a player who has come too near.
func (g *Game) attackNearbyPlayer(m *monster) {
	if m.at.Distance(m.lair.At) > territory {
		return
	}
	for p := range g.sight.Viewers(m.entity) {
		if p.at.Distance(m.at) <= attackRange && g.now >= p.safeUntil {
			m.next = g.now + chaseEvery
			g.engage(m.entity, &p.entity)
			return
		}
	}
}

func (g *Game) pursue(m *monster, to world.Point) {
	m.next = g.now + chaseEvery
	if route, _ := g.router.Route(m.at, to, 1, nearby); len(route) > 0 {
		g.move(m.entity, route[0])
	}
}

func (g *Game) roam(m *monster) {
	g.scheduleWander(m)
	m.hp = min(m.hp+m.maxHP/10+1, m.maxHP)
	heading := world.Headings[g.dice.IntN(len(world.Headings))]
	if to := m.at.Step(heading); g.world.Open(to) && to.Distance(m.lair.At) <= territory {
		g.move(m.entity, heading)
	}
}

// slay rewards in full everyone who was fighting m, so that help is always welcome.
func (g *Game) slay(m *monster) {
	kind := m.lair.Monster
	for _, p := range g.players {
		if p.foe != m.entity {
			continue
		}
		p.tell(beaten, visible(m.title()))
		g.reward(p, kind.Cash, kind.Exp)
		for _, loot := range kind.Loot {
			if g.dice.IntN(100) < loot.Percent {
				p.tell(leavesLoot, visible(loot.Item))
				g.putOnGround(loot.Item, m.at)
			}
		}
	}
	g.endFights(m.entity)
	g.remove(m.entity)
	m.next = g.now + time.Duration(kind.Returns)*time.Second
}
