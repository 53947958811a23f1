package wire_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk/wire"
)

// A spelling is some text in UTF-8 and on the wire.
type spelling struct{ text, encoded string }

// spellings returns words of each script, of lengths around those where the
// routines for text change.
func spellings() []spelling {
	var all []spelling
	for _, last := range []spelling{{"", ""}, {"é", "é"}, {"世", "世"}, {"\x00", "\xC0\x80"}, {"😀", "\xED\xA0\xBD\xED\xB8\x80"}} {
		for _, letters := range []int{0, 1, 3, 15, 16, 17, 40, 61, 62, 63, 64, 65, 300} {
			start := strings.Repeat("a", letters)
			all = append(all, spelling{start + last.text, start + last.encoded})
		}
	}
	return all
}

// counted returns the text as the wire has it, after its length.
func (s spelling) counted() string {
	return string([]byte{byte(len(s.encoded) >> 8), byte(len(s.encoded))}) + s.encoded
}

// requireAppends runs an Append function on buffers with every amount of room, from
// none to plenty. It must leave what is before and after that room alone.
func requireAppends(t *testing.T, want string, appendTo func([]byte) ([]byte, error)) {
	t.Helper()
	for room := range len(want) + 80 {
		memory := bytes.Repeat([]byte("#"), 1+room+80)
		got, err := appendTo(memory[: 1 : 1+room])
		require.NoError(t, err)
		require.Equal(t, "#"+want, string(got))
		require.Equal(t, strings.Repeat("#", 80), string(memory[1+room:]))
		require.Equal(t, room >= len(want), &got[0] == &memory[0], "it allocates only if the message doesn't fit")
	}
}

func TestStringOfAnyScriptAndLength(t *testing.T) {
	for _, s := range spellings() {
		message := string([]byte{byte(wire.TypeString), 7}) + s.counted()
		requireAppends(t, message, func(b []byte) ([]byte, error) { return wire.AppendString(b, 7, s.text) })

		var c wire.Cursor
		c.Reset([]byte(message))
		require.Equal(t, s.text, c.ConsumeString())
		require.NoError(t, c.Close())

		text, ok := wire.ExactText([]byte(message), 7, len(s.encoded))
		require.True(t, ok)
		require.Equal(t, s.text, text)
		_, ok = wire.ExactText([]byte(message), 7, len(s.encoded)-1)
		require.False(t, ok)
	}
}

func TestTransactionOfAnyScriptAndLength(t *testing.T) {
	const numbers = "\x00\x00\x00\x02\xFF\xFF\xFF\xFD"
	short := spelling{"gp", "gp"}
	for _, s := range spellings() {
		var items []wire.Item
		message := string([]byte{byte(wire.TypeTransaction), 7, 0, 5})
		for _, row := range [][2]spelling{{short, short}, {short, short}, {s, short}, {short, s}, {short, short}} {
			items = append(items, wire.Item{Name: row[0].text, Count: 2, Cost: -3, Units: row[1].text})
			message += row[0].counted() + numbers + row[1].counted()
		}
		requireAppends(t, message, func(b []byte) ([]byte, error) { return wire.AppendTransaction(b, 7, items) })

		var c wire.Cursor
		c.Reset([]byte(message))
		require.Equal(t, items, c.ConsumeTransaction(nil))
		require.NoError(t, c.Close())
		for size := range len(message) {
			c.Reset([]byte(message)[:size])
			c.ConsumeTransaction(nil)
			require.Error(t, c.Close())
		}
	}
}

func TestTextThatIsTooLongIsRefusedWhateverTheRoom(t *testing.T) {
	for _, text := range []string{strings.Repeat("a", 1<<16), strings.Repeat("😀", 11_000)} {
		for _, room := range []int{0, 1 << 18} {
			b, err := wire.AppendString(make([]byte, 0, room), 7, text)
			require.ErrorContains(t, err, "too long")
			require.Empty(t, b)
			b, err = wire.AppendTransaction(make([]byte, 0, room), 7, []wire.Item{{}, {Units: text}})
			require.ErrorContains(t, err, "item 1: a string")
			require.Empty(t, b)
		}
	}
}

func TestEmojiAreDecodedWithOneAllocation(t *testing.T) {
	message, err := wire.AppendString(nil, 7, strings.Repeat("well played 😀 ", 20))
	require.NoError(t, err)
	var text string
	require.Equal(t, 1.0, testing.AllocsPerRun(10, func() { text, _ = wire.ExactText(message, 7, 1000) }))
	require.Contains(t, text, "😀")
}

func BenchmarkAppendString(b *testing.B) {
	for _, longest := range []int{9, 40} {
		random := rand.New(rand.NewPCG(1, 1))
		words := make([]string, 4096)
		for i := range words {
			words[i] = strings.Repeat("a", 3+random.IntN(longest-2))
		}
		for _, room := range []int{48, 256} {
			b.Run(fmt.Sprintf("letters-%d/room-%d", longest, room), func(b *testing.B) {
				buffer := make([]byte, 0, room)
				for i := uint(0); b.Loop(); i++ {
					buffer, _ = wire.AppendString(buffer[:0], 1, words[i%4096])
				}
			})
		}
	}
}

func BenchmarkTransaction(b *testing.B) {
	for _, words := range []struct {
		name    string
		longest int
		ending  string
	}{{"short", 9, ""}, {"long", 40, ""}, {"accented", 9, "é"}} {
		random := rand.New(rand.NewPCG(1, 1))
		inventories := make([][]wire.Item, 512)
		encoded := make([][]byte, len(inventories))
		for i := range inventories {
			for range 40 {
				name := strings.Repeat("a", 3+random.IntN(words.longest-2)) + words.ending
				units := []string{"gp", "silver", "copper", "gems"}[random.IntN(4)]
				inventories[i] = append(inventories[i], wire.Item{Name: name, Count: 1, Cost: 200, Units: units})
			}
			encoded[i], _ = wire.AppendTransaction(nil, 1, inventories[i])
		}
		b.Run("encode-"+words.name, func(b *testing.B) {
			buffer := make([]byte, 0, 4096)
			for i := 0; b.Loop(); i++ {
				buffer, _ = wire.AppendTransaction(buffer[:0], 1, inventories[i%len(inventories)])
			}
		})
		b.Run("decode-"+words.name, func(b *testing.B) {
			var items []wire.Item
			var c wire.Cursor
			for i := 0; b.Loop(); i++ {
				c.Reset(encoded[i%len(encoded)])
				items = c.ConsumeTransaction(items[:0])
			}
		})
	}
}
