package replica

import (
	"math"

	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

const noSlot = -1

// A pair is what one viewer has been told of one entity. It lasts from the
// entity's entering sight until the mirror acknowledges that it has gone.
//
// It fills two cache lines exactly, and a tick's time depends on that.
type pair struct {
	viewer   *Viewer
	entity   *entity
	since    uint64  // the tick at which it joined the queue
	priority float32 // the highest go first when an update has no room for all

	inSight  bool
	queued   bool // it is in the viewer's queue
	lost     bool // the last operation didn't arrive, and has to be sent again
	unsynced bool // it was in sight when the viewer joined, and has yet to be acknowledged

	want     state // what the mirror should have, as of prepare
	sent     state // what it has if the last operation arrived
	baseline state // what it had at the viewer's base, and what a change is relative to

	// The numbers of updates.
	sentFirst, sentLast uint64 // the first and the last to carry sent
	ackedIn             uint64 // the last with an operation for this pair to arrive
	removedIn           uint64 // the last to remove the entity, which voids earlier baselines

	slot  int   // the entity's number in this viewer's updates
	index int32 // in entity.pairs, while in sight
	died  bool  // it left sight by being destroyed; a later death is not the viewer's to know
}

func (p *pair) attach() {
	p.inSight = true
	p.index = int32(len(p.entity.pairs))
	p.entity.pairs = append(p.entity.pairs, p)
}

func (p *pair) detach() {
	if !p.inSight {
		return
	}
	pairs := p.entity.pairs
	last := len(pairs) - 1
	pairs[last].index = p.index
	pairs[p.index] = pairs[last]
	pairs[last] = nil
	p.inSight = false
	p.died = p.entity.destroyed
	p.entity.pairs = pairs[:last]
}

func (p *pair) enqueue() {
	if !p.queued {
		v := p.viewer
		p.queued = true
		p.since = v.authority.tick
		v.queue = append(v.queue, p)
	}
}

// markSynced takes p off the viewer's count of unsynced pairs. At 0 the viewer is synced.
func (p *pair) markSynced() {
	if p.unsynced {
		p.unsynced = false
		p.viewer.unsynced--
	}
}

// confirmed reports whether the mirror is known to have what was last sent.
func (p *pair) confirmed() bool { return p.ackedIn >= p.sentFirst }

// fetch sets p.want to the entity's state, without what its viewer may not read.
func (p *pair) fetch(viewer Peer) {
	p.want = p.entity.public
	if p.entity.owner == viewer {
		p.want = p.entity.state
	}
}

// prepare is called after fetch. It removes from p.want what Redact hides and what
// an older mirror doesn't know, and reports whether the mirror needs an operation.
// A pair whose entity the mirror no longer has is deleted, and its slot freed.
func (p *pair) prepare() bool {
	v := p.viewer
	e := p.entity
	known := len(e.kind.Fields)
	if v.known != nil {
		known = v.known[e.kind.Decl.Number]
	}
	switch {
	case !p.inSight && (known == 0 || p.sent == absent && p.confirmed()):
		p.markSynced()
		delete(v.pairs, e)
		if p.slot != noSlot {
			v.freeSlots = append(v.freeSlots, p.slot)
			p.slot = noSlot
		}
		return false
	case !p.inSight:
		p.want = absent
		return p.sent != absent || p.lost
	case known == 0:
		p.markSynced()
		return false
	}
	if v.authority.redacts {
		p.want = e.typed.redact(v.peer, p.want)
	}
	if known < len(e.kind.Fields) {
		p.want = e.kind.Without(p.want, math.MaxUint64<<known)
	}
	if p.sent == absent || p.lost {
		return true
	}
	if e == v.followed {
		return p.want != p.sent || !p.confirmed()
	}
	return passesThreshold(e.kind, p.sent, p.want)
}

func (p *pair) write(w *replication.UpdateWriter) {
	switch e := p.entity; {
	case p.want == absent:
		w.Remove(p.slot, p.died)
	case p.baseline == absent:
		w.Create(p.slot, int64(e.id), e.kind, p.want)
	default:
		w.Change(p.slot, e.kind, p.baseline, p.want)
	}
}

// wrote takes note that p's operation is in an update.
func (p *pair) wrote(number uint64) {
	if p.entity != p.viewer.followed || p.want != p.sent {
		p.sentFirst = number
	}
	if p.want == absent {
		p.baseline = absent
		p.removedIn = number
	}
	p.sent = p.want
	p.sentLast = number
	p.lost = false
	p.queued = false
}

// resolve takes note of whether an update that gave p state s arrived.
func (p *pair) resolve(number uint64, s state, arrived bool) {
	if arrived {
		p.ackedIn = number
		if number > p.removedIn {
			p.baseline = s
		}
		p.markSynced()
	}
	if number == p.sentLast {
		p.lost = !p.confirmed()
		if p.lost || !p.inSight {
			p.enqueue()
		}
	}
}

// prioritize sets p's priority: the product of the ticks that it has waited, its
// kind's priority, its nearness and the game's weight. Since that grows with waiting,
// nothing starves.
func (p *pair) prioritize() {
	v := p.viewer
	e := p.entity
	if e == v.followed {
		p.priority = math.MaxFloat32
		return
	}
	nearness := 1.0 // and 4 at the viewer's own place
	at := e.position()
	if e.owner == v.peer || e.kind.At == nil {
		nearness = 4
	} else if share := math.Hypot(at.X-v.at.X, at.Y-v.at.Y) / v.authority.options.Range; share < 1 {
		nearness = 4 - 3*share
	}
	waited := float64(v.authority.tick - p.since + 1)
	p.priority = float32(waited * float64(e.kind.Decl.Priority) * nearness * e.typed.weight(v.peer))
}
