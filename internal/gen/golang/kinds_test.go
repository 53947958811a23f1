package golang_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/gen/golang"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func generateKinds(source string) ([]golang.File, error) {
	return golang.Files(model.Resolve(schema.MustParse("p.dusk", "protocol p\n"+source)), golang.Options{Package: "p", Source: "p.dusk"})
}

func TestATableIsNamedInThePlural(t *testing.T) {
	for kind, table := range map[string]string{"ship": "Ships", "Box": "Boxes", "Torch": "Torches", "Enemy": "Enemies", "Key": "Keys"} {
		files, err := generateKinds("kind " + kind + " = 1 {}")
		require.NoError(t, err)
		require.Contains(t, string(files[0].Content), "\t"+table+" *replica.Table[")
	}
}

func TestAKindMayGiveItsPlural(t *testing.T) {
	files, err := generateKinds("kind Hero = 1 plural heroes {}")
	require.NoError(t, err)
	require.Contains(t, string(files[0].Content), "\tHeroes *replica.Table[Hero]")
	require.Contains(t, string(files[0].Content), "\tHeroes *replica.View[Hero]")
}

func TestKindsThatClashInGo(t *testing.T) {
	for source, want := range map[string]string{
		"kind Mirror = 1 {}":                "2:6: Mirror becomes Mirror in Go, which generated code needs for itself; rename it",
		"list Authority {}\nkind K = 1 {}":  "2:6: Authority becomes Authority in Go, which generated code needs for itself; rename it",
		"kind Viewer = 1 {}":                "2:6: Viewer becomes Viewers in Go, which generated code needs for itself; rename it",
		"kind K = 1 plural Mirror {}":       "2:6: K becomes Mirror in Go, which generated code needs for itself; rename it",
		"kind Bus = 1 {}\nkind Buse = 2 {}": "3:6: Buse becomes Buses in Go, and so does Bus at p.dusk:2:6; rename one",
		"kind K = 1 { a_b int; aB int }":    "2:23: aB becomes AB in Go, and so does a_b at p.dusk:2:14; rename one",
	} {
		_, err := generateKinds(source)
		require.EqualError(t, err, "p.dusk:"+want)
	}
}
