// Package lease keeps a node's lease, and decides when another node's has ended.
//
// A lease is one entry in the directory, which its holder rewrites by compare-and-swap
// five times in each duration. The holder counts on it for four fifths of the duration,
// from the moment that it started its last good renewal. Another node ends it by a swap
// from a revision that it has known for the whole duration. That swap succeeds only if
// there has been no renewal since, so the holder has stopped counting on it by then.
// No two clocks are compared, and an entry that is out of date can only make a swap fail.
//
// A lease that has ended stays so. Its node starts another term, under another key.
//
// The directory's own expiry isn't used, because an outage would end every lease at once.
// Instead a node ends no lease until it has itself been in touch for that lease's duration,
// which gives the others time to come back too.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
)

const renewalsPerLease = 5

// An ID names one lease.
type ID struct {
	Node string
	Term int32
}

func (id ID) key() string { return fmt.Sprintf("lease.%s.%d", id.Node, id.Term) }

// Options configure a [Holder]. All are needed.
type Options struct {
	Engine   directory.Engine
	Duration time.Duration
	Logger   *slog.Logger
	// Status returns what to publish of this node. It must not block.
	Status func() record.Status
	// OnTerm runs when a term has begun. It must not block.
	OnTerm func()
}

// A Holder has one node's lease, and what that node knows of the others. Its methods are
// safe for any goroutine, but only one may use Renew, Keep and End.
type Holder struct {
	options Options
	node    string
	// next is the term that the next renewal writes, and revision its entry's.
	next     int32
	revision uint64

	mu          sync.Mutex
	term        int32     // 0 while there is none
	renewed     time.Time // when the last good renewal started
	steadySince time.Time // since when all renewals have been good, or zero
	announced   record.MsgLease
	peers       map[ID]*peer
}

// NewHolder returns a holder that has no lease yet.
func NewHolder(options Options) *Holder {
	return &Holder{options: options, node: rand.Text(), next: 1, peers: make(map[ID]*peer)}
}

// Node returns the name of this node, which is new in each process.
func (h *Holder) Node() string { return h.node }

// Term returns the number of the lease, if the node can count on it just now, or else 0.
func (h *Holder) Term() int32 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.isValid() {
		return 0
	}
	return h.term
}

// InTouch reports whether the lease is valid, and its latest renewal didn't fail.
func (h *Holder) InTouch() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.isValid() && !h.steadySince.IsZero()
}

// isValid asks both clocks, since the monotonic one stands still while a machine is suspended.
func (h *Holder) isValid() bool {
	age := max(time.Since(h.renewed), time.Since(h.renewed.Round(0)))
	return h.term != 0 && age < h.options.Duration-h.interval()
}

func (h *Holder) interval() time.Duration { return h.options.Duration / renewalsPerLease }

// RetryInterval is the wait before a write that failed is tried again.
func (h *Holder) RetryInterval() time.Duration { return h.interval() / 6 }

// Keep renews the lease until ctx ends.
func (h *Holder) Keep(ctx context.Context) {
	var failure error
	for {
		wait := h.interval()
		if failure != nil {
			wait = h.RetryInterval()
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		err := h.Renew(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && failure == nil:
			h.options.Logger.Warn("lease not renewed", "error", err.Error())
		case err == nil && failure != nil:
			h.options.Logger.Info("lease renewed again")
		}
		failure = err
		h.forgetOldPeers()
	}
}

// Renew writes the lease once, or a new one if that has ended, and tells the other nodes.
func (h *Holder) Renew(ctx context.Context) error {
	start := time.Now()
	lease, err := h.write(ctx, false)

	h.mu.Lock()
	isNewTerm := h.term != lease.Term
	switch {
	case err != nil:
		h.steadySince = time.Time{}
	case h.steadySince.IsZero() || !h.isValid():
		h.steadySince = time.Now()
	}
	if err == nil {
		h.term = lease.Term
		h.renewed = start
		h.announced = lease
	}
	h.mu.Unlock()

	if err != nil {
		return err
	}
	h.announce(everyone, lease)
	if isNewTerm {
		h.options.OnTerm()
	}
	return nil
}

// End gives the lease up, so that nobody has to wait for its end.
func (h *Holder) End(ctx context.Context) error {
	h.dropTerm()
	lease, err := h.write(ctx, true)
	if err == nil {
		h.announce(everyone, lease)
	}
	return err
}

func (h *Holder) dropTerm() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.term = 0
}

// write returns the lease as it was written, with its revision.
func (h *Holder) write(ctx context.Context, ended bool) (record.MsgLease, error) {
	const attempts = 3
	for range attempts {
		lease := record.MsgLease{Node: h.node, Term: h.next, Duration: h.options.Duration, Ended: ended, Status: h.options.Status()}
		revision, err := h.swap(ctx, h.revision, lease)
		if err == nil {
			h.revision = revision
			lease.Revision = revision
			return lease, nil
		}
		if !errors.Is(err, directory.ErrConflict) {
			return lease, err
		}

		stored, err := h.read(ctx, idOf(lease))
		if err != nil {
			return lease, err
		}
		h.revision = stored.Revision // a renewal that timed out may have taken effect
		if stored.Ended || stored.Revision == 0 {
			h.options.Logger.Warn("lease lost", "term", h.next)
			h.dropTerm()
			h.next++
			h.revision = 0
		}
	}
	return record.MsgLease{}, directory.ErrConflict
}

func idOf(lease record.MsgLease) ID { return ID{Node: lease.Node, Term: lease.Term} }

func (h *Holder) swap(ctx context.Context, revision uint64, lease record.MsgLease) (uint64, error) {
	value, err := lease.AppendBinary(nil)
	if err != nil {
		return 0, err
	}
	return h.options.Engine.Swap(ctx, idOf(lease).key(), revision, value)
}

// read returns a lease with revision 0 if the directory has none.
func (h *Holder) read(ctx context.Context, id ID) (record.MsgLease, error) {
	lease := record.MsgLease{Node: id.Node, Term: id.Term}
	entry, err := h.options.Engine.Get(ctx, id.key())
	if err != nil || entry.Revision == 0 {
		return lease, err
	}
	if err := lease.UnmarshalBinary(entry.Value); err != nil {
		return lease, fmt.Errorf("cluster: the directory's entry %s: %w", id.key(), err)
	}
	lease.Revision = entry.Revision
	return lease, nil
}
