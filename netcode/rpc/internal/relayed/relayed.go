// Package relayed holds the messages between a relay and its clients.
package relayed

import "github.com/duskmsg/duskmsg/dusk"

//go:generate go run ../../../../cmd/duskgen --package relayed --out . ../../../../protocol/schema/relay.dusk

// Everyone is the receiver of what a host sends to all whom it has admitted.
const Everyone = -1

// Wrap returns m in the envelope that a relay forwards.
func Wrap(id int64, m dusk.Message, unreliable bool) dusk.Message {
	if unreliable {
		return dusk.List(MSG_RELAY_DATAGRAM, m).For(id)
	}
	return dusk.List(MSG_RELAY_FORWARD, m).For(id)
}

// Address returns the id on an envelope, and whether m is one.
func Address(m dusk.Message) (id int64, ok bool) {
	id, ok = m.EntityID()
	return id, ok && m.Type() == dusk.TypeList && m.Len() == 1
}

// Open returns the id on an envelope and the message in it, and whether m is one.
func Open(m dusk.Message) (id int64, inner dusk.Message, ok bool) {
	id, ok = Address(m)
	if ok {
		for field := range m.Fields() {
			inner = field
		}
	}
	return id, inner, ok
}
