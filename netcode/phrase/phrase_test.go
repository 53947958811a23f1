package phrase_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/phrase"
)

func TestTheBytesInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/wire/phrases.md")
	require.NoError(t, err)
	m := hits.Message(7, phrase.Text("Ada"), phrase.Text("Bo"), phrase.Number(3))
	require.Contains(t, string(page), fmt.Sprintf("\n% x\n", m.Wire()))
}

func TestExpand(t *testing.T) {
	text, number := phrase.Text, phrase.Number[int64]
	for _, c := range []struct {
		template  string
		arguments []phrase.Argument
		want      string
	}{
		{"", nil, ""},
		{"{{{a}}} {{a}}", []phrase.Argument{number(math.MinInt64)}, "{-9223372036854775808} {a}"},
		{"{b}{a}{b}", []phrase.Argument{text("é"), text("\x00😀")}, "é\x00😀é"},
		{"{a} {b}", []phrase.Argument{text("{b} %s <i>"), text("}}")}, "{b} %s <i> }}"},
	} {
		var b phrase.Book
		m := b.Add(c.template).Message(7, c.arguments...)
		require.Equal(t, dusk.String(7, c.want).Wire(), b.Expand(m).Wire(), c.template)

		around := func(m dusk.Message) dusk.Message { return dusk.List(4, dusk.Int(1, 68), dusk.List(5, m).For(3)) }
		require.Equal(t, around(dusk.String(7, c.want)).Wire(), b.Expand(around(m)).Wire(), c.template)
	}
}

func TestMistakes(t *testing.T) {
	var b phrase.Book
	for _, template := range []string{"{", "a}", "{}", "{a b}", "{é}", "\xff", strings.Repeat("a", 1001)} {
		require.Panics(t, func() { b.Add(template) }, "%q", template)
	}
	require.ErrorContains(t, hits.Message(7, phrase.Text("Ada")).Err(), "takes 3 arguments, and was given 1")
	require.ErrorIs(t, phrase.Phrase{}.Message(7).Err(), dusk.ErrMissing)
	require.ErrorContains(t, b.Expand(new(phrase.Book).Add("of another book").Message(7)).Err(), "the table has 0")
}

func TestExpansionIsBounded(t *testing.T) {
	var b phrase.Book
	echo := b.Add(strings.Repeat("{a}", 300))
	require.ErrorIs(t, b.Expand(echo.Message(7, phrase.Text(strings.Repeat("x", 60_000)))).Err(), dusk.ErrTooLarge)
	many := dusk.List(4, slices.Repeat([]dusk.Message{echo.Message(7, phrase.Text(""))}, 30_000)...)
	require.ErrorIs(t, b.Expand(many).Err(), dusk.ErrTooLarge)
}
