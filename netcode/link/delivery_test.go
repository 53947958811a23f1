package link_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/netcode/link"
)

var prose = dusk.String(MSG_CHAT, strings.Repeat("all work and no play ", 500))

func packed(t *testing.T, m dusk.Message) dusk.Message {
	container, err := dusk.Parse([]byte(compressed.Pack(m)))
	require.NoError(t, err)
	return container
}

func TestCompression(t *testing.T) {
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		shrinks := func(m dusk.Message, d link.Delivery) bool {
			before := server.Stats().Received.Encoded
			require.NoError(b, client.SendWith(m, d))
			b.expect(server, m)
			size := server.Stats().Received.Encoded - before
			require.True(b, size <= uint64(len(m.Wire())) || b.name == "json")
			return size < uint64(len(m.Wire()))
		}
		require.False(b, shrinks(prose, link.Delivery{}), "it starts off")
		server.SetCompression(link.CompressionAccept)
		client.SetCompression(link.CompressionAccept)
		require.False(b, shrinks(prose, link.Delivery{}))
		client.SetCompression(link.CompressionOn)
		require.Equal(b, b.name != "json", shrinks(prose, link.Delivery{}))
		require.False(b, shrinks(prose, link.Delivery{Secret: true}))
		require.False(b, shrinks(dusk.String(1, strings.Repeat("a", 400)), link.Delivery{}))
		require.False(b, shrinks(noise(1, 5000), link.Delivery{}))
	})
}

func TestACompressedMessageMustBeAllowedAndFitOnceExpanded(t *testing.T) {
	for _, tr := range transports {
		if tr.name == "json" {
			continue
		}
		simulate(t, tr, 1, nearby, func(b *bed) {
			client, server := b.pair()
			client.SetCompression(link.CompressionOn)
			b.send(client, prose)
			require.ErrorIs(b, b.end(server), link.ErrCompressed)

			client, server = b.pair()
			client.SetCompression(link.CompressionOn)
			server.SetCompression(link.CompressionAccept)
			server.SetReceiveLimit(len(prose.Wire()) - 1)
			b.send(client, prose)
			require.ErrorIs(b, b.end(server), dusk.ErrTooLarge)
		})
	}
}

func TestABroadcastIsEncodedOnce(t *testing.T) {
	for _, tr := range []transport{transports[0], transports[4]} { // compressed, and JSON
		b := newBed(t, tr, nil)
		client, _ := b.pair()
		client.SetCompression(link.CompressionOn)
		client.Abort(nil) // Send encodes first, so this leaves only the encoding to count
		<-client.Done()
		news := link.Prepare(prose, link.Delivery{})
		require.NotZero(t, testing.AllocsPerRun(20, func() { client.Send(prose) }))
		require.Zero(t, testing.AllocsPerRun(20, func() { client.SendPrepared(news) }))
	}
}

func TestPrintingShowsNoContent(t *testing.T) {
	secret := dusk.String(1, "swordfish")
	require.NotContains(t, fmt.Sprintf("%v %+v %#v %s", link.Prepare(secret, link.Delivery{}), link.Prepare(secret, link.Delivery{}),
		link.Prepare(secret, link.Delivery{}), link.Prepare(secret, link.Delivery{})), "swordfish")
}

func TestStats(t *testing.T) {
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		messages := append(numbered(255, 3), hello)
		b.send(client, messages...)
		b.expect(server, messages...)
		require.NoError(b, client.Close())

		sent := client.Stats()
		require.Equal(b, link.Count{Messages: 4, Bytes: 27}, sent.Sent.Count)
		require.Equal(b, map[dusk.Name]link.Count{255: {Messages: 3, Bytes: 18}, MSG_CHAT: {Messages: 1, Bytes: 9}}, sent.Sent.ByName)
		require.Equal(b, sent.Sent, server.Stats().Received)
		require.Zero(b, sent.Received.Count)
		require.Zero(b, sent.Queued)
		require.Zero(b, sent.Dropped)
		require.GreaterOrEqual(b, sent.PeakQueued, 9)

		client.ObserveRTT(80 * time.Millisecond)
		client.ObserveRTT(160 * time.Millisecond)
		require.Equal(b, 90*time.Millisecond, client.Stats().RTT)
	})
}
