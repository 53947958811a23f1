package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestTheTotalsArePublishedOnLoopbackAlone(t *testing.T) {
	code, _, said := call(t, append(serveArgs(t.TempDir()), "--metrics", "0.0.0.0:0")...)
	require.Equal(t, 1, code)
	require.Contains(t, said, `--metrics: "0.0.0.0:0" is not loopback`)

	h, err := gameFlags{Data: t.TempDir()}.open(slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer h.close()
	site, err := listenMetrics(":0", h)
	require.NoError(t, err)
	defer site.Close()
	require.NoError(t, h.during(t.Context(), func(_ context.Context, address string) error {
		visit(t, address, "human", "look")
		return nil
	}))

	response, err := http.Get("http://" + site.Addr + "/debug/vars")
	require.NoError(t, err)
	defer response.Body.Close()
	var vars struct {
		Mud struct{ Totals session.Totals }
	}
	require.NoError(t, json.NewDecoder(response.Body).Decode(&vars))
	require.EqualValues(t, 1, vars.Mud.Totals.Logins)
	require.Positive(t, vars.Mud.Totals.Received["command"].Messages)
}
