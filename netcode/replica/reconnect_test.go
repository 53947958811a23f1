package replica_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestTheSessionExampleTakesAPlayerBackBeforeItsOldSocketDies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quiet := slog.New(slog.DiscardHandler)
		loop := session.NewLoop()
		server := session.NewServer(loop, session.ServerOptions{
			Logger: quiet,
			Login:  func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{ID: 7}, nil },
		})
		go serve(t.Context(), loop, must(game.NewAuthority(replica.Options{Range: 50})))
		t.Cleanup(func() {
			server.Shutdown(context.Background())
			time.Sleep(time.Minute)
		})
		synctest.Wait()

		logIn := func(screen *session.Loop) *session.Session {
			near, far := link.Pipe(link.Options{})
			server.ServeLink(far)
			defer time.Sleep(time.Second)
			return must(session.Open(t.Context(), near, screen, session.ClientOptions{Player: "ada", Logger: quiet}))
		}
		old := logIn(session.NewLoop())
		screen := session.NewLoop()
		renewed := logIn(screen)
		old.Close()
		screen.Poll() // drops what came before the old session's end
		time.Sleep(time.Second)

		mirror := must(game.NewMirror(replica.MirrorOptions{}))
		screen.HandleName(replica.MSG_UPDATE, func(_ *session.Session, m dusk.Message) { require.NoError(t, mirror.Receive(m)) })
		screen.Poll()
		require.NoError(t, renewed.Err())
		require.Equal(t, 1, mirror.Ships.Len())
	})
}
