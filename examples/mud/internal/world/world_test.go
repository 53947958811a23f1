package world_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
)

const tiny = `start = { x = 1, y = 1 }
map = '''
#####
#:r.#
#.#.#
#####
'''
[[race]]
name = "human"
hp = 10
[[item]]
name = "cap"
slot = "skull"
[[monster]]
name = "rat"
mark = "r"
image = "rat"
hp = 5
returns = 9
[[sign]]
name = "post"
at = { x = 3, y = 2 }
`

func TestTheBuiltinWorldCanBeWalkedAndWon(t *testing.T) {
	w, err := world.Builtin()
	require.NoError(t, err)
	router := world.NewRouter(w)
	reach := func(name string, at world.Point, within int) {
		_, ok := router.Route(w.Start, at, within, math.MaxInt)
		require.True(t, ok, "%s at %v", name, at)
	}
	dropped := map[string]bool{}
	for _, lair := range w.Lairs {
		reach(lair.Monster.Name, lair.At, 0)
		for _, loot := range lair.Monster.Loot {
			dropped[loot.Item] = true
		}
	}
	for _, sign := range w.Signs {
		reach(sign.Name, sign.At, 1)
	}
	for _, shop := range w.Shops {
		reach(shop.Name, shop.At, 0)
	}
	for _, person := range w.People {
		reach(person.Name, person.At, 1)
		for _, task := range person.Tasks {
			require.True(t, task.Wants == "" || dropped[task.Wants], "nothing drops the %s", task.Wants)
		}
	}
}

func TestMap(t *testing.T) {
	w, err := world.Parse("tiny", []byte(tiny))
	require.NoError(t, err)
	require.Equal(t, []world.Lair{{Monster: w.Monsters[0], At: world.Point{X: 2, Y: 1}}}, w.Lairs)
	require.Equal(t, "road", w.Ground(w.Lairs[0].At).Name, "the ground to its left")
	require.Equal(t, "void", w.Ground(world.Point{X: -1, Y: 1}).Name)
	require.False(t, w.Open(w.Signs[0].At))

	router := world.NewRouter(w)
	steps, ok := router.Route(world.Point{X: 1, Y: 2}, world.Point{X: 3, Y: 1}, 0, 100)
	require.True(t, ok)
	require.Equal(t, "nee", string(steps))
	_, ok = router.Route(world.Point{X: 1, Y: 2}, world.Point{X: 3, Y: 1}, 0, 2)
	require.False(t, ok, "past the limit")
	_, ok = router.Route(w.Start, w.Signs[0].At, 0, 100)
	require.False(t, ok)
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	want, err := world.Parse("tiny", []byte(tiny))
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tiny)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM":              "\ufeff" + tiny,
		"CRLF":             strings.ReplaceAll(tiny, "\n", "\r\n"),
		"UTF-16":           utf16,
		"trailing spaces":  strings.ReplaceAll(tiny, "\n", "  \n"),
		"no final newline": strings.TrimSpace(tiny),
	} {
		got, err := world.Parse(name, []byte(text))
		require.NoError(t, err)
		got.Map = want.Map
		require.Equal(t, want, got, name)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`hp = 10`, `hp = `, "w.toml:10:6: "},
		{`hp = 10`, `hp = "ten"`, "w.toml:10:6: "},
		{`hp = 10`, `health = 10`, `w.toml:10:1: unknown key "race.health"`},
		{`hp = 10`, `hp = 0`, `race "human": hp must be above 0`},
		{`hp = 5`, "hp = 5\ndamage = -1", `monster "rat": its numbers must be from 0 to`},
		{`"skull"`, `"nose"`, "w.toml:13:8: "},
		{`"skull"`, `99`, "slot"},
		{`image = "rat"`, `image = "yak"`, `w.toml:17:9: there is no image "yak", only unknown, human`},
		{`#:r.#`, `#:q.#`, `map: at 2, 1: 'q' is the mark of no ground and no monster`},
		{`#:r.#`, `#r..#`, `map: at 1, 1: the rat needs open ground`},
		{`#:r.#`, "#:r" + strings.Repeat(".", 600), "each must be from 1 to 512"},
		{`x = 1, y = 1`, `x = 0, y = 1`, "start: nothing can stand on the wall at 0, 1"},
		{`x = 1, y = 1`, `x = 3, y = 2`, "start: a sign or person is at 3, 2 already"},
		{`x = 3, y = 2`, `x = 30, y = 2`, `sign "post": nothing can stand on the void at 30, 2`},
		{`start`, "pack = ['hat']\nstart", `pack: there is no item "hat"`},
		{`start`, "view = 4\nstart", "view must be an odd number"},
		{`[[item]]`, "[[item]]\nname = 'Cap'\n[[item]]", `the item "cap" is there twice`},
		{`returns = 9`, "returns = 9\nloot = [{ item = 'cap' }]", "percent must be from 1 to 100"},
		{`[[sign]]`, "[[person]]\nname = 'Al'\nat = { x = 1, y = 2 }\n[[person.task]]\nname = 'x'\n[[sign]]", `task "x": it needs either wants or answer`},
		{"[[race]]\nname = \"human\"\nhp = 10", "", "[[race]]"},
		{tiny, "", "map: it is 0 by 0"},
	} {
		_, err := world.Parse("w.toml", []byte(strings.Replace(tiny, c.old, c.new, 1)))
		require.ErrorContains(t, err, c.want)
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.toml")
	require.NoError(t, os.WriteFile(path, make([]byte, 5<<20), 0o600))
	_, err := world.Load(path)
	require.ErrorContains(t, err, "can't be larger than 4 MiB")
}

func FuzzParse(f *testing.F) {
	f.Add(tiny)
	f.Fuzz(func(t *testing.T, text string) {
		if w, err := world.Parse("w", []byte(text)); err == nil {
			require.True(t, w.Open(w.Start))
			require.NotNil(t, w.Race(""))
		}
	})
}
