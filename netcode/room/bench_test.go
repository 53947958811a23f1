//go:build unix

package room_test

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	benchRooms   = 1000
	benchPlayers = 4
	benchTick    = 50 * time.Millisecond
	benchTime    = 5 * time.Second
)

// BenchmarkRooms runs 1,000 rooms of 4 players at 20 ticks a second. Every ship moves in every
// tick. The 4,000 clients are in the same process, each with its mirror, so the processor time
// is theirs too.
func BenchmarkRooms(b *testing.B) {
	b.Run("pipes", func(b *testing.B) {
		benchmarkRooms(b, func(server *room.Server) func() *link.Link {
			return func() *link.Link {
				near, far := link.Pipe(link.Options{})
				server.ServeLink(far)
				return near
			}
		})
	})
	b.Run("tcp", func(b *testing.B) {
		benchmarkRooms(b, func(server *room.Server) func() *link.Link {
			listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
			go server.Serve(listener)
			return func() *link.Link { return must(link.Dial(b.Context(), listener.URL(), link.Options{})) }
		})
	})
}

func benchmarkRooms(b *testing.B, listen func(*room.Server) (dial func() *link.Link)) {
	var ticks tickLog
	lobby := session.NewLoop()
	go lobby.Run(b.Context())
	server := room.NewServer(lobby, room.Options{
		Server: session.ServerOptions{Schema: game.Schema(), Logger: quiet, Limits: session.Limits{Connections: benchRooms * benchPlayers, PingAfter: time.Hour}},
		Kinds:  map[string]room.Kind{"race": {Open: ticks.open, Capacity: benchPlayers, Tick: benchTick}},
	})
	defer server.Shutdown(context.Background())

	dial := listen(server)
	var joins []func()
	for range benchRooms * benchPlayers {
		loop := session.NewLoop()
		client := room.NewClient(loop, room.ClientOptions{Mirror: must(game.NewMirror(replica.MirrorOptions{})).Mirror})
		must(session.Open(b.Context(), dial(), loop, session.ClientOptions{Player: "ada", Schema: game.Schema(), Logger: quiet, PingAfter: time.Hour}))
		joins = append(joins, func() {
			client.Join(room.Request{Kind: "race"})
			go loop.Run(b.Context())
		})
	}
	inLobby := memoryInUse()
	for _, join := range joins {
		join()
	}
	for server.Totals().Rooms.Seats < len(joins) {
		time.Sleep(benchTick)
	}
	time.Sleep(time.Second)
	size := (memoryInUse() - inLobby) / benchRooms

	ticks.take()
	start := processorTime()
	for b.Loop() {
		time.Sleep(benchTime)
	}
	used := processorTime() - start
	lengths, gaps := ticks.take()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(size, "KB/room")
	b.ReportMetric(float64(len(gaps))/benchRooms/b.Elapsed().Seconds(), "ticks/s")
	b.ReportMetric(float64(p99(lengths).Microseconds()), "p99-tick-µs")
	b.ReportMetric(float64(p99(gaps).Milliseconds()), "p99-gap-ms")
	b.ReportMetric(float64(used.Microseconds())/float64(len(gaps)), "cpu-µs/tick")
}

// A tickLog has the length of each tick of each room, and the time from the start of the one before.
type tickLog struct {
	mu            sync.Mutex
	lengths, gaps []time.Duration
}

func (l *tickLog) open(r *room.Room) error {
	world, err := room.Replicate(r, game.NewAuthority, replica.Options{})
	r.OnJoin(func(p *room.Player) { must(world.Ships.Create(p.ID(), game.Ship{Name: p.Player()})) })
	last := time.Now()
	r.OnTick(func() {
		start := time.Now()
		gap := start.Sub(last)
		last = start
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
