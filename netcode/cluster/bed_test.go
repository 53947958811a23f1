package cluster_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/fnv"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/natstest"
	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/cluster/nats"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	// patience bounds each wait. It is long, for a busy machine.
	patience = 2 * time.Minute
	// shortLease is for the tests that wait for one to end. No test relies on its being renewed in time.
	shortLease = 3 * time.Second
	longLease  = time.Minute
)

var quiet = slog.New(slog.DiscardHandler)

// A bed is a cluster on loopback, with a game that keeps scores.
type bed struct {
	testing.TB
	connect func() directory.Engine
	nats    natstest.Cluster // nil for a directory in memory
	bucket  string
	options cluster.Options // for the nodes to come
	adjust  func(*room.Options)
	logger  *slog.Logger
	nodes   []*node

	mu     sync.Mutex
	opened map[string]int    // by room: how often
	seated map[string]string // by player: the room
	inTwo  []string          // the players who have been in two rooms at once
}

func newBed(t testing.TB, servers natstest.Cluster) *bed {
	b := &bed{TB: t, nats: servers, bucket: rand.Text(), opened: map[string]int{}, seated: map[string]string{}, logger: quiet}
	b.options = cluster.Options{Lease: longLease, CheckpointEvery: 200 * time.Millisecond, TicketLife: patience}
	if _, isTest := t.(*testing.T); isTest {
		b.logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	memory := directory.NewMemory()
	b.connect = func() directory.Engine { return memory }
	if servers != nil {
		b.connect = func() directory.Engine { return b.connectTo(servers.URL()) }
	}
	return b
}

func (b *bed) connectTo(url string) directory.Engine {
	var d *cluster.Directory
	b.until("NATS takes a connection", func() bool {
		var err error
		d, err = nats.Connect(b.Context(), url, nats.Options{Name: b.bucket, Logger: quiet})
		return err == nil
	})
	b.Cleanup(d.Close)
	return directory.EngineOf(d)
}

// together runs tests that mostly wait, all at once, whatever -parallel says.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

func (b *bed) until(what string, isSo func() bool) {
	b.Helper()
	for start := time.Now(); !isSo(); time.Sleep(20 * time.Millisecond) {
		require.Less(b, time.Since(start), patience, "waiting until %s", what)
	}
}

// accounts gives each name an id, which is the same on every node.
func accounts(_ context.Context, login *session.Login) (session.Welcome, error) {
	if login.Pass != "secret" {
		return session.Welcome{}, session.Refuse("Wrong password.")
	}
	hash := fnv.New32a()
	hash.Write([]byte(login.Player))
	return session.Welcome{ID: int64(hash.Sum32()) + 1, Fields: []dusk.Message{dusk.String(32, "rank 7")}}, nil
}

// tally is a room where a player adds to its score, and is told the sum.
func (b *bed) tally(r *room.Room) error {
	b.mu.Lock()
	b.opened[r.Name()]++
	b.mu.Unlock()

	points := map[string]int32{}
	load := func(messages []dusk.Message) {
		for _, m := range messages {
			var score game.MsgScore
			if score.UnmarshalDusk(m) == nil {
				points[score.Player] = score.Points
			}
		}
	}
	load(r.Restored())
	r.OnSave(func() (state []dusk.Message) {
		for _, player := range slices.Sorted(maps.Keys(points)) {
			state = append(state, game.MsgScore{Player: player, Points: points[player]}.Encode())
		}
		return state
	})
	tell := func(p *room.Player) {
		session.Send(p.Session, game.MsgScore{Player: p.Player(), Points: points[p.Player()]})
	}
	r.OnJoin(func(p *room.Player) {
		b.noteJoin(p.Player(), r.Name())
		load(p.State)
		tell(p)
	})
	r.OnLeave(func(p *room.Player, why error) {
		if errors.Is(why, session.ErrMoved) && r.Err() == nil {
			time.Sleep(50 * time.Millisecond) // as a write to a database might take
			delete(points, p.Player())
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.seated, p.Player())
	})
	room.Handle(r, func(p *room.Player, m game.MsgAdd) {
		points[p.Player()] += m.Value
		tell(p)
	})
	return nil
}

func (b *bed) noteJoin(player, name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if other, found := b.seated[player]; found && other != name {
		b.inTwo = append(b.inTwo, player)
	}
	b.seated[player] = name
}

func (b *bed) timesOpened(name string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.opened[name]
}

// A node is a running one, and its line to the directory.
type node struct {
	*cluster.Node
	lobby *session.Loop
	line  *line
	url   string
	// own is a kind that only this node has, with which a test picks the node of a room.
	own string
}

// start adds nodes, and waits until all know each other. Each has the kinds "tally" and "duel".
func (b *bed) start(count int) []*node {
	for range count {
		b.nodes = append(b.nodes, b.startNode(fmt.Sprint("own", len(b.nodes))))
	}
	b.until("the nodes know each other", func() bool {
		return !slices.ContainsFunc(b.nodes, func(n *node) bool { return n.Peers() < len(b.nodes)-1 })
	})
	return b.nodes[len(b.nodes)-count:]
}

func (b *bed) startNode(own string) *node {
	n := &node{lobby: session.NewLoop(), line: &line{Engine: b.connect()}, own: own}
	rooms := room.Options{
		Server: session.ServerOptions{Schema: game.Schema(), Login: accounts, Logger: b.logger.With("node", own)},
		Kinds: map[string]room.Kind{
			"tally": {Open: b.tally, Capacity: 100, Linger: patience},
			"duel":  {Open: b.tally, Capacity: 2, Linger: patience},
			own:     {Open: b.tally, Capacity: 2, Linger: patience},
		},
	}
	if b.adjust != nil {
		b.adjust(&rooms)
	}
	options := b.options
	options.Directory = directory.New(n.line)
	n.Node = cluster.NewNode(n.lobby, rooms, options)

	listener, err := link.Listen("tcp://127.0.0.1:0", link.Options{})
	require.NoError(b, err)
	n.url = listener.URL()
	b.run(n.lobby, listener, n)
	return n
}

// A service is a node or a relay.
type service interface {
	Start(context.Context, string) error
	Serve(*link.Listener) error
	Shutdown(context.Context) error
}

func (b *bed) run(loop *session.Loop, listener *link.Listener, s service) {
	running, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(listener) })
	serving.Go(func() { loop.Run(running) })
	b.Cleanup(func() {
		grace, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		s.Shutdown(grace)
		stop()
		serving.Wait()
	})
	require.NoError(b, s.Start(b.Context(), listener.URL()))
}

// die ends a node with no word to the directory.
func (n *node) die() {
	n.line.isCut.Store(true)
	now, cancel := context.WithCancel(context.Background())
	cancel()
	n.Shutdown(now)
}

func (n *node) holds(name string) bool {
	r := n.Find(name)
	if r == nil {
		return false
	}
	_, held := n.Fence(r)
	return held
}

func (n *node) sessionOf(player string) *session.Session {
	for s := range n.Sessions() {
		if s.Player() == player && s.Err() == nil {
			return s
		}
	}
	return nil
}

// hostOf returns the one node on which a room is open.
func (b *bed) hostOf(name string) (host *node) {
	b.Helper()
	b.until("one node has "+name, func() bool {
		hosts := slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return n.Find(name) == nil })
		if len(hosts) == 1 {
			host = hosts[0]
		}
		return host != nil
	})
	return host
}

func (b *bed) otherThan(n *node) *node {
	return b.nodes[slices.IndexFunc(b.nodes, func(other *node) bool { return other != n })]
}

// stored returns what the directory has for a name of some class.
func (b *bed) stored(class, name string) (value string) {
	b.until("the directory answers", func() bool {
		entry, err := b.nodes[0].line.Engine.Get(b.Context(), directory.Name(class, name))
		value = string(entry.Value)
		return err == nil
	})
	return value
}

func (b *bed) awaitCheckpoint(name, player string, points int32) {
	b.Helper()
	score := game.MsgScore{Player: player, Points: points}.Encode().Wire()
	b.until("the checkpoint has the score", func() bool { return strings.Contains(b.stored("room", name), score) })
}

// A line is one node's way to the directory, with the faults that a test gives it.
type line struct {
	directory.Engine
	isCut atomic.Bool
	// afterSwap, if it is set, may turn a write that has taken effect into a failure.
	afterSwap atomic.Pointer[func(key string) error]

	reads, writes, requests atomic.Int64
}

func (l *line) Get(ctx context.Context, key string) (directory.Entry, error) {
	if l.isCut.Load() {
		return directory.Entry{}, directory.ErrUnavailable
	}
	l.reads.Add(1)
	return l.Engine.Get(ctx, key)
}

func (l *line) Swap(ctx context.Context, key string, revision uint64, value []byte) (uint64, error) {
	if l.isCut.Load() {
		return 0, directory.ErrUnavailable
	}
	l.writes.Add(1)
	revision, err := l.Engine.Swap(ctx, key, revision, value)
	if f := l.afterSwap.Load(); f != nil && err == nil {
		err = (*f)(key)
	}
	return revision, err
}

// loseAnswer has the next write of some class take effect, and yet fail.
func (l *line) loseAnswer(class string) (isLost func() bool) {
	var lost atomic.Bool
	l.afterSwap.Store(new(func(key string) error {
		if strings.HasPrefix(key, class) && lost.CompareAndSwap(false, true) {
			return directory.ErrUnavailable
		}
		return nil
	}))
	return lost.Load
}

func (l *line) Publish(subject string, data []byte) error {
	if l.isCut.Load() {
		return nil
	}
	return l.Engine.Publish(subject, data)
}

func (l *line) Request(ctx context.Context, subject string, data []byte) ([]byte, error) {
	if l.isCut.Load() {
		return nil, directory.ErrUnavailable
	}
	l.requests.Add(1)
	return l.Engine.Request(ctx, subject, data)
}

func (l *line) Subscribe(subject string, h directory.Handler) func() {
	return l.Engine.Subscribe(subject, l.unlessCut(h))
}

func (l *line) Share(subject string, h directory.Handler) func() {
	return l.Engine.Share(subject, l.unlessCut(h))
}

func (l *line) unlessCut(h directory.Handler) directory.Handler {
	return func(data []byte, reply func([]byte)) {
		if !l.isCut.Load() {
			h(data, reply)
		}
	}
}
