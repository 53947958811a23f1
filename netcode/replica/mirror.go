package replica

import (
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// MirrorOptions configure a [Mirror].
type MirrorOptions struct {
	// Delay is how far behind the arriving updates [Remote.Smooth] stays, so that
	// it has one on either side. Zero means three ticks, which hides two losses.
	Delay time.Duration
}

// A Mirror holds the entities that one viewer sees. It follows one game, through
// any number of reconnections and changes of host. A game that starts afresh, in
// an epoch that is no higher, needs a new Mirror.
type Mirror struct {
	schema     *schema.Schema
	layout     *replication.Layout
	views      [256]collection
	entities   orderedMap[remote]
	seeds      seeds
	clock      clock
	steps      []step
	inCallback bool

	suspended []*suspension // the streams that it has left since one last answered
	contender contender

	feed
	outbox
}

// A feed is a mirror's end of one stream.
type feed struct {
	stream  replication.Stream
	peer    Peer
	slots   map[int]*remote
	strings *packed.StringReceiver

	latest, base uint64
	earlier      uint64 // bit i says that update latest-1-i was applied
	tick         uint64 // of the latest

	// An entity that no update has mentioned is known to be unchanged up to this tick.
	unchangedUntil uint64

	answered     bool   // the authority has shown that it hears this mirror
	turnedBackAt uint64 // the latest when the mirror turned back: only a base above it is an answer

	// shared is what the two schemas have in common, if the authority's lacks some of the mirror's.
	shared []replication.Term

	differs   bool // the authority has another schema
	partial   bool // the latest update left something out
	synced    bool
	reportDue bool
}

// NewMirror returns a Mirror for the kinds of s. Each kind that is to be read
// needs a [View].
func NewMirror(s *schema.Schema, options MirrorOptions) (*Mirror, error) {
	m := &Mirror{schema: s, layout: replication.NewLayout(s), clock: clock{delay: options.Delay}}
	switch {
	case len(m.layout.Kinds) == 0:
		return nil, fail(ErrSchema, "the schema declares no kind")
	case options.Delay < 0:
		return nil, fail(dusk.ErrRange, "a delay of %v is below zero", options.Delay)
	}
	return m, nil
}

// Peer returns the number that this mirror's viewer joined with, or [Nobody]
// before the first update.
func (m *Mirror) Peer() Peer { return m.peer }

// Synced reports whether the mirror has had all that was in sight when its viewer
// joined. After a change of host it is false until that holds again.
func (m *Mirror) Synced() bool { return m.synced }

// Seed returns the seed that holds at a tick, if the mirror knows of one.
func (m *Mirror) Seed(tick uint64) (seed uint64, ok bool) { return m.seeds.at(tick) }

// Receive takes an update from the authority. It applies all of it, and then runs
// the callbacks. It ignores one that is repeated or overtaken. It ignores those of
// an earlier authority too, unless they keep coming while the later one, which has
// never answered this mirror, is silent. After an error no entity has changed.
func (m *Mirror) Receive(update dusk.Message) error {
	if m.inCallback {
		return fail(ErrForbidden, "Receive was called from a callback")
	}
	var p packed.Parser
	h := replication.ParseHeader(p.ResetMessage(update, netwire.TypeUpdate))
	if p.Err() != nil {
		return fmt.Errorf("replica: bad update: %w", p.Err())
	}
	f := &m.feed
	switch {
	case h.Stream.Before(m.stream):
		return m.hearEarlier(&h)
	case h.Stream != m.stream:
		if s := m.suspensionOf(h.Stream); s != nil {
			if h.Number > s.feed.latest || h.Tick > s.feed.tick {
				m.resume(s) // this update counts as lost
			}
			return nil
		}
		f = m.newFeed(&h)
	case h.Vocabulary != nil && m.differs && m.base == 0 && m.shared == nil:
		m.adapt(h.Vocabulary)
		m.reportDue = true
		return nil
	case h.Number <= m.latest:
		m.reportDue = m.reportDue || h.Number == m.latest
		return nil
	}
	if h.Base < f.base || !f.hasApplied(h.Base) {
		return fail(dusk.ErrRange, "update %d is based on %d, which this mirror doesn't have; if that goes on, its viewer has to join again", h.Number, h.Base)
	}
	// Until the authority knows of this mirror's schema, its operations can't be read.
	readable := !f.differs || h.Base > 0 || p.AtEnd()
	m.steps = m.steps[:0]
	if readable {
		m.plan(&p, f, h.Base)
		if p.Err() != nil {
			return fmt.Errorf("replica: bad update: %w", p.Err())
		}
	}
	if f != &m.feed {
		m.follow(f, &h)
	}
	m.hearOwn(&h)
	m.reportDue = true
	if readable {
		m.apply(&h)
	}
	return nil
}

// hasApplied reports whether an update within the window was applied. 0 stands for none.
func (f *feed) hasApplied(number uint64) bool {
	r := replication.Report{Latest: f.latest, Earlier: f.earlier}
	return number == 0 || r.Has(number)
}
