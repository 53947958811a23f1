package session

import "slices"

// A ring is a queue that reuses its memory. The zero ring is empty.
type ring[T any] struct {
	items        []T
	first, count int
}

// push adds some items. The ring grows if it must, but not past limit, within
// which the caller has left room for them.
func (r *ring[T]) push(items []T, limit int) {
	if needed := r.count + len(items); needed > len(r.items) {
		grown := make([]T, min(2*needed, limit))
		copy(grown, r.all())
		r.items = grown
		r.first = 0
	}
	copied := copy(r.items[r.index(r.count):], items)
	copy(r.items, items[copied:])
	r.count += len(items)
}

// drop removes the n oldest items.
func (r *ring[T]) drop(n int) {
	r.first = r.index(n)
	r.count -= n
}

func (r *ring[T]) oldest() *T { return &r.items[r.first] }

// all returns a copy of the items, oldest first.
func (r *ring[T]) all() []T {
	return slices.Concat(r.items[r.first:], r.items[:r.first])[:r.count]
}

// index returns the place of the item that comes n after the oldest.
func (r *ring[T]) index(n int) int {
	i := r.first + n
	if i >= len(r.items) {
		i -= len(r.items)
	}
	return i
}
