package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

type checkCommand struct {
	Old string `arg:"" help:"The schema that peers have now."`
	New string `arg:"" help:"The schema that is to replace it."`
}

func (c *checkCommand) Run(session *command.Session) error {
	old, oldErr := schema.Load(c.Old)
	new, newErr := schema.Load(c.New)
	if err := errors.Join(oldErr, newErr); err != nil {
		return reportSchemaErrors(session, err)
	}
	breaks := 0
	for _, change := range schema.Compare(old, new) {
		fmt.Fprintln(session.Out, change)
		switch err := change.Example.Err(); {
		case err == nil:
			printExample(session.Out, change.Example, change.Sender)
		case errors.Is(err, dusk.ErrTooLarge):
			fmt.Fprintln(session.Out, "    # the example is too large to show")
		}
		if change.Breaks {
			breaks++
		}
	}
	switch breaks {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("1 change breaks the peers of %s", c.Old)
	}
	return fmt.Errorf("%d changes break the peers of %s", breaks, c.Old)
}

// printExample shows m indented, and abridged if it is about a great length.
func printExample(w io.Writer, m dusk.Message, sender *schema.Schema) {
	const (
		maxLines   = 24
		maxColumns = 320
		maxBytes   = 256
	)
	lines := strings.Split(strings.TrimSuffix(dump.String(m, dump.Options{Schema: sender, Reveal: true}), "\n"), "\n")
	for _, line := range lines[:min(len(lines), maxLines)] {
		if len(line) > maxColumns {
			line = strings.ToValidUTF8(line[:maxColumns], "") + "..."
		}
		fmt.Fprintln(w, "    "+line)
	}
	if len(lines) > maxLines {
		fmt.Fprintln(w, "    ...")
	}
	if wire := m.Wire(); len(wire) <= maxBytes {
		fmt.Fprintf(w, "    # bytes: %x\n", wire)
	} else {
		fmt.Fprintf(w, "    # %d bytes\n", len(wire))
	}
}
