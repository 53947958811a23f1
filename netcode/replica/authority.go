package replica

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/netcode/relevance"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Options configure an [Authority]. In each field zero means the default.
type Options struct {
	// Interval is the time between calls of Tick, which sets the pace of the
	// mirrors' clocks: 50 ms.
	Interval time.Duration

	// Range is the distance at which an entity appears to a viewer, and Margin
	// how much further it has to be to go. Without a Range, position plays no part.
	Range, Margin float64
	Shape         relevance.Shape

	// Budget is the most bytes in an update: [DefaultBudget].
	Budget int

	// MaxOwned is how many entities a peer may own and still create another: 256.
	MaxOwned int

	// Epoch, up to [MaxEpoch], orders the authorities of one game and keeps their
	// ids apart. Each needs a higher one than any before it has had. Matches
	// that follow each other on one connection are best given different ones too.
	Epoch int
}

// An Authority holds the entities of a game, and tells each viewer of those that
// are relevant to it.
type Authority struct {
	schema  *schema.Schema
	layout  *replication.Layout
	options Options
	tables  [256]table
	sight   *relevance.Index[*Viewer, *entity]

	entities orderedMap[entity]
	owned    map[Peer]map[ID]*entity
	edited   []*entity
	viewers  orderedMap[Viewer] // by peer

	tick        uint64
	created     uint64 // how many ids it has made
	joined      uint64 // how many viewers have ever joined
	seeds       seeds
	seedChanges uint64
	valueErr    error // the first bad value since the last Tick

	// Whether any table has a Visible or a Redact. Asking each entity would cost
	// a cache miss for every viewer.
	hides, redacts bool

	writer      replication.UpdateWriter
	due, chosen []*pair // of the viewer that is being updated
}

// NewAuthority returns an Authority for the kinds of s. Each kind that it is to
// hold needs a [Table].
func NewAuthority(s *schema.Schema, options Options) (*Authority, error) {
	options.Interval = cmp.Or(options.Interval, 50*time.Millisecond)
	options.Budget = cmp.Or(options.Budget, DefaultBudget)
	options.MaxOwned = cmp.Or(options.MaxOwned, 256)
	a := &Authority{schema: s, layout: replication.NewLayout(s), options: options, owned: map[Peer]map[ID]*entity{}}
	switch {
	case len(a.layout.Kinds) == 0:
		return nil, fail(ErrSchema, "the schema declares no kind")
	case options.Interval < replication.MinInterval || options.Interval > replication.MaxInterval:
		return nil, fail(dusk.ErrRange, "an interval of %v is not from a millisecond to an hour", options.Interval)
	case options.MaxOwned < 0:
		return nil, fail(dusk.ErrRange, "MaxOwned is below zero")
	case options.Epoch < 0 || options.Epoch > replication.MaxEpoch:
		return nil, fail(dusk.ErrRange, "epoch %d is not from 0 to %d", options.Epoch, replication.MaxEpoch)
	}
	var err error
	a.sight, err = relevance.New(relevance.Options[*Viewer, *entity]{
		Range: options.Range, Margin: options.Margin, Shape: options.Shape,
		Filter: func(v *Viewer, e *entity) bool { return !a.hides || e.typed.visibleTo(v.peer) },
	})
	if err := cmp.Or(err, a.checkBudget(options.Budget)); err != nil {
		return nil, err
	}
	return a, nil
}

// checkBudget refuses a budget that some entity might never fit in.
func (a *Authority) checkBudget(budget int) error {
	for _, k := range a.layout.Kinds {
		if size := k.MaxUpdateSize(); size > budget {
			return fail(dusk.ErrTooLarge, "an update with one %s can take %d bytes, and the budget is %d; raise it, or lower a max", k.Decl.Name, size, budget)
		}
	}
	return nil
}

// Tick ends the tick that [Authority.Now] numbers. It takes all the changes made
// since the last one together, and calls send with an update for each viewer
// that needs one.
//
// An error says that a field was given a value that the schema doesn't allow.
// The tick is whole all the same: viewers get the nearest number in range, or
// else the field's last good value.
func (a *Authority) Tick(send func(to Peer, update dusk.Message)) error {
	a.commit()
	a.findHooks()
	for v := range a.viewers.all() {
		if e := v.followed; e != nil && e.changed == a.tick && !e.destroyed {
			v.watch(e.position())
		}
	}
	for _, c := range a.sight.Update() {
		c.Viewer.sightChanged(c.Entity, c.Entered)
	}
	for v := range a.viewers.all() {
		if m, ok := v.update(); ok {
			send(v.peer, m)
		}
	}
	a.tick++
	err := a.valueErr
	a.valueErr = nil
	return err
}

func (a *Authority) findHooks() {
	a.hides, a.redacts = false, false
	for _, k := range a.layout.Kinds {
		if t := a.tables[k.Decl.Number]; t != nil {
			hides, redacts := t.hooks()
			a.hides = a.hides || hides
			a.redacts = a.redacts || redacts
		}
	}
}

// commit gives each edited entity its new state.
func (a *Authority) commit() {
	for _, e := range a.edited {
		e.edited = false
		if !e.destroyed {
			e.commit()
		}
	}
	clear(a.edited)
	a.edited = a.edited[:0]
}

// Now returns the number of the tick in progress. The first is 0.
func (a *Authority) Now() uint64 { return a.tick }

// SetSeed makes seed the shared random seed from a tick on. Choose one further
// ahead than a round trip, so that every mirror has it in time. It replaces any
// seed set for that tick or later, and the latest 8 are kept.
func (a *Authority) SetSeed(seed, from uint64) error {
	kept := slices.DeleteFunc(slices.Clone(a.seeds), func(s replication.Seed) bool { return s.From >= from })
	full := len(kept) == replication.MaxSeeds
	switch {
	case from < a.tick || from >= 1<<53:
		return fail(dusk.ErrRange, "a seed can't start at tick %d, in tick %d", from, a.tick)
	case full && kept[1].From > a.tick:
		return fail(dusk.ErrCount, "%d seeds are in use or to come", len(kept))
	case full:
		kept = kept[1:]
	}
	a.seeds = append(kept, replication.Seed{From: from, Value: seed})
	a.seedChanges++
	return nil
}

// Seed returns the seed that holds at a tick, if there is one.
func (a *Authority) Seed(tick uint64) (seed uint64, ok bool) { return a.seeds.at(tick) }

// Join adds a viewer. It sees what it owns and what has no position, and the rest
// once it has a place: see [Viewer.Follow] and [Viewer.MoveTo].
//
// If peer has a viewer already, that one leaves, and its mirror can go on with
// the new one.
func (a *Authority) Join(peer Peer, options ViewerOptions) (*Viewer, error) {
	options.Budget = cmp.Or(options.Budget, a.options.Budget)
	if peer == Nobody {
		return nil, fail(dusk.ErrRange, "peer 0 is nobody")
	}
	if a.joined == replication.MaxSerial {
		return nil, fail(dusk.ErrCount, "%d viewers have joined; restore a checkpoint in a new epoch", a.joined)
	}
	if err := a.checkBudget(options.Budget); err != nil {
		return nil, err
	}
	if old := a.Viewer(peer); old != nil {
		old.Leave()
	}
	a.joined++
	v := &Viewer{authority: a, peer: peer, options: options, pairs: map[*entity]*pair{}}
	v.stream = replication.Stream{Epoch: uint64(a.options.Epoch), Serial: a.joined}
	a.viewers.add(ID(peer), v)
	v.watch(relevance.Nowhere())
	for _, id := range slices.Sorted(maps.Keys(a.owned[peer])) {
		a.sight.Pin(v, a.owned[peer][id])
	}
	return v, nil
}

// Viewer returns a peer's viewer, or nil.
func (a *Authority) Viewer(peer Peer) *Viewer { return a.viewers.get(ID(peer)) }

// Viewers yields the viewers, in the order in which they joined.
func (a *Authority) Viewers() iter.Seq[*Viewer] { return a.viewers.all() }
