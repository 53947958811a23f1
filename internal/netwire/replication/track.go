package replication

import (
	"cmp"
	"maps"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// How a Tracker finds absolute values
//
// An update holds differences from its base: what the mirror had when it applied an
// earlier update. So the Tracker keeps each slot's entity as of the base, and for each
// later update the entities that it would leave behind. When an update names a newer
// base, the updates up to that are settled: they are applied in order, except those that
// a report has called lost. If one that may have arrived was never seen, as after a gap
// in a capture, any slot may have changed, and all are forgotten. A field of a forgotten
// entity is known again once it is sent whole, which a compound field is only in a create.

// The Tracker's memory, in rough bytes. Past maxRemembered it forgets the idle streams.
const (
	maxRemembered = 32 << 20
	streamCost    = 1500
	entityCost    = 150
)

// A Tracker opens replication's messages as an onlooker sees them, such as in a capture.
type Tracker struct {
	layout  *Layout
	streams map[source]*trackedStream
	opened  uint64 // counts the messages
	size    int    // the sum of the streams' sizes
}

type source struct {
	conn int
	Stream
}

type trackedStream struct {
	base, newest uint64
	atBase       map[int]entity // by slot
	latest       map[int]entity // by slot: what the last operation gave, even if that was lost
	unsettled    []trackedUpdate
	lost         [2 * Window]uint64 // has n at n%len if update n was lost
	texts        map[uint8]string

	size     int
	lastUsed uint64
}

type trackedUpdate struct {
	number  uint64
	results []slotted
}

// A slotted is what an operation leaves in its slot. After a removal it has no kind.
type slotted struct {
	slot int
	entity
}

// An entity is as much as a Tracker knows of one.
type entity struct {
	ID    int64
	HasID bool
	kind  *Kind // nil if it is not known
	state State
	known Mask

	update uint64 // the one that gave it this state
}

func (e entity) size() int { return entityCost + len(e.state) }

// NewTracker returns a Tracker for the kinds of s.
func NewTracker(s *schema.Schema) *Tracker {
	return &Tracker{layout: NewLayout(s), streams: map[source]*trackedStream{}}
}

// Open reads a payload that passed on a connection. It must be given all of them, in
// order. With an error it returns the parts that were whole.
func (t *Tracker) Open(container dusk.Type, payload []byte, conn int) (opened Opened, err error) {
	var p packed.Parser
	p.Reset(payload)
	switch container {
	case netwire.TypeUpdate:
		opened = t.update(&p, conn)
	case netwire.TypeReport:
		opened = t.report(&p, conn)
	case netwire.TypeCheckpoint:
		opened = t.checkpoint(&p)
	}
	if t.size > maxRemembered {
		t.forgetIdle()
	}
	return opened, p.Err()
}

func (t *Tracker) stream(from source) *trackedStream {
	s := t.streams[from]
	if s == nil {
		s = &trackedStream{atBase: map[int]entity{}, latest: map[int]entity{}, texts: map[uint8]string{}, size: streamCost}
		t.streams[from] = s
		t.size += s.size
	}
	t.opened++
	s.lastUsed = t.opened
	return s
}

func (t *Tracker) forget(from source) {
	t.size -= t.streams[from].size
	delete(t.streams, from)
}

// forgetIdle frees half of the memory, from the streams that have been silent longest.
func (t *Tracker) forgetIdle() {
	idlest := slices.SortedFunc(maps.Keys(t.streams), func(a, b source) int {
		return cmp.Compare(t.streams[a].lastUsed, t.streams[b].lastUsed)
	})
	for _, from := range idlest {
		if t.size > maxRemembered/2 {
			t.forget(from)
		}
	}
}

func (t *Tracker) update(p *packed.Parser, conn int) Opened {
	h := ParseHeader(p)
	if p.Err() != nil {
		return Opened{}
	}
	from := source{conn, h.Stream}
	s := t.stream(from)
	if h.Base == 0 && (s.base > 0 || h.Number == 1 && s.hasSeen(1)) {
		t.forget(from) // a new game, whose stream has the same numbers
		s = t.stream(from)
	}
	sizeBefore := s.size
	s.settle(h.Base)

	opened := Opened{Update: &h, OtherKinds: h.Base == 0 && h.Fingerprint != t.layout.Fingerprint}
	left := p.Len()
	t.layout.ParseOperations(p, s.learned, func(op Operation) {
		item := s.item(op, h.Base)
		item.Bits = int(left - p.Len())
		opened.Items = append(opened.Items, item)
		left = p.Len()
	})
	// A mirror ignores an update that is broken, repeated or overtaken.
	if p.Err() == nil && h.Number > s.newest {
		s.record(h.Number, opened.Items)
	}
	t.size += s.size - sizeBefore
	return opened
}

func (s *trackedStream) hasSeen(number uint64) bool {
	return slices.ContainsFunc(s.unsettled, func(u trackedUpdate) bool { return u.number == number })
}

// settle brings s.atBase up to a newer base.
func (s *trackedStream) settle(base uint64) {
	if base > s.base+Window {
		s.forgetEntities()
		s.base = base - Window
	}
	for s.base < base {
		s.base++
		update, seen := s.takeUnsettled(s.base)
		switch {
		case s.lost[s.base%uint64(len(s.lost))] == s.base:
		case !seen:
			s.forgetEntities()
		default:
			s.apply(update)
		}
	}
}

// takeUnsettled removes the updates up to a number, and returns the one that has it.
func (s *trackedStream) takeUnsettled(number uint64) (update trackedUpdate, seen bool) {
	for len(s.unsettled) > 0 && s.unsettled[0].number <= number {
		update = s.unsettled[0]
		s.unsettled = slices.Delete(s.unsettled, 0, 1)
		for _, result := range update.results {
			s.size -= result.size()
		}
	}
	return update, update.number == number
}

func (s *trackedStream) apply(update trackedUpdate) {
	for _, result := range update.results {
		if result.kind == nil {
			s.remove(s.atBase, result.slot)
			if s.latest[result.slot].update < update.number { // or else the entity has come back since
				s.remove(s.latest, result.slot)
			}
		} else {
			s.put(s.atBase, result)
		}
	}
}

func (s *trackedStream) forgetEntities() {
	for slot := range s.atBase {
		s.remove(s.atBase, slot)
	}
	for slot := range s.latest {
		s.remove(s.latest, slot)
	}
}

func (s *trackedStream) put(slots map[int]entity, e slotted) {
	s.remove(slots, e.slot)
	slots[e.slot] = e.entity
	s.size += e.size()
}

func (s *trackedStream) remove(slots map[int]entity, slot int) {
	if old, ok := slots[slot]; ok {
		s.size -= old.size()
		delete(slots, slot)
	}
}

func (s *trackedStream) record(number uint64, items []Item) {
	update := trackedUpdate{number: number}
	for _, item := range items {
		result := slotted{slot: item.Slot}
		if item.Verb == Create || item.Verb == Change {
			result.entity = item.entity
			result.update = number
			s.put(s.latest, result)
		}
		update.results = append(update.results, result)
		s.size += result.size()
	}
	s.unsettled = append(s.unsettled, update)
	s.newest = number
}

// item works out an operation of an update that has this base.
func (s *trackedStream) item(op Operation, base uint64) Item {
	var baseline, latest entity
	if base == s.base { // or else it was overtaken, and its baselines are gone
		baseline = s.atBase[op.Slot]
		latest = s.latest[op.Slot]
	}
	item := Item{Verb: op.Verb, Slot: op.Slot, sent: op.Patch}
	switch op.Verb {
	case Create:
		item.entity = created(op.ID, op.Patch)
		item.changed = op.Mask
	case Change:
		item.entity = changed(baseline, op.Patch)
		item.changed = op.Mask
		if latest.kind == op.Kind {
			// A field that has gone back to its baseline isn't sent.
			both := latest.known & item.known
			item.changed = op.Mask&^both | op.Kind.Differing(latest.state, item.state)&both
		}
	default:
		item.entity = entity{ID: latest.ID, HasID: latest.HasID, kind: latest.kind}
	}
	return item
}

func created(id int64, patch Patch) entity {
	e := entity{ID: id, HasID: true, kind: patch.Kind, state: patch.Over(patch.Kind.Defaults), known: ^Mask(0)}
	for _, v := range patch.Values {
		if c := &e.kind.Cells[v.Cell]; c.isUnknown(v.Value) {
			e.known &^= 1 << c.Field
		}
	}
	return e
}

// changed returns what a change makes of its baseline, which may be unknown.
func changed(baseline entity, change Patch) entity {
	e := baseline
	if e.kind != change.Kind {
		e = entity{kind: change.Kind, state: change.Kind.Defaults}
	}
	absolute := Patch{Kind: change.Kind}
	for _, v := range change.Values {
		c := &e.kind.Cells[v.Cell]
		field := Mask(1) << c.Field
		inRange := true
		if c.Relative {
			v.Value, inRange = c.Add(e.kind.Get(e.state, v.Cell), v.Value)
		}
		switch {
		case !inRange || c.isUnknown(v.Value):
			e.known &^= field
		case !c.Relative && e.kind.compound&field == 0:
			e.known |= field
		}
		absolute.Values = append(absolute.Values, v)
	}
	e.state = absolute.onto(e.state)
	return e
}

func (c *Cell) isUnknown(v Value) bool { return c.Form == String && v.Text == unknownText }

// unknownText is not UTF-8, so no real string equals it.
const unknownText = "\xff"

// learned reads a string as packed.Parser.Learned does, but gives unknownText for
// an entry of the table that was taught before the dump began.
func (s *trackedStream) learned(p *packed.Parser, text *string) {
	var id uint8
	switch {
	case parseBool(p):
		p.Uint8(&id)
		taught, known := s.texts[id]
		*text = taught
		if !known {
			*text = unknownText
		}
	case parseBool(p):
		p.Uint8(&id).String(text)
		if p.Err() == nil {
			s.size += len(*text) - len(s.texts[id])
			s.texts[id] = *text
		}
	default:
		p.String(text)
	}
}

func (t *Tracker) report(p *packed.Parser, conn int) Opened {
	r := t.layout.ParseReport(p)
	if p.Err() != nil && r.First == 0 {
		return Opened{}
	}
	s := t.stream(source{conn, r.Stream})
	for _, number := range r.Lost() {
		s.lost[number%uint64(len(s.lost))] = number
	}
	opened := Opened{Report: &r}
	for _, request := range r.Requests {
		var measure packed.Composer
		request.compose(&measure)
		item := Item{Verb: request.Verb, Input: request.Input, Bits: int(measure.Len()), sent: request.Patch, changed: request.Mask}
		if request.Verb != Input {
			item.entity = created(request.ID, request.Patch)
			item.known &^= 1 << OwnerField // the authority decides that
		}
		if request.Verb == Change || request.Verb == Destroy {
			item.known = request.Mask
		}
		item.partial = true
		opened.Items = append(opened.Items, item)
	}
	return opened
}

// Lost returns the updates that r says the mirror never applied.
func (r *Report) Lost() (numbers []uint64) {
	for n := r.Latest - min(r.Latest, uint64(r.Span)); n < r.Latest; n++ {
		if !r.Has(n) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (t *Tracker) checkpoint(p *packed.Parser) Opened {
	k := t.layout.ParseCheckpoint(p)
	if p.Err() != nil && k.Entities == nil {
		return Opened{}
	}
	opened := Opened{Checkpoint: &k}
	for _, saved := range k.Entities {
		var measure packed.Composer
		composeID(&measure, saved.ID)
		saved.Patch.compose(measure.Bool(saved.Always))
		opened.Items = append(opened.Items, Item{
			Verb: Create, entity: created(saved.ID, saved.Patch), Bits: int(measure.Len()), sent: saved.Patch, changed: saved.Mask,
		})
	}
	return opened
}
