package replica

import (
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// How a viewer tells what is stale from what is forged
//
// A new viewer may hear two things that look like cheating, and are not.
//
// A stray is a report that was meant for the player's last match. Every authority
// numbers its viewers from 1, so it may name this very stream, and only its counts
// give it away. Strays are ignored while the viewer is new.
//
// A leftover is an entity that the mirror has kept from an earlier stream. Until the
// mirror is synced it may believe that it owns one which, at this host, it never did.
// The requests that it made by then are skipped if they are wrong about an entity.

// strayTime is how long a stray may trail the first report of the viewer's own mirror.
const strayTime = 10 * time.Second

// A grace is what a viewer knows of whether strays and leftovers are still possible.
type grace struct {
	sawStray    bool
	straysUntil uint64 // a tick

	leftoversGone bool // every request from now on was made by a synced mirror
	room          int  // the bytes that a synced mirror left free after the last request
}

// checkCounts refuses a report that is ahead of this viewer's updates or requests.
func (v *Viewer) checkCounts(r *replication.Report) error {
	switch {
	case r.Latest > v.sent:
		return fail(dusk.ErrRange, "update %d is acknowledged, but was never sent", r.Latest)
	case r.First > v.received+1 || r.First+uint64(len(r.Requests)) > v.applied()+1+replication.MaxBacklog:
		return fail(dusk.ErrRange, "requests from %d on don't follow %d, the last applied", r.First, v.applied())
	}
	return nil
}

// isStray reports whether r is best explained as a report from another match.
func (v *Viewer) isStray(r *replication.Report) bool {
	if v.base > 0 && v.authority.tick >= v.straysUntil {
		return false
	}
	// A report covers the updates since its mirror's base, which is never ahead of its viewer's.
	baseIsAhead := r.Latest > v.base+1+uint64(r.Span)
	return r.Stream != v.stream || baseIsAhead || r.Latest > 0 && v.checkCounts(r) != nil
}

// firstAnswer takes note of the first report to acknowledge an update, before that is settled.
func (v *Viewer) firstAnswer(r *replication.Report) {
	a := v.authority
	first := v.inFlight[0]
	// A link that has answered within a tick, with no stray, has nothing else in flight.
	if v.sawStray || a.tick > first.tick+1 {
		v.straysUntil = a.tick + uint64(strayTime/a.options.Interval) + 1
	}
	v.leftoversGone = first.status.synced && r.Has(1)
	if v.stream.Epoch > 0 {
		v.prompts++ // an answer keeps the mirror from turning back to a former host
	}
}

// noteRoom is called after the requests of a report of this size.
//
// A report holds as many of the waiting requests as fit. So if a synced mirror left
// room for the next request, it made that one later, when it had no leftovers.
func (v *Viewer) noteRoom(r *replication.Report, size int) {
	synced := v.ackedStatus.synced && r.Latest == v.base
	reachesLast := len(r.Requests) == 0 || r.First+uint64(len(r.Requests)) == v.received+1
	if synced && reachesLast && !r.Differs {
		v.room = DefaultBudget - size
	}
}

// noteRequest is called before each new request is granted.
func (v *Viewer) noteRequest(r *replication.Request) {
	if v.room > 0 && !v.leftoversGone {
		v.leftoversGone = r.Size() < v.room
		v.room = 0
	}
}

// unlessLeftover returns err, which says that a request is wrong about an entity,
// unless a leftover may explain that. A mirror asks nothing before its first update.
func (v *Viewer) unlessLeftover(err error) error {
	if v.base > 0 && !v.leftoversGone {
		return nil
	}
	return err
}
