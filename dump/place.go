package dump

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Traffic has the same few shapes again and again, so a Printer works out once
// what its schema says of each. It keeps the answers in a tree that mirrors the
// messages: a root for each direction, and below each list the places of its
// fields, by name and type code. Nothing in the tree depends on a value.
//
// The tree only grows, up to cacheBudget. A place that finds no room is worked out
// each time, as are those of a Printer's first message, which may be its only one.

const (
	cacheBudget = 2 << 20 // bytes

	// What the budget is charged, besides the text of a heading.
	placeSize = 128
	tableSize = 256 * 8
)

// A place is what holds for all messages that have the same direction, and the
// same names and type codes from the top level down.
type place struct {
	level
	typ    *schema.Type // nil if the schema has none, or the container doesn't fit it
	misfit bool         // the schema has a type here, which the container doesn't fit
	secret bool         // the schema marks it secret, and Options.Reveal is off
	code   byte
	plain  byte // its container

	// These are set only in the cache.
	idAt        int32  // where in headingText an entity's id goes
	headingText string // as the text form has it, indented
	next        *place // of the same name, in another container
}

// A level is what the fields of a list are looked up in.
type level struct {
	scope  schema.Scope
	fields *placeTable // nil if they aren't cached
}

// A placeTable has the first place of each name.
type placeTable [256]*place

// A cache is what a Printer keeps from one message for the next.
type cache struct {
	roots [schema.FromServer + 1]placeTable
	size  int

	// Messages that came in one packet have the same origin, but for the offset.
	origin     Origin
	originText []byte
}

// A node is a message in its place.
type node struct {
	*place
	depth  int
	msg    []byte
	hidden bool
	from   schema.Direction
}

// enter places a message that follows its list, or that list's earlier fields.
// The node is valid until the next call.
func (p *Printer) enter(depth int, msg []byte) *node {
	n := &p.node
	n.depth = depth
	n.msg = msg
	table := p.tableAt(depth)
	n.place = table.find(msg[0], msg[1])
	if n.place == nil {
		p.resolve(n, table)
	}
	n.hidden = n.secret || n.isCompressed() && !p.options.Reveal && mayPackSecret(msg, p.options.Schema)
	if n.plain == scan.List {
		p.lists = append(p.lists[:depth], n.level)
	}
	return n
}

// tableAt returns the cached places of the open list at this depth, or nil.
func (p *Printer) tableAt(depth int) *placeTable {
	if depth > 0 {
		return p.lists[depth-1].fields
	}
	if p.cache == nil || p.node.from > schema.FromServer {
		return nil
	}
	return &p.cache.roots[p.node.from]
}

// find returns a message's place, or nil if t doesn't have it.
func (t *placeTable) find(code, name byte) *place {
	if t == nil {
		return nil
	}
	found := t[name]
	for found != nil && found.code != code {
		found = found.next
	}
	return found
}

// resolve asks the schema for n's place, and adds that to table if it can.
func (p *Printer) resolve(n *node, table *placeTable) {
	outer := p.options.Schema.Scope(n.from)
	if n.depth > 0 {
		outer = p.lists[n.depth-1].scope
	}
	p.uncached = place{code: n.msg[0], plain: scan.Plain(n.msg[0])}
	n.place = &p.uncached
	n.scope = outer.Enter(dusk.Name(n.msg[1]), dusk.Type(n.plain), scan.HasID(n.code))
	_, n.typ = n.scope.Fit()
	n.misfit = n.typ == nil && n.scope.Want() != nil
	n.secret = n.scope.Secret() && !p.options.Reveal && n.plain != scan.Notify
	if table != nil && p.cache.size < cacheBudget {
		p.remember(n, table)
	}
}

// remember moves n's place into a table of the cache.
func (p *Printer) remember(n *node, table *placeTable) {
	n.place = new(*n.place)
	n.next = table[n.msg[1]]
	table[n.msg[1]] = n.place

	start := len(p.out)
	p.indent(n.depth)
	p.name(n)
	n.idAt = int32(len(p.out) - start)
	p.container(n)
	n.headingText = string(p.out[start:])
	p.out = p.out[:start]

	p.cache.size += placeSize + len(n.headingText)
	if n.plain == scan.List {
		n.fields = new(placeTable)
		p.cache.size += tableSize
	}
}
