package main

import (
	"fmt"
	"math"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/internal/drive"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type replayCommand struct {
	To      string        `required:"" placeholder:"URL" help:"The server: HOST:PORT, or a URL with tcp, tls, ws, wss or quic."`
	Conn    int           `default:"1" placeholder:"N" help:"The connection to play (1), as conns numbers them."`
	Speed   float64       `default:"1" placeholder:"X" help:"Play this many times as fast as the capture (1)."`
	Expect  bool          `help:"Compare the replies' names and shapes with the capture's, and exit with 1 at the first difference."`
	Except  []string      `placeholder:"NAME" help:"Replies that are neither compared nor shown: MSG_CHAT, chat or 7."`
	Timeout time.Duration `default:"10s" placeholder:"DURATION" help:"How much later than in the capture a reply may come (10s)."`
	clientFlags
	protocolFlags
	dictionaryFlag
	Port uint16 `placeholder:"N" help:"The server's TCP port in the capture. Without it, connections are judged by what they carry."`
	File string `arg:"" help:"A capture or a link's recording. - is standard input."`
}

func (c *replayCommand) Run(session *command.Session) error {
	switch {
	case c.Conn < 1:
		return command.WrongCall("--conn counts from 1")
	case c.Speed <= 0 || math.IsNaN(c.Speed):
		return command.WrongCall("--speed must be above 0")
	case c.Timeout <= 0:
		return command.WrongCall("--timeout must be above 0")
	}
	shown := inspectFlags{protocolFlags: c.protocolFlags, dictionaryFlag: c.dictionaryFlag, filterFlags: filterFlags{Except: c.Except}}
	in, err := shown.revealingInspector(session, c.Reveal)
	if err != nil {
		return err
	}
	replay := drive.Replay{Conn: c.Conn, Speed: c.Speed, Expect: c.Expect, Except: in.filter.query.Except, Timeout: c.Timeout}
	replay.Server, err = c.server(c.To, in)
	if err != nil {
		return err
	}

	options := in.options
	options.Port = c.Port
	return in.finish(eachInput(session, []string{c.File}, func(file input) error {
		totals, err := replay.Run(func(handle func(capture.Event) error) error { return capture.Read(file, options, handle) })
		if err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
		if c.Expect {
			session.Warn("no difference; messages sent: %d, replies compared: %d", totals.Sent, totals.Matched)
		}
		return nil
	}))
}
