package lease

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
)

// everyone is the subject on which renewals are announced.
const everyone = "leases"

// A peer is what this node knows of another's lease.
type peer struct {
	lease record.MsgLease
	since time.Time // when it learned of that revision
	heard time.Time // when the node last announced it, or zero if it has failed to answer since
}

// isPresent allows for one announcement to be lost, and the next to be late.
func (p *peer) isPresent() bool {
	return !p.lease.Ended && time.Since(p.heard) < 3*p.lease.Duration/renewalsPerLease
}

// Listen hears the other nodes' announcements until stop is called. Each newcomer is sent
// this node's at once, so that it needn't wait for a renewal to know who is there.
func (h *Holder) Listen() (stop func()) {
	stopAll := h.options.Engine.Subscribe(everyone, h.hear)
	stopOwn := h.options.Engine.Subscribe(everyone+"."+h.node, h.hear)
	return func() {
		stopAll()
		stopOwn()
	}
}

// Announce tells the other nodes of a change in this one's status that shouldn't wait.
func (h *Holder) Announce() { h.announceTo(everyone) }

func (h *Holder) announceTo(subject string) {
	h.mu.Lock()
	lease := h.announced
	hasTerm := h.term != 0
	h.mu.Unlock()
	if hasTerm {
		lease.Status = h.options.Status()
		h.announce(subject, lease)
	}
}

// announce ignores a failure, which the next renewal makes up for.
func (h *Holder) announce(subject string, lease record.MsgLease) {
	if data, err := lease.AppendBinary(nil); err == nil {
		h.options.Engine.Publish(subject, data)
	}
}

func (h *Holder) hear(data []byte, _ func([]byte)) {
	var lease record.MsgLease
	if err := lease.UnmarshalBinary(data); err != nil || lease.Node == h.node {
		return
	}
	h.mu.Lock()
	isNewcomer := h.peers[idOf(lease)] == nil
	h.note(lease).heard = time.Now()
	h.mu.Unlock()
	if isNewcomer {
		h.announceTo(everyone + "." + lease.Node)
	}
}

// note runs with the lock held.
func (h *Holder) note(lease record.MsgLease) *peer {
	p := h.peers[idOf(lease)]
	if p == nil {
		p = &peer{}
		h.peers[idOf(lease)] = p
	}
	if lease.Revision > p.lease.Revision {
		p.since = time.Now()
	}
	if lease.Revision >= p.lease.Revision {
		p.lease = lease
	}
	return p
}

func (h *Holder) forgetOldPeers() {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.peers, func(_ ID, p *peer) bool { return time.Since(p.since) > directory.Retention })
}

// Peers returns the status of each other node that has been heard from lately.
func (h *Holder) Peers() map[string]record.Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	present := make(map[string]record.Status)
	for id, p := range h.peers {
		if p.isPresent() {
			present[id.Node] = p.lease.Status
		}
	}
	return present
}

// NoteStatus records a status that is newer than a node's last announcement.
func (h *Holder) NoteStatus(node string, status record.Status) {
	h.update(node, func(p *peer) { p.lease.Status = status })
}

// NoteSilence takes a node that failed to answer out of Peers, until it announces itself again.
func (h *Holder) NoteSilence(node string) {
	h.update(node, func(p *peer) { p.heard = time.Time{} })
}

func (h *Holder) update(node string, change func(*peer)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, p := range h.peers {
		if id.Node == node {
			change(p)
		}
	}
}

// HasEnded reports whether another node's lease has ended, and ends it if its time is up.
func (h *Holder) HasEnded(ctx context.Context, id ID) (bool, error) {
	known, isOverdue := h.lookUp(id)
	switch {
	case known.Ended:
		return true, nil
	case known.Revision == 0:
		stored, err := h.refresh(ctx, id)
		if err != nil || stored.Revision != 0 {
			return stored.Ended, err
		}
		// It has expired, or the read was out of date. The swap tells which.
	case !isOverdue:
		return false, nil
	}

	ended := record.MsgLease{Node: id.Node, Term: id.Term, Ended: true}
	revision, err := h.swap(ctx, known.Revision, ended)
	if errors.Is(err, directory.ErrConflict) {
		stored, err := h.refresh(ctx, id)
		return stored.Ended, err
	}
	if err != nil {
		return false, err
	}
	h.options.Logger.Warn("another node's lease has ended", "address", known.Status.Address)
	ended.Revision = revision
	h.mu.Lock()
	defer h.mu.Unlock()
	h.note(ended)
	return true, nil
}

func (h *Holder) lookUp(id ID) (known record.MsgLease, isOverdue bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.peers[id]
	if p == nil {
		return known, false
	}
	isSteady := h.isValid() && !h.steadySince.IsZero() && time.Since(h.steadySince) >= p.lease.Duration
	return p.lease, isSteady && time.Since(p.since) >= p.lease.Duration
}

// refresh reads a lease from the directory. One that isn't there is forgotten.
func (h *Holder) refresh(ctx context.Context, id ID) (record.MsgLease, error) {
	stored, err := h.read(ctx, id)
	if err != nil {
		return record.MsgLease{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if stored.Revision == 0 || stored.Ended {
		delete(h.peers, id) // also for a directory that has lost its data, and counts from 1 again
	}
	if stored.Revision != 0 {
		h.note(stored)
	}
	return stored, nil
}
