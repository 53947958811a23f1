package link_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

func TestTheLargestMessageArrivesAndALargerOneIsRefused(t *testing.T) {
	largest := noise(1, 1<<20-5)
	require.Len(t, largest.Wire(), 1<<20)
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		require.EqualError(b, client.Send(noise(1, 1<<20-4)),
			"link: "+dusk.ErrTooLarge.Error()+": a message of 1048577 bytes, and the limit is 1048576")
		b.send(client, largest)
		b.expect(server, largest)
	})
}

func TestAMessageThatCannotBeSentLeavesTheLinkUp(t *testing.T) {
	client, server := link.Pipe(link.Options{QueueLimit: 100})
	defer client.Close()
	defer server.Close()
	require.ErrorIs(t, client.Send(dusk.Message{}), dusk.ErrMissing)
	require.ErrorIs(t, client.Send(packed(t, hello)), dusk.ErrType)
	require.ErrorIs(t, client.Send(noise(1, 200)), dusk.ErrTooLarge)
	for _, d := range []link.Delivery{{Channel: link.Channels}, {Mode: link.Latest + 1}, {Priority: link.Urgent + 1}, {Priority: link.Bulk - 1}} {
		require.ErrorContains(t, client.SendWith(hello, d), "no such delivery")
	}
	require.NoError(t, client.Send(hello))
	m, err := server.Receive(t.Context())
	require.NoError(t, err)
	require.True(t, m.Equal(hello))
}

func TestAClientThatStopsReadingIsDroppedAlone(t *testing.T) {
	everywhere(t, func(b *bed) {
		b.options.QueueLimit = 256 << 10
		listener := b.listen()
		_, stalled := b.connect(listener)
		client, healthy := b.connect(listener)
		m := noise(1, 50<<10)
		news := link.Prepare(m, link.Delivery{})
		var err error
		for err == nil {
			err = stalled.SendPrepared(news)
			require.NoError(b, healthy.SendPrepared(news))
			b.expect(client, m)
		}
		require.ErrorIs(b, err, link.ErrQueueFull)
		require.ErrorIs(b, b.end(stalled), link.ErrQueueFull)
		<-stalled.Done()
		require.LessOrEqual(b, stalled.Stats().PeakQueued, b.options.QueueLimit)
		require.Zero(b, stalled.Stats().Queued)
		require.NoError(b, healthy.Err())
	})
}

func TestAStartedMessageHasADeadline(t *testing.T) {
	simulated(t, sim.Conditions{Bandwidth: 10_000}, func(b *bed) {
		client, server := b.pair()
		b.send(client, noise(1, 900<<10))
		start := time.Now()
		err := b.end(server)
		require.ErrorIs(b, err, link.ErrTimeout)
		require.ErrorContains(b, err, "not finished within 30s")
		require.InDelta(b, 30.5, time.Since(start).Seconds(), 0.5)
	})
}

func TestTheDeadlineCountsNeitherOtherMessagesNorABusyReader(t *testing.T) {
	simulated(t, sim.Conditions{Bandwidth: 10_000}, func(b *bed) {
		b.options.MessageTimeout = 5 * time.Second
		client, server := b.pair()
		m := noise(1, 10_000)
		for range 20 {
			b.send(client, m)
		}
		for i := range 20 {
			b.expect(server, m)
			if i == 15 {
				time.Sleep(time.Minute)
			}
		}
	})
}

func TestUnfinishedMessagesShareOneBudget(t *testing.T) {
	const crowd, size = 20, 100 << 10
	simulated(t, sim.Conditions{Bandwidth: 20_000}, func(b *bed) {
		b.options.ReceiveBudget = 3 * size
		listener := b.listen()
		ends := make(chan error, crowd)
		for range crowd {
			client, server := b.connect(listener)
			b.send(client, noise(1, size))
			go func() {
				_, err := server.Receive(b.ctx)
				ends <- err
			}()
		}
		client, server := b.connect(listener)
		dropped := 0
		for range crowd {
			b.send(client, hello)
			b.expect(server, hello)
			if err := <-ends; err != nil {
				require.ErrorIs(b, err, link.ErrOverBudget)
				dropped++
			}
		}
		require.InDelta(b, crowd-5, dropped, 4)

		b.send(client, noise(1, size*7/5)) // in JSON, that needs nearly all of the budget back
		b.expect(server, noise(1, size*7/5))
	})
}

func TestAReceiveLimitAppliesToWhatHasAlreadyArrived(t *testing.T) {
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		server.SetReceiveLimit(20)
		b.send(client, hello, noise(1, 100), noise(1, 100))
		b.expect(server, hello)
		server.SetReceiveLimit(0)
		b.expect(server, noise(1, 100))
		server.SetReceiveLimit(20)
		require.ErrorIs(b, b.end(server), dusk.ErrTooLarge)
	})
}

func TestBadBytesEndTheLinkAfterTheGoodOnes(t *testing.T) {
	for _, c := range []struct {
		name, binary, json string
		want               error
	}{
		{"unknown type", "\x1f\x00", `{"type":"what","name":0}`, dusk.ErrUnknownType},
		{"bad string", "\x06\x00\x00\x01\xff", "{\"type\":\"string\",\"name\":0,\"value\":\"\xff\"}", dusk.ErrString},
		{"too deep", "\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00",
			`{"type":"list","name":0,"value":[{"type":"list","name":0,"value":[{"type":"list","name":0,"value":[{"type":"list","name":0,"value":[]}]}]}]}`, dusk.ErrTooDeep},
	} {
		t.Run(c.name, func(t *testing.T) {
			everywhere(t, func(b *bed) {
				b.options.Limits.MaxDepth = 2
				client, server := b.rawPair()
				good, bad := hello.Wire(), c.binary
				if client.Traits().JSON {
					good, bad = `{"type":"string","name":7,"value":"hello"}`+"\r\n\n", c.json
				}
				require.NoError(b, client.Write(carrier.Route{}, []byte(good+bad)))
				b.expect(server, hello)
				err := b.end(server)
				require.ErrorIs(b, err, c.want)
				place, ok := errors.AsType[*dusk.Error](err)
				require.True(b, ok)
				require.GreaterOrEqual(b, place.Offset, int64(len(good)))
			})
		})
	}
}

func TestAPeerThatClosesInsideAMessageIsNotAnEOF(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		client, server := b.rawPair()
		half := hello.Wire()[:6]
		if client.Traits().JSON {
			half = `{"type":"string",`
		}
		require.NoError(b, client.Write(carrier.Route{}, []byte(half)))
		client.Shutdown(b.ctx, nil)
		require.ErrorIs(b, b.end(server), io.ErrUnexpectedEOF)
	})
}

func TestAClaimOfAHugeMessageIsRefusedAtOnce(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		b.options.Limits.MaxSize = 100
		client, server := b.rawPair()
		start := time.Now()
		claim := []byte(noise(1, 1<<20).Wire()[:10])
		if client.Traits().JSON {
			claim = make([]byte, 8<<10)
		}
		require.NoError(b, client.Write(carrier.Route{}, claim))
		require.ErrorIs(b, b.end(server), dusk.ErrTooLarge)
		require.Less(b, time.Since(start), time.Second)
	})
}
