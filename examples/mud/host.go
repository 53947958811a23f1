package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/netcode/link"
)

type worldFlag struct {
	World string `placeholder:"FILE" help:"A world file, in place of the built-in Lanternwick."`
}

func (f worldFlag) load() (*world.World, error) {
	if f.World == "" {
		return world.Builtin()
	}
	return world.Load(f.World)
}

// gameFlags belong to every command that hosts a lasting game.
type gameFlags struct {
	Data     string `default:"${data}" placeholder:"DIR" help:"Where players are kept (${default})."`
	Compress bool   `help:"Compress with the game's dictionary: far fewer bytes, for more processor time."`
	worldFlag
}

func defaultData() string {
	if dir, err := os.UserConfigDir(); err == nil {
		return filepath.Join(dir, "duskmsg-mud")
	}
	return "mud-data"
}

// A host is a game that is ready to be served.
type host struct {
	*server.Server
	store *store.Store
}

func (f gameFlags) open(logger *slog.Logger) (*host, error) {
	w, err := f.load()
	if err != nil {
		return nil, err
	}
	options := server.Options{World: w, Logger: logger}
	if f.Compress {
		options.Dictionary = dialect.Dictionary
	}
	return newHost(f.Data, options)
}

func newHost(dir string, options server.Options) (*host, error) {
	players, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	options.Store = players
	srv, err := server.New(options)
	if err != nil {
		return nil, errors.Join(err, players.Close())
	}
	return &host{srv, players}, nil
}

func (h *host) close() error { return h.store.Close() }

// during serves the game on a free port of loopback, for as long as visit runs.
func (h *host) during(ctx context.Context, visit func(ctx context.Context, address string) error) error {
	listener, err := link.Listen("127.0.0.1:0", server.LinkOptions())
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() { served <- h.Run(serving, listener) }()
	err = visit(ctx, listener.Addr().String())
	stop()
	if failure := <-served; failure != nil {
		return failure
	}
	return err
}

// hostBriefly is [host.during] for a game that leaves nothing behind.
func hostBriefly(ctx context.Context, w *world.World, logger *slog.Logger, visit func(context.Context, string) error) error {
	dir, err := os.MkdirTemp("", "mud")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	h, err := newHost(dir, server.Options{World: w, Logger: logger})
	if err != nil {
		return err
	}
	defer h.close()
	return h.during(ctx, visit)
}
