package replica

import (
	"slices"
	"sort"
)

// A Remote is a mirror's copy of an entity. After it leaves it keeps its last
// values, and if it comes back that is as a new Remote with the same id.
type Remote[T any] remote

type remote struct {
	mirror  *Mirror
	kind    *kind
	id      ID
	state   state
	hasSlot bool // the current stream has told of it

	baselines timeline // by update, from the mirror's base on
	samples   timeline // by tick, for as long as Smooth may need them
}

// ID returns the entity's id, which is the same everywhere.
func (e *Remote[T]) ID() ID { return e.id }

// Owner returns the peer who owns the entity, or [Nobody].
func (e *Remote[T]) Owner() Peer { return ownerOf(e.state) }

// Mine reports whether the mirror's own peer owns the entity.
func (e *Remote[T]) Mine() bool { return e.Owner() == e.mirror.peer }

// Get returns the newest fields that the authority has sent. They all stood
// together at one tick. Those that the viewer may not read have their defaults.
func (e *Remote[T]) Get() T { return valueOf[T](e.kind, e.state) }

// Smooth returns the fields as they were at [Mirror.Shown], for drawing. Those
// that the schema interpolates move evenly between updates. It never guesses
// beyond the newest.
func (e *Remote[T]) Smooth() T {
	if len(e.samples) == 0 {
		return e.Get()
	}
	shown := e.mirror.Shown()
	i := e.samples.find(uint64(shown))
	from := e.samples[i]
	x := valueOf[T](e.kind, from.state)
	if i+1 < len(e.samples) && shown > float64(from.at) {
		to := e.samples[i+1]
		blend(e.kind, &x, from.state, to.state, (shown-float64(from.at))/float64(to.at-from.at))
	}
	return x
}

// advance gives e the state that the latest update has for it.
func (e *remote) advance(s state) {
	m := e.mirror
	e.baselines = e.baselines.since(m.base).with(m.latest, s)
	// Something that sets off after standing still does so in the last tick, and
	// not over all the time since it was last heard of.
	if n := len(e.samples); n > 0 && e.samples[n-1].at < m.unchangedUntil {
		e.samples = e.samples.with(m.unchangedUntil, e.state)
	}
	e.samples = e.samples.since(m.tick-min(m.tick, m.clock.reach())).with(m.tick, s)
	e.state = s
}

// A timeline is states in rising order of an update's number, or of a tick.
type timeline []version

type version struct {
	at    uint64
	state state
}

// find returns the index of the last version that is no later than at, or 0.
func (t timeline) find(at uint64) int {
	return max(sort.Search(len(t), func(i int) bool { return t[i].at > at })-1, 0)
}

// since drops what find can no longer return for at or later.
func (t timeline) since(at uint64) timeline { return slices.Delete(t, 0, t.find(at)) }

func (t timeline) with(at uint64, s state) timeline {
	if n := len(t); n > 0 && t[n-1].at >= at {
		t = t[:n-1]
	}
	return append(t, version{at, s})
}
