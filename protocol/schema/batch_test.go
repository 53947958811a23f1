package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const batches = `
	import session
	message batch = 4 messages max 2
	message level = 5 int range 1 99 from server
	message pin   = 6 string secret from client
	call buy = 7 {} returns {}`

func TestEachMessageOfABatchIsValidated(t *testing.T) {
	s := parse(t, batches)
	level := dusk.Int(5, 1)
	for what, c := range map[string]struct {
		m     dusk.Message
		from  schema.Direction
		cause error
		path  string
	}{
		"a range":      {dusk.List(4, level, dusk.Int(5, 0)), schema.FromServer, dusk.ErrRange, "4/5"},
		"a direction":  {dusk.List(4, dusk.List(4, level)), schema.FromClient, schema.ErrDirection, "4/4/5"},
		"a login":      {dusk.List(4, dusk.List(0)), schema.FromClient, dusk.ErrType, "4/0"},
		"netcode's":    {dusk.List(4, dusk.Int(240, 1)), schema.FromClient, dusk.ErrType, "4/240"},
		"a call":       {dusk.List(4, dusk.List(7).For(1)), schema.FromClient, dusk.ErrType, "4/7"},
		"its own size": {dusk.List(4, level, level, level), schema.FromServer, dusk.ErrRange, "4"},
	} {
		_, err := s.Validate(c.m, c.from)
		require.ErrorIs(t, err, c.cause, what)
		require.Equal(t, c.path, err.(*dusk.Error).Path.String(), what)
	}

	unknown, err := s.Validate(dusk.List(4, level, dusk.List(4, dusk.Notify(99))), schema.FromServer)
	require.NoError(t, err)
	require.Equal(t, "[4/4/99]", fmt.Sprint(unknown))
}

func TestABatchIsNamedAndHiddenAsTheTopLevelIs(t *testing.T) {
	login := dusk.List(0, dusk.String(4, "sesame"))
	text := dump.String(dusk.List(4, dusk.List(4, dusk.String(6, "sesame"), login)), dump.Options{Schema: parse(t, batches)})
	require.Equal(t, "MSG_BATCH=4 list { MSG_BATCH=4 list { MSG_PIN=6 string <hidden> MSG_AUTH=0 list { FIELD_AUTH_PASS=4 string <hidden> } } }",
		strings.Join(strings.Fields(text), " "))
}
