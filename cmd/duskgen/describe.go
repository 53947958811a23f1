package main

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/gen/describe"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type describeCommand struct {
	File string `arg:"" help:"The schema."`
}

func (c *describeCommand) Run(session *command.Session) error {
	s, err := schema.Load(c.File)
	if err != nil {
		return reportSchemaErrors(session, err)
	}
	for _, warning := range model.Resolve(s).Warnings() {
		fmt.Fprintln(session.Stderr, warning)
	}
	return describe.Write(session.Out, s)
}
