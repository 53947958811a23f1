package main

import (
	"errors"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/internal/inspect/tally"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type connsCommand struct {
	summaryFlags
	inputFlags
	inspectFlags
}

func (c *connsCommand) Run(session *command.Session) error {
	in, err := c.revealingInspector(session, c.Reveal)
	if err != nil {
		return err
	}
	conns := tally.Conns{Output: session.Out, JSON: c.Format == "json", Color: c.colored(session.Stdout)}
	in.use = func(e capture.Event) error {
		if e.Origin.Conn == 0 {
			return command.WrongCall("a bare stream has no connections")
		}
		return conns.Add(e.Origin, e.Size, in.filter.players.On(e.Origin))
	}
	in.options.Ended = func(end capture.End) { conns.End(end.Origin, end.How) }
	err = c.read(in)
	if command.IsWrongCall(err) || err != nil && conns.IsEmpty() {
		return err
	}
	return errors.Join(err, conns.Close())
}
