package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
)

func (g *Game) look(p *Player, rest string) {
	if rest == "" {
		g.lookAround(p)
		return
	}
	atHand := slices.Concat(p.carried(), p.worn())
	if p.trading != nil {
		atHand = append(atHand, p.trading.Sells...)
	}
	e := g.find(p, rest, func(*entity) bool { return true })
	if item := g.choose(rest, atHand); item != nil && (e == nil || !strings.EqualFold(e.name, rest)) {
		describeItem(p, item)
	} else if e != nil {
		g.describe(p, e)
	} else {
		p.tell("You see no %s.", rest)
	}
}

func (g *Game) lookAround(p *Player) {
	seen := slices.SortedFunc(g.sight.Visible(p), func(a, b *entity) int {
		return cmp.Or(a.at.Distance(p.at)-b.at.Distance(p.at), cmp.Compare(a.id, b.id))
	})
	var names []string
	for _, e := range seen {
		if e.player != p {
			names = append(names, fmt.Sprintf("%s (%d %d)", e.name, e.at.X, e.at.Y))
		}
	}
	p.tell("You stand on the %s at %d %d, and see: %s.", g.world.Ground(p.at).Name, p.at.X, p.at.Y, list(names))
}

func (g *Game) describe(p *Player, e *entity) {
	switch {
	case e.player != nil:
		p.tell("%s, a level %d %s with %d/%d hp. Wearing: %s.", e.name, e.player.level, e.player.race.Name, e.hp, e.maxHP, list(e.player.worn()))
	case e.monster != nil:
		p.tell("%s: %d/%d hp, damage %d. %s", capital(e.title()), e.hp, e.maxHP, e.damage, e.about)
	case e.item != "":
		describeItem(p, g.item(e.item))
	default:
		p.tellLines(capital(e.title()) + ". " + e.about)
	}
}

func describeItem(p *Player, item *world.Item) {
	line := fmt.Sprintf("The %s. %s", item.Name, item.About)
	if item.Slot != nil {
		line += fmt.Sprintf(" (%v: damage +%d, armour +%d)", *item.Slot, item.Damage, item.Armour)
	}
	if item.Heals > 0 {
		line += fmt.Sprintf(" (heals %d)", item.Heals)
	}
	p.tellLines(line)
}

func (g *Game) inventory(p *Player, _ string) {
	var stacks []string
	for _, stack := range p.self.Pack {
		stacks = append(stacks, fmt.Sprintf("%d %s", stack.Count, stack.Item))
	}
	p.tell("You have %d %s. In your pack: %s. Wearing: %s.", p.self.Cash, money, list(stacks), list(p.worn()))
}

func (g *Game) score(p *Player, _ string) {
	p.tell("Level %d %s, %d/%d hp, damage %d, armour %d, %d/%d exp.",
		p.level, p.race.Name, p.hp, p.maxHP, p.damage, p.armour, p.self.Exp, expToLeave(p.level))
}

func (g *Game) who(p *Player, _ string) {
	var names []string
	for _, other := range g.players {
		names = append(names, other.name)
	}
	p.tell("Playing now: %s.", list(names))
}

// list joins names, up to a number that fits in a few lines.
func list(names []string) string {
	const most = 25
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}

func capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}
