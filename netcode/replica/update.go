package replica

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// How the authority chooses what to send
//
// A viewer has a pair for each entity in its sight. A pair joins the viewer's queue
// when its entity enters, changes or leaves, or when a report shows that its last
// operation was lost. Each tick, a pair in the queue is due if that operation was lost,
// or if its state differs from what was last sent by a field's threshold or more. If
// all that are due fit in the budget, they all go, each as a difference from its
// baseline. If not, they go in order of priority, and the rest stay in the queue, where
// their priority grows. What went is kept in the viewer's history until a report says
// whether it arrived.

// update returns this tick's update, unless the mirror has everything.
//
// A change is sent once, and again only if a report shows that it was lost. While
// any is unacknowledged each tick has an update, empty if need be, so that the mirror
// sends that report.
func (v *Viewer) update() (dusk.Message, bool) {
	a := v.authority
	if v.refused != nil {
		v.dropQueue()
		return dusk.Message{}, false
	}
	due := v.due()
	latest := status{v.applied(), a.seedChanges, v.prompts, v.unsynced == 0 || v.ackedStatus.synced}
	if len(due) == 0 && len(v.operations) == 0 && latest == v.ackedStatus && v.base > 0 {
		return dusk.Message{}, false
	}

	// The last update of the window says nothing new, so it can be repeated until
	// it is acknowledged. A mirror with another schema gets no operations until it
	// has acknowledged an update.
	repeat := len(v.inFlight) == replication.Window
	idle := len(v.inFlight) >= replication.Window-1 || v.base == 0 && (v.known != nil || v.mirrorHasMore)
	if idle {
		latest = v.ackedStatus
	}
	if !repeat {
		v.sent++
	}
	h := replication.Header{
		Stream: v.stream, Number: v.sent, Base: v.base, Tick: a.tick, Applied: latest.applied, Lag: uint64(math.Round(v.lag)),
		Fingerprint: a.layout.Fingerprint, Peer: uint64(v.peer), Interval: a.options.Interval,
	}
	if latest.seedChanges != v.ackedStatus.seedChanges {
		h.Seeds = a.seeds
	}
	if v.mirrorHasMore && v.base == 0 {
		h.Vocabulary = a.layout.Vocabulary()
	}
	h.Synced = latest.synced || v.sent == 1 && !idle
	h.Partial = idle
	if idle {
		due = nil
	}
	if !v.compose(&h, due) {
		h.Synced = latest.synced
		h.Partial = true
		v.composeByPriority(&h, due)
	}
	latest.applied = h.Applied
	latest.synced = h.Synced
	if !repeat {
		v.record(latest)
	}
	return a.writer.Message(), true
}

// due returns the pairs that need an operation. The rest leave the queue, except
// those that wait for a slot.
func (v *Viewer) due() []*pair {
	if v.followed != nil && len(v.operations) > 0 {
		if p := v.pairs[v.followed]; p != nil && !p.confirmed() {
			p.enqueue()
		}
	}
	for _, p := range v.queue { // in a loop this short, the cache misses overlap
		p.fetch(v.peer)
	}
	v.queue = slices.DeleteFunc(v.queue, func(p *pair) bool {
		p.queued = p.prepare()
		return !p.queued
	})
	due := v.authority.due[:0]
	for _, p := range v.queue {
		if p.slot == noSlot {
			p.slot = v.takeSlot()
		}
		if p.slot == noSlot {
			p.markSynced()
		} else {
			due = append(due, p)
		}
	}
	v.authority.due = due
	return due
}

// dropQueue forgets what is out of sight, for a viewer that will never be told.
func (v *Viewer) dropQueue() {
	for _, p := range v.queue {
		p.queued = false
		if !p.inSight {
			delete(v.pairs, p.entity)
		}
	}
	v.queue = nil
}

// compose writes an update with an operation for each of pairs, and reports
// whether it is within the budget.
func (v *Viewer) compose(h *replication.Header, pairs []*pair) bool {
	a := v.authority
	if len(pairs) > v.maxOperations() {
		return false
	}
	a.chosen = append(a.chosen[:0], pairs...)
	slices.SortFunc(a.chosen, func(p, q *pair) int { return p.slot - q.slot })
	a.writer.Reset(h, &v.strings)
	for _, p := range a.chosen {
		p.write(&a.writer)
		if a.writer.Size() > v.options.Budget {
			return false
		}
	}
	return true
}

// maxOperations bounds an update's operations, each of which takes two bits or more.
func (v *Viewer) maxOperations() int { return 4 * min(v.options.Budget, replication.MaxSlots) }

// composeByPriority writes as many operations as fit, by priority. An operation's
// size depends on its neighbours, so it searches for the number. One always fits.
func (v *Viewer) composeByPriority(h *replication.Header, due []*pair) {
	for _, p := range due {
		p.prioritize()
	}
	slices.SortFunc(due, func(p, q *pair) int { return cmp.Or(cmp.Compare(q.priority, p.priority), p.slot-q.slot) })
	if len(due) > 1 && due[0].entity == v.followed && h.Number%2 == 0 && !v.compose(h, due[:2]) {
		// The two take turns, or the second would starve. An update without the
		// followed entity can't say that more inputs have been applied to it.
		due = due[1:]
		h.Applied = v.ackedStatus.applied
	}
	fit := sort.Search(min(len(due), v.maxOperations()), func(n int) bool { return !v.compose(h, due[:n+1]) })
	v.compose(h, due[:fit])
}

// record adds the update that was last composed to the history.
func (v *Viewer) record(s status) {
	a := v.authority
	before := len(v.taught)
	for _, p := range a.chosen {
		p.wrote(v.sent)
		v.operations = append(v.operations, sentOperation{p, p.want})
	}
	v.taught = a.writer.AppendTaught(v.taught)
	v.inFlight = append(v.inFlight, sentUpdate{a.tick, len(a.chosen), len(v.taught) - before, s})
	v.queue = slices.DeleteFunc(v.queue, func(p *pair) bool { return !p.queued })
}
