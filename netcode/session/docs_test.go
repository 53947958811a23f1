package session_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestTheLoginInTheManualIsWhatAServerSays(t *testing.T) {
	page, err := os.ReadFile("../../docs/session.md")
	require.NoError(t, err)
	var script []dusk.Message
	for m, err := range dump.NewReader(strings.NewReader(regexp.MustCompile("(?m)^MSG_AUTH list[^`]*").FindString(string(page))), protocol.Schema()).All() {
		require.NoError(t, err)
		script = append(script, m)
	}
	require.Len(t, script, 4)

	synctest.Test(t, func(t *testing.T) {
		r := newBed(t, session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			_, err := l.Ask(race, confirm)
			return session.Welcome{ID: 195}, err
		}}).connect()
		for i := 0; i < len(script); i += 2 {
			r.send(script[i])
			r.expect(script[i+1])
		}
	})
}
