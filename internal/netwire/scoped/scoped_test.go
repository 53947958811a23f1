package scoped_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var game = schema.MustParse("game.dusk", `protocol game version 1
list Account {
  pin = 0 int secret
}
list Score {
  points  = 0 int
  account = 1 Account
}
message best = 9 Score
`)

var (
	top = game.Scope(schema.Either)

	// The name 0 is a secret in the inner list, and no secret in the outer one.
	best = dusk.List(9, dusk.List(1, dusk.Int(0, 1234)), dusk.Int(0, 7), dusk.String(0, "seven"), dusk.Int(5, 0))
)

func TestWalkGivesEachFieldTheScopeOfItsOwnList(t *testing.T) {
	var got []string
	for place := range scoped.Walk(top, best) {
		_, typ := place.Fit()
		got = append(got, fmt.Sprintf("depth %d, name %d, fits %t, secret %t", place.Depth, place.Message.Name(), typ != nil, place.Secret()))
	}
	require.Equal(t, []string{
		"depth 0, name 9, fits true, secret false",
		"depth 1, name 1, fits true, secret false",
		"depth 2, name 0, fits true, secret true",
		"depth 1, name 0, fits true, secret false",
		"depth 1, name 0, fits false, secret false",
		"depth 1, name 5, fits false, secret false",
	}, got)
}

func TestHasSecretFollowsNamesWhateverTheContainer(t *testing.T) {
	require.True(t, scoped.HasSecret(top, best))
	require.True(t, scoped.HasSecret(top, dusk.List(9, dusk.List(1, dusk.String(0, "1234")))))
	require.False(t, scoped.HasSecret(top, dusk.List(9, dusk.List(1), dusk.Int(0, 7))))
	require.False(t, scoped.HasSecret(schema.Scope{}, best))
}

func TestAlongStopsAtAnUnknownName(t *testing.T) {
	scopes := scoped.Along(top, dusk.Path{9, 1, 0, 3})
	require.Len(t, scopes, 3)
	require.True(t, scopes[2].Secret())
	require.Len(t, scoped.Along(top, dusk.Path{9, 5, 0}), 1)
}

func TestCursorAgreesWithWalkAndKeepsNotesOnceItCaches(t *testing.T) {
	cursor := scoped.Cursor[int]{Schema: game}
	// Two walks have no cache, the third fills it, and the fourth finds its notes.
	for walk, wantVisits := range []int{1, 1, 1, 2} {
		if walk == 2 {
			cursor.StartCaching()
		}
		for place := range scoped.Walk(top, best) {
			entry, isNew := cursor.Enter(place.Depth, []byte(place.Message.Wire()))
			entry.Note++
			require.Equal(t, place.Scope, entry.Scope)
			require.Equal(t, wantVisits, entry.Note)
			require.Equal(t, wantVisits == 1, isNew)
		}
	}
}
