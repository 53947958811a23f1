// Duskdump shows Dusk messages, and turns what it showed back into bytes.
//
// Usage:
//
//	duskdump [flags] [FILE...]
//	duskdump encode [flags] [FILE...]
//
// Run duskdump --help for the flags and examples.
package main

import (
	"os"

	"github.com/duskmsg/duskmsg/internal/command"
)

const description = `Show Dusk messages, the wire format of DuskZ and duskmsg.

Examples:

  duskdump session.bin
  duskdump --format json session.bin | jq .name
  duskdump --schema game.dusk --format hex < session.bin
  duskdump --reveal session.bin > session.txt
  duskdump encode session.txt > edited.bin

It exits with 0 on success, 1 on bad input and 2 on a wrong call.`

type commands struct {
	Dump   dumpCommand   `cmd:"" default:"withargs" help:"Show messages. This is the default command."`
	Encode encodeCommand `cmd:"" help:"Turn the text form or JSON Lines into bytes."`
}

func main() { os.Exit(run(os.Args[1:], command.System())) }

func run(args []string, streams command.Streams) int {
	return command.Run("duskdump", description, new(commands), args, streams)
}
