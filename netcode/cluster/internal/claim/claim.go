package claim

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
)

// A swap that meets a conflict is tried so often, with a wait for the read to catch up.
const (
	swapAttempts = 5
	conflictWait = 10 * time.Millisecond
)

var errLost = errors.New("cluster: another node has taken the room")

// A claim is this node's hold on one name. It belongs to the goroutine that starts it, and
// then to the one that keeps it.
type claim struct {
	table *Table
	name  string
	ready chan struct{} // closed once room and kind are set, or never will be
	gone  chan struct{} // closed once it has left the table
	wake  chan struct{}
	hold  atomic.Pointer[hold] // nil unless the directory names this node

	room       Room
	kind       string
	checkpoint []byte // as the directory has it
	revision   uint64

	mu        sync.Mutex
	afterSave []func()
}

// A hold describes the last good write of a claim.
type hold struct {
	term    int32
	token   uint64 // the revision of the first write in that term
	written time.Time
}

func newClaim(t *Table, name string) *claim {
	return &claim{table: t, name: name, ready: make(chan struct{}), gone: make(chan struct{}), wake: make(chan struct{}, 1)}
}

func (c *claim) wakeUp() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *claim) start(ctx context.Context, kind string, open Opener) (Room, error) {
	defer close(c.ready)
	if err := c.acquire(ctx, kind); err != nil {
		c.remove()
		return nil, err
	}
	room, err := open(c.kind, c.checkpoint)
	switch {
	case errors.Is(err, ErrBadCheckpoint):
		go c.release(nil)
	case err != nil:
		go c.release(c.checkpoint)
	default:
		c.room = room
		go c.keep()
	}
	return room, err
}

// acquire takes the entry. If its swap times out and yet takes effect, the entry names a
// node that lacks the room. That does no harm: the next player is sent here, and it opens then.
func (c *claim) acquire(ctx context.Context, kind string) error {
	for attempt := range swapAttempts {
		time.Sleep(time.Duration(attempt) * conflictWait)
		stored, revision, err := c.table.read(ctx, c.name)
		if err != nil {
			return err
		}
		owner, err := c.table.otherOwner(ctx, stored)
		switch {
		case err != nil:
			return err
		case owner != "":
			return &Elsewhere{Node: owner}
		case stored.Kind == "" && kind == "":
			return ErrNoRoom
		}
		c.kind = cmp.Or(stored.Kind, kind)
		c.revision = revision
		if len(stored.Checkpoint) == 0 {
			stored.Checkpoint = nil
			c.kind = cmp.Or(kind, stored.Kind)
		}
		err = c.swapHeld(ctx, stored.Checkpoint)
		if !errors.Is(err, directory.ErrConflict) {
			return err
		}
	}
	return directory.ErrConflict
}

// keep writes the room's checkpoints for as long as it runs.
func (c *claim) keep() {
	t := c.table
	for {
		wait := min(t.options.CheckpointEvery, directory.Retention/8)
		err := c.save()
		if errors.Is(err, errLost) {
			t.options.Logger.Warn("room lost to another node", "room", c.name)
			c.hold.Store(nil)
			c.room.Evict()
			c.remove()
			return
		}
		if err != nil {
			wait = t.options.Lease.RetryInterval()
		}

		select {
		case <-time.After(wait):
		case <-c.wake:
		case <-c.room.Done():
			c.close(nil)
			return
		case <-t.stopping:
			c.close(c.room.Checkpoint(t.ctx, true))
			return
		}
	}
}

// save writes the entry if the checkpoint or the term has changed, or it would soon expire.
func (c *claim) save() error {
	term := c.table.options.Lease.Term()
	if term == 0 {
		return directory.ErrUnavailable
	}
	waiting := c.waitingForSave()
	checkpoint := c.room.Checkpoint(c.table.ctx, false)
	if c.room.State() != Running {
		return nil
	}
	if checkpoint == nil {
		checkpoint = c.checkpoint
	}
	last := c.hold.Load()
	if !bytes.Equal(checkpoint, c.checkpoint) || last.term != term || time.Since(last.written) > directory.Retention/4 {
		if err := c.overwrite(func() error { return c.swapHeld(c.table.ctx, checkpoint) }); err != nil {
			return err
		}
	}
	c.reportSaved(waiting)
	return nil
}

func (c *claim) waitingForSave() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.afterSave)
}

// reportSaved calls the first n of the functions that wait for a save.
func (c *claim) reportSaved(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.afterSave[:n] {
		go f()
	}
	c.afterSave = slices.Delete(c.afterSave, 0, n)
}

// close waits for the room's last rules, whose writes the claim still covers, and releases it.
func (c *claim) close(lastCheckpoint []byte) {
	wait(c.table.ctx, c.room.Done())
	switch {
	case c.room.State() == Finished:
		c.reportSaved(c.waitingForSave())
		c.release(nil)
	case lastCheckpoint != nil:
		c.reportSaved(c.waitingForSave())
		c.release(lastCheckpoint)
	default:
		c.release(c.checkpoint)
	}
}

// release empties the entry, or leaves only a checkpoint there. It outlasts an outage, so
// that a match that has finished isn't opened again.
func (c *claim) release(checkpoint []byte) {
	t := c.table
	defer c.remove()
	c.hold.Store(nil)
	var value []byte
	if checkpoint != nil {
		value = []byte(record.MsgClaim{Name: c.name, Kind: c.kind, Checkpoint: checkpoint}.Encode().Wire())
	}
	for {
		err := c.overwrite(func() error {
			_, err := t.options.Engine.Swap(t.ctx, t.key(c.name), c.revision, value)
			return err
		})
		if err == nil || errors.Is(err, errLost) {
			return
		}
		select {
		case <-time.After(t.options.Lease.RetryInterval()):
		case <-t.ctx.Done():
			return
		}
	}
}

func (c *claim) remove() {
	c.table.mu.Lock()
	defer c.table.mu.Unlock()
	delete(c.table.claims, c.name)
	close(c.gone)
}

// overwrite runs a swap on an entry that this node has written before. A conflict needn't
// mean that the room is lost: a write that timed out may have taken effect, or the entry expired.
func (c *claim) overwrite(swap func() error) error {
	for attempt := range swapAttempts {
		time.Sleep(time.Duration(attempt) * conflictWait)
		err := swap()
		if !errors.Is(err, directory.ErrConflict) {
			return err
		}
		stored, revision, err := c.table.read(c.table.ctx, c.name)
		switch {
		case err != nil:
			return err
		case revision == 0 || stored.Node == c.table.options.Lease.Node():
			c.revision = revision
		case revision > c.revision || attempt == swapAttempts-1:
			// A lower revision is a read that lags, or else a directory that has lost its data.
			return errLost
		}
	}
	return directory.ErrConflict
}

// swapHeld writes the entry in this node's name.
func (c *claim) swapHeld(ctx context.Context, checkpoint []byte) error {
	t := c.table
	next := hold{term: t.options.Lease.Term(), written: time.Now()}
	if next.term == 0 {
		return directory.ErrUnavailable
	}
	entry := record.MsgClaim{Node: t.options.Lease.Node(), Term: next.term, Name: c.name, Kind: c.kind, Checkpoint: checkpoint}
	value, err := entry.AppendBinary(nil)
	if err != nil {
		return err
	}
	revision, err := t.options.Engine.Swap(ctx, t.key(c.name), c.revision, value)
	if err != nil {
		return err
	}
	c.revision = revision
	c.checkpoint = checkpoint
	next.token = revision
	if last := c.hold.Load(); last != nil && last.term == next.term {
		next.token = last.token
	}
	c.hold.Store(&next)
	return nil
}
