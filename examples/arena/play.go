package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"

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
	Name string `default:"Pilot" help:"Your name in the game. If it is taken, you get a number after it."`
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
	g, _ := p.newGame(c.botFlags, nil, func(loop *session.Loop, options rpc.Options) *rpc.Node {
		return rpc.Offline(loop, c.Name, options)
	})
	p.play(p.ctx, page, g)
	return nil
}

type joinCommand struct {
	playerFlags
	patienceFlags
	URL      string        `arg:"" help:"What the server or relay printed."`
	Room     string        `default:"arena" help:"The room, at a relay."`
	Password string        `env:"ARENA_PASSWORD" help:"The room's password, at a relay. Whoever opens the room sets it."`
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

func (c *joinCommand) Run(p *program, parsed *kong.Context) (err error) {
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
	g, loop := p.newGame(c.botFlags, nil, func(loop *session.Loop, options rpc.Options) *rpc.Node {
		node := rpc.Follow(loop, options)
		node.OnFollow(func() {
			if node.Term() == 0 {
				c.warnOfRoomFlags(p.log, parsed)
			}
		})
		return node
	})
	loop.OnLeave(func(_ *session.Session, err error) { stop(fmt.Errorf("the game has ended: %w", err)) })
	s, err := session.Dial(ctx, c.URL, loop, session.ClientOptions{
		Player: c.Name, Pass: c.Password, Fields: []dusk.Message{rpc.Room(c.Room)}, Features: []string{game.Cues},
		Schema: protocol.Schema(), Link: links, Logger: p.log, PingAfter: c.limits().PingAfter, PingTimeout: c.limits().PingTimeout,
	})
	if err != nil {
		return err
	}
	defer s.Close()
	g.Watch(s, c.limits().PingAfter)
	p.play(ctx, page, g)
	return context.Cause(ctx)
}

// warnOfRoomFlags is for a player who has joined a server.
func (c *joinCommand) warnOfRoomFlags(log *slog.Logger, parsed *kong.Context) {
	given := map[string]bool{"password": c.Password != ""} // the environment can give it too
	for _, step := range parsed.Path {
		if step.Flag != nil {
			given[step.Flag.Name] = true
		}
	}
	for _, flag := range []string{"room", "password", "bots"} {
		if given[flag] {
			log.Warn("--" + flag + " is ignored: it is for a relay's rooms, and this server has one game, open to all")
		}
	}
}

// play runs the game and its page until ctx ends, and then tells the page why it did.
func (p *program) play(ctx context.Context, listener net.Listener, g *game.Game) {
	pageCtx, closePage := context.WithCancel(context.WithoutCancel(ctx))
	defer closePage()
	page := screen.New(g.Frame)
	server := &http.Server{
		Handler:           page,
		BaseContext:       func(net.Listener) context.Context { return pageCtx },
		ReadHeaderTimeout: time.Minute,
	}
	go server.Serve(listener)
	defer server.Close()
	fmt.Fprintf(p.out, "Open http://%s to play. Ctrl-C quits.\n", listener.Addr())
	g.Run(ctx)
	page.End("The game has ended. " + p.explain(context.Cause(ctx)))
}

// explain puts the cause of a game's end in a player's words. The terminal gets the error itself.
func (p *program) explain(cause error) string {
	var refusal *session.Refusal
	switch {
	case p.ctx.Err() != nil:
		return "The arena program was stopped."
	case errors.As(cause, &refusal):
		return refusal.Reason
	case errors.Is(cause, session.ErrTimeout):
		return "The server stopped answering."
	case errors.Is(cause, session.ErrQuit):
		return "The server closed the connection."
	}
	return "The connection was lost. The terminal says how."
}
