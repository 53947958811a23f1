package replica

import (
	"time"

	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/netcode/relevance"
)

// ViewerOptions configure one [Viewer].
type ViewerOptions struct {
	// Budget is the most bytes in an update, if not [Options.Budget].
	Budget int

	// Suspect is told of each thing that no honest mirror sends. Give it the
	// Suspect method of the peer's session, and such things cost trust.
	Suspect func(cost float64, why string)
}

// A Viewer is the authority's end of one mirror.
type Viewer struct {
	authority *Authority
	peer      Peer
	options   ViewerOptions
	stream    replication.Stream
	followed  *entity // or nil
	at        relevance.Point
	left      bool

	pairs     map[*entity]*pair
	queue     []*pair // those that may need an operation
	slots     int     // ever given out
	freeSlots []int
	unsynced  int // pairs from the first tick that the mirror has yet to acknowledge

	// known counts the fields that the mirror knows of each kind, if it is older.
	known         *[256]int
	mirrorHasMore bool  // it has yet to cut its vocabulary down to the authority's
	refused       error // its schema can't be served

	prompts uint64 // see status

	history
	inbox
	grace
}

// Peer returns the number that the viewer joined with.
func (v *Viewer) Peer() Peer { return v.peer }

// Follow makes the viewer look from an entity, wherever it goes and from where
// it was destroyed. That entity goes first in an update, and is repeated until it
// is acknowledged, so it always agrees with [Mirror.Pending]. Follow reports
// whether there is such an entity.
func (v *Viewer) Follow(id ID) bool {
	e := v.authority.entities.get(id)
	if e == nil {
		return false
	}
	v.followed = e
	v.watch(e.position())
	if p := v.pairs[e]; p != nil {
		p.enqueue() // a threshold may be holding back a change
	}
	return true
}

// MoveTo makes the viewer look from a point, and follow nothing. From
// [relevance.Everywhere] it has all in range.
func (v *Viewer) MoveTo(at relevance.Point) {
	v.followed = nil
	v.watch(at)
}

func (v *Viewer) watch(at relevance.Point) {
	v.at = at
	if v.authority.options.Range == 0 {
		at = relevance.Everywhere()
	}
	if !v.left {
		v.authority.sight.Watch(v, at)
	}
}

// Recheck has the next Tick call [Table.Visible] and [Table.Redact] for a viewer
// that has not moved: one that has changed teams, say.
func (v *Viewer) Recheck() {
	v.authority.sight.RecheckViewer(v)
	for e := range v.authority.sight.Visible(v) {
		v.pairs[e].enqueue()
	}
}

// Lag returns the time from an update to its acknowledgement, smoothed. It is
// measured in whole ticks.
func (v *Viewer) Lag() time.Duration {
	return time.Duration(v.lag * float64(v.authority.options.Interval))
}

// Leave removes the viewer. The entities that its peer owns remain.
func (v *Viewer) Leave() {
	if v.left {
		return
	}
	for _, p := range v.pairs {
		p.detach()
	}
	v.authority.sight.Unwatch(v)
	v.authority.viewers.remove(ID(v.peer))
	v.left = true
	v.pairs, v.queue = nil, nil
	v.history, v.inbox = history{}, inbox{}
}

// sightChanged takes note that e has entered or left the viewer's sight.
func (v *Viewer) sightChanged(e *entity, entered bool) {
	p := v.pairs[e]
	if p == nil {
		p = &pair{viewer: v, entity: e, slot: noSlot, unsynced: v.sent == 0}
		v.pairs[e] = p
		if p.unsynced {
			v.unsynced++
		}
	}
	if entered {
		p.attach()
	} else {
		p.detach()
	}
	p.enqueue()
}

// takeSlot returns a free place in the mirror, or noSlot.
func (v *Viewer) takeSlot() int {
	if last := len(v.freeSlots) - 1; last >= 0 {
		slot := v.freeSlots[last]
		v.freeSlots = v.freeSlots[:last]
		return slot
	}
	if v.slots == replication.MaxSlots {
		return noSlot
	}
	v.slots++
	return v.slots - 1
}
