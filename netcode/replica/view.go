package replica

import (
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// A View holds a mirror's entities of one kind, whose fields are a T.
//
// Its callbacks are optional. They run inside [Mirror.Receive], once the whole
// update is in place.
type View[T any] struct {
	OnEnter  func(e *Remote[T])
	OnChange func(e *Remote[T], old T)          // also for a new owner
	OnLeave  func(e *Remote[T], destroyed bool) // or else it is out of sight

	mirror   *Mirror
	kind     *kind
	entities orderedMap[Remote[T]]
}

// A collection is what a Mirror needs of a View.
type collection interface {
	add(*remote)
	remove(*remote)
	announce(step)
}

// NewView returns the view of the kind of this name. T is a struct with the
// kind's fields, in their order. Generated code calls it.
func NewView[T any](m *Mirror, name string) (*View[T], error) {
	k, err := bind[T](m.layout, name)
	if err != nil {
		return nil, err
	}
	if m.views[k.Decl.Number] != nil {
		return nil, fail(ErrSchema, "kind %s has a view already", name)
	}
	v := &View[T]{mirror: m, kind: k}
	m.views[k.Decl.Number] = v
	for e := range m.entities.all() {
		if e.kind == k {
			v.add(e)
		}
	}
	return v, nil
}

// Get returns the entity that has this id, or nil if none of this kind is in sight.
func (v *View[T]) Get(id ID) *Remote[T] { return v.entities.get(id) }

// Len returns the number of entities.
func (v *View[T]) Len() int { return len(v.entities.byID) }

// All yields the entities, in the order in which they entered.
func (v *View[T]) All() iter.Seq[*Remote[T]] { return v.entities.all() }

// Create asks the authority for an entity that this peer will own, and returns its
// id at once. The fields that an owner may not write must have their defaults.
// The entity enters when the authority has made it, and never if it declines.
// A kind that the authority is known to lack is [ErrSchema].
func (v *View[T]) Create(value T) (ID, error) {
	m := v.mirror
	k := v.kind
	switch {
	case m.stream.Serial == 0:
		return 0, fail(dusk.ErrMissing, "a mirror has no ids to give before its first update")
	case m.created == replication.MaxMirrorIDs:
		return 0, fail(dusk.ErrCount, "no ids are left; the viewer has to join again")
	}
	s, err := capture(k, &value, Nobody, k.Defaults)
	if err != nil {
		return 0, err
	}
	id := m.stream.ID(m.created + 1)
	if err := m.ask(replication.Request{Verb: replication.Create, ID: id, Patch: replication.NewPatch(k, k.Defaults, s)}, true); err != nil {
		return 0, err
	}
	m.created++
	return ID(id), nil
}

// Write asks the authority for the changes that edit makes to what
// [View.Predicted] returns. They happen together or not at all, and each field
// that changes is replaced whole. One that an older authority lacks keeps its default.
func (v *View[T]) Write(id ID, edit func(*T)) error {
	old, err := v.predicted(id)
	if err != nil {
		return err
	}
	value := valueOf[T](v.kind, old)
	edit(&value)
	s, err := capture(v.kind, &value, ownerOf(old), old)
	if err != nil || s == old {
		return err
	}
	patch := replication.NewPatch(v.kind, old, s)
	return v.mirror.ask(replication.Request{Verb: replication.Change, ID: int64(id), Patch: patch}, ownerOf(old) == v.mirror.peer)
}

// Destroy asks the authority to destroy an entity.
func (v *View[T]) Destroy(id ID) error {
	s, err := v.predicted(id)
	if err != nil {
		return err
	}
	patch := replication.Patch{Kind: v.kind}
	return v.mirror.ask(replication.Request{Verb: replication.Destroy, ID: int64(id), Patch: patch}, ownerOf(s) == v.mirror.peer)
}

// Predicted returns an entity's fields as they will be if the authority grants
// this mirror's requests, and whether it will then be there.
func (v *View[T]) Predicted(id ID) (value T, ok bool) {
	s, err := v.predicted(id)
	if err != nil {
		return value, false
	}
	return valueOf[T](v.kind, s), true
}

func (v *View[T]) predicted(id ID) (s state, _ error) {
	if e := v.Get(id); e != nil {
		s = e.state
	}
	for _, r := range v.mirror.requests {
		switch {
		case r.ID != int64(id) || r.Kind != v.kind:
		case r.Verb == replication.Destroy:
			s = absent
		case r.Verb == replication.Create:
			s = ownedBy(v.kind, r.Over(v.kind.Defaults), v.mirror.peer)
		case s != absent:
			s = r.Over(s)
		}
	}
	if s == absent {
		return absent, fail(dusk.ErrMissing, "no %s in sight has id %d", v.kind.Decl.Name, id)
	}
	return s, nil
}

func (v *View[T]) add(e *remote) { v.entities.add(e.id, (*Remote[T])(e)) }

func (v *View[T]) remove(e *remote) { v.entities.remove(e.id) }

func (v *View[T]) announce(s step) {
	switch e := (*Remote[T])(s.entity); {
	case s.old == absent:
		if v.OnEnter != nil {
			v.OnEnter(e)
		}
	case s.new == absent:
		if v.OnLeave != nil {
			v.OnLeave(e, s.destroyed)
		}
	case v.OnChange != nil && s.new != s.old:
		v.OnChange(e, valueOf[T](v.kind, s.old))
	}
}
