package replica

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// A history is the updates that a viewer has yet to acknowledge: at most
// replication.Window of them.
//
// A mirror drops an update that arrives after a later one. So a report settles the
// fate of every update up to its latest, and both ends then agree on what the
// mirror had at that one, the base, without naming a baseline for each entity.
type history struct {
	sent, base uint64
	flights    []flight   // updates base+1 to sent
	carried    []delivery // their operations, in order
	taught     []int      // and the strings that they teach
	strings    packed.StringSender
	told       news    // as of the base
	lag        float64 // in ticks
}

type flight struct {
	tick            uint64
	carried, taught int
	news            news
}

type delivery struct {
	pair  *pair
	state state
}

// news is what an update says beside its operations, and must arrive.
type news struct {
	applied, seedChanges uint64
	synced               bool
}

// acknowledge settles the updates up to the latest that r has.
func (h *history) acknowledge(r *replication.Report, tick uint64) {
	if r.Latest <= h.base {
		return
	}
	settled := h.flights[:r.Latest-h.base]
	var carried, taught int
	for i, f := range settled {
		number := h.base + 1 + uint64(i)
		arrived := r.Has(number)
		for _, d := range h.carried[carried:][:f.carried] {
			d.pair.resolve(number, d.state, arrived)
		}
		if arrived {
			h.strings.Acknowledge(h.taught[taught:][:f.taught]...)
			h.told = news{f.news.applied, f.news.seedChanges, f.news.synced || h.told.synced}
		}
		carried, taught = carried+f.carried, taught+f.taught
	}
	// An answer that comes before the next tick took less than one.
	sample := float64(min(max(tick-settled[len(settled)-1].tick, 1)-1, replication.MaxLag))
	if h.base == 0 {
		h.lag = sample
	}
	h.lag += (sample - h.lag) / 8
	h.base = r.Latest
	h.flights, h.carried, h.taught = slices.Delete(h.flights, 0, len(settled)), slices.Delete(h.carried, 0, carried), slices.Delete(h.taught, 0, taught)
}
