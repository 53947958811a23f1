package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

type patienceFlags struct {
	Patience time.Duration `default:"4s" help:"How long the other end may be silent. A room stands still for as long, if that is its host."`
}

// limits splits the patience: a quarter before a ping, and the rest for its answer.
func (f patienceFlags) limits() session.Limits {
	return session.Limits{PingAfter: f.Patience / 4, PingTimeout: f.Patience * 3 / 4}
}

type listenFlags struct {
	patienceFlags
	Listen string `default:"quic://127.0.0.1:7424" placeholder:"URL" help:"Where to listen, by quic, tcp, tls, ws or wss: ${default}."`
}

type serveCommand struct {
	listenFlags
	botFlags
	Mode string `placeholder:"NAME" help:"A game other than all against all: ${modes}. Players need nothing for it."`
}

func (c *serveCommand) Validate() error {
	if c.Mode != "" && modes[c.Mode] == nil {
		return fmt.Errorf("--mode %q is unknown: this program has %s", c.Mode, modeNames())
	}
	return c.botFlags.Validate()
}

func modeNames() string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(modes)), ", "), "none")
}

func (c *serveCommand) Run(p *program) error {
	g, loop := p.newGame(c.botFlags, modes[c.Mode], rpc.Serve)
	options := session.ServerOptions{Schema: protocol.Schema(), MinVersion: 1, Features: []string{game.Cues}, Limits: c.limits(), Logger: p.log}
	options.Limits.Connections = 32
	return p.serve(c.listenFlags, g.Run, session.NewServer(loop, options))
}

type relayCommand struct{ listenFlags }

func (c *relayCommand) Run(p *program) error {
	loop := session.NewLoop()
	options := rpc.RelayOptions{Server: session.ServerOptions{Limits: c.limits(), Logger: p.log}}
	return p.serve(c.listenFlags, loop.Run, rpc.NewRelay(loop, options))
}

// serve listens, and drives the server's loop with run until the program is stopped.
func (p *program) serve(f listenFlags, run func(context.Context), server *session.Server) error {
	listener, err := link.Listen(f.Listen, linkOptions())
	if err != nil {
		return err
	}
	fmt.Fprintf(p.out, "To play: arena join '%s'\n", listener.URL())
	ctx, stop := context.WithCancelCause(p.ctx)
	go func() { stop(server.Serve(listener)) }()
	run(ctx)

	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	server.Shutdown(grace)
	return context.Cause(ctx)
}
