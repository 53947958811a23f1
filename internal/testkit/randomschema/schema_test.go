package randomschema_test

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/testkit/randomschema"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var seeds = flag.Uint64("seeds", 100, "how many random schemas to try")

func TestEachIsValidAndPrintsAsItself(t *testing.T) {
	dir := t.TempDir()
	for seed := range *seeds {
		s := randomschema.New(seed).Write(t, dir)
		require.Empty(t, model.Resolve(s).Warnings(), "seed %d", seed)
		again, err := schema.Parse("again.dusk", []byte(s.String()))
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, s.String(), again.String(), "seed %d", seed)
		require.Empty(t, schema.Compare(s, again), "seed %d", seed)
	}
}

func TestEvolveRepeatsAndLeavesTheOldVersionAlone(t *testing.T) {
	old := randomschema.New(1)
	before := old.Write(t, t.TempDir())
	refused := 0
	compatible := func(edited *schema.Schema) bool {
		breaks := slices.ContainsFunc(schema.Compare(before, edited), func(c schema.Change) bool { return c.Breaks })
		if breaks {
			refused++
		}
		return !breaks
	}
	evolved := old.Evolve(t, 1, 50, compatible).String()
	require.Positive(t, refused)
	require.NotEqual(t, old.String(), evolved)
	require.Equal(t, evolved, old.Evolve(t, 1, 50, compatible).String())
	require.Equal(t, randomschema.New(1).String(), old.String())
}
