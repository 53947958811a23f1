// Package claim decides which node has which room, and keeps the rooms' checkpoints.
//
// A room has one entry in the directory, which names the lease of its node and holds its
// last checkpoint. A node claims the room by a compare-and-swap on that entry, when it
// names no lease or one that has ended. Every checkpoint is a swap on the same entry, so
// a node that has lost the room can't write one, whatever it believes.
package claim

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/lease"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
)

var (
	// ErrNoRoom means that the directory has no such room, and there was no kind to open.
	ErrNoRoom = errors.New("cluster: there is no such room")
	// ErrStopped means that the table takes no more rooms.
	ErrStopped = errors.New("cluster: the node is shutting down")
	// ErrBadCheckpoint is for an [Opener] to wrap, so that the room starts afresh next time.
	ErrBadCheckpoint = errors.New("cluster: the room's checkpoint is dropped")
)

// Elsewhere is the error for a room that another node has.
type Elsewhere struct{ Node string }

func (e *Elsewhere) Error() string { return "cluster: the room is on another node" }

// A Room is what runs under a claim.
type Room interface {
	// Checkpoint returns the room's state, or nil if that can't be had. With isLast, the
	// room stops there, to go on elsewhere.
	Checkpoint(ctx context.Context, isLast bool) []byte
	// Evict stops a room that another node has taken.
	Evict()
	// State says whether the room has closed, and Done is closed when its last rule has run.
	State() State
	Done() <-chan struct{}
}

// A State is a stage in a room's life.
type State int

// The states.
const (
	Running     State = iota
	Finished          // its checkpoint is of no more use
	Interrupted       // it is to go on from its checkpoint
)

// An Opener opens a room that has just been claimed. The checkpoint is nil for a new one.
type Opener func(kind string, checkpoint []byte) (Room, error)

// Options configure a [Table]. All are needed.
type Options struct {
	Engine          directory.Engine
	Lease           *lease.Holder
	Logger          *slog.Logger
	CheckpointEvery time.Duration
	// Class starts each key, and keeps a relay's rooms apart from a game's.
	Class string
}

// A Table has one node's claims. Its methods are safe for any goroutine.
type Table struct {
	options  Options
	ctx      context.Context // when it ends, claims are abandoned
	stopping chan struct{}

	mu     sync.Mutex
	claims map[string]*claim
}

// NewTable returns a table whose work ends with ctx.
func NewTable(ctx context.Context, options Options) *Table {
	return &Table{options: options, ctx: ctx, stopping: make(chan struct{}), claims: make(map[string]*claim)}
}

// Locate returns the node that has a room and its kind, as far as a read can tell. The
// node is empty if the room has to be opened, and the kind too if it is a new one.
func (t *Table) Locate(ctx context.Context, name string) (node, kind string, err error) {
	if c := t.open(name); c != nil {
		return t.options.Lease.Node(), c.kind, nil
	}
	stored, _, err := t.read(ctx, name)
	if err != nil {
		return "", "", err
	}
	node, err = t.otherOwner(ctx, stored)
	return node, stored.Kind, err
}

// otherOwner returns the node that an entry names, unless that is this one or its lease has ended.
func (t *Table) otherOwner(ctx context.Context, stored record.MsgClaim) (string, error) {
	if stored.Node == "" || stored.Node == t.options.Lease.Node() {
		return "", nil
	}
	hasEnded, err := t.options.Lease.HasEnded(ctx, lease.ID{Node: stored.Node, Term: stored.Term})
	if err != nil || hasEnded {
		return "", err
	}
	return stored.Node, nil
}

func (t *Table) key(name string) string { return directory.Name(t.options.Class, name) }

func (t *Table) read(ctx context.Context, name string) (stored record.MsgClaim, revision uint64, err error) {
	entry, err := t.options.Engine.Get(ctx, t.key(name))
	if err != nil || len(entry.Value) == 0 {
		return stored, entry.Revision, err
	}
	if err := stored.UnmarshalBinary(entry.Value); err != nil {
		return stored, 0, fmt.Errorf("cluster: the directory's entry for room %q: %w", name, err)
	}
	return stored, entry.Revision, nil
}

// Enter returns the room of this name that runs here. If there is none it claims the name,
// and calls open. Of all who enter at once, one does that and the rest wait.
func (t *Table) Enter(ctx context.Context, name, kind string, open Opener) (Room, error) {
	for {
		c, isNew, err := t.findOrAdd(name)
		if err != nil {
			return nil, err
		}
		if isNew {
			return c.start(ctx, kind, open)
		}
		if err := wait(ctx, c.ready); err != nil {
			return nil, err
		}
		if c.room != nil && c.room.State() == Running {
			return c.room, nil
		}
		if err := wait(ctx, c.gone); err != nil {
			return nil, err
		}
	}
}

func wait(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *Table) findOrAdd(name string) (c *claim, isNew bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if hasHappened(t.stopping) {
		return nil, false, ErrStopped
	}
	if c := t.claims[name]; c != nil {
		return c, false, nil
	}
	c = newClaim(t, name)
	t.claims[name] = c
	return c, true, nil
}

func hasHappened(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

func (t *Table) find(name string) *claim {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.claims[name]
}

// open returns the claim of a room that has been opened, or nil.
func (t *Table) open(name string) *claim {
	if c := t.find(name); c != nil && hasHappened(c.ready) && c.room != nil {
		return c
	}
	return nil
}

// Room returns the room that was opened under this name's claim, or nil. If that is
// being opened, it waits.
func (t *Table) Room(name string) Room {
	c := t.find(name)
	if c == nil {
		return nil
	}
	<-c.ready
	return c.room
}

// Fence reports whether this node is sure to be a room's only one. The token is higher for
// each claim of the room than for the one before.
func (t *Table) Fence(name string) (token uint64, held bool) {
	c := t.find(name)
	if c == nil {
		return 0, false
	}
	h := c.hold.Load()
	if h == nil || h.term != t.options.Lease.Term() || time.Since(h.written) > directory.Retention/2 {
		return 0, false
	}
	return h.token, true
}

// Save has a room's checkpoint written soon. Then it calls saved, unless that is nil or the
// room is interrupted first. For a room that finishes, there is nothing to wait for.
func (t *Table) Save(name string, saved func()) {
	c := t.find(name)
	if c == nil {
		return
	}
	if saved != nil {
		c.mu.Lock()
		c.afterSave = append(c.afterSave, saved)
		c.mu.Unlock()
	}
	c.wakeUp()
}

// Reclaim has every room claimed again, for a new term of the lease.
func (t *Table) Reclaim() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.claims {
		c.wakeUp()
	}
}

// Wait returns when the table is empty.
func (t *Table) Wait(ctx context.Context) error {
	for c := t.anyClaim(); c != nil; c = t.anyClaim() {
		if err := wait(ctx, c.gone); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) anyClaim() *claim {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.claims {
		return c
	}
	return nil
}

// Stop has each room write a last checkpoint and stop, and leaves it for another node to claim.
func (t *Table) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !hasHappened(t.stopping) {
		close(t.stopping)
	}
}
