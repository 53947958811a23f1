// Command arena is a small real-time game, which shows replication and one-way calls.
// The same rules run offline, on a server and through a relay.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

type arguments struct {
	Offline offlineCommand `cmd:"" default:"withargs" help:"Play alone, against bots. This is the default."`
	Join    joinCommand    `cmd:"" help:"Play in a room, on a server or at a relay."`
	Serve   serveCommand   `cmd:"" help:"Run a server, with a game in each of its rooms."`
	Bots    botsCommand    `cmd:"" help:"Load servers with players, and report how they fared."`
	Relay   relayCommand   `cmd:"" help:"Run a relay, where one player in each room is the host."`

	Verbose bool `help:"Log each blast and kill too."`
}

// A program is what each command's Run is given.
type program struct {
	ctx context.Context
	out io.Writer
	log *slog.Logger
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

// run returns the exit code: 1 for a failure, and 2 for a wrong call.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var (
		arguments arguments
		helped    bool
	)
	parser := kong.Must(&arguments, kong.Name("arena"), kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }),
		kong.Vars{"modes": modeNames()},
		kong.Description("Fly, shoot and bomb, with a page of your browser for the screen."))
	command, err := parser.Parse(args)
	if helped {
		return 0
	} else if err != nil {
		fmt.Fprintf(stderr, "arena: %v\nTry 'arena --help'.\n", err)
		return 2
	}
	level := slog.LevelInfo
	if arguments.Verbose {
		level = slog.LevelDebug
	}
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: level}))
	err = command.Run(&program{ctx, stdout, log})
	if _, reported := errors.AsType[reportedError](err); reported || err != nil && ctx.Err() == nil {
		fmt.Fprintln(stderr, "arena:", err)
		return 1
	}
	return 0
}

// A reportedError is a failure even if the program was stopped, as the error of being stopped isn't.
type reportedError struct{ error }

type botFlags struct {
	Bots int `default:"4" help:"How many bots a new game has."`
}

func (f botFlags) Validate() error {
	if f.Bots < 0 || f.Bots > 16 {
		return errors.New("--bots is from 0 to 16")
	}
	return nil
}

// newGame returns a player's game, on the node that open makes.
func (p *program) newGame(f botFlags, open func(*session.Loop, rpc.Options) *rpc.Node) (*game.Game, *session.Loop) {
	loop := session.NewLoop()
	node := open(loop, rpc.Options{Schema: protocol.Schema(), OnError: func(err error) { p.log.Error(err.Error()) }})
	return game.New(loop, node, game.Options{Bots: f.Bots, Seed: rand.Uint64(), Logger: p.log}), loop
}

func linkOptions() link.Options {
	return link.Options{Transports: []link.Transport{quic.Transport(quic.Options{}), ws.Transport(ws.Options{})}}
}
