package sim_test

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

const ms, probes = time.Millisecond, 2000

// probe sends a datagram of 100 bytes every 10 ms, and returns those that arrive
// and how long each took.
func probe(t *testing.T, seed uint64, c sim.Conditions) (order []int, delays []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		network := sim.New(seed, c)
		from, err := network.ListenPacket("udp", ":0")
		require.NoError(t, err)
		to, err := network.ListenPacket("udp", "10.0.0.1:7")
		require.NoError(t, err)
		start := time.Now()
		go func() {
			for i := range uint16(probes) {
				from.WriteTo(binary.BigEndian.AppendUint16(make([]byte, 98), i), to.LocalAddr())
				time.Sleep(10 * ms)
			}
		}()
		to.SetReadDeadline(start.Add(time.Hour))
		for b := make([]byte, 100); ; {
			if _, _, err := to.ReadFrom(b); err != nil {
				require.ErrorIs(t, err, os.ErrDeadlineExceeded)
				return
			}
			i := binary.BigEndian.Uint16(b[98:])
			order, delays = append(order, int(i)), append(delays, time.Since(start)-time.Duration(i)*10*ms)
		}
	})
	return order, delays
}

func TestDatagramsMeetTheConditions(t *testing.T) {
	for name, c := range map[string]struct {
		sim.Conditions
		arrived          float64
		fastest, slowest time.Duration
		reordered        bool
	}{
		"perfect":   {arrived: 1},
		"lag":       {sim.Conditions{Lag: 100 * ms}, 1, 100 * ms, 100 * ms, false},
		"jitter":    {sim.Conditions{Lag: 100 * ms, Jitter: 20 * ms}, 1, 100 * ms, 120 * ms, false},
		"spikes":    {sim.Conditions{Spike: 300 * ms, SpikeEvery: time.Second}, 1, 0, 300 * ms, false},
		"loss":      {sim.Conditions{Loss: 0.1}, 0.9, 0, 0, false},
		"reorder":   {sim.Conditions{Lag: 100 * ms, Reorder: 0.1}, 1, 100 * ms, 150 * ms, true},
		"bandwidth": {sim.Conditions{Bandwidth: 5000}, 0.54, 20 * ms, 1650 * ms, false},
	} {
		t.Run(name, func(t *testing.T) {
			order, delays := probe(t, 1, c.Conditions)
			require.InDelta(t, c.arrived, float64(len(order))/probes, 0.02)
			require.InDelta(t, c.fastest, slices.Min(delays), float64(ms))
			require.InDelta(t, c.slowest, slices.Max(delays), float64(ms))
			require.Equal(t, c.reordered, !slices.IsSorted(order))
		})
	}
}

func TestTheSeedDecidesEveryFate(t *testing.T) {
	c := sim.Conditions{Lag: 50 * ms, Jitter: 30 * ms, Loss: 0.2, Reorder: 0.2, Spike: 100 * ms, SpikeEvery: time.Second}
	_, first := probe(t, 1, c)
	_, again := probe(t, 1, c)
	_, other := probe(t, 2, c)
	require.Equal(t, first, again)
	require.NotEqual(t, first, other)
}

func TestAStreamLosesNothingAndOutlastsACut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conditions := sim.Conditions{Lag: 50 * ms, Loss: 0.1, Bandwidth: 100_000}
		network := sim.New(1, conditions)
		listener, err := network.Listen("tcp", "localhost:7")
		require.NoError(t, err)
		defer listener.Close()
		near, err := network.DialContext(t.Context(), "tcp", "127.0.0.1:7")
		require.NoError(t, err)
		far, err := listener.Accept()
		require.NoError(t, err)

		sent := make([]byte, 500_000)
		for i := range sent {
			sent[i] = byte(i % 251)
		}
		go func() {
			near.Write(sent)
			near.Close()
		}()
		time.AfterFunc(time.Second, func() { network.Set(sim.Conditions{Loss: 1}) })
		time.AfterFunc(time.Minute+time.Second, func() { network.Set(conditions) })
		start := time.Now()
		got, err := io.ReadAll(far)
		require.NoError(t, err)
		require.Equal(t, sent, got)
		require.InDelta(t, 65, time.Since(start).Seconds(), 0.5)
	})
}

func TestAddresses(t *testing.T) {
	network := sim.New(1, sim.Conditions{})
	listener, err := network.Listen("tcp", ":7")
	require.NoError(t, err)
	_, err = network.Listen("tcp", "10.0.0.1:7")
	require.ErrorIs(t, err, syscall.EADDRINUSE)
	_, err = network.Listen("tcp", "game.example:7")
	require.ErrorContains(t, err, "not an IP address")
	require.NoError(t, listener.Close())
	_, err = listener.Accept()
	require.ErrorIs(t, err, net.ErrClosed)
	_, err = network.DialContext(t.Context(), "tcp", "10.0.0.1:7")
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
}

func TestRealSocketsMeetTheConditionsAtEitherEnd(t *testing.T) {
	const lag = 15 * ms
	for _, scheme := range []string{"tcp", "wss", "quic"} {
		for end := range 2 {
			var options [2]link.Options
			for i := range options {
				options[i] = link.Options{
					Transports:       []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})},
					HandshakeTimeout: time.Minute, CloseTimeout: time.Minute,
				}
			}
			options[end].Network = sim.Real(1, sim.Conditions{Lag: lag})
			listener, err := link.Listen(scheme+"://:0", options[0])
			require.NoError(t, err)
			client, err := link.Dial(t.Context(), listener.URL(), options[1])
			require.NoError(t, err)
			server, err := listener.Accept(t.Context())
			require.NoError(t, err)

			start := time.Now()
			require.NoError(t, client.Send(dusk.Notify(1)))
			m, err := server.Receive(t.Context())
			require.NoError(t, err)
			require.NoError(t, server.Send(m))
			server.End(nil)
			_, err = client.Receive(t.Context())
			require.NoError(t, err)
			require.GreaterOrEqual(t, time.Since(start), 2*lag)
			_, err = client.Receive(t.Context())
			require.Equal(t, io.EOF, err)
			require.NoError(t, server.Close())
			require.NoError(t, client.Close())
			require.NoError(t, listener.Close())
		}
	}
}
