package bots

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/protocol"
)

// A mind picks a bot's commands. Each bot settles somewhere in the world, and
// strolls, chats, hunts and loots around there.
type mind struct {
	client *client.Client
	ways   *atlas
	dice   *rand.Rand
	home   world.Point
	route  []byte
	from   world.Point // where the rest of the route starts
	led    bool        // the server may be walking it home
}

const stroll = 6 // how far from home

var smallTalk = []string{"Nice evening.", "Has anyone seen the sun?", "Mind the geese.", "I am definitely a person."}

func (m *mind) at() world.Point { return world.Point{X: int(m.client.Map.X), Y: int(m.client.Map.Y)} }

// walkHome is what a bot does while the others log in: it has the server walk it home.
// It returns "" if it is there, or on its way.
func (m *mind) walkHome() string {
	moving := m.at() != m.from
	m.from = m.at()
	if moving || m.from == m.home || m.client.Unanswered > 0 {
		return ""
	}
	m.led = true
	return fmt.Sprintf("goto %d %d", m.home.X, m.home.Y)
}

func (m *mind) decide() string {
	c := m.client
	at := m.at()
	hurt := c.Figures.HP < c.Figures.Maxhp/2
	switch {
	case m.led: // stop walking home, or a "get" would wait for the end of that walk
		m.led = false
		return "stop"
	case c.Unanswered > 0 && c.Opponent == "":
		return m.step(m.from) // keep sending, so that a slow server gets the same load
	case m.dice.IntN(50) == 0:
		return "say " + smallTalk[m.dice.IntN(len(smallTalk))]
	case hurt && slices.ContainsFunc(c.Inventory, func(item dusk.Item) bool { return item.Name == "bun" }):
		return "eat bun"
	case c.Opponent != "" && hurt:
		return "flee"
	case c.Opponent != "":
		return "look " + c.Opponent
	}
	for id, e := range c.Entities {
		if at.Distance(world.Point{X: int(e.X), Y: int(e.Y)}) > 1 {
			continue
		}
		if e.Kind == protocol.ENTITY_KIND_ITEM {
			return "get " + strconv.FormatInt(id, 10)
		}
		if e.Kind == protocol.ENTITY_KIND_MOBILE && !hurt {
			return "attack " + strconv.FormatInt(id, 10)
		}
	}
	return m.step(at)
}

func (m *mind) step(at world.Point) string {
	if len(m.route) == 0 || at != m.from {
		near := func(n int) int { return n - stroll + m.dice.IntN(2*stroll+1) }
		m.route = m.ways.route(at, world.Point{X: near(m.home.X), Y: near(m.home.Y)})
	}
	if len(m.route) == 0 {
		return "look"
	}
	heading := m.route[0]
	m.route = m.route[1:]
	m.from = at.Step(heading)
	return string(heading)
}
