package main

import (
	"io"
	"os"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type colorFlag struct {
	Color string `enum:"auto,always,never" default:"auto" placeholder:"WHEN" help:"auto (on a terminal, unless NO_COLOR is set), always or never."`
}

func (f colorFlag) colored(output io.Writer) bool {
	if f.Color == "never" || f.Color == "auto" && os.Getenv("NO_COLOR") != "" {
		return false
	}
	obeyed := command.EnableEscapes(output)
	return obeyed || f.Color == "always"
}

// displayFlags say how messages are shown.
type displayFlags struct {
	Format  string `enum:"text,classic,json,hex" default:"text" placeholder:"FORMAT" help:"text (the default), classic (as DuskZ prints), json (JSON Lines) or hex (bytes beside their meaning)."`
	Reveal  bool   `help:"Show what the schema marks secret, such as passwords."`
	Symbols bool   `help:"Add each message's symbol to the json format."`
	colorFlag
}

var formats = map[string]dump.Format{"text": dump.Text, "classic": dump.Classic, "json": dump.JSON, "hex": dump.Hex}

// show makes an inspector print its messages.
func (f *displayFlags) show(in *inspector) {
	printer := dump.NewPrinter(in.session.Out, dump.Options{
		Format:   formats[f.Format],
		Schema:   in.options.Schema,
		Reveal:   f.Reveal,
		Symbols:  f.Symbols,
		Terminal: command.IsTerminal(in.session.Stdout),
		Color:    f.colored(in.session.Stdout),
	})
	// One side's classic dump is DuskZ's own, line for line.
	bare := f.Format == "classic" && in.filter.From != schema.Either
	in.options.Reveal = f.Reveal
	in.use = func(e capture.Event) error {
		if bare {
			e.Origin = dump.Origin{From: e.Origin.From}
		}
		// Hex shows the bytes that were sent, and a revealed stream encodes back to them.
		if e.Compressed.Err() == nil && (f.Format == "hex" || f.Reveal && f.Format != "classic" && e.Origin.Conn == 0) {
			e.Message = e.Compressed
		}
		return printer.Print(e.Message, e.Origin)
	}
}

type dumpCommand struct {
	displayFlags
	inputFlags
	inspectFlags
}

func (c *dumpCommand) Run(session *command.Session) error {
	in, err := c.inspector(session)
	if err != nil {
		return err
	}
	c.show(in)
	return c.read(in)
}
