package main

import (
	"errors"
	"io"
	"os"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// displayFlags say how messages are shown.
type displayFlags struct {
	Format  string `enum:"text,classic,json,hex" default:"text" placeholder:"FORMAT" help:"text (the default), classic (as DuskZ prints), json (JSON Lines) or hex (bytes beside their meaning)."`
	Reveal  bool   `help:"Show what the schema marks secret, such as passwords."`
	Color   string `enum:"auto,always,never" default:"auto" placeholder:"WHEN" help:"auto (on a terminal, unless NO_COLOR is set), always or never."`
	Symbols bool   `help:"Add each message's symbol to the json format."`
}

var formats = map[string]dump.Format{"text": dump.Text, "classic": dump.Classic, "json": dump.JSON, "hex": dump.Hex}

func (f *displayFlags) options(session *command.Session, s *schema.Schema) dump.Options {
	terminal := command.IsTerminal(session.Stdout)
	return dump.Options{
		Format:   formats[f.Format],
		Schema:   s,
		Reveal:   f.Reveal,
		Symbols:  f.Symbols,
		Terminal: terminal,
		Color:    f.Color == "always" || f.Color == "auto" && terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

type dumpCommand struct {
	displayFlags
	protocolFlags
	Files []string `arg:"" optional:"" name:"file" help:"Files of Dusk bytes. None, or -, is standard input."`
}

func (c *dumpCommand) Run(session *command.Session) error {
	s, limits, err := c.load()
	if err != nil {
		return err
	}
	options := c.options(session, s)
	printer := dump.NewPrinter(session.Out, options)
	hint := schemaHint{session: session, schema: s, settled: c.Schema != ""}
	defer hint.settle()

	return eachInput(session, c.Files, func(name string, input io.Reader) error {
		r := dusk.NewReader(input)
		r.SetLimits(limits)
		var previous dusk.Message
		for m, err := range r.All() {
			if err != nil {
				return errors.New(name + ": " + dump.Explain(err, dump.Fragment{Offset: r.Offset(), Bytes: r.Buffered(), Previous: previous}, options))
			}
			if err := printer.Print(m, dump.Origin{Offset: r.Offset() - int64(len(m.Wire()))}); err != nil {
				return err
			}
			hint.observe(m)
			previous = m
		}
		return nil
	})
}
