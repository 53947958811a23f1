package link_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

var gates = dictionary.MustParse(trained.New([]byte("The old gate of the tower creaks open.")).File())

func creak(name dusk.Name, i int) dusk.Message {
	return dusk.String(name, fmt.Sprintf("The old gate of the tower creaks open for visitor %d.", i))
}

func useGates(links ...*link.Link) {
	for _, l := range links {
		l.SetDictionary(gates)
		l.SetCompression(link.CompressionOn)
	}
}

func TestADictionaryOnEveryDeliveryUnderLossAndLag(t *testing.T) {
	const count = 100
	// A message is named for its delivery. Two goroutines share the chain, and the last may lose some.
	deliveries := []link.Delivery{{}, {}, {Secret: true}, {Channel: 2}, {Priority: link.Urgent}, {Priority: link.Bulk}, {Mode: link.Unreliable}}
	unreliable := dusk.Name(len(deliveries) - 1)
	conditions := sim.Conditions{Lag: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}
	simulated(t, conditions, func(b *bed) {
		client, server := b.pair()
		useGates(server, client)
		var senders sync.WaitGroup
		for name, d := range deliveries {
			senders.Go(func() {
				for i := range count {
					if err := client.SendWith(creak(dusk.Name(name), i), d); err != nil {
						b.Error(err)
					}
					time.Sleep(time.Millisecond)
				}
			})
		}
		arrived := map[dusk.Name]int{}
		for reliable := 0; reliable < count*int(unreliable); {
			m := b.receive(server)
			if m.Name() == unreliable {
				require.Contains(b, m.Wire(), "The old gate of the tower creaks open for visitor ")
			} else {
				require.Equal(b, creak(m.Name(), arrived[m.Name()]).Wire(), m.Wire())
				reliable++
			}
			arrived[m.Name()]++
		}
		senders.Wait()
		require.NotZero(b, arrived[unreliable])
		if sent := client.Stats().Sent; b.name != "json" {
			require.Less(b, sent.Encoded, sent.Bytes*6/10)
		}
	})
}

// A link without a dictionary hands on the containers as they were sent.
func TestWhichMessagesJoinTheChain(t *testing.T) {
	simulate(t, transports[0], 1, nearby, func(b *bed) {
		listener := b.listen()
		first, firstPeer := b.connect(listener)
		second, secondPeer := b.connect(listener)
		useGates(first, second)
		m := creak(7, 1)
		sentAs := func(d link.Delivery) dusk.Type {
			require.NoError(b, first.SendWith(m, d))
			return b.receive(firstPeer).Type()
		}
		require.Equal(b, dusk.TypeString, sentAs(link.Delivery{Secret: true}))
		require.Equal(b, netwire.TypeTrainedAlone, sentAs(link.Delivery{Priority: link.Urgent}))
		require.Equal(b, netwire.TypeTrainedFirst, sentAs(link.Delivery{}), "neither of those began a chain")
		require.Equal(b, netwire.TypeTrainedNext, sentAs(link.Delivery{}))

		broadcast := link.Prepare(m, link.Delivery{})
		require.NoError(b, first.SendPrepared(broadcast))
		require.NoError(b, second.SendPrepared(broadcast))
		require.Equal(b, netwire.TypeTrainedNext, b.receive(firstPeer).Type())
		container := b.receive(secondPeer)
		require.Equal(b, netwire.TypeTrainedAlone, container.Type())
		require.ErrorIs(b, first.Send(container), dusk.ErrType)

		first.SetCompression(link.CompressionAccept)
		require.Equal(b, dusk.TypeString, sentAs(link.Delivery{}))
	})
}

func TestARefusedMessageLeavesNoHoleInTheChain(t *testing.T) {
	simulate(t, transports[0], 1, nearby, func(b *bed) {
		b.options.QueueLimit = 200
		client, server := b.pair()
		useGates(server, client)
		b.send(client, creak(7, 1))
		require.ErrorIs(b, client.Send(dusk.List(7, noise(1, 300), dusk.Bytes(2, make([]byte, 300)))), dusk.ErrTooLarge)
		b.send(client, creak(7, 2))
		b.expect(server, creak(7, 1), creak(7, 2))
	})
}

func TestADictionaryKeepsToTheReceiveLimit(t *testing.T) {
	simulate(t, transports[0], 1, nearby, func(b *bed) {
		client, server := b.pair()
		useGates(server, client)
		large := dusk.Bytes(7, make([]byte, 2*trained.MaxMessage))
		b.send(client, large)
		b.expect(server, large)
		require.Less(b, client.Stats().Sent.Encoded, uint64(1000), "it is compressed without the dictionary")

		server.SetReceiveLimit(500)
		b.send(client, dusk.Bytes(7, make([]byte, 500)))
		require.ErrorIs(b, b.end(server), link.ErrCompressed)
	})
}
