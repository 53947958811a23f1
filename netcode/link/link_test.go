package link_test

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

func TestMessagesArriveInOrderBothWays(t *testing.T) {
	messages := append(numbered(1, 2000),
		dusk.Notify(0), dusk.Long(2, math.MinInt64).For(math.MaxInt64), dusk.Double(3, math.NaN()),
		dusk.String(4, "a\x00\n😀"), dusk.List(5, hello, dusk.List(6)), dusk.Custom(7, 130, []byte{1, 2}),
		noise(8, 40<<10), hello)
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		b.send(client, messages...)
		b.send(server, messages...)
		b.expect(server, messages...)
		b.expect(client, messages...)
		require.Equal(b, client.LocalAddr().Port(), server.RemoteAddr().Port())
		require.Equal(b, "link to "+server.LocalAddr().String(), client.String())
	})
}

func TestManySendersAndReceiversNeverInterleave(t *testing.T) {
	const senders, each = 8, 100
	message := func(sender, i int) dusk.Message {
		return dusk.List(dusk.Name(sender), dusk.Int(0, int32(i)), noise(1, i*i*i%1000+i%50/49*20000))
	}
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		var group sync.WaitGroup
		for sender := range senders {
			group.Go(func() {
				for i := range each {
					assert.NoError(b, client.Send(message(sender, i)))
				}
			})
		}
		var next [senders]int
		for range senders * each {
			m := b.receive(server)
			require.True(b, m.Equal(message(int(m.Name()), next[m.Name()])))
			next[m.Name()]++
		}

		b.send(server, numbered(1, senders*each)...)
		var seen sync.Map
		for range senders {
			group.Go(func() {
				for range each {
					m, err := client.Receive(b.ctx)
					_, twice := seen.LoadOrStore(m.Wire(), true)
					assert.NoError(b, err)
					assert.False(b, twice)
				}
			})
		}
		group.Wait()
	})
}

func TestCloseDeliversWhatWasSent(t *testing.T) {
	messages := []dusk.Message{hello, noise(1, 300<<10), hello}
	test := func(b *bed) {
		client, server := b.pair()
		b.send(client, numbered(2, 100)...) // unread bytes make a closed socket send a reset
		b.send(server, messages...)
		closed := make(chan error, 1)
		go func() { closed <- server.Close() }()
		b.expect(client, messages...)
		require.Equal(b, io.EOF, b.end(client))
		require.NoError(b, <-closed)
		<-client.Done()

		require.Equal(b, link.ErrClosed, b.end(server))
		require.ErrorIs(b, server.Send(hello), link.ErrClosed)
		require.ErrorIs(b, client.Send(hello), link.ErrClosed)
		require.NoError(b, server.Close())
	}
	everywhere(t, test)
	t.Run("lossy", func(t *testing.T) {
		simulated(t, sim.Conditions{Lag: 20 * time.Millisecond, Loss: 0.05}, func(b *bed) {
			b.options.CloseTimeout = time.Minute
			test(b)
		})
	})
}

func TestARefusalOutlivesItsLink(t *testing.T) {
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		b.send(server, hello)
		require.NoError(b, server.Close(), "the peer needn't be in Receive")
		client.Send(hello) // it may fail, and must not cost the refusal
		b.expect(client, hello)
		b.end(client)
	})
}

func TestCloseWaitsForASlowReaderAsLongAsItIsTold(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		b.options.CloseTimeout = 20 * time.Second
		client, server := b.pair()
		last := noise(1, 120<<10)
		b.send(server, last)
		server.End(nil)
		time.Sleep(15 * time.Second)
		b.expect(client, last)
		require.Equal(b, io.EOF, b.end(client))
		require.NoError(b, server.Close())
	})
}

func TestAPeerThatNeverReadsCannotHangClose(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		_, server := b.pair()
		b.send(server, noise(1, 900<<10), noise(2, 900<<10))
		start := time.Now()
		require.ErrorIs(b, server.Close(), link.ErrTimeout)
		require.Equal(b, 5*time.Second, time.Since(start))
		require.NotZero(b, server.Stats().Dropped)
	})
	onSockets(t, func(b *bed) {
		b.options.CloseTimeout = 50 * time.Millisecond
		b.options.QueueLimit = 64 << 20
		_, server := b.pair()
		big := link.Prepare(noise(1, 500<<10), link.Delivery{})
		for range 64 {
			require.NoError(b, server.SendPrepared(big))
		}
		require.ErrorIs(b, server.Close(), link.ErrTimeout)
	})
}

func TestBothEndsCloseAtOnce(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		client, server := b.pair()
		b.send(client, noise(1, 500<<10))
		b.send(server, noise(1, 500<<10))
		start := time.Now()
		client.End(nil)
		server.Close()
		client.Close()
		require.Less(b, time.Since(start), 2*time.Second)
	})
}

func TestAbortIsNotTakenForAClose(t *testing.T) {
	everywhere(t, func(b *bed) {
		client, server := b.pair()
		reason := errors.New("cheating")
		waiting := make(chan error)
		go func() {
			_, err := server.Receive(context.Background())
			waiting <- err
		}()
		server.Abort(reason)
		server.End(errors.New("a later reason"))
		require.Equal(b, reason, <-waiting)
		require.ErrorIs(b, server.Send(hello), reason)
		require.NotErrorIs(b, b.end(client), io.EOF)
	})
}

func TestReceiveLosesNothingToItsContext(t *testing.T) {
	simulated(t, sim.Conditions{Bandwidth: 50_000}, func(b *bed) {
		client, server := b.pair()
		want := noise(1, 50_000)
		b.send(client, want)
		for timeouts := 0; ; timeouts++ {
			ctx, cancel := context.WithTimeout(b.ctx, 30*time.Millisecond)
			m, err := server.Receive(ctx)
			cancel()
			if err == nil {
				require.True(b, m.Equal(want))
				require.Greater(b, timeouts, 20)
				return
			}
			require.Equal(b, context.DeadlineExceeded, err)
		}
	})
}

func TestAVanishedPeerIsFoundAndASilentOneStays(t *testing.T) {
	simulated(t, nearby, func(b *bed) {
		client, server := b.pair()
		ctx, cancel := context.WithTimeout(b.ctx, 3*time.Minute)
		defer cancel()
		_, err := server.Receive(ctx)
		require.Equal(b, context.DeadlineExceeded, err)
		b.send(client, hello)
		b.expect(server, hello)

		b.network.Set(sim.Conditions{Loss: 1})
		start := time.Now()
		require.ErrorIs(b, b.end(server), link.ErrTimeout)
		<-server.Done()
		require.InDelta(b, 26, time.Since(start).Seconds(), 4.1)
	})
}

func TestFlushLetsASenderKeepPace(t *testing.T) {
	everywhere(t, func(b *bed) {
		b.options.QueueLimit = 64 << 10
		client, server := b.pair()
		piece := noise(1, 30<<10)
		go func() {
			for range 20 {
				assert.NoError(b, errors.Join(client.Send(piece), client.Flush(b.ctx)))
			}
			client.End(nil)
		}()
		for range 20 {
			b.expect(server, piece)
		}
		require.Equal(b, io.EOF, b.end(server))
	})
}

func TestUrgentOvertakesQueuedBulk(t *testing.T) {
	simulated(t, sim.Conditions{Lag: 10 * time.Millisecond, Bandwidth: 50_000}, func(b *bed) {
		client, server := b.pair()
		const pieces = 250 // 20 seconds' worth
		for range pieces {
			require.NoError(b, client.SendWith(noise(1, 4000), link.Delivery{Priority: link.Bulk}))
		}
		for range 20 {
			b.receive(server)
		}
		start := time.Now()
		require.NoError(b, client.SendWith(hello, link.Delivery{Priority: link.Urgent}))
		passed := pieces - 20
		for !b.receive(server).Equal(hello) {
			passed--
		}
		b.Logf("it took %v", time.Since(start))
		require.Less(b, time.Since(start), time.Second)
		for range passed {
			b.expect(server, noise(1, 4000))
		}
	})
}

func TestAByteStreamDeliversEveryModeReliablyAndInOrder(t *testing.T) {
	for _, tr := range transports[:len(transports)-1] {
		simulate(t, tr, 1, sim.Conditions{Lag: time.Millisecond, Loss: 0.2}, func(b *bed) {
			client, server := b.pair()
			require.Zero(b, client.MaxUnreliable())
			messages := append(numbered(1, 100), noise(2, 5000), noise(2, 5000))
			for i, m := range messages {
				require.NoError(b, client.SendWith(m, link.Delivery{Mode: link.Mode(i % 3), Channel: uint8(i % link.Channels)}))
			}
			b.expect(server, messages...)
		})
	}
}

// A countingConn counts writes, and holds them until it is opened.
type countingConn struct {
	net.Conn
	open   chan struct{}
	writes int
}

func (c *countingConn) Write(p []byte) (int, error) {
	<-c.open
	c.writes++
	return len(p), nil
}

func TestSmallMessagesShareAWrite(t *testing.T) {
	near, _ := net.Pipe()
	conn := &countingConn{Conn: near, open: make(chan struct{})}
	l := link.Client(conn, link.Options{})
	for _, m := range numbered(1, 1000) {
		require.NoError(t, l.Send(m))
	}
	close(conn.open)
	require.NoError(t, l.Close())
	require.LessOrEqual(t, conn.writes, 2)
}

func TestAWrappedConnCarriesPlainDuskBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		l := link.Server(near, link.Options{})
		require.Equal(t, "link", l.String())
		go func() {
			for _, b := range []byte(hello.Wire() + hello.Wire()[:5]) {
				far.Write([]byte{b})
			}
			echo, err := dusk.NewReader(far).Read()
			assert.NoError(t, err)
			assert.True(t, echo.Equal(hello))
			far.Close()
		}()
		m, err := l.Receive(t.Context())
		require.NoError(t, err)
		require.NoError(t, l.Send(m))
		_, err = l.Receive(t.Context())
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		require.ErrorContains(t, err, "byte 14")
		<-l.Done()
	})
}

func TestAnIdleTCPLinkCostsUnder16KB(t *testing.T) {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector enlarges stacks")
	}
	const pairs = 200
	inUse := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // pools last for two
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc + m.StackInuse)
	}
	requireNoLeak(t)
	b := newBed(t, transports[0], nil)
	listener := b.listen()
	busy := dusk.String(1, strings.Repeat("x", 30_000))
	before := inUse()
	var links []*link.Link
	for range pairs {
		client, server := b.connect(listener)
		links = append(links, client, server)
		b.send(client, busy, hello)
		b.send(server, busy, hello)
		b.expect(client, busy) // so that all of them hold a large buffer at once
		b.expect(server, busy)
	}
	var idle sync.WaitGroup
	for _, l := range links {
		idle.Add(1)
		go func() {
			for _, err := l.Receive(b.ctx); err == nil; _, err = l.Receive(b.ctx) {
				idle.Done()
			}
		}()
	}
	idle.Wait()
	each := (inUse() - before) / (2 * pairs)
	t.Logf("%d bytes a link, with its socket and the goroutine in Receive", each)
	require.Less(t, each, 16_000)
}
