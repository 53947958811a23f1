package session

import (
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// lastOriginalCode is the highest type code that the original DuskZ can read.
const lastOriginalCode = 18

func isSessionName(name dusk.Name) bool {
	return name <= protocol.MSG_QUERY || netwire.MsgProbe <= name && name <= netwire.LastSession
}

var ownSchema = sync.OnceValue(func() *schema.Schema {
	return schema.MustParse("own.dusk", "protocol own\ninclude session\n")
})

// schemaFor returns the schema that speaks for a name, or nil.
func (e *endpoint) schemaFor(name dusk.Name) *schema.Schema {
	if isSessionName(name) {
		return ownSchema()
	}
	return e.schema
}

// deliveries returns how each name travels when from sends it.
func (e *endpoint) deliveries(from schema.Direction) (table [256]link.Delivery) {
	for i := range table {
		name := dusk.Name(i)
		table[i].Secret = isSessionName(name)
		if e.schema == nil || isSessionName(name) {
			continue
		}
		if f := e.schema.Message(name, from); f != nil {
			table[i].Secret = f.HoldsSecret()
			table[i].Channel = f.Channel
			table[i].Priority = link.Priority(f.Priority)
			if f.Unreliable {
				table[i].Mode = link.Unreliable
			}
		}
	}
	return table
}

// traits are what the schema says of a name that this end receives.
type traits struct {
	call  bool
	batch bool
	rated bool // it has a rate, and this end is the server
}

func (e *endpoint) findTraits() (table [256]traits) {
	if e.schema == nil {
		return table
	}
	peer := schema.FromServer
	if e.server != nil {
		peer = schema.FromClient
	}
	for i := range table {
		name := dusk.Name(i)
		if m := e.schema.Message(name, peer); m != nil && !isSessionName(name) {
			table[i] = traits{call: m.Call != nil, batch: m.Type.Kind == schema.KindMessages, rated: m.Rate > 0 && e.server != nil}
		}
	}
	return table
}

// originalCanRead reports whether the original DuskZ survives m.
func originalCanRead(m dusk.Message) bool {
	for _, part := range m.Walk() {
		if part.Err() == nil && part.Wire()[0] > lastOriginalCode {
			return false
		}
	}
	return m.Name() != protocol.MSG_QUERY
}
