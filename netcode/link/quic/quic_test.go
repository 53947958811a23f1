package quic_test

import (
	"bytes"
	"context"
	"log"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

func listen(t *testing.T, network link.Network, o quic.Options) (*link.Listener, link.Options) {
	options := link.Options{Network: network, Transports: []link.Transport{quic.Transport(o)}, HandshakeTimeout: time.Minute}
	listener, err := link.Listen("quic://:0", options)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener, options
}

func own(t *testing.T, l *link.Link, err error) *link.Link {
	require.NoError(t, err)
	t.Cleanup(func() {
		l.Abort(nil)
		<-l.Done()
	})
	return l
}

func accept(t *testing.T, listener *link.Listener) *link.Link {
	l, err := listener.Accept(t.Context())
	return own(t, l, err)
}

func pair(t *testing.T, network link.Network, o quic.Options) (client, server *link.Link) {
	listener, options := listen(t, network, o)
	client, err := link.Dial(t.Context(), listener.URL(), options)
	return own(t, client, err), accept(t, listener)
}

// receiveFor returns the messages that come until there is a silence this long.
func receiveFor(t *testing.T, l *link.Link, silence time.Duration) (all []dusk.Message) {
	for {
		ctx, cancel := context.WithTimeout(t.Context(), silence)
		m, err := l.Receive(ctx)
		cancel()
		if err != nil {
			require.Equal(t, context.DeadlineExceeded, err)
			return all
		}
		all = append(all, m)
	}
}

func numbered(name dusk.Name, i, padding int) dusk.Message {
	return dusk.List(name, dusk.Int(0, int32(i)), dusk.Bytes(1, make([]byte, padding)))
}

// numbers returns those of the messages that have this name.
func numbers(all []dusk.Message, name dusk.Name) (found []int) {
	for _, m := range all {
		if i, err := m.Get(0).Int(); err == nil && m.Name() == name {
			found = append(found, int(i))
		}
	}
	return found
}

func upTo(n int) (all []int) {
	for i := range n {
		all = append(all, i)
	}
	return all
}

func TestReliableMessagesAllArriveInOrderAtTenPercentLoss(t *testing.T) {
	const each = 200
	for seed := range uint64(5) {
		synctest.Test(t, func(t *testing.T) {
			network := sim.New(seed, sim.Conditions{Lag: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1, Reorder: 0.05})
			client, server := pair(t, network, quic.Options{})
			go func() {
				for i := range each {
					for channel := range uint8(link.Channels) {
						client.SendWith(numbered(dusk.Name(channel), i, i*i%300), link.Delivery{Channel: channel})
					}
					time.Sleep(50 * time.Millisecond)
				}
			}()
			all := receiveFor(t, server, time.Minute)
			for channel := range dusk.Name(link.Channels) {
				require.Equal(t, upTo(each), numbers(all, channel))
			}
			stats := client.Stats()
			require.InDelta(t, 0.15, float64(stats.PacketsLost)/float64(stats.PacketsSent), 0.11)
			require.InDelta(t, 0.27, stats.RTT.Seconds(), 0.07)
		})
	}
}

// A narrowing is a network that can be made to lose every large packet.
type narrowing struct {
	*sim.Network
	on atomic.Bool
}

type narrowedConn struct {
	net.PacketConn
	*narrowing
}

func (n *narrowing) ListenPacket(network, address string) (net.PacketConn, error) {
	conn, err := n.Network.ListenPacket(network, address)
	return narrowedConn{conn, n}, err
}

func (c narrowedConn) WriteTo(p []byte, to net.Addr) (int, error) {
	if c.on.Load() && len(p) > 600 {
		return len(p), nil
	}
	return c.PacketConn.WriteTo(p, to)
}

// The stalled channel's first message is lost each time that it is sent.
func TestAStalledChannelHoldsUpNoOther(t *testing.T) {
	const count = 40
	synctest.Test(t, func(t *testing.T) {
		network := &narrowing{Network: sim.New(1, sim.Conditions{Lag: 100 * time.Millisecond})}
		client, server := pair(t, network, quic.Options{})
		time.Sleep(10 * time.Second)
		network.on.Store(true)
		require.NoError(t, client.SendWith(numbered(1, 0, 700), link.Delivery{Channel: 1}))
		for i := range count {
			time.Sleep(70 * time.Millisecond)
			require.NoError(t, client.SendWith(numbered(1, 1+i, 0), link.Delivery{Channel: 1}))
			require.NoError(t, client.SendWith(numbered(2, i, 0), link.Delivery{Channel: 2}))
		}
		during := receiveFor(t, server, time.Second)
		require.Empty(t, numbers(during, 1))
		require.Equal(t, upTo(count), numbers(during, 2))

		network.on.Store(false)
		require.Equal(t, upTo(1+count), numbers(receiveFor(t, server, time.Minute), 1))
	})
}

func TestALongTransferOnALossyPathHoldsUpNoOtherChannel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := pair(t, sim.New(1, sim.Conditions{Lag: 100 * time.Millisecond, Loss: 0.1}), quic.Options{})
		require.NoError(t, client.SendWith(numbered(1, 0, 1_000_000), link.Delivery{Channel: 1}))
		for i := range 10 {
			require.NoError(t, client.SendWith(numbered(2, i, 0), link.Delivery{Channel: 2}))
			m, err := server.Receive(t.Context())
			require.NoError(t, err)
			require.Equal(t, []int{i}, numbers([]dusk.Message{m}, 2))
		}
		require.NotZero(t, client.Stats().Queued)
	})
}

func TestUnreliableMessagesAreNotSentAgainAndLatestOnesNeverGoBack(t *testing.T) {
	const count = 500
	synctest.Test(t, func(t *testing.T) {
		network := sim.New(1, sim.Conditions{Lag: 50 * time.Millisecond})
		client, server := pair(t, network, quic.Options{})
		network.Set(sim.Conditions{Lag: 50 * time.Millisecond, Loss: 0.1, Reorder: 0.1})
		go func() {
			for i := range count {
				client.SendWith(numbered(1, i, 0), link.Delivery{Mode: link.Unreliable})
				client.SendWith(numbered(2, i, 0), link.Delivery{Mode: link.Latest})
				time.Sleep(20 * time.Millisecond)
			}
		}()
		all := receiveFor(t, server, time.Minute)
		loose, latest := numbers(all, 1), numbers(all, 2)
		require.InDelta(t, 0.9*count, len(loose), 0.07*count)
		require.False(t, slices.IsSorted(loose))
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(loose))), len(loose))
		require.InDelta(t, 0.82*count, len(latest), 0.09*count)
		require.True(t, slices.IsSorted(latest))
		require.NotZero(t, server.Stats().Discarded)
	})
}

func TestAFloodOfUnreliableMessagesIsDroppedAndThePeerIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := pair(t, sim.New(1, sim.Conditions{Lag: 10 * time.Millisecond, Bandwidth: 20_000}), quic.Options{})
		const count = 6000
		start := time.Now()
		for i := range count {
			require.NoError(t, client.SendWith(numbered(1, i, 1000), link.Delivery{Mode: link.Unreliable}))
		}
		require.Zero(t, time.Since(start), "Send never waits")
		require.NoError(t, client.Send(numbered(2, 0, 0)))
		require.Equal(t, []int{0}, numbers(receiveFor(t, server, 10*time.Second), 2))
		require.LessOrEqual(t, client.Stats().PeakQueued, 1<<20+100)
		require.Greater(t, client.Stats().Dropped, uint64(count-200))
	})
}

func TestAnUnreliableMessageFitsADatagramOrIsRefused(t *testing.T) {
	for mtu, want := range map[int]int{0: 1238, 1200: 1158, 1452: 1410} {
		synctest.Test(t, func(t *testing.T) {
			client, server := pair(t, sim.New(1, sim.Conditions{}), quic.Options{MTU: mtu})
			require.Equal(t, want, client.MaxUnreliable())
			d := link.Delivery{Mode: link.Latest}
			require.ErrorIs(t, client.SendWith(dusk.Bytes(1, make([]byte, want-3)), d), dusk.ErrTooLarge)
			require.NoError(t, client.SendWith(dusk.Bytes(1, make([]byte, want-4)), d))
			require.Len(t, receiveFor(t, server, time.Second), 1)
		})
	}
	_, err := link.Listen("quic://:0", link.Options{Transports: []link.Transport{quic.Transport(quic.Options{MTU: 1500})}})
	require.ErrorContains(t, err, "want 1200 to 1452")
}

func TestThePathsMTUIsDiscoveredUnlessItIsFixed(t *testing.T) {
	found, foundPeer := pair(t, nil, quic.Options{})
	fixed, fixedPeer := pair(t, nil, quic.Options{MTU: 1280})
	for start := time.Now(); found.MaxUnreliable() < 1350; {
		require.Less(t, time.Since(start), 2*time.Minute)
		for client, server := range map[*link.Link]*link.Link{found: foundPeer, fixed: fixedPeer} {
			require.NoError(t, client.Send(dusk.Notify(1)))
			_, err := server.Receive(t.Context())
			require.NoError(t, err)
		}
	}
	require.Equal(t, 1238, fixed.MaxUnreliable())
}

// quic-go warns once in a process, of the first socket whose buffers it can't
// enlarge, and a narrowedConn is such a socket. So all the tests are watched.
func TestMain(m *testing.M) {
	var logged bytes.Buffer
	terminal := log.Writer()
	log.SetOutput(&logged)
	m.Run()
	log.SetOutput(terminal)
	if logged.Len() > 0 {
		log.Fatalf("something was logged: %s", &logged)
	}
}

func TestAnOutageIsNotFollowedByStaleDatagrams(t *testing.T) {
	for _, c := range []struct {
		padding int
		tick    time.Duration
	}{{1000, 16 * time.Millisecond}, {1000, 50 * time.Millisecond}, {200, 10 * time.Millisecond}} {
		synctest.Test(t, func(t *testing.T) {
			up := sim.Conditions{Lag: 20 * time.Millisecond}
			network := sim.New(1, up)
			client, server := pair(t, network, quic.Options{})
			time.AfterFunc(time.Second, func() { network.Set(sim.Conditions{Loss: 1}) })
			time.AfterFunc(6*time.Second, func() { network.Set(up) })
			start := time.Now()
			count := int(15 * time.Second / c.tick)
			go func() {
				for i := range count {
					client.SendWith(numbered(1, i, c.padding), link.Delivery{Mode: link.Latest})
					time.Sleep(c.tick)
				}
			}()
			for i := 0; i < count-1; {
				m, err := server.Receive(t.Context())
				require.NoError(t, err)
				i = numbers([]dusk.Message{m}, 1)[0]
				age := time.Since(start) - time.Duration(i)*c.tick
				require.Less(t, age, 1300*time.Millisecond, "message %d of %+v", i, c)
			}
			require.NotZero(t, client.Stats().Dropped)
			time.Sleep(c.tick)
		})
	}
}
