package room_test

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// memoryInUse counts the heap and the stacks, in KB.
func memoryInUse() float64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc+m.StackInuse) / 1000
}

// Each room is the Example's race, with its world and its goroutine, and has ticked.
func TestAnIdleRoomCostsUnder32KB(t *testing.T) {
	const rooms = 500
	var ticked sync.WaitGroup
	ticked.Add(rooms)
	open := func(r *room.Room) error {
		r.OnTick(sync.OnceFunc(ticked.Done))
		return openRace(r)
	}
	server := room.NewServer(session.NewLoop(), room.Options{
		Server: session.ServerOptions{Schema: game.Schema(), Logger: quiet},
		Kinds:  map[string]room.Kind{"race": {Open: open, KeepOpen: true}},
	})
	defer server.Shutdown(context.Background())
	before := memoryInUse()
	for range rooms {
		must(server.Open(room.Request{Kind: "race"}))
	}
	ticked.Wait()
	size := (memoryInUse() - before) / rooms
	t.Logf("%.1f KB", size)
	require.Less(t, size, 32.0)
}
