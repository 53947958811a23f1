package capture_test

import (
	"bytes"
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestProxyConnectionsShareOneBudget(t *testing.T) {
	const clients, budget = 24, 64 << 20
	large := wire(dusk.Bytes(77, bytes.Repeat([]byte{0xFF}, 4<<20)))
	for name, unsent := range map[string]int{"stalled": 100, "idle after a large message": 0} {
		if testing.Short() && unsent == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			server := listen(t)
			listener := listen(t)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var shown result
			done := make(chan error, 1)
			go func() {
				proxy := capture.Proxy{Server: server.Addr().String(), Options: duskz}
				done <- proxy.Serve(ctx, listener, func(e capture.Event) error {
					if e.Size == len(large) {
						return nil
					}
					return shown.add(e)
				})
			}()

			before := liveHeap()
			var players, peers []net.Conn
			for i := range clients {
				players = append(players, dial(t, listener.Addr().String()))
				peers = append(peers, accept(t, server))
				pass(t, players[i], peers[i], large[:len(large)-unsent])
			}
			require.Less(t, liveHeap()-before, budget+budget/8)

			// The idlest connection is still forwarded, and is shown again.
			players[0].SetDeadline(time.Now().Add(patience))
			peers[0].SetDeadline(time.Now().Add(patience))
			pass(t, players[0], peers[0], large[len(large)-unsent:])
			pass(t, players[0], peers[0], bytes.Repeat(wire(command("look")), 50))
			stop()
			require.NoError(t, <-done)
			require.True(t, bytes.HasSuffix(shown.wire(schema.FromClient), wire(command("look"))))
			require.Equal(t, unsent > 0, strings.Contains(shown.notes, "too much is unfinished at once"), shown.notes)
		})
	}
}
