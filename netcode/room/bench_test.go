//go:build unix

package room_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	benchPlayers = 4
	benchTick    = 50 * time.Millisecond
	benchTime    = 5 * time.Second

	// clientsVariable has a number of clients and a URL, and makes the test binary act as those.
	clientsVariable = "ROOM_TEST_CLIENTS"
)

func TestMain(m *testing.M) {
	var (
		count int
		url   string
	)
	if _, err := fmt.Sscan(os.Getenv(clientsVariable), &count, &url); err == nil {
		runClients(count, url)
		return
	}
	m.Run()
}

// runClients plays until standard input is closed.
func runClients(count int, url string) {
	ctx := context.Background()
	for range count {
		loop := session.NewLoop()
		client := room.NewClient(loop, room.ClientOptions{Mirror: must(game.NewMirror(replica.MirrorOptions{})).Mirror})
		client.Join(room.Request{Kind: "race"})
		go loop.Run(ctx)
		go client.Redial(ctx, url, session.ClientOptions{Player: "ada", Schema: game.Schema(), Logger: quiet})
		time.Sleep(time.Millisecond) // or the listener's backlog overflows
	}
	io.Copy(io.Discard, os.Stdin)
}

// BenchmarkRooms runs rooms of 4 players at 20 ticks a second, over TCP, and every ship moves
// in every tick. The clients, each with its mirror, are in a second process. So the memory and
// the processor time are the server's alone, but the two compete for the machine.
func BenchmarkRooms(b *testing.B) {
	for _, rooms := range []int{100, 400, 1000} {
		b.Run(fmt.Sprint(rooms), func(b *testing.B) { benchmarkRooms(b, rooms) })
	}
}

func benchmarkRooms(b *testing.B, rooms int) {
	var ticks tickLog
	empty := memoryInUse()
	lobby := session.NewLoop()
	go lobby.Run(b.Context())
	server := room.NewServer(lobby, room.Options{
		Server: session.ServerOptions{Schema: game.Schema(), Logger: quiet, Limits: session.Limits{Connections: 2 * rooms * benchPlayers}},
		Kinds:  map[string]room.Kind{"race": {Open: ticks.open, Capacity: benchPlayers, Tick: benchTick}},
	})
	defer server.Shutdown(context.Background())
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	go server.Serve(listener)

	clients := exec.Command(os.Args[0])
	clients.Env = append(os.Environ(), fmt.Sprint(clientsVariable, "=", rooms*benchPlayers, " ", listener.URL()))
	stdin := must(clients.StdinPipe())
	require.NoError(b, clients.Start())
	defer clients.Wait()
	defer stdin.Close()
	for deadline := time.Now().Add(2 * time.Minute); ticks.players.Load() < int64(rooms*benchPlayers); time.Sleep(benchTick) {
		require.True(b, time.Now().Before(deadline), "only %d players have joined", ticks.players.Load())
	}
	ticks.isRacing.Store(true)
	time.Sleep(2 * time.Second)

	ticks.take()
	start := processorTime()
	for b.Loop() {
		time.Sleep(benchTime)
	}
	used := processorTime() - start
	lengths, gaps := ticks.take()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((memoryInUse()-empty)/float64(rooms), "KB/room")
	b.ReportMetric(float64(len(gaps))/float64(rooms)/b.Elapsed().Seconds(), "ticks/s")
	b.ReportMetric(float64(p99(lengths).Microseconds()), "p99-tick-µs")
	b.ReportMetric(float64(p99(gaps).Milliseconds()), "p99-gap-ms")
	b.ReportMetric(float64(used.Microseconds())/float64(len(gaps)), "cpu-µs/tick")
}

// A tickLog has the length of each tick of each room, and the time from the start of the one before.
type tickLog struct {
	players  atomic.Int64
	isRacing atomic.Bool // the ships wait until all have joined

	mu            sync.Mutex
	lengths, gaps []time.Duration
}

func (l *tickLog) open(r *room.Room) error {
	world, err := room.Replicate(r, game.NewAuthority, replica.Options{})
	r.OnJoin(func(p *room.Player) {
		must(world.Ships.Create(p.ID(), game.Ship{Name: p.Player()}))
		l.players.Add(1)
	})
	last := time.Now()
	r.OnTick(func() {
		start := time.Now()
		gap := start.Sub(last)
		last = start
		if !l.isRacing.Load() {
			return
		}
		for ship := range world.Ships.All() {
			ship.Edit().X = float32(world.Now() % 500)
		}
		r.Do(func() { l.add(time.Since(start), gap) }) // runs once the updates have gone out
	})
	return err
}

func (l *tickLog) add(length, gap time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lengths = append(l.lengths, length)
	l.gaps = append(l.gaps, gap)
}

func (l *tickLog) take() (lengths, gaps []time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lengths, gaps = l.lengths, l.gaps
	l.lengths, l.gaps = nil, nil
	return lengths, gaps
}

func p99(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)*99/100]
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
