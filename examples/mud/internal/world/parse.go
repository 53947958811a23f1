package world

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
)

const (
	maxFile = 4 << 20
	maxSide = 512 // of the map: a search of all of it must fit in a turn of the loop
)

// Load reads a world file.
func Load(path string) (*World, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFile {
		return nil, fmt.Errorf("%s: a world file can't be larger than %d MiB", path, maxFile>>20)
	}
	return Parse(path, text)
}

// Parse reads the text of a world file, as any editor may have saved it. Errors start with name.
func Parse(name string, text []byte) (*World, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))

	w := &World{View: 15}
	if err := toml.NewDecoder(strings.NewReader(lines)).DisallowUnknownFields().Decode(w); err != nil {
		return nil, explain(name, err)
	}
	if err := w.readMap(); err != nil {
		return nil, fmt.Errorf("%s: map: %w", name, err)
	}
	if err := w.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return w, nil
}

// explain puts the line and column in front of an error of package toml.
func explain(name string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, column := first.Position()
		return fmt.Errorf("%s:%d:%d: unknown key %q", name, line, column, strings.Join(first.Key(), "."))
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := broken.Position()
		return fmt.Errorf("%s:%d:%d: %s", name, line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return fmt.Errorf("%s: %w", name, err)
}

// readMap turns the marks of Map into tiles and lairs. Short rows end in void, and blank
// ones at the top or bottom don't count.
func (w *World) readMap() error {
	var rows [][]rune
	for row := range strings.Lines(strings.TrimRight(w.Map, " \t\n")) {
		if marks := []rune(strings.TrimRight(row, " \t\n")); len(marks) > 0 || len(rows) > 0 {
			rows = append(rows, marks)
			w.Width = max(w.Width, len(marks))
		}
	}
	w.Height = len(rows)
	if w.Height == 0 || max(w.Width, w.Height) > maxSide {
		return fmt.Errorf("it is %d by %d, and each must be from 1 to %d", w.Width, w.Height, maxSide)
	}

	w.tiles, w.open = make([]int16, w.Width*w.Height), make([]bool, w.Width*w.Height)
	for y, row := range rows {
		for x, mark := range row {
			at := Point{x, y}
			tile, err := w.readMark(mark, at)
			if err != nil {
				return fmt.Errorf("at %v: %w", at, err)
			}
			w.tiles[w.index(at)] = tile
			w.open[w.index(at)] = !art.TileOf(tile).Solid
		}
	}
	return nil
}

func (w *World) readMark(mark rune, at Point) (tile int16, err error) {
	if i := slices.IndexFunc(art.Tiles, func(t art.Tile) bool { return t.Mark == mark }); i >= 0 {
		return int16(i), nil
	}
	i := slices.IndexFunc(w.Monsters, func(m *Monster) bool { return m.Mark == string(mark) })
	if i < 0 {
		return 0, fmt.Errorf("%q is the mark of no ground and no monster", mark)
	}
	w.Lairs = append(w.Lairs, Lair{w.Monsters[i], at})
	for _, beside := range []Point{at.Step('w'), at.Step('n')} {
		if w.Open(beside) {
			return w.Tile(beside), nil
		}
	}
	return 0, fmt.Errorf("the %s needs open ground to its left or above it", w.Monsters[i].Name)
}

// An Image is an index into [art.Images]. A world file gives its name.
type Image struct{ Index int16 }

// UnmarshalText finds an image by its name.
func (i *Image) UnmarshalText(text []byte) error {
	var names []string
	for index, image := range art.Images {
		if image.Name == string(text) {
			i.Index = int16(index)
			return nil
		}
		names = append(names, image.Name)
	}
	return fmt.Errorf("there is no image %q, only %s", text, strings.Join(names, ", "))
}
