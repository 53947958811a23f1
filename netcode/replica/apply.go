package replica

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// A step is one operation of an update, checked and ready.
type step struct {
	entity    *remote
	slot      int
	old, new  state // absent for an entity that enters, or one that goes
	destroyed bool
}

// plan turns an update's operations into m.steps, and changes no entity.
func (m *Mirror) plan(p *packed.Parser, f *feed, base uint64) {
	var created map[ID]bool
	learned := func(p *packed.Parser, text *string) { p.Learned(text, f.strings) }
	m.layout.ParseOperations(p, learned, func(op replication.Operation) {
		e := f.slots[op.Slot]
		s := step{entity: e, slot: op.Slot, destroyed: op.Verb == replication.Destroy}
		switch op.Verb {
		case replication.Create:
			id := ID(op.ID)
			s.entity = m.entities.get(id)
			s.new = op.Over(op.Kind.Defaults)
			if old := s.entity; old != nil && old.kind != op.Kind && (f != &m.feed || !old.hasSlot) {
				// It is left from another game, which gave the same id to something else.
				m.steps = append(m.steps, step{entity: old, slot: noSlot, old: old.state})
				s.entity = nil
			}
			if s.entity == nil {
				s.entity = &remote{mirror: m, id: id, kind: op.Kind}
			}
			elsewhere := e == nil && s.entity.hasSlot && f == &m.feed
			if created[id] || elsewhere || e != nil && e != s.entity || s.entity.kind != op.Kind {
				p.Fail(dusk.ErrSyntax, fmt.Sprintf("entity %d clashes with one that is there", id))
			}
			if created == nil {
				created = map[ID]bool{}
			}
			created[id] = true
		case replication.Change:
			if e == nil || e.kind != op.Kind || e.baselines[0].at > base {
				p.Fail(dusk.ErrMissing, fmt.Sprintf("slot %d has no %s to change", op.Slot, op.Kind.Decl.Name))
				return
			}
			var err error
			s.new, err = op.Change(e.baselines[e.baselines.find(base)].state)
			if err != nil {
				p.Fail(dusk.ErrRange, err.Error())
			}
		}
		if s.entity != nil { // nil is the removal of an entity whose creation was lost
			s.old = s.entity.state
			m.steps = append(m.steps, s)
		}
	})
}

// apply carries out m.steps and the header of their update.
func (m *Mirror) apply(h *replication.Header) {
	gap := h.Number - m.latest
	if !m.partial && h.Tick >= gap { // an authority is silent only while nothing changes
		m.unchangedUntil = max(m.unchangedUntil, h.Tick-gap)
	}
	m.earlier = m.earlier<<gap | min(m.latest, 1)<<(gap-1)
	m.latest = h.Number
	m.base = h.Base
	m.tick = max(m.tick, h.Tick)
	m.clock.observe(h.Tick, h.Lag)
	m.confirm(h.Applied)
	if h.Seeds != nil {
		m.seeds = h.Seeds
	}

	for _, s := range m.steps {
		e := s.entity
		if s.new == absent {
			delete(m.slots, s.slot)
			m.remove(e)
			continue
		}
		if s.old == absent {
			m.add(e)
		}
		m.slots[s.slot] = e
		e.hasSlot = true
		e.advance(s.new)
	}
	// Entities left from earlier streams go once they are known to be out of
	// sight, or if a chain of hosts that never sync has made too many of them.
	if h.Synced && !m.synced || len(m.entities.byID) > len(m.slots)+replication.MaxSlots {
		for e := range m.entities.all() {
			if !e.hasSlot {
				m.remove(e)
				m.steps = append(m.steps, step{entity: e, old: e.state})
			}
		}
	}
	m.synced = m.synced || h.Synced
	m.partial = h.Partial
	if !h.Partial {
		m.unchangedUntil = m.tick
	}
	m.announce()
}

// announce runs the callbacks for m.steps.
func (m *Mirror) announce() {
	m.inCallback = true
	defer func() { m.inCallback = false }()
	for _, s := range m.steps {
		if v := m.views[s.entity.kind.Decl.Number]; v != nil {
			v.announce(s)
		}
	}
	clear(m.steps)
}

func (m *Mirror) add(e *remote) {
	m.entities.add(e.id, e)
	if v := m.views[e.kind.Decl.Number]; v != nil {
		v.add(e)
	}
}

func (m *Mirror) remove(e *remote) {
	m.entities.remove(e.id)
	if v := m.views[e.kind.Decl.Number]; v != nil {
		v.remove(e)
	}
}
