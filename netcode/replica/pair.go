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
	viewer *Viewer
	entity *entity
	since  uint64  // the tick at which it joined the queue
	score  float32 // its claim on a full update

	inSight, queued, lost, unsynced bool

	want  state // what the mirror should have, as of prepare
	sent  state // what it has if the last operation arrived
	acked state // the baseline: what it had at the viewer's base

	// The numbers of updates.
	sentFirst, sentLast uint64 // the first and the last to carry sent
	ackedIn             uint64 // the last with an operation for this pair to arrive
	removedIn           uint64 // the last to remove the entity, which voids earlier baselines

	slot  int   // the entity's number in this viewer's updates
	index int32 // in entity.pairs, while in sight
	died  bool  // it left sight by being destroyed; a later death is not the viewer's to know
}

func (p *pair) attach() {
	p.inSight, p.index = true, int32(len(p.entity.pairs))
	p.entity.pairs = append(p.entity.pairs, p)
}

func (p *pair) detach() {
	if !p.inSight {
		return
	}
	pairs := p.entity.pairs
	last := len(pairs) - 1
	pairs[p.index], pairs[last].index = pairs[last], p.index
	pairs[last] = nil
	p.inSight, p.died, p.entity.pairs = false, p.entity.destroyed, pairs[:last]
}

func (p *pair) enqueue() {
	if !p.queued {
		v := p.viewer
		p.queued, p.since = true, v.authority.tick
		v.queue = append(v.queue, p)
	}
}

// settle stops the viewer's being synced from waiting on p.
func (p *pair) settle() {
	if p.unsynced {
		p.unsynced = false
		p.viewer.unsynced--
	}
}

// confirmed reports whether the mirror is known to have what was last sent.
func (p *pair) confirmed() bool { return p.ackedIn >= p.sentFirst }

// fetch starts p.want as the entity's state, without what its viewer may not read.
func (p *pair) fetch(viewer Peer) {
	if p.want = p.entity.public; p.entity.owner == viewer {
		p.want = p.entity.state
	}
}

// prepare follows fetch. It finishes p.want, and reports whether the mirror needs
// an operation to have that.
func (p *pair) prepare() bool {
	v, e := p.viewer, p.entity
	known := len(e.kind.Fields)
	if v.known != nil {
		known = v.known[e.kind.Decl.Number]
	}
	switch {
	case !p.inSight && (known == 0 || p.sent == absent && p.confirmed()):
		p.settle()
		if delete(v.pairs, e); p.slot != noSlot {
			v.freeSlots, p.slot = append(v.freeSlots, p.slot), noSlot
		}
		return false
	case !p.inSight:
		p.want = absent
		return p.sent != absent || p.lost
	case known == 0:
		p.settle()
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
	if e == v.avatar {
		return p.want != p.sent || !p.confirmed()
	}
	for i := range replication.Fields(e.kind.Differing(p.sent, p.want)) {
		f := &e.kind.Fields[i]
		// The allowance is for steps, such as 0.1, that a float64 holds inexactly.
		if f.Threshold == 0 || !(math.Abs(e.kind.Float(p.want, i)-e.kind.Float(p.sent, i)) < f.Threshold*(1-1e-9)) {
			return true
		}
	}
	return false
}

func (p *pair) write(w *replication.UpdateWriter) {
	switch e := p.entity; {
	case p.want == absent:
		w.Remove(p.slot, p.died)
	case p.acked == absent:
		w.Create(p.slot, int64(e.id), e.kind, p.want)
	default:
		w.Change(p.slot, e.kind, p.acked, p.want)
	}
}

// wrote takes note that p's operation is in an update.
func (p *pair) wrote(number uint64) {
	if p.entity != p.viewer.avatar || p.want != p.sent {
		p.sentFirst = number
	}
	if p.want == absent {
		p.acked, p.removedIn = absent, number
	}
	p.sent, p.sentLast, p.lost, p.queued = p.want, number, false, false
}

// resolve takes note of whether an update that gave p state s arrived.
func (p *pair) resolve(number uint64, s state, arrived bool) {
	if arrived {
		if p.ackedIn = number; number > p.removedIn {
			p.acked = s
		}
		p.settle()
	}
	if number == p.sentLast {
		if p.lost = !p.confirmed(); p.lost || !p.inSight {
			p.enqueue()
		}
	}
}

// rank scores p for an update that has no room for all. A score grows with
// waiting, so nothing starves.
func (p *pair) rank() {
	v, e := p.viewer, p.entity
	if e == v.avatar {
		p.score = math.MaxFloat32
		return
	}
	nearness := 1.0 // and 4 at the viewer's own place
	if reach, at := v.authority.options.Range, e.position(); e.owner == v.peer || e.kind.At == nil {
		nearness = 4
	} else if share := math.Hypot(at.X-v.at.X, at.Y-v.at.Y) / reach; share < 1 {
		nearness = 4 - 3*share
	}
	waited := float64(v.authority.tick - p.since + 1)
	p.score = float32(waited * float64(e.kind.Decl.Priority) * nearness * e.typed.weight(v.peer))
}
