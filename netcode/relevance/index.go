package relevance

import (
	"fmt"
	"iter"
	"slices"
)

// Options say who sees what. V is the key of a viewer and E that of an entity.
type Options[V, E comparable] struct {
	// Range is the greatest distance at which an entity enters sight. It may
	// be infinite, for a whole layer.
	Range float64

	// Margin is how much further than Range an entity stays in sight.
	Margin float64

	Shape Shape

	// Filter, if set, hides an entity that is in range by returning false.
	// Update asks it about a pair when either has moved or is to be rechecked.
	// It must not call the Index.
	Filter func(viewer V, entity E) bool
}

// An Index knows which viewers see which entities. A player is usually both,
// and then sees itself.
//
// Sight changes only in [Index.Update], except that what is removed is in no
// answer from that moment. The same calls give the same answers in the same
// order. An Index belongs to one goroutine at a time.
type Index[V, E comparable] struct {
	options  Options[V, E]
	viewers  keyedGrid[V]
	entities keyedGrid[E]
	searches uint64
	changes  []Change[V, E]
}

// New returns an empty Index, or an error if a distance is negative or NaN.
func New[V, E comparable](options Options[V, E]) (*Index[V, E], error) {
	if !(options.Range >= 0 && options.Margin >= 0) {
		return nil, fmt.Errorf("relevance: range %v and margin %v must be zero or more", options.Range, options.Margin)
	}
	if options.Shape > Square {
		return nil, fmt.Errorf("relevance: shape %d is neither Round nor Square", options.Shape)
	}
	return &Index[V, E]{options: options, viewers: newKeyedGrid[V](options.Range), entities: newKeyedGrid[E](options.Range)}, nil
}

// Place adds an entity, or moves it.
func (x *Index[V, E]) Place(entity E, at Point) { x.entities.place(entity, at) }

// Remove takes an entity away. The next Update reports that it left the sight
// of those who saw it, even if it has been placed again and so enters anew.
func (x *Index[V, E]) Remove(entity E) { x.entities.remove(entity) }

// Watch adds a viewer, or moves it.
func (x *Index[V, E]) Watch(viewer V, from Point) { x.viewers.place(viewer, from) }

// Unwatch takes a viewer away. Nothing more is reported for it, and if it
// watches again it starts with nothing in sight.
func (x *Index[V, E]) Unwatch(viewer V) { x.viewers.remove(viewer) }

// Recheck has the next Update ask the filter about an entity that has not
// moved: one that has become invisible, say.
func (x *Index[V, E]) Recheck(entity E) { x.entities.recheck(entity) }

// RecheckViewer is Recheck for a viewer: one beside a door that has opened, say.
func (x *Index[V, E]) RecheckViewer(viewer V) { x.viewers.recheck(viewer) }

// Pin makes a viewer see an entity whatever the distance and the filter say,
// until Unpin or the removal of either. It does nothing unless both are there.
func (x *Index[V, E]) Pin(viewer V, entity E) {
	if v, e, ok := x.find(viewer, entity); ok && !x.pinned(v, e) {
		n := &x.entities.nodes[e]
		n.pins = append(n.pins, v)
		x.entities.touch(e)
	}
}

// Unpin undoes Pin.
func (x *Index[V, E]) Unpin(viewer V, entity E) {
	if v, e, ok := x.find(viewer, entity); ok {
		x.unpin(v, e)
		x.entities.touch(e)
	}
}

// Sees reports whether an entity is in a viewer's sight.
func (x *Index[V, E]) Sees(viewer V, entity E) bool {
	v, e, ok := x.find(viewer, entity)
	if !ok {
		return false
	}
	links, peer := x.entities.nodes[e].links, v
	if fewer := x.viewers.nodes[v].links; len(fewer) < len(links) {
		links, peer = fewer, e
	}
	return slices.ContainsFunc(links, func(l link) bool { return l.peer == peer })
}

// Viewers yields those who see an entity. The loop must not call Update.
func (x *Index[V, E]) Viewers(entity E) iter.Seq[V] {
	return func(yield func(V) bool) { peers(&x.entities, entity, &x.viewers, yield) }
}

// Visible yields the entities that a viewer sees. The loop must not call Update.
func (x *Index[V, E]) Visible(viewer V) iter.Seq[E] {
	return func(yield func(E) bool) { peers(&x.viewers, viewer, &x.entities, yield) }
}

func peers[K, P comparable](own *keyedGrid[K], key K, other *keyedGrid[P], yield func(P) bool) {
	i, ok := own.index[key]
	if !ok {
		return
	}
	for _, l := range own.nodes[i].links {
		if !other.nodes[l.peer].removed() && !yield(other.keys[l.peer]) {
			return
		}
	}
}

func (x *Index[V, E]) find(viewer V, entity E) (v, e int32, ok bool) {
	v, hasViewer := x.viewers.index[viewer]
	e, hasEntity := x.entities.index[entity]
	return v, e, hasViewer && hasEntity
}

func (x *Index[V, E]) pinned(v, e int32) bool { return slices.Contains(x.entities.nodes[e].pins, v) }

func (x *Index[V, E]) unpin(v, e int32) {
	n := &x.entities.nodes[e]
	n.pins = slices.DeleteFunc(n.pins, func(pin int32) bool { return pin == v })
}
