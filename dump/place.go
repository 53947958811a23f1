package dump

import (
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A place is what holds for all messages that have the same direction, and the
// same names and type codes from the top level down. A Printer works it out once,
// and its [scoped.Cursor] keeps it. Nothing in it depends on a value.
type place struct {
	symbol  string
	typ     *schema.Type // nil if the schema has none, or the container doesn't fit it
	wanted  *schema.Type // the schema's type, if the container doesn't fit it
	opener  *opener      // nil unless this is netcode's
	wrapper bool         // the opener can unwrap it
	secret  bool         // the schema marks it secret, and Options.Reveal is off
	code    byte
	plain   byte // its container
	form    scan.Form

	// These are set only in a place that the cursor has cached.
	idAt        int32  // where in headingText an entity's id goes
	headingText string // as the text form has it, indented
}

// A node is a message in its place.
type node struct {
	*place
	depth  int
	msg    []byte
	hidden bool
}

// enter places a message that follows its list, or that list's earlier fields.
// The node is valid until the next call.
func (p *Printer) enter(depth int, msg []byte) *node {
	entry, isNew := p.cursor.Enter(depth, msg)
	n := &p.node
	n.place = &entry.Note
	n.depth = depth
	n.msg = msg
	if isNew {
		p.resolve(n, entry)
	}
	n.hidden = n.secret || n.wrapper && p.mayWrapSecret(n)
	return n
}

// resolve fills in n's place, which is the note of a new entry.
func (p *Printer) resolve(n *node, entry *scoped.Entry[place]) {
	n.code = n.msg[0]
	n.plain = scan.Plain(n.code)
	n.form = scan.FormOf(n.code)
	if o := openerOf(n.plain); o != nil && o.applies(n.depth, p.options.Schema) {
		n.opener = o
		n.wrapper = o.unwrap != nil
	}
	n.symbol, n.typ = entry.Scope.Fit()
	if n.typ == nil && !n.wrapper {
		n.wanted = entry.Scope.Want()
	}
	n.secret = entry.Scope.Secret() && !p.options.Reveal && n.plain != scan.Notify
	if entry.Cached {
		p.keepHeading(n)
	}
}

// keepHeading saves n's heading in its place. It borrows the end of p.out to write it.
func (p *Printer) keepHeading(n *node) {
	start := len(p.out)
	p.indent(n.depth)
	p.name(n)
	n.idAt = int32(len(p.out) - start)
	p.container(n)
	n.headingText = string(p.out[start:])
	p.out = p.out[:start]
	p.cursor.Charge(len(n.headingText))
}
