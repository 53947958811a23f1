package rpc

import (
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/netcode/session"
)

// entryCost is how long one newcomer keeps a room's door busy.
const entryCost = time.Second

// A door paces a room's newcomers. Each costs the host the sending of its whole state,
// and brings a fresh burst of requests, so a follower that came and went at will could
// swamp the host.
//
// The door is a token bucket that counts in time. A roomful may enter at once, and then
// one each entryCost. The others wait in order, logged in and unknown to the host. Nobody
// is refused, so one who keeps coming back can't keep another out.
type door struct {
	loop      *session.Loop
	burst     time.Duration // how far busyUntil may be ahead, with the door still open
	busyUntil time.Time
	waiting   []*member
	timerSet  bool
}

func (d *door) charge(cost time.Duration) {
	if now := time.Now(); d.busyUntil.Before(now) {
		d.busyUntil = now
	}
	d.busyUntil = d.busyUntil.Add(cost)
}

// arrive has m enter the room, now or in its turn.
func (r *room) arrive(m *member) {
	r.door.waiting = append(r.door.waiting, m)
	r.letIn()
}

// depart takes m out of the room, or out of the queue for it. The door then stays busy
// for as long as m's allowance of requests would have taken to refill.
func (r *room) depart(m *member) {
	if !m.entered {
		r.door.waiting = slices.DeleteFunc(r.door.waiting, func(other *member) bool { return other == m })
		return
	}
	r.exit(m)
	r.door.charge(m.refillTime())
	r.letIn()
}

// letIn lets in those whose turn has come. A room with no host takes one at once, and free.
func (r *room) letIn() {
	d := &r.door
	for len(d.waiting) > 0 {
		if wait := time.Until(d.busyUntil.Add(-d.burst)); wait > 0 && len(r.members) > 0 {
			r.letInAfter(wait)
			return
		}
		m := d.waiting[0]
		d.waiting = slices.Delete(d.waiting, 0, 1)
		if len(r.members) > 0 {
			d.charge(entryCost)
		}
		m.entered = true
		r.enter(m)
	}
}

func (r *room) letInAfter(wait time.Duration) {
	d := &r.door
	if d.timerSet {
		return // for no later than this, since busyUntil never moves back
	}
	d.timerSet = true
	time.AfterFunc(wait, func() {
		d.loop.Do(func() {
			d.timerSet = false
			r.letIn()
		})
	})
}

// refillTime returns how long m's allowances of requests and of direct messages need to
// refill, up to a minute.
func (m *member) refillTime() time.Duration {
	left := m.requests.Tokens()
	for _, p := range m.pairs {
		left = min(left, p.messages.Tokens())
	}
	spent := float64(m.requests.Burst()) - left
	seconds := spent / float64(m.requests.Limit())
	return time.Duration(min(seconds, 60) * float64(time.Second))
}
