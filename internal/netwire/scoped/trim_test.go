package scoped_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var post = schema.MustParse("post.dusk", `protocol post version 1
packed Stamp = 128 {
  rare  bool
  motto string max 300
  value int range 0 99
}
list Letter {
  text    = 0 string max 300
  quotes  = 1 repeated Letter
  by_name = 2 map<string, Letter>
  lines   = 3 indexed string max 2
  stamp   = 4 Stamp
  reply   = 5 optional entity Letter
  seal    = 6 optional entity Stamp
}
message letter = 9 Letter
message stamp  = 10 Stamp
`)

func stamp(name dusk.Name, unknownBytes int) dusk.Message {
	var c packed.Composer
	c.Bool(true).String(strings.Repeat("m", 150)).IntIn(42, packed.NewIntRange(0, 99))
	return c.Raw(make([]byte, unknownBytes)).Message(name, 128)
}

func TestTrimUnknown(t *testing.T) {
	const limit = 100
	text := dusk.String(0, strings.Repeat("t", 200))
	bulk := dusk.String(77, strings.Repeat("b", limit-3)) // a byte too many
	half := dusk.String(77, strings.Repeat("h", limit/2))
	key := dusk.String(0, "ada")
	list := dusk.List

	for name, c := range map[string]struct{ sent, want dusk.Message }{
		"a field":           {list(9, bulk, text), list(9, text)},
		"in an element":     {list(9, list(1, list(0, text), list(0, bulk))), list(9, list(1, list(0, text), list(0)))},
		"in a map's value":  {list(9, list(2, key, list(1, bulk, text))), list(9, list(2, key, list(1, text)))},
		"in an entity":      {list(9, list(5, bulk).For(7), text), list(9, list(5).For(7), text)},
		"spread out":        {list(9, half, list(5, half).For(7)), list(9, list(5).For(7))},
		"a shadowed field":  {list(9, key, text), list(9, key)},
		"a shadowed index":  {list(9, list(3, key, key, text)), list(9, list(3, key))},
		"bits":              {stamp(10, limit+1), stamp(10, 0)},
		"bits in a field":   {list(9, stamp(4, limit+1), text), list(9, stamp(4, 0), text)},
		"bits of an entity": {list(9, stamp(6, limit+1).For(7)), list(9, stamp(6, 0).For(7))},
		"bits and a field":  {list(9, stamp(4, limit/2), half), list(9, stamp(4, 0))},
		"few fields stay":   {list(9, half, text), list(9, half, text)},
		"few bits stay":     {stamp(10, limit), stamp(10, limit)},
		"an undeclared one": {list(11, bulk, text), list(11, bulk, text)},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := post.Validate(c.sent, schema.FromClient)
			require.NoError(t, err)
			got, removed := scoped.TrimUnknown(post, c.sent, limit)
			require.Equal(t, c.want.Wire(), got.Wire())
			require.Equal(t, c.sent.Wire() != c.want.Wire(), removed > limit)
		})
	}

	t.Run("a message that stays costs no allocation", func(t *testing.T) {
		m := list(9, text, half, stamp(4, 0))
		require.Zero(t, testing.AllocsPerRun(10, func() { scoped.TrimUnknown(post, m, limit) }))
	})
}
