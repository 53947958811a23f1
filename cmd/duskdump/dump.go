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
	Format  string `enum:"text,named,classic,json,hex" default:"text" placeholder:"FORMAT" help:"text (the default), named (JSON Lines by the schema's names), json (JSON Lines that encode reads), classic (as DuskZ prints) or hex (bytes beside their meaning)."`
	Reveal  bool   `help:"Show what the schema marks secret, such as passwords."`
	Symbols bool   `help:"Add each message's symbol to the json format."`
	NoTimes bool   `help:"Leave out times and addresses, so that diff compares two captures."`
	colorFlag
}

var formats = map[string]dump.Format{"text": dump.Text, "named": dump.Named, "classic": dump.Classic, "json": dump.JSON, "hex": dump.Hex}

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
	encodes := f.Format == "text" || f.Format == "json"
	in.options.Reveal = f.Reveal
	in.skip = func(e capture.Event) { printer.Skip(e.Message, e.Origin) }
	in.use = func(e capture.Event) error {
		if f.NoTimes {
			e.Origin = dump.Origin{Offset: e.Origin.Offset, Conn: e.Origin.Conn, From: e.Origin.From}
		}
		if bare {
			e.Origin = dump.Origin{From: e.Origin.From}
		}
		e.Origin.Size = e.Size
		// Hex shows the bytes that were sent, and a revealed stream encodes back to them.
		if e.Compressed.Err() == nil && (f.Format == "hex" || f.Reveal && encodes && e.Origin.Conn == 0) {
			return printer.PrintCompressed(e.Compressed, e.Message, e.Origin)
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
	in, err := c.revealingInspector(session, c.Reveal)
	if err != nil {
		return err
	}
	c.show(in)
	return c.read(in)
}
