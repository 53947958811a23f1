package session

import (
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The names that sessions use beyond DuskZ's. The last two are spare.
const (
	msgProbe dusk.Name = 240 + iota
	msgEcho
	_
	msgLastOwn
)

// lastOriginalCode is the highest type code that the original DuskZ can read.
const lastOriginalCode = 18

func isOwn(name dusk.Name) bool {
	return name <= protocol.MSG_QUERY || msgProbe <= name && name <= msgLastOwn
}

var ownSchema = sync.OnceValue(func() *schema.Schema {
	return schema.MustParse("own.dusk", "protocol own\ninclude session\n")
})

// schemaFor returns the schema that speaks for a name, or nil.
func (e *endpoint) schemaFor(name dusk.Name) *schema.Schema {
	if isOwn(name) {
		return ownSchema()
	}
	return e.schema
}

// deliveries returns how each name travels when from sends it.
func (e *endpoint) deliveries(from schema.Direction) (table [256]link.Delivery) {
	for i := range table {
		name := dusk.Name(i)
		table[i].Secret = isOwn(name)
		if e.schema == nil || isOwn(name) {
			continue
		}
		if f := e.schema.Message(name, from); f != nil {
			table[i].Secret = f.HoldsSecret()
			if f.Unreliable {
				table[i].Mode = link.Unreliable
			}
		}
	}
	return table
}

// suitsOriginal reports whether the original DuskZ survives m.
func suitsOriginal(m dusk.Message) bool {
	for _, part := range m.Walk() {
		if part.Err() == nil && part.Wire()[0] > lastOriginalCode {
			return false
		}
	}
	return m.Name() != protocol.MSG_QUERY
}
