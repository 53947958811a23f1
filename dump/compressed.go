package dump

import (
	"bytes"
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// isCompressed looks only at the top level, the one place where a link compresses.
// So one message can't multiply its size again and again.
func (n *node) isCompressed() bool { return n.depth == 0 && dusk.Type(n.plain) == netwire.TypeCompressed }

// mayPackSecret reports whether a compressed message's bytes have to be hidden,
// since anyone can expand them. A broken one may hold anything.
func mayPackSecret(container []byte, s *schema.Schema) bool {
	if s == nil {
		return false
	}
	m, err := compressed.Open(container, dusk.Limits{})
	if err != nil {
		return true
	}
	scopes := []schema.Scope{s.Scope(schema.Either)}
	for depth, field := range m.Walk() {
		scopes = append(scopes[:depth+1], scopes[depth].Enter(field.Name(), field.Type(), false))
		if scopes[depth+1].Secret() {
			return true
		}
	}
	return false
}

// expansion writes what a compressed message holds, as comments in the text form.
func (p *Printer) expansion(container []byte, from schema.Direction) {
	out := &commenter{Printer: p, margin: spaces[:2]}
	if p.options.Format == Hex {
		out.margin = spaces[:8+2+3*bytesPerRow+1+2]
	}
	m, err := compressed.Open(container, dusk.Limits{})
	if err != nil {
		fmt.Fprintf(out, "can't open it: %s\n", appendInert(nil, err.Error()))
		return
	}
	fmt.Fprintf(out, "compressed, from %d bytes:\n", len(m.Wire()))
	options := p.options
	options.Format, options.Color = Text, false
	NewPrinter(out, options).Print(m, Origin{From: from}) // m is valid, and p keeps any other error
}

// A commenter adds the lines that are written to it to a Printer's output.
type commenter struct {
	*Printer
	margin  string
	midLine bool
}

func (c *commenter) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if !c.midLine {
			c.write(c.margin)
			c.paint(commentStyle)
			c.write("# ")
		}
		line, ended := bytes.CutSuffix(line, []byte("\n"))
		if c.out, c.midLine = append(c.out, line...), !ended; ended {
			c.paint(plainStyle)
			c.write("\n")
		}
		c.spill()
	}
	return len(text), c.err
}
