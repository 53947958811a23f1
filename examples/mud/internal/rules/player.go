package rules

import (
	"maps"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
)

// A Character is what lasts of a player between visits. The tags are its form on
// disk, so a number is never used again for something else.
type Character struct {
	Name string               `dusk:"0"`
	Race string               `dusk:"1"`
	X    int32                `dusk:"2"`
	Y    int32                `dusk:"3"`
	HP   int32                `dusk:"4"`
	Exp  int32                `dusk:"5"`
	Cash int64                `dusk:"6"`
	Pack []Stack              `dusk:"7,omitempty"`
	Worn map[dusk.Name]string `dusk:"8,omitempty"` // by slot
	Done []string             `dusk:"9,omitempty"` // the names of tasks

	Unknown dusk.Unknown `dusk:"unknown"` // what a later server added
}

// A Stack is some of one item.
type Stack struct {
	Item  string `dusk:"0"`
	Count int32  `dusk:"1"`
}

// NewCharacter returns a beginner.
func NewCharacter(w *world.World, name, race string) Character {
	c := Character{Name: name, Race: race, X: int32(w.Start.X), Y: int32(w.Start.Y), HP: w.Race(race).HP, Cash: w.Cash}
	for _, item := range w.Pack {
		c.add(item, 1)
	}
	return c
}

func (c Character) clone() Character {
	c.Pack, c.Worn, c.Done = slices.Clone(c.Pack), maps.Clone(c.Worn), slices.Clone(c.Done)
	return c
}

// A Player is a character in the world.
type Player struct {
	entity
	client  Client
	self    Character // but the entity has the place and the health
	race    *world.Race
	level   int32
	unsaved bool

	pace
	errand    errand
	nextHeal  time.Duration
	safeUntil time.Duration // no monster starts a fight before then
	trading   *world.Shop
	riddle    riddle // the last one that was put

	// What the client has been told.
	figures dialect.Figures
	info    dusk.Message
	action  string
}

func newPlayer(w *world.World, id int64, c Character, client Client) *Player {
	p := &Player{client: client, self: c.clone(), race: w.Race(c.Race), info: dusk.List(protocol.MSG_INFO_PLAYER)}
	p.entity = entity{id: id, name: c.Name, kind: protocol.ENTITY_KIND_PLAYER, image: p.race.Image.Index, player: p}
	p.updateStats(w)
	p.hp = min(max(c.HP, 1), p.maxHP)
	return p
}

// Character returns a copy of the player as they are now.
func (p *Player) Character() Character {
	c := p.self.clone()
	c.X, c.Y, c.HP = int32(p.at.X), int32(p.at.Y), p.hp
	return c
}

const (
	topLevel  = 100
	maxExp    = 1_000_000_000
	healEvery = 2 * time.Second
)

// expToLeave returns the experience at which a level ends: 20, 100, 270, 560, …
func expToLeave(level int32) int32 { return 5 * level * level * (level + 3) }

// updateStats works out what follows from race, experience and equipment.
func (p *Player) updateStats(w *world.World) {
	p.level = 1
	for p.level < topLevel && p.self.Exp >= expToLeave(p.level) {
		p.level++
	}
	p.maxHP = p.race.HP + 10*(p.level-1)
	p.damage = p.race.Damage + p.level - 1
	p.armour = p.race.Armour
	for _, name := range p.self.Worn {
		if item := w.Item(name); item != nil {
			p.damage += item.Damage
			p.armour += item.Armour
		}
	}
}

func (g *Game) reward(p *Player, cash, exp int32) {
	p.self.Cash += int64(cash)
	p.self.Exp = min(p.self.Exp+exp, maxExp)
	p.unsaved = true
	switch {
	case cash > 0:
		p.tell(gainCashAndExp, phrase.Number(cash), visible(money), phrase.Number(exp))
	case exp > 0:
		p.tell(gainExp, phrase.Number(exp))
	}
	before := p.level
	p.updateStats(g.world)
	if p.level > before {
		p.hp = p.maxHP
		p.tell(levelUp, phrase.Number(p.level))
	}
}

// heal mends a player who is not fighting, and faster one who sleeps.
func (g *Game) heal(p *Player) {
	if g.now < p.nextHeal {
		return
	}
	p.nextHeal = g.now + healEvery
	if p.asleep() {
		p.hp = min(p.hp+p.maxHP/5+1, p.maxHP)
	} else if p.foe == nil {
		p.hp = min(p.hp+p.level, p.maxHP)
	}
}

func (p *Player) asleep() bool { return p.flags == protocol.ENTITY_FLAG_SLEEPING }

func (g *Game) sleep(p *Player, _ string) {
	if p.foe != nil {
		p.tell(noSleep, visible(p.foe.title()))
		return
	}
	p.tell(fallAsleep)
	g.setFlags(&p.entity, protocol.ENTITY_FLAG_SLEEPING)
}

func (g *Game) wake(p *Player, _ string) {
	if !p.asleep() {
		p.tell(alreadyAwake)
	}
	g.wakeIfAsleep(p)
}

func (g *Game) wakeIfAsleep(p *Player) {
	if p.asleep() {
		p.tell(wakeUp)
		g.setFlags(&p.entity, 0)
	}
}

// endTurn sends the figures that have changed, and saves if possessions did.
func (g *Game) endTurn(p *Player) {
	g.sendActions(p)
	figures := dialect.Figures{
		HP: p.hp, Maxhp: p.maxHP, Cash: p.self.Cash, Exp: p.self.Exp,
		Dam: p.damage, Arc: p.armour, Level: p.level, Nextlevel: expToLeave(p.level),
	}
	if figures != p.figures {
		info, _ := dusk.Marshal(protocol.MSG_INFO_PLAYER, figures) // an error would travel in info
		p.client.Send(dusk.Diff(p.info, info))
		p.figures, p.info = figures, info
	}
	if p.unsaved {
		p.unsaved = false
		p.client.Save(p.Character())
	}
}

func (g *Game) sendActions(p *Player) {
	action := "sleep"
	if p.foe != nil {
		action = "flee"
	} else if p.asleep() {
		action = "wake"
	}
	if action != p.action {
		p.client.Send(p.offer(action))
	}
}

// offer returns the message that says what p can do now.
func (p *Player) offer(action string) dusk.Message {
	p.action = action
	return dusk.Strings(protocol.MSG_UPDATE_ACTIONS, action)
}
