package fuzz_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const richSource = `protocol rich
include session
packed Part = 129 {
  seen  time
  count optional uint varint
  turn  quat
}
packed Body = 128 {
  place vec3 range -10 10 step 0.1
  aim   vec2
  main  Part
  spare optional Part
  parts repeated Part max 5
  delta long varint
}
message place = 4 vec3 range -1 1
message turn  = 5 quat
message path  = 6 repeated vec2
message body  = 7 Body
message owned = 8 map<bytes[2], int>
message many  = 9 messages max 4
message news  = 10 string from server
call buy = 11 { item = 0 string } returns { cost = 0 int } fails { why = 0 string }
`

func TestEveryKindIsMadeValidAndSpoiled(t *testing.T) {
	s := schema.MustParse("rich.dusk", richSource)
	for _, from := range []schema.Direction{schema.Either, schema.FromClient, schema.FromServer} {
		g := fuzz.New(1, fuzz.Options{Schema: s, From: from})
		spoiled := map[dusk.Name]bool{}
		mostFields := map[dusk.Name]int{}
		for range 3000 {
			m := g.Message()
			_, err := s.Validate(m, from)
			require.NoError(t, err)
			mostFields[m.Name()] = max(mostFields[m.Name()], m.Len())

			mutant, _ := dusk.Parse(g.Mutate(m))
			if _, err := s.Validate(mutant, from); err != nil && mutant.Type() == m.Type() && mutant.Name() == m.Name() {
				spoiled[m.Name()] = true
			}
		}
		for _, name := range []dusk.Name{4, 5, 6, 7, 8, 9, 11} {
			require.True(t, spoiled[name], "no mutant of %d has a wrong value in the right container", name)
		}
		require.Greater(t, mostFields[8], 4)
		require.Greater(t, mostFields[9], 2)
	}
}
