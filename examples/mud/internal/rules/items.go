package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	money       = "gp"
	litterLasts = 2 * time.Minute
)

func (c *Character) count(item string) int32 {
	if i := slices.IndexFunc(c.Pack, func(s Stack) bool { return s.Item == item }); i >= 0 {
		return c.Pack[i].Count
	}
	return 0
}

// add puts some of an item in the pack, or takes them out if count is negative.
func (c *Character) add(item string, count int32) {
	i := slices.IndexFunc(c.Pack, func(s Stack) bool { return s.Item == item })
	if i < 0 {
		c.Pack = append(c.Pack, Stack{item, count})
		return
	}
	c.Pack[i].Count += count
	if c.Pack[i].Count == 0 {
		c.Pack = slices.Delete(c.Pack, i, i+1)
	}
}

// give is add that tells the client, and has the change saved.
func (g *Game) give(p *Player, item string, count int32) {
	p.self.add(item, count)
	p.unsaved = true
	g.sendInventory(p)
}

// item describes an item. One that has been edited out of the world stays in a pack, and does nothing.
func (g *Game) item(name string) *world.Item {
	if item := g.world.Item(name); item != nil {
		return item
	}
	return &world.Item{Name: name, About: "A relic of another world."}
}

// choose returns the item that a player means among some, or nil.
func (g *Game) choose(words string, among []string) *world.Item {
	i := slices.IndexFunc(among, func(name string) bool { return strings.EqualFold(name, words) })
	if i < 0 && words != "" {
		i = slices.IndexFunc(among, func(name string) bool { return abbreviates(words, name) })
	}
	if i < 0 {
		return nil
	}
	return g.item(among[i])
}

func (p *Player) carried() (names []string) {
	for _, stack := range p.self.Pack {
		names = append(names, stack.Item)
	}
	return names
}

func (p *Player) worn() []string { return slices.Sorted(maps.Values(p.self.Worn)) }

// fromPack is choose among what p carries. It tells p if there is no such thing.
func (g *Game) fromPack(p *Player, words string) *world.Item {
	item := g.choose(words, p.carried())
	if item == nil {
		p.tell(notInPack, visible(cmp.Or(words, "such thing")))
	}
	return item
}

func (g *Game) sendInventory(p *Player) {
	var rows []dusk.Item
	for _, stack := range p.self.Pack {
		rows = append(rows, dusk.Item{Name: stack.Item, Count: stack.Count, Cost: g.item(stack.Item).Price / 2, Units: money})
	}
	p.client.Send(dusk.Transaction(protocol.MSG_INVENTORY, rows...))
}

func (g *Game) sendEquipment(p *Player) {
	p.client.Send(protocol.MsgEquipment{Value: p.self.Worn}.Encode())
}

func (g *Game) wear(p *Player, rest string) {
	switch item := g.fromPack(p, rest); {
	case item == nil:
	case item.Slot == nil:
		p.tell(notWearable, visible(item.Name))
	default:
		p.tell(equipped, visible(item.Name))
		p.self.add(item.Name, -1)
		g.equip(p, dusk.Name(*item.Slot), item.Name)
	}
}

// unwear takes the name of an item or of a slot.
func (g *Game) unwear(p *Player, rest string) {
	item := g.choose(rest, p.worn())
	for _, slot := range slices.Sorted(maps.Keys(p.self.Worn)) {
		name := p.self.Worn[slot]
		if item != nil && item.Name == name || strings.EqualFold(rest, protocol.WearSlot(slot).String()) {
			p.tell(putAway, visible(name))
			g.equip(p, slot, "")
			return
		}
	}
	p.tell(notWorn)
}

// equip fills or empties a slot. What was there goes in the pack.
func (g *Game) equip(p *Player, slot dusk.Name, item string) {
	if old, ok := p.self.Worn[slot]; ok {
		p.self.add(old, 1)
		delete(p.self.Worn, slot)
	}
	if item != "" {
		if p.self.Worn == nil {
			p.self.Worn = make(map[dusk.Name]string)
		}
		p.self.Worn[slot] = item
	}
	p.updateStats(g.world)
	p.unsaved = true
	g.sendEquipment(p)
	g.sendInventory(p)
}

func (g *Game) use(p *Player, rest string) {
	switch item := g.fromPack(p, rest); {
	case item == nil:
	case item.Recalls:
		p.tell(usedRecall, visible(item.Name))
		g.give(p, item.Name, -1)
		p.errand = errand{}
		g.teleport(&p.entity, g.world.Start)
	case item.Heals > 0 && p.hp == p.maxHP:
		p.tell(savedForLater, visible(item.Name))
	case item.Heals > 0:
		gain := min(item.Heals, p.maxHP-p.hp)
		p.hp += gain
		p.tell(healed, visible(item.Name), phrase.Number(gain))
		g.give(p, item.Name, -1)
	case item.Slot != nil:
		g.wear(p, rest)
	default:
		p.tell(useless, visible(item.Name))
	}
}

func (g *Game) drop(p *Player, rest string) {
	if item := g.fromPack(p, rest); item != nil {
		p.tell(dropped, visible(item.Name))
		g.give(p, item.Name, -1)
		g.putOnGround(item.Name, p.at)
	}
}

func (g *Game) get(p *Player, rest string) {
	switch e := g.find(p, rest, func(e *entity) bool { return e.item != "" }); {
	case e == nil:
		p.tell(nothingToGet)
	case e.item == "":
		p.tell(notPortable, visible(e.title()))
	default:
		g.approach(p, e, g.pickUp)
	}
}

func (g *Game) pickUp(p *Player, e *entity) {
	p.tell(pickedUp, visible(e.item))
	g.give(p, e.item, 1)
	g.litter = slices.DeleteFunc(g.litter, func(other *entity) bool { return other == e })
	g.remove(e)
}

// putOnGround puts an item on the ground, for a while.
func (g *Game) putOnGround(item string, at world.Point) {
	e := g.newEntity(protocol.ENTITY_KIND_ITEM, lootImage, item, "")
	e.item = item
	e.expires = g.now + litterLasts
	g.litter = append(g.litter, e)
	g.place(e, at)
}

func (g *Game) removeExpiredLitter() {
	for len(g.litter) > 0 && g.litter[0].expires <= g.now {
		g.remove(g.litter[0])
		g.litter = g.litter[1:]
	}
}
