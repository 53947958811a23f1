package world

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/protocol"
)

// These keep every message of the game small, and every sum in range.
const (
	maxName   = 40
	maxText   = 2000
	maxList   = 200
	maxFigure = 1_000_000
)

// A checker gathers the faults of a world, each with the entry that has it.
type checker struct {
	*World
	entry  string
	faults []error
	seen   map[string]bool
}

// check finds what the rules would trip over, and makes signs and people solid.
func (w *World) check() error {
	c := &checker{World: w, seen: make(map[string]bool)}
	w.items = make(map[string]*Item)
	for _, item := range w.Items {
		c.checkItem(item)
		w.items[item.Name] = item
	}
	for _, race := range w.Races {
		c.enterOnce("race", race.Name)
		c.require(race.HP > 0, "hp must be above 0")
		c.figures(race.HP, race.Damage, race.Armour)
	}
	for _, monster := range w.Monsters {
		c.checkMonster(monster)
	}
	for _, sign := range w.Signs {
		c.enter("sign", sign.Name, sign.Text)
		c.occupy(sign.At)
	}
	for _, person := range w.People {
		c.enter("person", person.Name, person.About, person.Says)
		c.occupy(person.At)
		for _, task := range person.Tasks {
			c.checkTask(task)
		}
	}
	for _, shop := range w.Shops {
		c.enter("shop", shop.Name, shop.About)
		c.stand(shop.At)
		c.once("shop's square", shop.At.String())
		c.known(shop.Sells...)
	}
	for _, lair := range w.Lairs {
		c.entry = fmt.Sprintf("monster %q: ", lair.Monster.Name)
		c.stand(lair.At)
	}

	c.entry = "start: "
	c.stand(w.Start)
	c.entry = "pack: "
	c.known(w.Pack...)
	c.entry = ""
	c.require(len(w.Welcome) <= maxText, "welcome is longer than %d bytes", maxText)
	c.require(0 <= w.Cash && w.Cash <= maxFigure, "cash must be from 0 to %d", maxFigure)
	c.require(3 <= w.View && w.View <= 41 && w.View%2 == 1, "view must be an odd number from 3 to 41")
	c.require(0 < len(w.Races) && len(w.Races) <= maxList, "there must be from 1 to %d of [[race]]", maxList)
	c.require(len(w.Items) <= maxList, "there can't be more than %d of [[item]]", maxList)
	return errors.Join(c.faults...)
}

func (c *checker) checkItem(item *Item) {
	c.enterOnce("item", item.Name, item.About)
	c.figures(item.Price, item.Damage, item.Armour, item.Heals)
	c.require(item.Slot == nil || *item.Slot <= protocol.WEAR_SLOT_HANDS, "there is no such slot")
}

func (c *checker) checkMonster(m *Monster) {
	c.enter("monster", m.Name, m.About)
	c.require(utf8.RuneCountInString(m.Mark) == 1 && strings.ContainsFunc(m.Mark, unicode.IsLetter), "mark must be one letter")
	c.once("mark", m.Mark)
	c.require(m.HP > 0, "hp must be above 0")
	c.require(0 < m.Returns && m.Returns <= maxFigure, "returns must be from 1 to %d seconds", maxFigure)
	c.figures(m.HP, m.Damage, m.Armour, m.Exp, m.Cash)
	for _, loot := range m.Loot {
		c.known(loot.Item)
		c.require(0 < loot.Percent && loot.Percent <= 100, "percent must be from 1 to 100")
	}
}

func (c *checker) checkTask(t *Task) {
	c.enterOnce("task", t.Name, t.Asks, t.Thanks, strings.Join(t.Options, ", "))
	c.figures(t.Cash, t.Exp)
	c.require((t.Wants == "") != (t.Answer == ""), "it needs either wants or answer")
	c.require(t.Answer == "" || len(t.Options) == 0 || slices.Contains(t.Options, t.Answer), "the answer is not among the options")
	for _, item := range []string{t.Wants, t.Gives} {
		if item != "" {
			c.known(item)
		}
	}
}

// enter starts on an entry, and checks its name and texts.
func (c *checker) enter(kind, name string, texts ...string) {
	c.entry = fmt.Sprintf("%s %.40q: ", kind, name)
	c.require(name != "" && len(name) <= maxName, "a name must have from 1 to %d bytes", maxName)
	for _, text := range texts {
		c.require(len(text) <= maxText, "a text is longer than %d bytes", maxText)
	}
}

func (c *checker) enterOnce(kind, name string, texts ...string) {
	c.enter(kind, name, texts...)
	c.once(kind, name)
}

func (c *checker) once(kind, name string) {
	key := kind + ":" + strings.ToLower(name)
	if kind == "mark" {
		key = name
	}
	c.require(!c.seen[key], "the %s %.40q is there twice", kind, name)
	c.seen[key] = true
}

func (c *checker) figures(all ...int32) {
	c.require(slices.Min(all) >= 0 && slices.Max(all) <= maxFigure, "its numbers must be from 0 to %d", maxFigure)
}

func (c *checker) known(items ...string) {
	c.require(len(items) <= maxList, "it has more than %d items", maxList)
	for _, name := range items {
		c.require(c.Item(name) != nil, "there is no item %.40q", name)
	}
}

func (c *checker) stand(at Point) bool {
	if ground := c.Ground(at); ground.Solid {
		return c.require(false, "nothing can stand on the %s at %v", ground.Name, at)
	}
	return c.require(c.Open(at), "a sign or person is at %v already", at)
}

func (c *checker) occupy(at Point) {
	if c.stand(at) {
		c.open[c.index(at)] = false
	}
}

func (c *checker) require(ok bool, format string, args ...any) bool {
	if !ok && len(c.faults) < 10 {
		c.faults = append(c.faults, errors.New(c.entry+fmt.Sprintf(format, args...)))
	}
	return ok
}
