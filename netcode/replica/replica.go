package replica

import (
	"errors"
	"fmt"

	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// The names of the messages, for routing them.
const (
	MSG_UPDATE = netwire.MsgUpdate // to Mirror.Receive
	MSG_REPORT = netwire.MsgReport // to Viewer.Receive
)

// DefaultBudget is the most bytes in a report, and by default in an update. It
// fits one QUIC datagram, with room for a relay's wrapping.
const DefaultBudget = 1100

// MaxEpoch is the highest [Options.Epoch]: 32,767.
const MaxEpoch = replication.MaxEpoch

// An ID names an entity, and is never given to another. It is above zero. IDs
// from different mirrors and epochs can't collide, so none has to be asked for.
type ID int64

// A Peer names a player, by a number of the application's choosing: as a rule its
// session's id, which is package rpc's Peer too. It must stay the same across a
// change of host, since entities are owned by it.
type Peer = int64

// Nobody is the owner of an entity that only the authority controls.
const Nobody Peer = 0

// The causes of errors, beside those of package dusk.
var (
	// ErrForbidden is a request that the schema doesn't allow its sender.
	ErrForbidden = errors.New("not allowed")
	// ErrSchema is a Go type or a peer whose kinds don't match the schema's.
	ErrSchema = errors.New("the kinds differ")
	// ErrBacklog is a request while 1,024 others have yet to take effect.
	ErrBacklog = errors.New("too many requests are waiting")
)

func fail(cause error, format string, args ...any) error {
	return fmt.Errorf("replica: %w: %s", cause, fmt.Sprintf(format, args...))
}

// Short names for what every file here uses.
type (
	kind  = replication.Kind
	part  = replication.Part
	state = replication.State
)

// absent is the state of an entity that isn't there.
const absent state = ""

func ownedBy(k *kind, s state, owner Peer) state {
	value := replication.CellValue{Cell: replication.OwnerField, Value: replication.Value{N: uint64(owner)}}
	return replication.Patch{Kind: k, Mask: 1 << replication.OwnerField, Values: []replication.CellValue{value}}.Over(s)
}

func ownerOf(s state) Peer { return Peer(s.N(replication.OwnerField)) }

// seeds are in order of the tick from which each holds.
type seeds []replication.Seed

func (s seeds) at(tick uint64) (seed uint64, ok bool) {
	for _, entry := range s {
		if entry.From <= tick {
			seed, ok = entry.Value, true
		}
	}
	return seed, ok
}
