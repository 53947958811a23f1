package dump

import (
	"errors"
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// This file is all that the package knows of netcode. A relay's envelope needs no
// opener: it is a list, and a [schema.Scope] takes its fields for top-level messages.

// An opener shows what netcode has packed into the type codes from first to last.
type opener struct {
	first, last dusk.Type

	// applies reports whether such a message is opened at this depth. s may be nil.
	applies func(depth int, s *schema.Schema) bool
	// open writes the content as comments under the message.
	open func(*Printer, *node)
	// unwrap is set for a wrapper: a container that stands in for one whole message,
	// under that message's name. Anyone can unwrap it, so it is as secret as its content.
	unwrap func(container []byte, limits dusk.Limits) (dusk.Message, error)
}

var openers []opener

var errNeedsDictionary = errors.New("compressed with a dictionary")

// The table can't be a plain initializer, since its functions lead back to it.
func init() {
	openers = []opener{{
		first: netwire.TypeCompressed,
		last:  netwire.TypeCompressed,
		// A link compresses only at the top level. Opening no deeper keeps one
		// message from multiplying its size again and again.
		applies: func(depth int, _ *schema.Schema) bool { return depth == 0 },
		open:    (*Printer).openCompressed,
		unwrap:  compressed.Open,
	}, {
		first:   netwire.TypeTrainedAlone,
		last:    netwire.TypeTrainedNext,
		applies: func(depth int, _ *schema.Schema) bool { return depth == 0 },
		open:    (*Printer).openCompressed,
		unwrap:  func([]byte, dusk.Limits) (dusk.Message, error) { return dusk.Message{}, errNeedsDictionary },
	}, {
		first:   netwire.TypePhrase,
		last:    netwire.TypePhrase,
		applies: func(int, *schema.Schema) bool { return true },
		open:    (*Printer).openPhrase,
	}, {
		first:   netwire.TypeUpdate,
		last:    netwire.TypeCheckpoint,
		applies: func(_ int, s *schema.Schema) bool { return s != nil && len(s.Kinds) > 0 },
		open:    (*Printer).openReplication,
	}}
}

// netcodeState is what a Printer keeps for the openers.
type netcodeState struct {
	opener  *named.Opener // made when it is first needed, and shared with the Printers of inner messages
	conn    int           // of the message being printed
	content dusk.Message  // of the container that PrintCompressed is printing
	inInput bool          // that message is a client's input, in which no netcode is opened
}

// openerOf returns the opener of a type code, or nil.
func openerOf(code byte) *opener {
	for i, o := range openers {
		if o.first <= dusk.Type(code) && dusk.Type(code) <= o.last {
			return &openers[i]
		}
	}
	return nil
}

// wrapsMessage reports whether code is that of a wrapper.
func wrapsMessage(code byte) bool {
	o := openerOf(code)
	return o != nil && o.unwrap != nil
}

// PrintCompressed is [Printer.Print] for a compressed message whose content the caller has,
// as from package capture. A Printer can't open one that needs a dictionary by itself.
func (p *Printer) PrintCompressed(container, content dusk.Message, origin Origin) error {
	p.netcode.content = content
	defer func() { p.netcode.content = dusk.Message{} }()
	return p.Print(container, origin)
}

// unwrap returns the message inside a wrapper.
func (p *Printer) unwrap(n *node) (dusk.Message, error) {
	if p.netcode.content.Err() == nil {
		return p.netcode.content, nil
	}
	return n.opener.unwrap(n.msg, dusk.Limits{})
}

// mayWrapSecret reports whether a wrapper's bytes have to be hidden. A broken one
// may hold anything.
func (p *Printer) mayWrapSecret(n *node) bool {
	if p.options.Schema == nil || p.options.Reveal {
		return false
	}
	m, err := p.unwrap(n)
	return err != nil || scoped.HasSecret(p.options.Schema.Scope(schema.Either), m)
}

// open writes what the payload of n holds, as comments under it.
func (p *Printer) open(n *node) {
	if n.opener == nil || n.wrapper {
		p.openPayload(n)
	}
	if n.opener != nil && !p.netcode.inInput {
		n.opener.open(p, n)
	}
}

// openCompressed writes the message inside n. Its secrets are hidden one by one,
// so it is shown even if n's own bytes are not.
func (p *Printer) openCompressed(n *node) {
	out := p.commentsUnder(n)
	m, err := p.unwrap(n)
	if err == errNeedsDictionary {
		out.line(err.Error())
		return
	} else if err != nil {
		out.failure(err)
		return
	}
	out.line(fmt.Sprintf("compressed, from %d bytes:", len(m.Wire())))
	p.innerPrinter(out).Print(m, Origin{From: p.cursor.From, Conn: p.netcode.conn}) // m is valid, and p keeps any other error
}

// openPhrase writes the text that a phrase stands for, or its arguments if the table isn't known.
func (p *Printer) openPhrase(n *node) {
	if n.hidden {
		return
	}
	out := p.commentsUnder(n)
	id, arguments, err := phrasebook.Parse(n.msg)
	if err != nil {
		out.failure(err)
		return
	}
	m, _ := dusk.Limits{MaxSize: scan.MaxSize}.Parse(n.msg) // it is part of a valid message
	m, err = p.namedOpener().ExpandPhrases(m, p.netcode.conn)
	text, _ := m.Text()
	switch {
	case errors.Is(err, named.ErrNoPhrases):
		out.line(fmt.Sprintf("phrase %d, of a table that came earlier, with %q", id, arguments))
	case err != nil:
		out.failure(err)
	default:
		out.line(fmt.Sprintf("phrase %d: %q", id, text))
	}
}

// openReplication writes a line for each part of a replication message, and the
// text form of each input in it.
func (p *Printer) openReplication(n *node) {
	if n.hidden {
		return
	}
	showInput := func(input dusk.Message) {
		indented := p.commentsUnder(n)
		indented.mark += "  "
		inner := p.innerPrinter(indented)
		inner.netcode.inInput = true
		inner.Print(input, Origin{From: schema.FromClient}) // input is valid, and p keeps any other error
	}
	out := p.commentsUnder(n)
	body := scan.BodyOf(n.msg)
	opened, err := p.namedOpener().Replication(dusk.Type(n.plain), body.Counted(), p.netcode.conn)
	opened.Describe(out.line, showInput)
	out.failure(err)
}

// innerPrinter returns a Printer of plain text, for a message inside one of p's.
func (p *Printer) innerPrinter(out *commenter) *Printer {
	inner := NewPrinter(out, Options{Schema: p.options.Schema, Reveal: p.options.Reveal, Decoders: p.options.Decoders})
	inner.netcode.opener = p.namedOpener()
	inner.inComment = true
	return inner
}
