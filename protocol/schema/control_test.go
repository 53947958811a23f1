package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestASessionImpliesItsControlFields(t *testing.T) {
	// The game's own names are those of control.dusk, and must not clash with them.
	included := schema.MustParse("game.dusk", "protocol game\ninclude session\nlist Seat { token = 7 int }\nmessage session_control = 9 Seat\n")
	for _, s := range []*schema.Schema{included, schema.MustParse("printed.dusk", included.String())} {
		for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
			login := s.Scope(from).Enter(0, dusk.TypeList, false)
			seat := login.Enter(10, dusk.TypeList, false)
			symbol, _ := seat.Fit()
			require.Equal(t, "FIELD_AUTH_SEAT", symbol)
			require.True(t, seat.Enter(0, dusk.TypeBytes, false).Secret(), "the token")
			require.False(t, seat.Enter(3, dusk.TypeInt, false).Secret(), "the attempt")
			require.True(t, login.Enter(12, dusk.TypeString, false).Secret(), "a ticket in the wrong container")

			unknown, err := s.Validate(dusk.List(242, dusk.Notify(0)), from)
			require.NoError(t, err)
			require.Empty(t, unknown)
		}
		for symbol, want := range map[string]int64{"FIELD_SEAT_TOKEN": 7, "FIELD_AUTH_TICKET": 12} {
			got, _ := s.Lookup(symbol)
			require.Equal(t, want, got, symbol)
		}
	}
}

func TestALoginKeepsItsSecretsUnderASchemaWithoutSessions(t *testing.T) {
	login := parse(t, "message chat = 9 string").Scope(schema.Either).Enter(0, dusk.TypeList, false)
	require.True(t, login.Enter(4, dusk.TypeString, false).Secret(), "the password")
	require.True(t, login.Enter(10, dusk.TypeList, false).Enter(0, dusk.TypeString, false).Secret(), "the token")
	require.True(t, login.Enter(12, dusk.TypeBytes, false).Secret(), "the ticket")
	player := login.Enter(3, dusk.TypeString, false)
	require.False(t, player.Secret())
	require.Nil(t, player.Want(), "the message is still unknown")

	other := parse(t, "message chat = 1 string").Scope(schema.Either).Enter(0, dusk.TypeList, false)
	require.False(t, other.Enter(4, dusk.TypeString, false).Secret(), "no session can carry this protocol")
}
