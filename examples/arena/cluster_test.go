package main

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/internal/testkit/natstest"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
)

// asProgram is the variable with which TestMain runs the test's program as the arena itself.
const asProgram = "ARENA_TEST_PROGRAM"

// startNode returns the URL of a node in a process of its own.
func startNode(t *testing.T, natsURL string) (string, *os.Process) {
	node := exec.Command(os.Args[0], "serve", "--listen", "tcp://:0", "--nats", natsURL, "--lease", "4s", "--bots", "2", "--patience", "2m")
	node.Env = append(os.Environ(), asProgram+"=1")
	var log lockedText
	node.Stderr = &log
	output, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() {
		node.Process.Kill()
		node.Wait()
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err, log.String())
	return regexp.MustCompile(`tcp://[^ ']+`).FindString(line), node.Process
}

type scores = map[string]int32 // by pilot

// storedScores returns what the checkpoints in the directory have, by room.
func storedScores(t *testing.T, bucket jetstream.KeyValue) map[string]scores {
	const (
		claimName       = 2
		claimCheckpoint = 4
		noticeSaved     = 5
		savedState      = 5
	)
	watcher, err := bucket.Watch(t.Context(), "room.*")
	require.NoError(t, err)
	defer watcher.Stop()
	all := map[string]scores{}
	for entry := <-watcher.Updates(); entry != nil; entry = <-watcher.Updates() {
		claim, _ := dusk.Parse(entry.Value())
		name, _ := claim.Get(claimName).Text()
		data, _ := claim.Get(claimCheckpoint).Bytes()
		checkpoint, _ := dusk.Parse(data)
		for entities := range checkpoint.Get(noticeSaved).Get(savedState).Fields() {
			world, err := protocol.NewAuthority(replica.Options{Epoch: replica.MaxEpoch})
			require.NoError(t, err)
			require.NoError(t, world.Restore(entities))
			all[name] = scores{}
			for pilot := range world.Pilots.All() {
				all[name][pilot.Get().Name] = pilot.Get().Score
			}
		}
	}
	return all
}

func hasPoints(s scores) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s)), func(points int32) bool { return points > 0 })
}

// node returns the address of the server that a bot plays on, or nothing.
func (b *bot) node() (address string) {
	b.loop.Call(b.ctx, func() {
		if b.game.Trouble() == nil {
			address = b.rooms.Session().Link().RemoteAddr().String()
		}
	})
	return address
}

func TestRoomsOutliveTheirNode(t *testing.T) {
	const (
		rooms    = 12
		players  = 24
		patience = 2 * time.Minute
		poll     = 100 * time.Millisecond
	)
	servers := natstest.Start(t, 1)
	var urls []string
	processes := map[string]*os.Process{} // by address
	for range 3 {
		url, process := startNode(t, servers.URL())
		urls = append(urls, url)
		processes[strings.TrimPrefix(url, "tcp://")] = process
	}
	conn, err := nats.Connect(servers.URL(), nats.Timeout(patience))
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	bucket, err := js.KeyValue(t.Context(), "arena")
	require.NoError(t, err)

	ctx, stop := context.WithCancel(t.Context())
	var playing sync.WaitGroup
	defer playing.Wait()
	defer stop()
	command := botsCommand{patienceFlags: patienceFlags{Patience: patience}}
	bots := make([]*bot, players)
	for i := range bots {
		bots[i] = command.newBot(&program{ctx: ctx, log: slog.New(slog.DiscardHandler)}, fmt.Sprint("Player ", i), fmt.Sprint("room ", i%rooms), urls)
		playing.Go(func() { bots[i].play(ctx, urls[i%3]) })
	}
	allPlay := func() bool { return !slices.ContainsFunc(bots, func(b *bot) bool { return b.node() == "" }) }
	require.Eventually(t, allPlay, patience, poll)

	// The victim is the first node to store a checkpoint with some points, and with every player.
	var victim string
	for start := time.Now(); victim == ""; time.Sleep(5 * poll) {
		require.Less(t, time.Since(start), patience, "nobody scores")
		stored := storedScores(t, bucket)
		hasAll := len(stored) == rooms && !slices.ContainsFunc(bots, func(b *bot) bool {
			_, found := stored[b.request.Name][b.options.Player]
			return !found
		})
		if i := slices.IndexFunc(bots, func(b *bot) bool { return hasPoints(stored[b.request.Name]) }); hasAll && i >= 0 {
			victim = bots[i].node()
		}
	}
	stricken := slices.DeleteFunc(slices.Clone(bots), func(b *bot) bool { return b.node() != victim })
	require.Less(t, len(stricken), players, "the nodes share the rooms")
	require.NoError(t, processes[victim].Kill())
	killed := time.Now()
	last := storedScores(t, bucket)

	require.Eventually(t, func() bool {
		return !slices.ContainsFunc(bots, func(b *bot) bool { return b.node() == "" || b.node() == victim })
	}, patience, poll)
	t.Logf("%d players were playing again after %v", len(stricken), time.Since(killed).Round(poll))
	for _, b := range stricken {
		want := last[b.request.Name]
		got := scores{}
		require.Eventually(t, func() bool {
			frame, _ := b.game.Frame(ctx, screen.Controls{})
			for _, score := range frame.Scores {
				got[score.Name] = score.Points
			}
			return len(got) == len(want)
		}, patience, poll)
		for pilot, points := range want {
			require.GreaterOrEqual(t, got[pilot], points, "%s in %s, where the game has gone on", pilot, b.request.Name)
		}
		var entry room.Entry
		b.loop.Call(ctx, func() { entry = b.rooms.Room() })
		require.True(t, entry.Returning)
	}

	stop()
	playing.Wait()
	report, loss := tally(bots)
	require.NoError(t, loss)
	require.Equal(t, botsReport{Players: players, Rooms: rooms, Nodes: 3, Resumed: len(stricken)}, report)
}
