// Duskdump shows Dusk messages, and turns what it showed back into bytes.
//
// Usage:
//
//	duskdump [flags] [FILE...]
//	duskdump encode [flags] [FILE...]
//	duskdump stats [flags] [FILE...]
//	duskdump conns [flags] [FILE...]
//	duskdump proxy --listen ADDR --to ADDR [flags]
//	duskdump send URL [flags] [FILE...]
//	duskdump replay --to URL [flags] FILE
//	duskdump infer [flags] [FILE...]
//	duskdump train [flags] [FILE...]
//
// Run duskdump --help for the flags and examples.
package main

import (
	"os"

	"github.com/duskmsg/duskmsg/internal/tool/command"
)

const description = `Show Dusk messages, the wire format of DuskZ and duskmsg. It reads raw bytes, hex, base64, pcap, pcapng and a link's recordings, gzipped or not.

Examples:

  duskdump session.bin
  duskdump --only chat,command --conn 2 game.pcap
  tcpdump -U -w - tcp port 7423 | duskdump
  echo 06 17 00 01 6e | duskdump --format hex
  duskdump --format named --player ada --where 'info_player.hp<10' game.pcap
  duskdump --schema game.dusk --check game.pcap > /dev/null
  duskdump conns game.pcap
  duskdump stats --by field --every 1s game.pcap
  duskdump proxy --listen :7424 --to localhost:7423 --record game.pcap
  duskdump --reveal session.bin > session.txt
  duskdump encode session.txt > edited.bin
  duskdump send ws://localhost:8080/ws login.txt
  duskdump replay --to localhost:7423 --conn 2 --expect game.pcap
  duskdump infer game.pcap > game.dusk
  duskdump train game.pcap > game.dict

It exits with 0 on success, 1 on bad input and 2 on a wrong call.`

// commands has a row for each subcommand. Its flags and its Run method are in a file of its own.
type commands struct {
	Dump   dumpCommand   `cmd:"" default:"withargs" help:"Show messages. This is the default command."`
	Encode encodeCommand `cmd:"" help:"Turn the text form or JSON into bytes."`
	Stats  statsCommand  `cmd:"" help:"Count bytes by message, field, kind or connection, and over time."`
	Conns  connsCommand  `cmd:"" help:"List the connections: addresses, player, times, traffic, and how each ended."`
	Proxy  proxyCommand  `cmd:"" help:"Sit between clients and a server, and show what passes."`
	Send   sendCommand   `cmd:"" help:"Send the text form or JSON to a server, and show its replies."`
	Replay replayCommand `cmd:"" help:"Play the client's side of a captured connection to a server."`
	Infer  inferCommand  `cmd:"" help:"Draft a schema from traffic that has none."`
	Train  trainCommand  `cmd:"" help:"Make a compression dictionary from traffic."`
}

func main() { os.Exit(run(os.Args[1:], command.System())) }

func run(args []string, streams command.Streams) int {
	return command.Run("duskdump", description, new(commands), args, streams)
}
