package replica

import "iter"

// An orderedMap holds entities by id, and in the order in which they were added.
// They may be added and removed during a loop over it.
type orderedMap[E any] struct {
	byID        map[ID]*mapEntry[E]
	first, last *mapEntry[E]
	arrivals    uint64
}

type mapEntry[E any] struct {
	entity     *E // nil once removed
	prev, next *mapEntry[E]
	arrival    uint64
}

func (m *orderedMap[E]) get(id ID) *E {
	if p := m.byID[id]; p != nil {
		return p.entity
	}
	return nil
}

func (m *orderedMap[E]) add(id ID, e *E) {
	m.arrivals++
	p := &mapEntry[E]{entity: e, prev: m.last, arrival: m.arrivals}
	if m.last != nil {
		m.last.next = p
	} else {
		m.first = p
	}
	if m.byID == nil {
		m.byID = map[ID]*mapEntry[E]{}
	}
	m.byID[id] = p
	m.last = p
}

// remove unlinks an entry but keeps its next, so that a loop which is at it can go on.
func (m *orderedMap[E]) remove(id ID) {
	p := m.byID[id]
	delete(m.byID, id)
	p.entity = nil
	if p.prev != nil {
		p.prev.next = p.next
	} else {
		m.first = p.next
	}
	if p.next != nil {
		p.next.prev = p.prev
	} else {
		m.last = p.prev
	}
}

// all yields those that were there when the loop began, and still are.
func (m *orderedMap[E]) all() iter.Seq[*E] {
	return func(yield func(*E) bool) {
		for p, end := m.first, m.arrivals; p != nil && p.arrival <= end; p = p.next {
			if p.entity != nil && !yield(p.entity) {
				return
			}
		}
	}
}
