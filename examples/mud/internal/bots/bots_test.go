package bots

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

// playFor runs 20 bots for a minute of a simulated clock, against a server that lasts for some time.
func playFor(t *testing.T, lag, serverLasts time.Duration) (*Report, error) {
	w, err := world.Builtin()
	require.NoError(t, err)
	players, err := store.Open(t.TempDir())
	require.NoError(t, err)
	defer players.Close()
	srv, err := server.New(server.Options{World: w, Store: players, HashCost: store.Cost{KiB: 8, Passes: 1}, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	links := server.LinkOptions()
	links.Network = sim.New(1, sim.Conditions{Lag: lag})
	listener, err := link.Listen("127.0.0.1:0", links)
	require.NoError(t, err)

	ctx, stop := context.WithTimeout(t.Context(), serverLasts)
	served := make(chan error)
	go func() { served <- srv.Run(ctx, listener) }()
	defer func() {
		stop()
		require.NoError(t, <-served)
	}()
	return Run(t.Context(), listener.URL(), Options{
		World: w, Players: 20, Password: "tick", Rate: 5, For: time.Minute, Progress: io.Discard, Network: links.Network,
	})
}

func TestBotsPlayAndTimeTheRoundTrip(t *testing.T) {
	for _, lag := range []time.Duration{20 * time.Millisecond, 300 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			report, err := playFor(t, lag, time.Hour)
			require.NoError(t, err)
			require.Equal(t, 20*5*60, report.commands)
			require.Len(t, report.latencies, report.commands)
			require.Greater(t, report.steps, report.commands/2)
			require.Positive(t, report.fights)
			slices.Sort(report.latencies)
			require.Equal(t, 2*lag, percentile(report.latencies, 50))
		})
	}
}

func TestALostServerIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		report, err := playFor(t, 0, 10*time.Second)
		require.ErrorContains(t, err, "shutting down")
		require.Equal(t, 10*time.Second, report.For)
	})
}
