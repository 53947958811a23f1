package scoped

import (
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Cursor follows a walk through one message after another, and gives the scope of
// each field, with a Note of its user's own beside it.
//
// Traffic has the same few shapes again and again, so a Cursor can cache its entries.
// The cache is a tree that mirrors the messages: a root for each direction, and below
// each list the entries of its fields, by name and type code. The tree only grows, up
// to cacheBudget. An entry that finds no room is worked out each time.
//
// The zero Cursor has no schema, and caches nothing.
type Cursor[Note any] struct {
	Schema *schema.Schema   // must not change once there is a cache
	From   schema.Direction // of the message that is being walked

	lists    []openList[Note]
	uncached Entry[Note]
	roots    *[schema.FromServer + 1]table[Note] // nil until StartCaching
	size     int                                 // of the cache, in bytes
}

const (
	cacheBudget = 2 << 20 // bytes
	entrySize   = 192     // with a Note of a few words
	tableSize   = 256 * 8
)

// An Entry is shared by all fields that have the same direction, and the same names
// and type codes from the top level down.
type Entry[Note any] struct {
	Note   Note
	Scope  schema.Scope
	Cached bool // if not, the Entry is valid only until the next Enter

	code   byte
	next   *Entry[Note] // of the same name, in another container
	fields *table[Note] // of a list that is cached
}

// A table has the first entry of each name.
type table[Note any] [256]*Entry[Note]

// An openList is what the fields of a list are looked up in.
type openList[Note any] struct {
	scope  schema.Scope
	fields *table[Note] // nil if they aren't cached
}

// StartCaching makes c keep its entries from now on. Call it between messages.
func (c *Cursor[Note]) StartCaching() {
	if c.roots == nil {
		c.roots = new([schema.FromServer + 1]table[Note])
	}
}

// Charge counts memory that a cached Note refers to against the cache's budget.
func (c *Cursor[Note]) Charge(bytes int) { c.size += bytes }

// Enter returns the entry of msg, which has depth lists around it. Fields must come
// in the order of [scan.Walk], though some may be left out. A new entry has a zero Note.
func (c *Cursor[Note]) Enter(depth int, msg []byte) (e *Entry[Note], isNew bool) {
	var siblings *table[Note]
	if depth > 0 {
		siblings = c.lists[depth-1].fields
	} else if c.roots != nil && c.From <= schema.FromServer {
		siblings = &c.roots[c.From]
	}
	if siblings != nil {
		e = siblings[msg[1]]
	}
	for e != nil && e.code != msg[0] {
		e = e.next
	}
	if e == nil {
		e = c.newEntry(depth, msg, siblings)
		isNew = true
	}
	if scan.Plain(e.code) == scan.List {
		c.lists = append(c.lists[:depth], openList[Note]{e.Scope, e.fields})
	}
	return e, isNew
}

// newEntry asks the schema for msg's scope, and adds the entry to siblings if it can.
func (c *Cursor[Note]) newEntry(depth int, msg []byte, siblings *table[Note]) *Entry[Note] {
	outer := c.Schema.Scope(c.From)
	if depth > 0 {
		outer = c.lists[depth-1].scope
	}
	c.uncached = Entry[Note]{Scope: EnterHeader(outer, msg), code: msg[0]}
	if siblings == nil || c.size >= cacheBudget {
		return &c.uncached
	}
	e := new(c.uncached)
	e.Cached = true
	e.next = siblings[msg[1]]
	siblings[msg[1]] = e
	c.size += entrySize
	if scan.Plain(e.code) == scan.List {
		e.fields = new(table[Note])
		c.size += tableSize
	}
	return e
}
