package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A Directory is what the nodes of a cluster share. [InMemory] and package nats make one.
// Its one method is Close, for when its nodes have shut down.
type Directory = directory.Directory

// InMemory returns a directory for the nodes of one process, as in a test.
func InMemory() *Directory { return directory.New(directory.NewMemory()) }

// ErrUnavailable means that the directory is out of reach just now.
var ErrUnavailable = directory.ErrUnavailable

// Options configure a node. The zero value makes a cluster of one. In each duration zero
// or less means the default.
type Options struct {
	// Directory defaults to one of the node's own, in memory.
	Directory *Directory
	// Keys sign tickets, and have at least 16 bytes each. The first signs, and any of them
	// is accepted. Every ticket is also signed with a secret that its two nodes agree on
	// through the directory, so with no keys, whoever can use the directory can make one.
	Keys [][]byte

	// Lease is how long a node may be silent before others take its rooms: 15 seconds.
	// It has to outlast the directory's choice of a new leader.
	Lease time.Duration
	// CheckpointEvery is the time between a room's checkpoints: 5 seconds. One that
	// is the same as the last isn't written.
	CheckpointEvery time.Duration
	// TicketLife is how long a player has to get to its seat on this node: 10 seconds.
	TicketLife time.Duration

	// Arrive takes the place of [session.ServerOptions.Login] for a player who comes with a
	// good ticket. The welcome has the ID, Player and Fields that its login was given, and
	// Arrive may add a Join that brings the game what it has loaded. An error refuses.
	Arrive func(context.Context, *session.Welcome) error
}

// Format prints the lease for every verb, and no key.
func (o Options) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "options with a lease of %v", o.Lease) }

// LogValue logs what Format prints.
func (o Options) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(o)) }

func (o Options) withDefaults() Options {
	if o.Directory == nil {
		o.Directory = InMemory()
	}
	setDefault(&o.Lease, 15*time.Second)
	setDefault(&o.CheckpointEvery, 5*time.Second)
	setDefault(&o.TicketLife, 10*time.Second)
	return o
}

func setDefault(field *time.Duration, value time.Duration) {
	if *field <= 0 {
		*field = value
	}
}
