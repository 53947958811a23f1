package capture_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
)

// crowd writes a capture in which waves of 1,000 players connect, send eight
// messages each, and leave.
func crowd(dst io.Writer, players int, handshakes bool) error {
	const wave = 1000
	out := bufio.NewWriter(dst)
	w, err := packet.NewWriter(out)
	f := new(film)
	for first := 0; first < players && err == nil; first += wave {
		var calls []*call
		for i := first; i < first+wave; i++ {
			calls = append(calls, f.dial(i+1, fmt.Sprintf("10.%d.%d.%d:51234", 1+i>>16, i>>8&255, i&255), "10.0.0.1:9000"))
		}
		for _, c := range calls {
			c.write(client, wire(login("ada")))
			c.write(server, wire(welcome(int64(c.conn))))
		}
		for _, c := range calls {
			c.write(client, wire(command("n"), command("e")))
			c.write(server, wire(move(1), move(2), move(3), chat("Goodbye.")))
			c.hangUp()
		}
		for _, s := range f.segments {
			if err == nil && (handshakes || !s.SYN) {
				err = w.Write(&s)
			}
		}
		f.segments = f.segments[:0]
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// watch reads a crowd, and returns the most memory that it saw in use.
func watch(t testing.TB, players int, handshakes bool) (peak int) {
	input, feed := io.Pipe()
	defer input.Close()
	go func() { feed.CloseWithError(crowd(feed, players, handshakes)) }()
	messages := 0
	before := liveHeap()
	require.NoError(t, capture.Read(input, duskz, func(e capture.Event) error {
		if e.Note != "" {
			require.False(t, e.Loss, e.Note)
			return nil
		}
		if id, ok := e.Message.Get(0).EntityID(); ok && id != int64(e.Origin.Conn) {
			return fmt.Errorf("connection %d is numbered %d", id, e.Origin.Conn)
		}
		messages++
		if messages%players == 0 {
			peak = max(peak, liveHeap()-before)
		}
		return nil
	}))
	require.Equal(t, 8*players, messages)
	return peak
}

func TestMemoryDoesNotGrowWithTheNumberOfConnections(t *testing.T) {
	crowds := map[int]bool{10_000: false, 100_000: true} // and whether they have handshakes
	if testing.Short() {
		crowds = map[int]bool{2000: false}
	}
	for players, handshakes := range crowds {
		peak := watch(t, players, handshakes)
		t.Logf("%d connections: %.1f MiB", players, float64(peak)/(1<<20))
		require.Less(t, peak, 32<<20)
	}
}

func TestUnfinishedMessagesShareOneBudget(t *testing.T) {
	const players, segments, size = 140, 16, 60_000 // twice the budget
	input, feed := io.Pipe()
	defer input.Close()
	before := liveHeap()
	peak := 0
	go func() {
		w, _ := packet.NewWriter(feed)
		start := []byte("\x80\x01\x80\x80\x80\x01") // a custom type of 2 MiB
		rest := make([]byte, size)
		for i := range players {
			c := new(film).dial(i+1, fmt.Sprint("10.0.0.2:", 2000+i), game)
			c.write(client, start)
			for range segments {
				c.write(client, rest)
			}
			for _, s := range c.segments {
				w.Write(&s)
			}
		}
		peak = liveHeap() - before
		feed.Close()
	}()
	r := readFrom(input, duskz)
	require.NoError(t, r.err)
	require.Contains(t, r.notes, "too much is unfinished at once")
	require.Less(t, peak, 80<<20)
}

// Each message that a search looks at is an allocation, so those measure its work.
func TestManyFaultsInARowCostInStepWithTheirNumber(t *testing.T) {
	work := func(faults int) float64 {
		c := new(film).dial(1, "10.0.0.2:51234", game)
		c.say(server, 1460, slices.Repeat([]dusk.Message{chat("All is well.")}, 64)...)
		weak := append(wire(chat("?")), bytes.Repeat(wire(dusk.Notify(99)), 15)...)
		c.write(server, bytes.Repeat(append([]byte{0x3F}, weak...), faults))
		file := c.pcap(t)
		return testing.AllocsPerRun(1, func() { require.Len(t, read(file, duskz).lines, 64+16*faults) })
	}
	require.Less(t, work(400), 5*work(100))
}

func BenchmarkConnections(b *testing.B) {
	for _, players := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(players), func(b *testing.B) {
			var file bytes.Buffer
			require.NoError(b, crowd(&file, players, true))
			b.SetBytes(int64(file.Len()))
			for b.Loop() {
				require.NoError(b, capture.Read(bytes.NewReader(file.Bytes()), duskz, func(capture.Event) error { return nil }))
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*players), "µs/conn")
		})
	}
}
