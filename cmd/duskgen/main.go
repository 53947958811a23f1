// Duskgen writes code for a .dusk schema. It also formats and describes a schema,
// and checks a new version against the old.
//
// Usage:
//
//	duskgen --package NAME --out DIR FILE.dusk
//	duskgen --lang ts|csharp --out DIR FILE.dusk
//	duskgen check OLD.dusk NEW.dusk
//	duskgen fmt [--check] FILE.dusk...
//	duskgen describe FILE.dusk
//
// Run duskgen --help for the flags and examples.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const description = `Write code for a .dusk schema, or check that a new version keeps its old peers.

Examples:

  duskgen --out ./game game.dusk
  duskgen --lang ts --out ./web game.dusk
  duskgen check released.dusk game.dusk
  duskgen fmt game.dusk

In a Go file beside the schema, after go get -tool github.com/duskmsg/duskmsg/cmd/duskgen:

  //go:generate go tool duskgen game.dusk

It exits with 0 on success, 1 on a bad schema or a break, and 2 on a wrong call.`

type commands struct {
	Generate generateCommand `cmd:"" default:"withargs" help:"Write code. This is the default command."`
	Check    checkCommand    `cmd:"" help:"Report each change that breaks a peer, with a message that shows it."`
	Fmt      fmtCommand      `cmd:"" help:"Rewrite schemas in the standard layout, with their comments."`
	Describe describeCommand `cmd:"" help:"Print a schema as JSON, with its names resolved. This is also the way just to validate one."`
}

func main() { os.Exit(run(os.Args[1:], command.System())) }

func run(args []string, streams command.Streams) int {
	return command.Run("duskgen", description, new(commands), args, streams)
}

// reportSchemaErrors prints errors in a schema bare, so that an editor can jump to them.
func reportSchemaErrors(session *command.Session, err error) error {
	if _, ok := errors.AsType[*schema.Error](err); ok {
		fmt.Fprintln(session.Stderr, err)
		return command.ErrReported
	}
	return err
}
