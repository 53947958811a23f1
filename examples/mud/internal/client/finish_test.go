package client_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/clienttest"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestFinishWithoutReceipts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := sim.New(1, sim.Conditions{Lag: 200 * time.Millisecond})
		listener, err := link.Listen("tcp://127.0.0.1:0", link.Options{Network: network})
		require.NoError(t, err)
		clienttest.Original(t, listener)
		c, err := client.Dial(t.Context(), listener.URL(), client.Options{Player: "Ada", Network: network})
		require.NoError(t, err)

		require.NoError(t, c.Finish(t.Context(), "look"))
		require.Equal(t, []string{"Done: look"}, c.Chat)
		require.NoError(t, c.Finish(t.Context(), "walk"))
		require.Equal(t, []string{"Done: look", "Done: walk"}, c.Chat)
		require.ErrorIs(t, c.Finish(t.Context(), " QUIT"), session.ErrClosed)
		require.NoError(t, c.Close())
		time.Sleep(time.Minute) // lets the simulated connection wind down
	})
}
