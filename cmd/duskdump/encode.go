package main

import (
	"errors"
	"fmt"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/internal/tool/command"
)

type encodeCommand struct {
	protocolFlags
	Files []string `arg:"" optional:"" name:"file" help:"Files in the text form, JSON Lines or a JSON array. None, or -, is standard input."`
}

func (c *encodeCommand) Run(session *command.Session) error {
	s, limits, err := c.load()
	if err != nil {
		return err
	}
	if command.IsTerminal(session.Stdout) {
		return command.WrongCall("encode writes raw bytes; send them to a file or a pipe")
	}
	return eachInput(session, c.Files, func(file input) error {
		r := dump.NewReader(session.Prompt(file), s)
		r.SetLimits(limits)
		for m, err := range r.All() {
			if _, ok := errors.AsType[*dump.SyntaxError](err); ok {
				return fmt.Errorf("%s:%w", file.name, err)
			} else if err != nil {
				return err
			}
			if _, err := session.Out.WriteString(m.Wire()); err != nil {
				return err
			}
		}
		return nil
	})
}
