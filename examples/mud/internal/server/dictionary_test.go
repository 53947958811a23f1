package server_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// If the world or the messages change much, this says that it is time to train anew.
func TestTheDictionaryStillFitsTheGame(t *testing.T) {
	t.Parallel()
	b := serve(t, setup{})
	loop := session.NewLoop()
	maps := make(chan protocol.MsgUpdateMap, 16)
	session.Handle(loop, func(_ *session.Session, m protocol.MsgUpdateMap) { maps <- m })
	go loop.Run(b.ctx)
	s, err := session.Dial(b.ctx, b.urls[0], loop, session.ClientOptions{
		Player: "Tess", Pass: password, Answer: client.AsNew("human", password),
		Dictionary: dialect.Dictionary, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	defer s.Close()

	for _, step := range []string{"north", "south", "south", "north"} {
		require.NoError(t, session.Send(s, protocol.MsgCommand{Value: step}))
		select {
		case <-maps:
		case <-b.ctx.Done():
			t.Fatal("no map came")
		}
	}
	received := s.Link().Stats().Received
	require.Less(t, received.Encoded, received.Bytes/2)
}
