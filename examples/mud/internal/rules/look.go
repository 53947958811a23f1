package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/phrase"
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
		p.tell(notSeen, visible(rest))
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
	p.tell(surroundings,
		visible(g.world.Ground(p.at).Name), phrase.Number(p.at.X),
		phrase.Number(p.at.Y), visible(list(names)))
}

func (g *Game) describe(p *Player, e *entity) {
	switch {
	case e.player != nil:
		p.tell(aboutPlayer,
			visible(e.name), phrase.Number(e.player.level), visible(e.player.race.Name),
			phrase.Number(e.hp), phrase.Number(e.maxHP), visible(list(e.player.worn())))
	case e.monster != nil:
		p.tell(aboutMonster,
			visible(capital(e.title())), phrase.Number(e.hp), phrase.Number(e.maxHP),
			phrase.Number(e.damage), visible(e.about))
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
	p.tell(belongings, phrase.Number(p.self.Cash), visible(money), visible(list(stacks)), visible(list(p.worn())))
}

func (g *Game) score(p *Player, _ string) {
	p.tell(scoreLine,
		phrase.Number(p.level), visible(p.race.Name), phrase.Number(p.hp), phrase.Number(p.maxHP),
		phrase.Number(p.damage), phrase.Number(p.armour), phrase.Number(p.self.Exp), phrase.Number(expToLeave(p.level)))
}

func (g *Game) who(p *Player, _ string) {
	var names []string
	for _, other := range g.players {
		names = append(names, other.name)
	}
	p.tell(playingNow, visible(list(names)))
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
