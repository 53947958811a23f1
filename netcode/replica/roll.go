package replica

import "iter"

// A roll holds entities by id, and in the order of their arrival. They may come
// and go during a loop over it.
type roll[E any] struct {
	byID        map[ID]*place[E]
	first, last *place[E]
	arrivals    uint64
}

type place[E any] struct {
	entity     *E // nil once removed
	prev, next *place[E]
	arrival    uint64
}

func (r *roll[E]) get(id ID) *E {
	if p := r.byID[id]; p != nil {
		return p.entity
	}
	return nil
}

func (r *roll[E]) add(id ID, e *E) {
	r.arrivals++
	p := &place[E]{entity: e, prev: r.last, arrival: r.arrivals}
	if r.last != nil {
		r.last.next = p
	} else {
		r.first = p
	}
	if r.byID == nil {
		r.byID = map[ID]*place[E]{}
	}
	r.byID[id], r.last = p, p
}

// remove leaves the place's own next as it is, for a loop that stands on it.
func (r *roll[E]) remove(id ID) {
	p := r.byID[id]
	delete(r.byID, id)
	if p.entity = nil; p.prev != nil {
		p.prev.next = p.next
	} else {
		r.first = p.next
	}
	if p.next != nil {
		p.next.prev = p.prev
	} else {
		r.last = p.prev
	}
}

// all yields those that were there when the loop began, and still are.
func (r *roll[E]) all() iter.Seq[*E] {
	return func(yield func(*E) bool) {
		for p, end := r.first, r.arrivals; p != nil && p.arrival <= end; p = p.next {
			if p.entity != nil && !yield(p.entity) {
				return
			}
		}
	}
}
