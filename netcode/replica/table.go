package replica

import (
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// A Table holds an authority's entities of one kind, whose fields are a T.
//
// Its functions are optional. Visible, Redact and Weight run inside Tick, and must
// change no entity or viewer.
type Table[T any] struct {
	// Visible hides an entity that is in range by returning false. It is asked
	// when the entity changes or the viewer moves, and after a Recheck of either.
	// An owner sees its entities whatever it says.
	Visible func(viewer Peer, e *Entity[T]) bool

	// Redact changes a copy of an entity's fields into what one viewer gets. It is
	// called when the entity changes, and after a Recheck of it or of the viewer.
	Redact func(viewer Peer, e *Entity[T], shown *T)

	// Weight multiplies the kind's priority when an update has no room for all.
	// It counts as from 0.01 to 100.
	Weight func(viewer Peer, e *Entity[T]) float64

	// Approve is asked about each request that the schema allows, and may change
	// what is proposed. To create, e is nil; to destroy, proposed is.
	Approve func(by Peer, e *Entity[T], proposed *T) bool

	authority *Authority
	kind      *kind
	entities  orderedMap[Entity[T]]
}

// A table is what an Authority needs of a Table.
type table interface {
	hooks() (visible, redact bool)
	restore(ID, state) *entity
	propose(by Peer, id ID, s state)
}

// NewTable returns the table for the kind of this name. T is a struct with the
// kind's fields, in their order. Generated code calls it.
func NewTable[T any](a *Authority, name string) (*Table[T], error) {
	k, err := bind[T](a.layout, name)
	if err != nil {
		return nil, err
	}
	if a.tables[k.Decl.Number] != nil {
		return nil, fail(ErrSchema, "kind %s has a table already", name)
	}
	t := &Table[T]{authority: a, kind: k}
	a.tables[k.Decl.Number] = t
	return t, nil
}

// Create adds an entity, which viewers get at the next Tick. A value that the
// schema doesn't allow is [dusk.ErrRange]. The entity keeps value's slices and pointers.
func (t *Table[T]) Create(owner Peer, value T) (*Entity[T], error) {
	a := t.authority
	if a.created == replication.MaxAuthorityIDs {
		return nil, fail(dusk.ErrCount, "no ids are left; restore a checkpoint in a new epoch")
	}
	s, err := capture(t.kind, &value, owner, t.kind.Defaults)
	if err != nil {
		return nil, err
	}
	a.created++
	return t.add(ID(replication.Stream{Epoch: uint64(a.options.Epoch)}.ID(a.created)), owner, value, s), nil
}

// Get returns the entity that has this id, or nil if none of this kind has.
func (t *Table[T]) Get(id ID) *Entity[T] { return t.entities.get(id) }

// Len returns the number of entities.
func (t *Table[T]) Len() int { return len(t.entities.byID) }

// All yields the entities, oldest first. The loop may destroy any, and create
// others, which it doesn't visit.
func (t *Table[T]) All() iter.Seq[*Entity[T]] { return t.entities.all() }

func (t *Table[T]) add(id ID, owner Peer, value T, s state) *Entity[T] {
	a := t.authority
	e := &Entity[T]{table: t, value: value}
	e.entity = entity{authority: a, typed: e, kind: t.kind, id: id}
	t.entities.add(id, e)
	a.entities.add(id, &e.entity)
	e.setState(s)
	e.SetOwner(owner)
	return e
}

func (t *Table[T]) hooks() (visible, redact bool) { return t.Visible != nil, t.Redact != nil }

func (t *Table[T]) restore(id ID, s state) *entity {
	return &t.add(id, ownerOf(s), valueOf[T](t.kind, s), s).entity
}

func (t *Table[T]) propose(by Peer, id ID, s state) {
	value := valueOf[T](t.kind, s)
	if t.Approve == nil || t.Approve(by, nil, &value) {
		// If Approve set a bad value, the default stands in for it, and Tick reports the error.
		s, _ = capture(t.kind, &value, by, t.kind.Defaults)
		t.add(id, by, value, s).touch()
	}
}

func (e *Entity[T]) capture(old state) (state, error) { return capture(e.kind, &e.value, e.owner, old) }

func (e *Entity[T]) remove() { e.table.entities.remove(e.id) }

func (e *Entity[T]) visibleTo(viewer Peer) bool {
	return e.table.Visible == nil || e.table.Visible(viewer, e)
}

func (e *Entity[T]) redact(viewer Peer, s state) state {
	if e.table.Redact == nil {
		return s
	}
	shown := valueOf[T](e.kind, s)
	e.table.Redact(viewer, e, &shown)
	// A bad value falls back on the default, since the true one is being hidden.
	redacted, err := capture(e.kind, &shown, ownerOf(s), e.kind.Defaults)
	if e.authority.valueErr == nil {
		e.authority.valueErr = err
	}
	return redacted
}

func (e *Entity[T]) weight(viewer Peer) float64 {
	if e.table.Weight == nil {
		return 1
	}
	if w := e.table.Weight(viewer, e); w > 0.01 {
		return min(w, 100)
	}
	return 0.01
}

func (e *Entity[T]) write(by Peer, s state, mask replication.Mask) {
	proposed := e.value
	fill(e.kind, &proposed, s, mask)
	if e.table.Approve == nil || e.table.Approve(by, e, &proposed) {
		*e.Edit() = proposed
	}
}

func (e *Entity[T]) allowDestroy(by Peer) bool {
	return e.table.Approve == nil || e.table.Approve(by, e, nil)
}
