package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

type playerFlags struct {
	botFlags
	Name string `default:"Pilot" help:"Your name in the game."`
	HTTP string `default:"127.0.0.1:0" placeholder:"ADDR" help:"Where your page is, on loopback. By default, on a free port."`
}

func (f playerFlags) Validate() error {
	if f.Name == "" || len(f.Name) > 32 || !utf8.ValidString(f.Name) {
		return errors.New("--name is from 1 to 32 bytes of UTF-8")
	}
	return f.botFlags.Validate()
}

type offlineCommand struct{ playerFlags }

func (c *offlineCommand) Run(p *program) error {
	page, err := screen.Listen(c.HTTP)
	if err != nil {
		return err
	}
	g, _ := p.newGame(c.botFlags, func(loop *session.Loop, options rpc.Options) *rpc.Node {
		return rpc.Offline(loop, c.Name, options)
	})
	p.play(p.ctx, page, g, g.Frame)
	return nil
}

type joinCommand struct {
	playerFlags
	patienceFlags
	URL      string        `arg:"" help:"What the server or relay printed."`
	Room     string        `default:"arena" help:"The room, at a relay."`
	Password string        `env:"ARENA_PASSWORD" help:"The room's password. Whoever opens the room sets it."`
	Lag      time.Duration `help:"Add this delay each way, such as 80ms."`
	Loss     float64       `placeholder:"PERCENT" help:"Lose this share of the packets each way."`
	Record   string        `placeholder:"FILE" help:"Record the traffic, for duskdump."`
}

func (c *joinCommand) Validate() error {
	switch {
	case c.Lag < 0 || c.Lag > 500*time.Millisecond:
		return errors.New("--lag is from 0 to 500ms")
	case !(c.Loss >= 0 && c.Loss <= 50):
		return errors.New("--loss is a percentage, from 0 to 50")
	}
	return c.playerFlags.Validate()
}

func (c *joinCommand) Run(p *program) (err error) {
	page, err := screen.Listen(c.HTTP)
	if err != nil {
		return err
	}
	defer page.Close()
	links := linkOptions()
	if c.Lag > 0 || c.Loss > 0 {
		links.Network = sim.Real(rand.Uint64(), sim.Conditions{Lag: c.Lag, Loss: c.Loss / 100})
	}
	if c.Record != "" {
		if links.Recorder, err = link.NewRecorder(c.Record); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, links.Recorder.Close()) }()
	}

	ctx, stop := context.WithCancelCause(p.ctx)
	defer stop(nil)
	g, loop := p.newGame(c.botFlags, rpc.Follow)
	loop.OnLeave(func(_ *session.Session, err error) { stop(fmt.Errorf("the game has ended: %w", err)) })
	s, err := session.Dial(ctx, c.URL, loop, session.ClientOptions{
		Player: c.Name, Pass: c.Password, Fields: []dusk.Message{rpc.Room(c.Room)},
		Schema: protocol.Schema(), Link: links, Logger: p.log, PingAfter: c.limits().PingAfter, PingTimeout: c.limits().PingTimeout,
	})
	if err != nil {
		return err
	}
	defer s.Close()
	p.play(ctx, page, g, func(ctx context.Context, controls screen.Controls) (screen.Frame, error) {
		frame, err := g.Frame(ctx, controls)
		frame.Status += fmt.Sprintf(" · %d ms", s.RTT().Milliseconds())
		return frame, err
	})
	return context.Cause(ctx)
}

// play runs the game and its page until ctx ends.
func (p *program) play(ctx context.Context, page net.Listener, g *game.Game, draw func(context.Context, screen.Controls) (screen.Frame, error)) {
	server := &http.Server{
		Handler:           screen.Handler(draw),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
	}
	go server.Serve(page)
	defer server.Close()
	fmt.Fprintf(p.out, "Open http://%s to play. Ctrl-C quits.\n", page.Addr())
	g.Run(ctx)
}
