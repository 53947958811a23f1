package tally

import (
	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
)

// maxPath bounds the names of fields, which a list that holds itself could make endless.
const maxPath = 200

// Add counts a message that took size bytes, and that player's connection carried.
func (t *Tally) Add(m named.Message, origin dump.Origin, size int, player string) {
	s := split{Tally: t, origin: origin, sent: 8 * int64(size), whole: 8 * int64(len(m.Wire.Wire()))}
	switch t.By {
	case ByConn:
		client, _ := addresses(origin)
		r := t.add(key{conn: origin.Conn, client: client, from: origin.From}, s.sent, origin.Time)
		if r.conn == origin.Conn {
			r.player = shortName(player)
		}
	case ByField:
		s.fields(m)
		s.rest(m.Name() + " (framing)")
	case ByKind:
		if s.kinds(m) {
			s.rest("(framing)")
		} else {
			s.rest("(other messages)")
		}
	default:
		s.rest(m.Name())
	}
}

// A split shares out the bits of one message. If that was compressed, each part counts
// in proportion.
type split struct {
	*Tally
	origin      dump.Origin
	sent, whole int64 // the message's bits, as it was sent and as it is opened
	shared      int64 // of those that were sent
}

func (s *split) part(name string, bits int64) {
	bits = min(bits*s.sent/s.whole, s.sent-s.shared)
	s.shared += bits
	s.add(key{name: name, from: s.origin.From}, bits, s.origin.Time)
}

// rest counts what no part has taken.
func (s *split) rest(name string) {
	if s.shared < s.sent {
		s.part(name, s.whole)
	}
}

// kinds counts the replicated entities in m, and reports whether m has any replication.
func (s *split) kinds(m named.Message) (replicates bool) {
	for inner := range m.All() {
		if !inner.IsReplication() {
			continue
		}
		replicates = true
		for input := range inner.Inner() {
			s.part("(inputs)", 8*int64(len(input.Wire.Wire())))
		}
		for entity := range inner.Entities() {
			s.part(kindName(entity), int64(entity.Bits))
		}
	}
	return replicates
}

func kindName(e named.Entity) string {
	if e.Kind() == nil {
		return "(unseen kind)"
	}
	return e.Kind().Name
}

func (s *split) fields(m named.Message) {
	for inner := range m.All() {
		for entity := range inner.Entities() {
			for _, r := range entity.Readings() {
				if r.Bits > 0 {
					s.part(kindName(entity)+"."+r.Field.Name, int64(r.Bits))
				}
			}
		}
		if !inner.IsCarrier() && !inner.IsReplication() {
			s.leaves(inner.Name(), inner.Value())
		}
	}
}

// leaves counts the innermost parts of v that have a size of their own, and reports
// whether there were any. The elements of a collection share a row.
func (s *split) leaves(path string, v named.Value) (counted bool) {
	if v.Members != nil && len(path) < maxPath {
		for name, member := range v.Members {
			if member.Bits == 0 && member.Members == nil {
				continue
			}
			inner := path
			if v.Form == named.Object {
				inner += "." + name
			}
			counted = s.leaves(inner, member) || counted
		}
	}
	if !counted && v.Bits > 0 {
		s.part(path, v.Bits)
	}
	return counted || v.Bits > 0
}
