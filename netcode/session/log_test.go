package session_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestManySessionsCantFillTheLog(t *testing.T) {
	const crowd = 130
	bubble(t, "as strangers, who hide no player's events", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: checkPassword})
		_, s := b.enterRaw()
		visit := func() {
			b.connect().send(auth("wren", "guess"), dusk.Int(protocol.MSG_AUTH, 0), command(strings.Repeat("x", 9000)))
			b.connect().Close()
			synctest.Wait()
		}
		for range crowd {
			visit()
		}
		for _, event := range []string{"dropped", "left", `"login refused"`, `"invalid data"`} {
			require.InDelta(t, 20, b.logged(event), 1, event)
		}
		require.Contains(t, b.log.String(), "recent=128")

		s.Suspect(100, "cheat")
		<-s.Done()
		require.Contains(t, b.log.String(), "score ran out: cheat")

		pass(time.Minute)
		before := b.logged("dropped")
		visit()
		require.Equal(t, before+1, b.logged("dropped"), "the count starts afresh")
	})
	bubble(t, "as players, each of whom still has its end logged", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		for range crowd {
			_, s := b.enterRaw()
			s.Suspect(100, "cheat")
			synctest.Wait()
		}
		require.Equal(t, 19, b.logged("dropped"))
		require.Equal(t, crowd-19, b.logged("left"))
	})
	bubble(t, "with long names, at a server that lets anyone in", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		p, _ := b.enter(session.ClientOptions{Player: strings.Repeat("n", 8000)})
		require.NoError(t, p.client.Close())
		next(t, b.left)
		require.Equal(t, 2, strings.Count(b.log.String(), "player="+strings.Repeat("n", 64)+" "))
	})
}

func TestOnlyDebugHasTheHistoryOfAClientOrAStranger(t *testing.T) {
	for level, histories := range map[slog.Level]int{slog.LevelInfo: 0, slog.LevelDebug: 2} {
		bubble(t, level.String(), func(t *testing.T) {
			var log journal
			logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: level}))
			server := session.NewServer(session.NewLoop(), session.ServerOptions{Logger: logger})
			stranger, far := link.Pipe(link.Options{})
			defer stranger.Abort(nil)
			server.ServeLink(far)
			require.NoError(t, stranger.Send(ping))

			near, silent := link.Pipe(link.Options{})
			defer silent.Abort(nil)
			require.NoError(t, silent.Send(reply(protocol.AUTH_LOGIN_OK, version(1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, "echo"))))
			_, err := session.Open(t.Context(), near, session.NewLoop(), session.ClientOptions{Logger: logger})
			require.NoError(t, err)

			pass(2 * time.Minute)
			require.Equal(t, 2, strings.Count(log.String(), "msg=dropped"))
			require.Equal(t, histories, strings.Count(log.String(), "history="))
		})
	}
}
