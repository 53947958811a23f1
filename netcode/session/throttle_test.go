package session_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	shop "github.com/duskmsg/duskmsg/netcode/session/internal/game"
)

func TestAReliableMessageWaitsForItsRate(t *testing.T) {
	for name, m := range map[string]dusk.Message{"alone": hello, "in a batch": batch(batch(hello))} {
		bubble(t, name, func(t *testing.T) {
			st := newStore(t, session.Limits{})
			for range 30 {
				require.NoError(t, st.customer.client.Send(m))
			}
			pass(time.Millisecond)
			require.Len(t, st.messages, 10)
			pass(3 * time.Second)
			require.Len(t, st.messages, 16)
			pass(7 * time.Second)
			require.Len(t, st.messages, 30)
			require.EqualValues(t, 20, st.s.Stats().Delayed)
			requireFullTrust(t, st.s)
		})
	}
}

func TestALongWaitForARateEndsNoSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{})
		for range 2 {
			require.NoError(t, session.Send(st.customer.client, shop.MsgReport{Value: "a cheat"}))
		}
		pass(99 * time.Second)
		require.Len(t, st.messages, 1)
		pass(2 * time.Second)
		require.Len(t, st.messages, 2)
		require.NoError(t, st.customer.client.Err())
	})
}

func TestAnUnreliableMessagePastItsRateIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := newStore(t, session.Limits{})
		for range 2 {
			for range 8 {
				require.NoError(t, session.Send(st.customer.client, shop.MsgAim{}))
			}
			pass(time.Second)
		}
		require.Len(t, st.messages, 6)
		require.Equal(t, session.Stats{Dropped: 10}, st.server.Totals().Stats)
		requireFullTrust(t, st.s)
	})
}

func TestAMessageTravelsOnTheLaneThatItsSchemaGives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		links := link.Options{Network: sim.New(1, sim.Conditions{}), Transports: []link.Transport{quic.Transport(quic.Options{})}}
		node := newNode(t, "quic://127.0.0.1:7000", links, session.ServerOptions{Schema: shop.Schema()})
		p := redial(t, node.url, session.ClientOptions{Schema: shop.Schema(), Link: links})
		client, s := next(t, p.joined), next(t, node.joined)

		require.NoError(t, session.Send(s, shop.MsgAlarm{}))
		require.NoError(t, node.server.Broadcast(hello))
		require.NoError(t, shop.CallCount.Send(client, shop.Tally{}, 0, func(shop.Tally, error) {}))
		pass(time.Second)
		client.Link().Abort(errCut)
		<-client.Link().Done()
		const urgent, normalChannel1, bulkChannel3 = 0, 8 + 1, 16 + 3
		for _, lane := range []int{urgent, normalChannel1, bulkChannel3} {
			require.EqualValues(t, 1, client.Link().Receipt()[lane], "lane %d", lane)
		}
	})
}
