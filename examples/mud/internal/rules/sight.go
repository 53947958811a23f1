package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/protocol"
)

var signImage, shopImage, lootImage = image("sign"), image("shop"), image("loot")

func image(name string) int16 {
	return int16(slices.IndexFunc(art.Images, func(i art.Image) bool { return i.Name == name }))
}

// An entity is anything that can be seen.
type entity struct {
	id          int64
	name, about string
	kind        protocol.EntityKind
	image       int16
	at          world.Point
	flags       int32
	fighter

	// What it is. A sign has none of these.
	player  *Player
	monster *monster
	person  *world.Person
	shop    *world.Shop
	item    string
	expires time.Duration // of an item
}

func (g *Game) newEntity(kind protocol.EntityKind, image int16, name, about string) *entity {
	return &entity{id: g.NewID(), kind: kind, image: image, name: name, about: about}
}

// title is the name as it stands in a sentence.
func (e *entity) title() string {
	if e.player != nil || e.person != nil {
		return e.name
	}
	return "the " + e.name
}

// place puts an entity on a square, and brings everybody's view up to date.
func (g *Game) place(e *entity, at world.Point) {
	e.at = at
	point := relevance.Point{X: float64(at.X), Y: float64(at.Y)}
	g.sight.Place(e, point)
	if e.player != nil {
		g.sight.Watch(e.player, point)
	}
	g.updateSight()
	if e.player != nil {
		e.player.client.Send(g.mapAround(at))
		g.arrive(e.player)
	}
}

// move takes one step. Those who saw it start get MSG_MOVE, before anybody's sight changes.
func (g *Game) move(e *entity, heading byte) {
	g.show(e, protocol.MsgMove{ID: e.id, Value: int8(heading)}.Encode())
	g.place(e, e.at.Step(heading))
}

// teleport is a removal and an addition, since the protocol has only single steps.
func (g *Game) teleport(e *entity, to world.Point) {
	g.endFights(e)
	g.remove(e)
	g.place(e, to)
}

func (g *Game) remove(e *entity) {
	g.sight.Remove(e)
	g.updateSight()
}

// updateSight tells players what has entered and left their view.
func (g *Game) updateSight() {
	for _, change := range g.sight.Update() {
		client := change.Viewer.client
		e := change.Entity
		if !change.Entered {
			client.Send(protocol.MsgRemoveEntity{ID: e.id}.Encode())
			continue
		}
		step := int16(-1) // how the original client tells a still picture from a player's
		if e.player != nil {
			step = 0
		}
		client.Send(dusk.EntityUpdate(protocol.MSG_ADD_ENTITY, dusk.Entity{
			ID: e.id, Name: e.name, Kind: int8(e.kind), X: int16(e.at.X), Y: int16(e.at.Y), Image: e.image, Step: step,
		}))
		if e.flags != 0 {
			client.Send(e.flagsMessage())
		}
	}
}

// show sends m to all who see e.
func (g *Game) show(e *entity, m dusk.Message) {
	for p := range g.sight.Viewers(e) {
		p.client.Send(m)
	}
}

func (g *Game) setFlags(e *entity, flags int32) {
	if e.flags != flags {
		e.flags = flags
		g.show(e, e.flagsMessage())
	}
}

func (e *entity) flagsMessage() dusk.Message {
	return dusk.List(protocol.MSG_UPDATE_ENTITY, dusk.Int(protocol.FIELD_ENTITY_FLAGS, e.flags)).For(e.id)
}

// mapsKept bounds the bytes of the maps that are kept, whatever the world's size.
const mapsKept = 8 << 20

// mapAround returns the MSG_UPDATE_MAP for a square. One is sent for every step, and
// the ground never changes, so each is encoded once.
func (g *Game) mapAround(at world.Point) dusk.Message {
	if m, ok := g.maps[at]; ok {
		return m
	}
	side := g.world.View
	g.tiles = g.tiles[:0]
	for row := range side {
		for column := range side {
			g.tiles = append(g.tiles, g.world.Tile(world.Point{X: at.X - side/2 + column, Y: at.Y - side/2 + row}))
		}
	}
	m := dusk.Map(protocol.MSG_UPDATE_MAP, dusk.TileMap{
		X: int16(at.X), Y: int16(at.Y), Width: int16(side), Height: int16(side), Layers: 1, Tiles: g.tiles,
	})
	if len(g.maps)*len(m.Wire()) < mapsKept {
		g.maps[at] = m
	}
	return m
}

// nearest returns the closest entity in p's view that is wanted, or nil.
func (g *Game) nearest(p *Player, wanted func(*entity) bool) (best *entity) {
	for e := range g.sight.Visible(p) {
		if wanted(e) && (best == nil || e.at.Distance(p.at) < best.at.Distance(p.at)) {
			best = e
		}
	}
	return best
}

// find returns what a player means by an id or a name, or by nothing. Only what is
// in view can be meant, and the wanted sort comes first: a rat, before a player Rat.
func (g *Game) find(p *Player, words string, wanted func(*entity) bool) *entity {
	if id, err := strconv.ParseInt(words, 10, 64); err == nil {
		return g.nearest(p, func(e *entity) bool { return e.id == id })
	}
	for _, meant := range []func(*entity) bool{
		func(e *entity) bool { return wanted(e) && strings.EqualFold(e.name, words) },
		func(e *entity) bool { return strings.EqualFold(e.name, words) },
		func(e *entity) bool { return wanted(e) && abbreviates(words, e.name) },
		func(e *entity) bool { return words != "" && abbreviates(words, e.name) },
	} {
		if e := g.nearest(p, meant); e != nil {
			return e
		}
	}
	return nil
}

// abbreviates reports whether name, or a later word of it, starts with short.
func abbreviates(short, name string) bool {
	return strings.Contains(" "+strings.ToLower(unquote(name)), " "+strings.ToLower(short))
}
