package main

import (
	"errors"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/stats"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type statsCommand struct {
	Format string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"text (a table, the default) or json."`
	colorFlag
	inputFlags
	inspectFlags
}

func (c *statsCommand) Run(session *command.Session) error {
	in, err := c.inspector(session)
	if err != nil {
		return err
	}
	var table stats.Table
	in.use = func(e capture.Event) error {
		table.Add(e)
		return nil
	}
	if err = c.read(in); command.IsWrongCall(err) || err != nil && len(table.Rows()) == 0 {
		return err
	}
	options := dump.Options{Format: formats[c.Format], Schema: in.options.Schema, Color: c.colored(session.Stdout)}
	return errors.Join(err, table.Print(session.Out, options))
}
