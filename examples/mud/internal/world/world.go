// Package world reads the file that describes a game: its map, and who and what is in it.
package world

import (
	_ "embed"

	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/protocol"
)

//go:embed lanternwick.toml
var lanternwick []byte

// Builtin returns the world of lanternwick.toml, which also explains the format.
func Builtin() (*World, error) { return Parse("lanternwick.toml", lanternwick) }

// A World is a world file that has been checked. Nothing changes it afterwards.
type World struct {
	Welcome string
	View    int // the side of the square that a player sees
	Start   Point
	Cash    int64    // of a new player
	Pack    []string // of a new player
	Map     string

	Races    []*Race    `toml:"race"`
	Items    []*Item    `toml:"item"`
	Monsters []*Monster `toml:"monster"`
	Signs    []*Sign    `toml:"sign"`
	Shops    []*Shop    `toml:"shop"`
	People   []*Person  `toml:"person"`

	Width, Height int    `toml:"-"`
	Lairs         []Lair `toml:"-"`

	tiles []int16
	open  []bool
	items map[string]*Item
}

// A Race is what a new player chooses to be.
type Race struct {
	Name               string
	Image              Image
	HP, Damage, Armour int32
}

// An Item is a thing to carry.
type Item struct {
	Name, About    string
	Price          int32
	Slot           *protocol.WearSlot // nil if it can't be worn
	Damage, Armour int32
	Heals          int32
	Recalls        bool // using it leads back to the start
}

// A Monster is a kind of creature to fight.
type Monster struct {
	Name, About        string
	Mark               string // the letter that places one on the map
	Image              Image
	HP, Damage, Armour int32
	Exp, Cash          int32
	Fierce             bool // it attacks first
	Returns            int  // seconds after its death
	Loot               []Loot
}

// Loot is an item that a monster may leave.
type Loot struct {
	Item    string
	Percent int
}

// A Lair is where one monster lives.
type Lair struct {
	Monster *Monster
	At      Point
}

// A Sign is something to read.
type Sign struct {
	Name, Text string
	At         Point
}

// A Shop trades with whoever stands on its square.
type Shop struct {
	Name, About string
	At          Point
	Sells       []string
}

// A Person stands in one place, and talks.
type Person struct {
	Name, About string
	Image       Image
	At          Point
	Says        string
	Tasks       []*Task `toml:"task"`
}

// A Task is a question to answer or an item to bring. Each player can do it once.
type Task struct {
	Name    string // what a saved player remembers it by
	Asks    string
	Options []string
	Answer  string
	Wants   string

	Thanks    string
	Cash, Exp int32
	Gives     string
}

// Item returns the item of this name, or nil.
func (w *World) Item(name string) *Item { return w.items[name] }

// Race returns the race of this name, or the first if the world no longer has it.
func (w *World) Race(name string) *Race {
	for _, race := range w.Races {
		if race.Name == name {
			return race
		}
	}
	return w.Races[0]
}

// Tile returns the index in [art.Tiles] of the ground at p.
func (w *World) Tile(p Point) int16 {
	if !w.holds(p) {
		return 0
	}
	return w.tiles[w.index(p)]
}

// Ground returns the ground at p.
func (w *World) Ground(p Point) art.Tile { return art.TileOf(w.Tile(p)) }

// Open reports whether p can be walked on: it isn't solid, and has no sign or person.
func (w *World) Open(p Point) bool { return w.holds(p) && w.open[w.index(p)] }

func (w *World) holds(p Point) bool { return 0 <= p.X && p.X < w.Width && 0 <= p.Y && p.Y < w.Height }

func (w *World) index(p Point) int { return p.Y*w.Width + p.X }
