package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/room"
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
	g, _ := p.newGame(c.botFlags, func(loop *session.Loop, options rpc.Options) *rpc.Node {
		return rpc.Offline(loop, c.Name, options)
	})
	p.play(p.ctx, page, g)
	return nil
}

type joinCommand struct {
	playerFlags
	patienceFlags
	URL      string        `arg:"" help:"What the server or relay printed."`
	Room     string        `default:"arena" help:"The room, which is opened if it isn't there: ${default}."`
	Password string        `env:"ARENA_PASSWORD" help:"The room's password. Whoever opens the room sets it."`
	Direct   bool          `help:"At a relay, whisper straight to the players who also give this. They learn your IP address."`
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
	case c.Direct && !strings.HasPrefix(c.URL, "quic://"):
		return errors.New("--direct needs a quic:// URL")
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
	if c.Direct {
		links.Transports = []link.Transport{quic.Transport(quic.Options{Meet: true})}
	}
	if c.Lag > 0 || c.Loss > 0 {
		links.Network = sim.Real(rand.Uint64(), sim.Conditions{Lag: c.Lag, Loss: c.Loss / 100})
	}
	if c.Record != "" {
		if links.Recorder, err = link.NewRecorder(c.Record); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, links.Recorder.Close()) }()
	}

	limits := c.limits()
	player := p.newClient(c.botFlags, room.Request{Name: c.Room, Password: c.Password}, session.ClientOptions{
		Player: c.Name, Link: links, Logger: p.log, PingAfter: limits.PingAfter, PingTimeout: limits.PingTimeout,
	})
	if c.Direct {
		player.game.ShareAddress()
	}
	// The page is of no use until the player has had an answer.
	joining, answered := context.WithCancel(player.ctx)
	defer answered()
	var warned sync.Once
	player.loop.OnJoin(func(s *session.Session) {
		warned.Do(func() { c.warnOfIgnoredFlags(p.log, parsed, s) })
		if !s.Has(room.Feature) {
			answered()
		}
	})
	player.rooms.OnEnter(func(room.Entry) { answered() })
	player.rooms.OnRefused(func(room.Request, *session.Refusal) { answered() })

	disconnect := player.connect(c.URL)
	defer disconnect()
	player.loop.Run(joining)
	if err := context.Cause(player.ctx); err != nil {
		return err
	}
	p.play(player.ctx, page, player.game)
	return fmt.Errorf("the game has ended: %w", context.Cause(player.ctx))
}

// warnOfIgnoredFlags names the flags that do nothing where the player has logged in.
func (c *joinCommand) warnOfIgnoredFlags(log *slog.Logger, parsed *kong.Context, s *session.Session) {
	const oneGame = "this server has one game, open to all"
	const noWhispers = "whispers are for a relay's rooms"
	var reasons map[string]string
	switch isRelay := s.Welcome().Has(rpc.Room("").Name()); {
	case isRelay:
	case !s.Has(room.Feature):
		reasons = map[string]string{"room": oneGame, "password": oneGame, "bots": oneGame, "direct": noWhispers}
	default:
		reasons = map[string]string{"bots": "the server chooses its rooms' bots", "direct": noWhispers}
		if c.Room == openRoom {
			reasons["password"] = "on a server the room " + openRoom + " is open to all, so name another with --room"
		}
	}

	given := map[string]bool{"password": c.Password != ""} // the environment can give it too
	for _, step := range parsed.Path {
		if step.Flag != nil {
			given[step.Flag.Name] = true
		}
	}
	for _, flag := range []string{"room", "password", "bots", "direct"} {
		if given[flag] && reasons[flag] != "" {
			log.Warn("--" + flag + " is ignored: " + reasons[flag])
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
	why := "The arena program was stopped."
	if p.ctx.Err() == nil {
		why = explain(context.Cause(ctx))
	}
	page.End("The game has ended. " + why)
}
