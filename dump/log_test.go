package dump_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestLogValue(t *testing.T) {
	text := func(m dusk.Message) string { return dump.LogValue(m, protocol.Schema()).Resolve().String() }
	require.Equal(t, `MSG_AUTH=0 list { FIELD_AUTH_PLAYER=3 string "ada" FIELD_AUTH_PASS=4 string <hidden> FIELD_AUTH_CLIENT=5 string "after" }`, text(login))
	require.Equal(t, login.String(), dump.LogValue(login, nil).Resolve().String())
	require.Contains(t, text(dusk.Message{}), "missing")
	for _, m := range []dusk.Message{widest(), dusk.String(7, strings.Repeat("語", 20000))} {
		require.Less(t, len(text(m)), 2100)
		require.True(t, strings.HasSuffix(text(m), "..."))
	}
}

func TestLogCostsNothingWhenOff(t *testing.T) {
	var out strings.Builder
	logger, ctx := slog.New(slog.NewJSONHandler(&out, nil)), t.Context()
	require.Zero(t, testing.AllocsPerRun(10, func() { dump.Log(ctx, logger, slog.LevelDebug, "received", login, protocol.Schema()) }))
	require.LessOrEqual(t, testing.AllocsPerRun(10, func() { logger.Debug("received", "m", dump.LogValue(login, protocol.Schema())) }), 2.0)
	require.Empty(t, out.String())

	dump.Log(ctx, logger, slog.LevelInfo, "received", login, protocol.Schema())
	require.Contains(t, out.String(), `"message":"MSG_AUTH=0 list {`)
	requireNoPassword(t, out.String()[strings.Index(out.String(), `"level"`):])
}

func TestLogGivesItsCallerAsTheSource(t *testing.T) {
	var out strings.Builder
	dump.Log(t.Context(), slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{AddSource: true})), slog.LevelInfo, "received", login, nil)
	require.Contains(t, out.String(), "log_test.go:")
}
