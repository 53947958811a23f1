package replica

import (
	"fmt"
	"iter"
	"slices"

	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/netcode/relevance"
)

// An Entity is the authority's own copy of an entity. Once it is destroyed it
// can still be read, and changes to it go nowhere.
type Entity[T any] struct {
	entity
	table *Table[T]
	value T // exact, where state is rounded to steps
}

// Get returns the entity's fields. Their slices and pointers are the entity's own,
// so change what is in those only through [Entity.Edit].
func (e *Entity[T]) Get() T { return e.value }

// Edit returns the entity's fields for changing, until the next Tick or Save:
//
//	ship.Edit().X += 0.5
//
// They keep their exact values. Only what viewers get is rounded to steps.
func (e *Entity[T]) Edit() *T {
	e.touch()
	return &e.value
}

// An entity is the part of an Entity that doesn't depend on its Go type.
type entity struct {
	// What a tick reads for each viewer comes first, to share a cache line.
	state  state // as of the last commit
	public state // state without what only the owner reads
	kind   *kind
	owner  Peer

	edited, always, destroyed bool

	authority    *Authority
	typed        typed
	id           ID
	formerOwners []Peer  // up to maxFormerOwners, whose requests may still be on their way
	pairs        []*pair // one for each viewer that sees it
	changed      uint64  // the tick in which state last changed
}

const maxFormerOwners = 16

// typed is what an entity needs of the Entity around it.
type typed interface {
	capture(old state) (state, error)
	visibleTo(Peer) bool
	redact(Peer, state) state
	weight(Peer) float64
	write(by Peer, s state, mask replication.Mask)
	allowDestroy(by Peer) bool
	remove()
}

// ID returns the entity's id.
func (e *entity) ID() ID { return e.id }

// Owner returns the peer who owns the entity, or [Nobody].
func (e *entity) Owner() Peer { return e.owner }

// SetOwner gives the entity to a peer, who sees it wherever it is.
func (e *entity) SetOwner(owner Peer) {
	if e.destroyed || owner == e.owner {
		return
	}
	a := e.authority
	delete(a.owned[e.owner], e.id)
	if len(a.owned[e.owner]) == 0 {
		delete(a.owned, e.owner)
	}
	a.sight.Unpin(a.Viewer(e.owner), e)
	a.sight.Pin(a.Viewer(owner), e)
	if owner != Nobody {
		if a.owned[owner] == nil {
			a.owned[owner] = map[ID]*entity{}
		}
		a.owned[owner][e.id] = e
	}
	if e.owner != Nobody && !e.mayHaveBelongedTo(e.owner) {
		e.formerOwners = append(e.formerOwners, e.owner)
	}
	e.owner = owner
	e.touch()
}

// mayHaveBelongedTo reports whether peer is a former owner, or there were too many to tell.
func (e *entity) mayHaveBelongedTo(peer Peer) bool {
	return len(e.formerOwners) == maxFormerOwners || slices.Contains(e.formerOwners, peer)
}

// SetAlways says whether the entity is in range of every viewer. [Table.Visible]
// can still hide it, so the two together show it to a team.
func (e *entity) SetAlways(always bool) {
	e.always = always
	if !e.destroyed {
		e.place()
	}
}

// Recheck has the next Tick call [Table.Visible] and [Table.Redact] for an entity
// that has not changed.
func (e *entity) Recheck() {
	e.authority.sight.Recheck(e)
	for _, p := range e.pairs {
		p.enqueue()
	}
}

// SeenBy yields the peers who had the entity in sight at the last Tick.
func (e *entity) SeenBy() iter.Seq[Peer] {
	return func(yield func(Peer) bool) {
		for v := range e.authority.sight.Viewers(e) {
			if !yield(v.peer) {
				return
			}
		}
	}
}

// Destroy ends the entity, and reports whether this call was the one to do so.
func (e *entity) Destroy() bool {
	if e.destroyed {
		return false
	}
	owner := e.owner
	e.SetOwner(Nobody)
	e.owner = owner
	e.destroyed = true
	e.authority.sight.Remove(e)
	e.authority.entities.remove(e.id)
	e.typed.remove()
	return true
}

func (e *entity) touch() {
	if !e.edited {
		e.edited = true
		e.authority.edited = append(e.authority.edited, e)
	}
}

func (e *entity) commit() {
	a := e.authority
	next, err := e.typed.capture(e.state)
	if err != nil && a.valueErr == nil {
		a.valueErr = fmt.Errorf("%w, in entity %d", err, e.id)
	}
	if next != e.state {
		e.setState(next)
		e.Recheck()
	}
}

func (e *entity) setState(s state) {
	e.state = s
	e.public = e.kind.Without(s, e.kind.Private)
	e.changed = e.authority.tick
	e.place()
}

func (e *entity) place() {
	at := relevance.Everywhere()
	if !e.always && e.kind.At != nil {
		at = e.position()
	}
	e.authority.sight.Place(e, at)
}

func (e *entity) position() (at relevance.Point) {
	k := e.kind
	if k.At == nil {
		return relevance.Nowhere()
	}
	at.X, at.Y = k.Float(e.state, k.At[0]), k.Float(e.state, k.At[1])
	if len(k.At) > 2 {
		at.Layer = int(k.Cells[k.At[2]].Int(k.Get(e.state, k.At[2])))
	}
	return at
}
