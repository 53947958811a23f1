package replica

import (
	"maps"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// How a mirror chooses its stream
//
// A later stream is as a rule a reconnection or a new host, so a mirror turns to it
// at once. But it may be a late update from the player's last match, which nothing
// will follow. So the turn is final only when the stream has answered, with an update
// based on one that this mirror acknowledged. Until then the stream that the mirror
// left is suspended. If an earlier stream keeps sending while the later one is silent,
// the mirror turns back, and to that authority the gap looks like lost updates.

const (
	// turnBackAfter is how many updates in a row make a mirror turn to an earlier stream.
	turnBackAfter = 10

	maxSuspended = 4
)

// A suspension is what a mirror needs to go on with a stream that it left. The
// entities in its slots are copies.
type suspension struct {
	feed   feed
	outbox outbox
	seeds  seeds
	clock  clock
}

// A contender is an earlier stream that has been heard since the mirror's own last was.
type contender struct {
	stream  replication.Stream
	tick    uint64 // of its latest update
	updates int
}

// newFeed returns the feed for a stream that begins with the greeting in h.
func (m *Mirror) newFeed(h *replication.Header) *feed {
	return &feed{
		stream: h.Stream, peer: Peer(h.Peer), differs: h.Fingerprint != m.layout.Fingerprint,
		slots: map[int]*remote{}, strings: new(packed.StringReceiver),
	}
}

// follow turns to a new stream, after a reconnection or a change of host.
//
// The new stream has no baselines, so it creates every entity in sight afresh.
// Meanwhile the mirror keeps its entities, without slots. One that the stream creates
// again stays the same Remote, so the game sees a change at most. Those that still
// have no slot when the stream is synced leave. Pending requests are dropped.
func (m *Mirror) follow(f *feed, h *replication.Header) {
	if m.stream.Serial != 0 {
		m.suspend()
		m.outbox = outbox{}
	}
	for e := range m.entities.all() {
		e.hasSlot = false
		e.baselines, e.samples = nil, nil
	}
	m.feed = *f
	m.seeds = nil
	m.clock = clock{delay: m.clock.delay, interval: h.Interval}
}

// suspend sets the current stream aside.
func (m *Mirror) suspend() {
	for slot, e := range m.slots {
		m.slots[slot] = new(*e)
	}
	if len(m.suspended) == maxSuspended {
		m.suspended = slices.Delete(m.suspended, 1, 2) // the first is the last that answered
	}
	m.suspended = append(m.suspended, &suspension{m.feed, m.outbox, m.seeds, m.clock})
}

// suspensionOf returns the suspension of a stream, or nil.
func (m *Mirror) suspensionOf(stream replication.Stream) *suspension {
	for _, s := range m.suspended {
		if s.feed.stream == stream {
			return s
		}
	}
	return nil
}

// resume goes on with a suspended stream. The current one may be of another game,
// so all its entities leave.
func (m *Mirror) resume(s *suspension) {
	m.suspended = slices.DeleteFunc(m.suspended, func(other *suspension) bool { return other == s })
	m.suspend()
	m.feed = s.feed
	m.outbox = s.outbox
	m.seeds = s.seeds
	m.clock = s.clock
	m.answered = false
	m.reportDue = true
	m.contender = contender{}

	m.steps = m.steps[:0]
	for e := range m.entities.all() {
		m.remove(e)
		e.baselines, e.samples = nil, nil // its suspended copy shares their memory
		m.steps = append(m.steps, step{entity: e, old: e.state})
	}
	for _, slot := range slices.Sorted(maps.Keys(m.slots)) {
		e := m.slots[slot]
		m.add(e)
		m.steps = append(m.steps, step{entity: e, new: e.state})
	}
	m.announce()
}

// hearEarlier takes the header of an update from a stream before the mirror's own.
func (m *Mirror) hearEarlier(h *replication.Header) error {
	s := m.suspensionOf(h.Stream)
	if s == nil && h.Base > 0 {
		return nil // the mirror lacks its baselines
	}
	c := &m.contender
	if c.stream != h.Stream {
		*c = contender{stream: h.Stream, tick: h.Tick, updates: 1}
	} else if h.Tick > c.tick {
		c.tick = h.Tick
		c.updates++
	}
	switch {
	case m.answered && c.updates > replication.Window:
		return fail(dusk.ErrRange, "updates keep coming from an earlier stream (%v) than this mirror's (%v); a new game needs a new mirror", h.Stream, m.stream)
	case m.answered || c.updates < turnBackAfter:
		return nil
	case s == nil:
		s = &suspension{feed: *m.newFeed(h), clock: clock{delay: m.clock.delay, interval: h.Interval}}
	}
	m.resume(s)
	m.turnedBackAt = m.latest
	return nil
}

// hearOwn takes the header of a new update from the mirror's own stream.
func (m *Mirror) hearOwn(h *replication.Header) {
	m.contender = contender{}
	if h.Base > m.turnedBackAt {
		m.answered = true
		m.suspended = nil
	}
}
