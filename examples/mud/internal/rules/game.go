// Package rules is the game itself. It takes the commands of players and the passing
// of time, and tells each player's [Client] what came of them. It has no socket, disk,
// clock or goroutine, and no lock either: one loop makes every call.
package rules

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/protocol"
)

// A Client is the way to one player. No method may wait, or call the Game.
type Client interface {
	Send(dusk.Message)
	// SendAtomic sends messages that make sense only together.
	SendAtomic(...dusk.Message)
	// Ask puts a question, and later passes on the answer if there is one. It
	// reports false if it can't.
	Ask(prompt string, options []string, answered func(string)) bool
	// Save keeps the character. Nothing that the current call on the Game has sent,
	// nor anything later, may reach the player until that is done.
	Save(Character)
	// Receipt says that a command has been dealt with.
	Receipt()
	// Suspect reports what no honest client does.
	Suspect(why string)
	// Quit ends the connection, which leads to [Game.Leave].
	Quit()
}

// TickEvery is how often [Game.Tick] should be called.
const TickEvery = 50 * time.Millisecond

// A Game is a world in play.
type Game struct {
	world  *world.World
	router *world.Router
	sight  *relevance.Index[*Player, *entity]
	dice   *rand.Rand
	now    time.Duration // since the game began
	lastID atomic.Int64

	players  []*Player
	monsters []*monster
	litter   []*entity // items on the ground, oldest first

	maps  map[world.Point]dusk.Message // MSG_UPDATE_MAP, by its centre
	tiles []int16                      // reused to make each
}

// New starts a game. The same seed and the same calls make the same game.
func New(w *world.World, seed uint64) (*Game, error) {
	sight, err := relevance.New(relevance.Options[*Player, *entity]{Range: float64(w.View / 2), Shape: relevance.Square})
	if err != nil {
		return nil, err
	}
	g := &Game{world: w, router: world.NewRouter(w), sight: sight, dice: rand.New(rand.NewPCG(seed, 0))}
	g.maps = make(map[world.Point]dusk.Message)
	for _, sign := range w.Signs {
		g.place(g.newEntity(protocol.ENTITY_KIND_SIGN, signImage, sign.Name, "It says: "+sign.Text), sign.At)
	}
	for _, shop := range w.Shops {
		e := g.newEntity(protocol.ENTITY_KIND_GAME_SHOP, shopImage, shop.Name, shop.About)
		e.shop = shop
		g.place(e, shop.At)
	}
	for _, person := range w.People {
		e := g.newEntity(protocol.ENTITY_KIND_PROP, person.Image.Index, person.Name, person.About)
		e.person = person
		g.place(e, person.At)
	}
	for _, lair := range w.Lairs {
		g.addMonster(lair)
	}
	return g, nil
}

// NewID returns an id for [Game.Join]. It alone may be called from any goroutine.
func (g *Game) NewID() int64 { return g.lastID.Add(1) }

// Tick moves the game on, to this long after its start.
func (g *Game) Tick(now time.Duration) {
	g.now = now
	for _, m := range g.monsters {
		g.tickMonster(m)
	}
	for _, p := range g.players {
		g.fight(&p.entity)
		g.heal(p)
		g.walk(p)
		g.work(p)
	}
	g.removeExpiredLitter()
	for _, p := range g.players {
		g.endTurn(p)
	}
}

// Join brings a character into the world, and sends the client all that it needs.
func (g *Game) Join(id int64, c Character, client Client) *Player {
	p := newPlayer(g.world, id, c, client)
	g.players = append(g.players, p)
	side := int32(g.world.View)
	p.client.Send(protocol.MsgInitMap{Width: side, Height: side, Assetlocation: art.Name}.Encode())

	at := world.Point{X: int(c.X), Y: int(c.Y)}
	if !g.world.Open(at) { // the map has been edited
		at = g.world.Start
	}
	p.safeUntil = g.now + safeTime
	g.place(&p.entity, at)
	g.sendActions(p)
	g.sendEquipment(p)
	g.sendInventory(p)
	g.endTurn(p)
	if c.Exp == 0 {
		p.tellLines(g.world.Welcome)
	}
	return p
}

// Leave takes a player out of the world. It doesn't save: see [Player.Character].
func (g *Game) Leave(p *Player) {
	g.players = slices.DeleteFunc(g.players, func(other *Player) bool { return other == p })
	g.endFights(&p.entity)
	g.sight.Unwatch(p)
	g.remove(&p.entity)
}
