package main

import (
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/stats"
	"github.com/duskmsg/duskmsg/internal/inspect/savings"
	"github.com/duskmsg/duskmsg/internal/inspect/tally"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

// summaryFlags are those of the commands that print a table.
type summaryFlags struct {
	Format string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"text (a table, the default) or json."`
	Reveal bool   `help:"Let filters see what the schema marks secret."`
	colorFlag
}

type statsCommand struct {
	By    tally.By       `enum:"message,field,kind,conn" default:"message" placeholder:"WHAT" help:"A row for each message (the default), field, kind of entity, or conn."`
	Every *time.Duration `placeholder:"DURATION" help:"Count over time too, in intervals such as 1s, and draw sparklines."`
	summaryFlags
	inputFlags
	inspectFlags
}

func (c *statsCommand) Run(session *command.Session) error {
	in, err := c.revealingInspector(session, c.Reveal)
	if err != nil {
		return err
	}
	if c.By != tally.ByMessage || c.Every != nil {
		return c.breakDown(in)
	}
	table := stats.Table{Schema: in.options.Schema}
	estimate := estimateFor(in)
	in.use = func(e capture.Event) error {
		table.Add(e)
		estimate.Add(e.Message, e.Origin, e.Size)
		return nil
	}
	err = c.read(in)
	if command.IsWrongCall(err) || err != nil && len(table.Rows()) == 0 {
		return err
	}
	options := dump.Options{Format: formats[c.Format], Schema: in.options.Schema, Color: c.colored(session.Stdout)}
	return errors.Join(err, c.print(session, estimate, func(w io.Writer) error { return table.Print(w, options) }))
}

// breakDown counts by something other than messages, or over time.
func (c *statsCommand) breakDown(in *inspector) error {
	if s := in.options.Schema; c.By == tally.ByKind && (s == nil || len(s.Kinds) == 0) {
		return command.WrongCall("--by kind needs a --schema that has kinds")
	}
	counts := tally.Tally{By: c.By}
	if c.Every != nil {
		counts.Every = *c.Every
		if counts.Every <= 0 {
			return command.WrongCall("--every must be longer than 0")
		}
	}
	in.opensAll = in.opensAll || c.By == tally.ByField || c.By == tally.ByKind
	estimate := estimateFor(in)
	in.use = func(e capture.Event) error {
		if e.Origin.Conn == 0 && (c.Every != nil || c.By == tally.ByConn) {
			return command.WrongCall("a bare stream has no connections or times for --by conn and --every")
		}
		counts.Add(in.open(&e), e.Origin, e.Size, in.filter.players.On(e.Origin))
		estimate.Add(e.Message, e.Origin, e.Size)
		return nil
	}
	err := c.read(in)
	if command.IsWrongCall(err) || err != nil && counts.IsEmpty() {
		return err
	}
	if c.Format == "json" {
		return errors.Join(err, c.print(in.session, estimate, counts.PrintJSON))
	}
	color := c.colored(in.session.Stdout)
	return errors.Join(err, c.print(in.session, estimate, func(w io.Writer) error { return counts.Print(w, color) }))
}

func estimateFor(in *inspector) *savings.Estimate {
	return &savings.Estimate{Dictionary: (*trained.Dictionary)(in.options.Dictionary), Schema: in.options.Schema}
}

// print writes a report, and with it the estimate if there is a dictionary.
func (c *statsCommand) print(session *command.Session, estimate *savings.Estimate, report func(io.Writer) error) error {
	if estimate.Dictionary == nil {
		return report(session.Out)
	}
	var plain bytes.Buffer
	if err := report(&plain); err != nil {
		return err
	}
	add := estimate.AddToText
	if c.Format == "json" {
		add = estimate.AddToJSON
	}
	_, err := session.Out.Write(add(plain.Bytes()))
	return err
}
