// Package art says what the numbers in MSG_UPDATE_MAP and MSG_ADD_ENTITY stand for.
//
// A map has one layer, and each of its numbers is an index into [Tiles]. An entity's
// image is an index into [Images]. Both tables only ever grow at the end.
package art

// Name is what MSG_INIT_MAP gives as the asset location.
const Name = "lanternwick"

// A Tile is a kind of ground.
type Tile struct {
	Name  string `json:"name"`
	Mark  rune   `json:"-"`     // stands for it in a world file
	Glyph string `json:"glyph"` // one terminal cell
	Color string `json:"color"`
	Solid bool   `json:"solid"` // nobody can stand on it
}

// Tiles starts with what lies beyond the edge of the world.
var Tiles = []Tile{
	{"void", ' ', " ", "#0d0b14", true},
	{"grass", '.', ".", "#4f7d46", false},
	{"road", ':', "░", "#a08a62", false},
	{"floor", '_', "·", "#8a6b4a", false},
	{"wall", '#', "█", "#7d7889", true},
	{"tree", '^', "♣", "#2c5a38", true},
	{"water", '~', "≈", "#35618f", true},
	{"bridge", '=', "═", "#9a7040", false},
	{"flowers", '*', "*", "#c77fb0", false},
	{"marsh", ',', ",", "#4d6a58", false},
	{"rock", '%', "▓", "#4a4454", true},
	{"cave", '-', "·", "#625a70", false},
	{"door", '+', "+", "#c29552", false},
	{"sand", ';', "∙", "#c4ad78", false},
	{"lamp", '!', "¡", "#ffc857", true},
}

// An Image is how an entity looks.
type Image struct {
	Name  string `json:"name"`  // stands for it in a world file
	Glyph string `json:"glyph"` // one terminal cell
	Color string `json:"color"`
}

// Images starts with the one for a number that the client doesn't know.
var Images = []Image{
	{"unknown", "?", "#ffffff"},
	{"human", "@", "#ffe3b3"},
	{"elf", "@", "#b5f0c0"},
	{"troll", "@", "#a9c8ff"},
	{"sign", "¶", "#e0c080"},
	{"shop", "$", "#ffd75e"},
	{"loot", "%", "#7fe3e0"},
	{"elder", "&", "#d9a8ff"},
	{"villager", "&", "#f5b8d0"},
	{"owl", "&", "#e8d0a0"},
	{"rat", "r", "#c0a898"},
	{"goose", "g", "#f0f0f0"},
	{"boar", "b", "#c08858"},
	{"wolf", "w", "#b0b8c8"},
	{"toad", "t", "#90d060"},
	{"crab", "c", "#ff8060"},
	{"wisp", "i", "#c0f0ff"},
	{"spider", "s", "#c080d0"},
	{"skeleton", "k", "#e8e8d8"},
	{"bat", "v", "#a090c0"},
	{"moth", "M", "#ff9de2"},
}

// TileOf returns the tile of a number from the wire.
func TileOf(n int16) Tile { return pick(Tiles, n) }

// ImageOf returns the image of a number from the wire.
func ImageOf(n int16) Image { return pick(Images, n) }

func pick[T Tile | Image](table []T, n int16) T {
	if n < 0 || int(n) >= len(table) {
		n = 0
	}
	return table[n]
}
