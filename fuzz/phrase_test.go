package fuzz_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
	"github.com/duskmsg/duskmsg/netcode/phrase"
)

// A table and a message, as a server could send them, give plain strings or an error. A
// phrase that is read has one encoding.
func FuzzPhrase(f *testing.F) {
	const template = "{{{who}}} gains {gold}, says {who}"
	seed := new(phrase.Book).Add(template).Message(7, phrase.Text("Ada"), phrase.Number(-5))
	f.Add(template, []byte(seed.Wire()))
	f.Add(template, []byte(dusk.List(4, seed, seed).For(1).Wire()))
	f.Fuzz(func(t *testing.T, template string, wire []byte) {
		table, tableErr := phrasebook.NewTable([]string{template})
		m, err := dusk.Parse(wire)
		if tableErr != nil || err != nil {
			return
		}
		expanded := table.Expand(m)
		if expanded.Err() != nil {
			return
		}
		require.False(t, phrasebook.Holds(expanded))
		require.Equal(t, m.Name(), expanded.Name())

		same, err := table[0].Translate(template)
		require.NoError(t, err)
		require.Equal(t, expanded.Wire(), phrasebook.Table{same}.Expand(m).Wire())

		if m.Type() == netwire.TypePhrase {
			id, arguments, err := phrasebook.Parse(wire)
			require.NoError(t, err)
			var c packed.Composer
			phrasebook.Start(&c, int(id))
			for _, a := range arguments {
				phrasebook.Add(&c, a)
			}
			require.Equal(t, m.Wire(), c.Message(m.Name(), netwire.TypePhrase).Wire())
		}
	})
}
