package replica

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// update returns this tick's update, unless the mirror has everything.
//
// A change is sent once, and again only if a report shows that it was lost. While
// any is unacknowledged each tick has an update, empty if need be, to draw that
// report.
func (v *Viewer) update() (dusk.Message, bool) {
	a := v.authority
	if v.refused != nil {
		v.dropQueue()
		return dusk.Message{}, false
	}
	due := v.due()
	latest := news{v.applied(), a.seedChanges, v.unsynced == 0 || v.told.synced}
	if len(due) == 0 && len(v.carried) == 0 && latest == v.told && v.base > 0 {
		return dusk.Message{}, false
	}

	// The last update of the window says nothing new, so it can be repeated until
	// it is acknowledged. An older mirror takes nothing until one is.
	repeat := len(v.flights) == replication.Window
	idle := len(v.flights) >= replication.Window-1 || v.known != nil && v.base == 0
	if idle {
		latest = v.told
	}
	if !repeat {
		v.sent++
	}
	h := replication.Header{
		Stream: v.stream, Number: v.sent, Base: v.base, Tick: a.tick, Applied: latest.applied, Lag: uint64(math.Round(v.lag)),
		Fingerprint: a.layout.Fingerprint, Peer: uint64(v.peer), Interval: a.options.Interval,
	}
	if latest.seedChanges != v.told.seedChanges {
		h.Seeds = a.seeds
	}
	h.Synced, h.Partial = latest.synced || v.sent == 1 && !idle, idle
	if idle {
		due = nil
	}
	if !v.compose(&h, due) {
		h.Synced, h.Partial = latest.synced, true
		v.composeMostUrgent(&h, due)
	}
	if latest.applied, latest.synced = h.Applied, h.Synced; !repeat {
		v.record(latest)
	}
	return a.writer.Message(), true
}

// due returns the pairs that need an operation. The rest leave the queue, except
// those that wait for a slot.
func (v *Viewer) due() []*pair {
	if v.avatar != nil && len(v.carried) > 0 {
		if p := v.pairs[v.avatar]; p != nil && !p.confirmed() {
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
			p.settle()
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
		if p.queued = false; !p.inSight {
			delete(v.pairs, p.entity)
		}
	}
	v.queue = nil
}

// compose writes an update with an operation for each of pairs, and reports
// whether it is within the budget.
func (v *Viewer) compose(h *replication.Header, pairs []*pair) bool {
	a := v.authority
	if len(pairs) > v.mostOperations() {
		return false
	}
	a.chosen = append(a.chosen[:0], pairs...)
	slices.SortFunc(a.chosen, func(p, q *pair) int { return p.slot - q.slot })
	a.writer.Reset(h, &v.strings)
	for _, p := range a.chosen {
		if p.write(&a.writer); a.writer.Size() > v.options.Budget {
			return false
		}
	}
	return true
}

// mostOperations bounds an update's operations, each of which takes two bits or more.
func (v *Viewer) mostOperations() int { return 4 * min(v.options.Budget, replication.MaxSlots) }

// composeMostUrgent writes as many of the highest scores as fit. An operation's
// size depends on its neighbours, so it searches for the number. One always fits.
func (v *Viewer) composeMostUrgent(h *replication.Header, due []*pair) {
	for _, p := range due {
		p.rank()
	}
	slices.SortFunc(due, func(p, q *pair) int { return cmp.Or(cmp.Compare(q.score, p.score), p.slot-q.slot) })
	if len(due) > 1 && due[0].entity == v.avatar && h.Number%2 == 0 && !v.compose(h, due[:2]) {
		// The two take turns, or the second would starve. An update without the
		// followed entity can't say that more inputs have been applied to it.
		due, h.Applied = due[1:], v.told.applied
	}
	fit := sort.Search(min(len(due), v.mostOperations()), func(n int) bool { return !v.compose(h, due[:n+1]) })
	v.compose(h, due[:fit])
}

// record adds the update that was last composed to the history.
func (v *Viewer) record(said news) {
	a, before := v.authority, len(v.taught)
	for _, p := range a.chosen {
		p.wrote(v.sent)
		v.carried = append(v.carried, delivery{p, p.want})
	}
	v.taught = a.writer.AppendTaught(v.taught)
	v.flights = append(v.flights, flight{a.tick, len(a.chosen), len(v.taught) - before, said})
	v.queue = slices.DeleteFunc(v.queue, func(p *pair) bool { return !p.queued })
}
