package server_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/link"
)

const (
	password = "swordfish"
	patience = 10 * time.Minute // of a simulated clock, in some tests
)

// A setup is what a test wants to be unusual about its server.
type setup struct {
	dir     string
	schemes []string     // tcp
	network link.Network // the system's
	disk    func(server.Store) server.Store
}

// A bed is a running server, with a real store.
type bed struct {
	*testing.T
	setup
	ctx  context.Context
	urls []string
	stop func() error // returns what Run did
}

func serve(t *testing.T, s setup) *bed {
	if s.dir == "" {
		s.dir = t.TempDir()
	}
	if s.schemes == nil {
		s.schemes = []string{"tcp"}
	}
	w, err := world.Builtin()
	require.NoError(t, err)
	players, err := store.Open(s.dir)
	require.NoError(t, err)
	options := server.Options{World: w, Store: players, HashCost: store.Cost{KiB: 8, Passes: 1}, Logger: slog.New(noErrors{t: t})}
	options.Dictionary = dialect.Dictionary
	if s.disk != nil {
		options.Store = s.disk(players)
	}
	srv, err := server.New(options)
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	b := &bed{T: t, setup: s, ctx: ctx}
	links := server.LinkOptions()
	links.Transports, links.Network = client.Transports(), s.network
	var listeners []*link.Listener
	for _, scheme := range s.schemes {
		listener, err := link.Listen(scheme+"://127.0.0.1:0", links)
		require.NoError(t, err)
		listeners, b.urls = append(listeners, listener), append(b.urls, listener.URL())
	}

	running, stop := context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() { result <- srv.Run(running, listeners...) }()
	b.stop = sync.OnceValue(func() error {
		stop()
		defer players.Close()
		return <-result
	})
	t.Cleanup(func() { b.stop() })
	return b
}

// noErrors fails the test if the server logs a panic or a bad message of its own.
type noErrors struct {
	slog.Handler
	t *testing.T
}

func (noErrors) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
func (h noErrors) WithAttrs([]slog.Attr) slog.Handler             { return h }
func (h noErrors) Handle(_ context.Context, r slog.Record) error {
	h.t.Error(r.Message)
	return nil
}

// A player is a client whose every failure fails the test.
type player struct {
	*client.Client
	bed *bed
}

func (b *bed) dial(url string, options client.Options) (player, error) {
	options.Network = b.network
	c, err := client.Dial(b.ctx, url, options)
	if err == nil {
		b.Cleanup(func() { c.Close() })
	}
	return player{c, b}, err
}

func as(name string) client.Options {
	return client.Options{Player: name, Pass: password, Answer: client.AsNew("human", password)}
}

func (b *bed) join(name string) player { return b.joinAt(b.urls[0], as(name)) }

func (b *bed) joinAt(url string, options client.Options) player {
	b.Helper()
	p, err := b.dial(url, options)
	require.NoError(b, err)
	p.do("")
	return p
}

func (p player) do(commands ...string) {
	p.bed.Helper()
	require.NoError(p.bed, p.Do(p.bed.ctx, commands...))
}

func (p player) until(done func() bool) {
	p.bed.Helper()
	require.NoError(p.bed, p.Wait(p.bed.ctx, done))
}

func (p player) heard(text string) bool {
	return slices.ContainsFunc(p.Chat, func(line string) bool { return strings.Contains(line, text) })
}

func (p player) hears(text string) {
	p.bed.Helper()
	p.until(func() bool { return p.heard(text) })
}

// end waits for the session to end, and returns why it did.
func (p player) end() error { return p.Wait(p.bed.ctx, func() bool { return false }) }
