package dump

import (
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A replicas is what a Printer keeps in order to show package replica's messages.
type replicas struct {
	describer *replication.Describer // made when it is first needed
	conn      int                    // of the message being printed
	nested    bool                   // that message is an input, whose own replication stays closed
}

func (p *Printer) isReplication(n *node) bool {
	t, s := dusk.Type(n.plain), p.options.Schema
	return netwire.TypeUpdate <= t && t <= netwire.TypeCheckpoint && s != nil && len(s.Kinds) > 0
}

// openReplication returns a line for each part of a replication message, and the
// text form of each input in it.
func (p *Printer) openReplication(n *node) (lines []string) {
	if p.replicas.nested {
		return nil
	}
	if p.replicas.describer == nil {
		p.replicas.describer = replication.NewDescriber(p.options.Schema)
	}
	body := scan.BodyOf(n.msg)
	line := func(text string) { lines = append(lines, string(appendInert(nil, text))) }
	err := p.replicas.describer.Describe(dusk.Type(n.plain), body.Counted(), p.replicas.conn, line, func(input dusk.Message) {
		inner := NewPrinter(nil, Options{Schema: p.options.Schema, Reveal: p.options.Reveal, Decoders: p.options.Decoders})
		inner.replicas.nested = true
		inner.node.from = schema.FromClient
		inner.text(input)
		for text := range strings.Lines(string(inner.out)) {
			lines = append(lines, "  "+strings.TrimSuffix(text, "\n"))
		}
	})
	if err != nil {
		line("can't open it: " + err.Error())
	}
	return lines
}
