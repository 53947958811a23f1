// Mud is a small multiplayer game, and the tutorial of this library: see README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type grammar struct {
	Solo  soloCommand  `cmd:"" default:"withargs" help:"Play alone: a server and the terminal client in one process. This is the default."`
	Serve serveCommand `cmd:"" help:"Run a server for terminals, browsers and the original DuskZ client."`
	Play  playCommand  `cmd:"" help:"Join a server from this terminal."`
	Demo  demoCommand  `cmd:"" help:"Show every message of a scripted login, walk and query."`
	Bots  botsCommand  `cmd:"" help:"Fill a server with bots, and print rates and latencies."`
}

// streams are the program's standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

// run returns the exit code: 1 for a failure, and 2 for a wrong call.
func run(ctx context.Context, args []string, std streams) int {
	helped := false
	parser := kong.Must(&grammar{},
		kong.Name("mud"), kong.Description("Lanternwick, a small multiplayer game that speaks the DuskZ protocol."),
		kong.Writers(std.out, std.err), kong.Exit(func(int) { helped = true }),
		kong.Vars{"data": defaultData()}, kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(std))
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(std.err, "mud: %v\nTry 'mud --help'.\n", err)
		return 2
	}
	if err := command.Run(); err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintf(std.err, "mud: %v\n", err)
		return 1
	}
	return 0
}
