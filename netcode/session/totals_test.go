package session_test

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestTotals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: checkPassword, Schema: protocol.Schema()})
		b.HandleName(protocol.MSG_COMMAND, func(*session.Session, dusk.Message) { time.Sleep(3 * time.Millisecond) })
		ada, _ := b.enter(session.ClientOptions{Player: "ada", Pass: password})
		_, wren := b.enter(session.ClientOptions{Player: "wren", Pass: password})
		_, err := b.try(session.ClientOptions{Player: "eve"})
		require.Error(t, err)

		ada.client.Send(command("look"))
		ada.client.Send(command("east"))
		ada.client.Send(dusk.Int(protocol.MSG_COMMAND, 1))
		ada.client.Send(dusk.Notify(200))
		b.server.Broadcast(chat("hi"))
		wren.Suspect(100, "a test")
		b.server.Timer("tick").Observe(time.Millisecond)
		pass(time.Second)

		got := b.server.Totals()
		require.Equal(t, 1, got.Connections)
		require.Equal(t, 1, got.Sessions)
		require.EqualValues(t, 2, got.Logins)
		require.EqualValues(t, 1, got.Refusals)
		require.Equal(t, map[string]uint64{"distrusted": 1, "disconnected": 1}, got.Drops)
		require.Equal(t, session.Stats{Invalid: 1}, got.Stats)
		require.Equal(t, link.Count{Messages: 3, Bytes: 8 + 8 + 6}, got.Received["command"])
		require.Equal(t, link.Count{Messages: 1, Bytes: 2}, got.Received["200"])
		require.Equal(t, link.Count{Messages: 2, Bytes: 12}, got.Sent["chat"])
		require.Equal(t, 6*time.Millisecond, got.Handlers["command"].Total)
		require.EqualValues(t, 1, got.Timers["tick"].Count)
		_, err = json.Marshal(got)
		require.NoError(t, err)
	})
}

func TestQuantiles(t *testing.T) {
	server := session.NewServer(session.NewLoop(), session.ServerOptions{})
	timer := server.Timer("tick")
	require.Zero(t, server.Totals().Timers["tick"].Quantile(0.5))
	for range 97 {
		timer.Observe(4 * time.Microsecond)
	}
	timer.Observe(0)
	timer.Observe(4*time.Microsecond + 1)
	timer.Observe(time.Hour)
	timing := server.Totals().Timers["tick"]
	for share, want := range map[float64]time.Duration{0: 1, 0.5: 4, 0.98: 4, 0.99: 8, 1: 1 << 24} {
		require.Equal(t, want*time.Microsecond, timing.Quantile(share), share)
	}
}
