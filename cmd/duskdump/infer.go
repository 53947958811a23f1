package main

import (
	"cmp"
	"errors"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/internal/infer"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type inferCommand struct {
	inputFlags
	inspectFlags
}

func (c *inferCommand) Run(session *command.Session) error {
	in, err := c.inspector(session)
	if err != nil {
		return err
	}
	in.hint.settled = true // the traffic is meant to have no schema
	draft := infer.Draft{Secrets: in.options.Schema}
	in.use = func(e capture.Event) error {
		draft.Add(e.Message, e.Origin.From)
		return nil
	}
	err = c.read(in)
	if draft.Count() == 0 {
		return cmp.Or(err, errors.New("found no message to draft a schema from"))
	}
	session.Out.WriteString(draft.String()) // its error sticks, and is reported at the end
	return err
}
