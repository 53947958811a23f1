// Package savings works out what sessions with a dictionary would make of recorded traffic.
package savings

import (
	"bytes"
	"fmt"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/table"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxChains bounds an Estimate's memory. Past it, every chain starts afresh.
const maxChains = 1 << 14

// MayBeSecret reports whether m is kept from compression and from training: it is one of a
// session's own, or either side's message of that name can hold a secret. s may be nil.
func MayBeSecret(s *schema.Schema, m dusk.Message) bool {
	if m.Name() <= protocol.MSG_QUERY {
		return true
	}
	if m.Name() == netwire.MsgRoom && m.Has(netwire.FieldRoomCarried) {
		for carried := range m.Get(netwire.FieldRoomCarried).Fields() {
			if carried.Err() != nil || MayBeSecret(s, carried) {
				return true
			}
		}
		return false
	}
	return s != nil && (holdsSecret(s.Message(m.Name(), schema.FromClient)) || holdsSecret(s.Message(m.Name(), schema.FromServer)))
}

func holdsSecret(f *schema.Field) bool { return f != nil && f.HoldsSecret() }

// An Estimate compresses messages as a link does, and counts the bytes. It takes each for
// one that is sent in order, and to one peer.
type Estimate struct {
	Dictionary *trained.Dictionary // without one, nothing is counted
	Schema     *schema.Schema      // may be nil

	sent, compressed int64
	chains           map[sender]*trained.History
}

type sender struct {
	conn int
	from schema.Direction
}

// Add counts a valid message, which took size bytes as it was sent.
func (e *Estimate) Add(m dusk.Message, origin dump.Origin, size int) {
	if e.Dictionary == nil {
		return
	}
	by := sender{origin.Conn, origin.From}
	if m.Name() == protocol.MSG_AUTH {
		delete(e.chains, by) // it may be another file's connection of that number
	}
	e.sent += int64(size)
	e.compressed += int64(e.sizeOf(m, by))
}

func (e *Estimate) sizeOf(m dusk.Message, by sender) int {
	plain := len(m.Wire())
	switch {
	case MayBeSecret(e.Schema, m):
		return plain
	case trained.Suits(m):
		return len(e.chainOf(by).Pack(e.Dictionary, m))
	case plain >= compressed.MinSize:
		return min(plain, len(compressed.Pack(m)))
	}
	return plain
}

func (e *Estimate) chainOf(by sender) *trained.History {
	if e.chains[by] == nil {
		if e.chains == nil || len(e.chains) == maxChains {
			e.chains = map[sender]*trained.History{}
		}
		e.chains[by] = new(trained.History)
	}
	return e.chains[by]
}

// AddToText returns a report with a line more, on the estimate.
func (e *Estimate) AddToText(report []byte) []byte {
	return fmt.Appendf(report, "With the dictionary, %d bytes would be %d, or %s.\n", e.sent, e.compressed, table.Percent(e.compressed, e.sent))
}

// AddToJSON returns a report, which is a line with one object, with two keys more.
func (e *Estimate) AddToJSON(report []byte) []byte {
	return fmt.Appendf(bytes.TrimSuffix(report, []byte("}\n")), `,"total_bytes":%d,"compressed_bytes":%d}`+"\n", e.sent, e.compressed)
}
