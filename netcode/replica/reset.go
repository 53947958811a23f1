package replica

// Reset makes the mirror ready for another game. Every entity leaves, as if it had gone out
// of sight, and the requests that wait are dropped. The views and their callbacks stay.
//
// The caller sees to it that no update of the last game comes afterwards, as package room
// does. Reset does nothing inside a callback.
func (m *Mirror) Reset() {
	if m.inCallback {
		return
	}
	m.steps = m.steps[:0]
	for e := range m.entities.all() {
		m.remove(e)
		m.steps = append(m.steps, step{entity: e, old: e.state})
	}
	m.announce() // first, so that the callbacks still have the last game's clock and peer
	m.feed = feed{}
	m.outbox = outbox{}
	m.seeds = nil
	m.clock = clock{delay: m.clock.delay}
	m.suspended = nil
	m.contender = contender{}
}
