package replica

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// A history is the updates that a viewer has yet to acknowledge: at most
// replication.Window of them.
//
// Acknowledgements work like this. Updates are numbered, and a report names the
// latest that the mirror applied, with a bit for each one before it. A mirror drops
// an update that arrives after a later one, so a clear bit means lost for good. The
// state in an operation that arrived becomes its entity's baseline, and an entity
// whose last operation was lost is queued again.
//
// The report's latest update is then the base, which each later update names. Both
// ends know what the mirror had at the base, so no entity has to name its baseline.
type history struct {
	sent, base  uint64
	inFlight    []sentUpdate    // updates base+1 to sent
	operations  []sentOperation // their operations, in order
	taught      []int           // and the strings that they teach
	strings     packed.StringSender
	ackedStatus status  // as of the base
	lag         float64 // the round trip in ticks, smoothed
}

// A sentUpdate has the counts of its entries in history.operations and history.taught.
type sentUpdate struct {
	tick               uint64
	operations, taught int
	status             status
}

type sentOperation struct {
	pair  *pair
	state state
}

// A status is what an update says beside its operations. Updates are sent until
// the current one is acknowledged.
type status struct {
	applied, seedChanges uint64
	prompts              uint64 // counts the times that the mirror needed an update, even an empty one
	synced               bool
}

// acknowledge settles the updates up to the latest that r has.
func (h *history) acknowledge(r *replication.Report, tick uint64) {
	if r.Latest <= h.base {
		return
	}
	settled := h.inFlight[:r.Latest-h.base]
	var operations, taught int
	for i, update := range settled {
		number := h.base + 1 + uint64(i)
		arrived := r.Has(number)
		for _, op := range h.operations[operations:][:update.operations] {
			op.pair.resolve(number, op.state, arrived)
		}
		if arrived {
			h.strings.Acknowledge(h.taught[taught:][:update.taught]...)
			update.status.synced = update.status.synced || h.ackedStatus.synced
			h.ackedStatus = update.status
		}
		operations += update.operations
		taught += update.taught
	}
	// An answer that comes before the next tick took less than one.
	sample := float64(min(max(tick-settled[len(settled)-1].tick, 1)-1, replication.MaxLag))
	if h.base == 0 {
		h.lag = sample
	}
	h.lag += (sample - h.lag) / 8
	h.base = r.Latest
	h.inFlight = slices.Delete(h.inFlight, 0, len(settled))
	h.operations = slices.Delete(h.operations, 0, operations)
	h.taught = slices.Delete(h.taught, 0, taught)
}
