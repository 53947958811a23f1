package replica

import (
	"iter"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// maxRequestSize leaves room in a report for its acknowledgement.
const maxRequestSize = DefaultBudget - 40

// An outbox is the requests of one stream that have yet to take effect. A change
// of stream drops them, since nobody can say which of them did.
type outbox struct {
	requests []replication.Request
	applied  uint64 // the number of the one before them
	created  uint64 // how many ids the mirror has made
}

// Input queues a message for [Viewer.Inputs]. It is repeated in each report until
// the authority has applied it. It must be valid in the schema, hold no secret,
// and be of up to about 1,000 bytes.
func (m *Mirror) Input(input dusk.Message) error {
	if err := checkInput(m.schema, input); err != nil {
		return err
	}
	return m.enqueue(replication.Request{Verb: replication.Input, Input: input})
}

// Pending yields the inputs that the authority had not applied at the latest
// update, oldest first. Applied to the entity that the viewer follows, they give
// its predicted state, with any correction already in it.
func (m *Mirror) Pending() iter.Seq[dusk.Message] {
	return func(yield func(dusk.Message) bool) {
		for _, r := range m.requests {
			if r.Verb == replication.Input && !yield(r.Input) {
				return
			}
		}
	}
}

// Flush returns a report for [Viewer.Receive], if the mirror has anything to
// acknowledge or to ask. Call it about once a tick.
func (m *Mirror) Flush() (report dusk.Message, ok bool) {
	if m.stream.Serial == 0 || !m.reportDue && len(m.requests) == 0 {
		return dusk.Message{}, false
	}
	m.reportDue = false
	r := replication.Report{
		Stream: m.stream, Latest: m.latest, Earlier: m.earlier, Span: int(max(m.latest-m.base, 1) - 1),
		First: m.applied + 1, Requests: m.requests,
	}
	if m.differs && m.base == 0 {
		r.Differs, r.Vocabulary = true, m.layout.Vocabulary()
		if m.shared != nil {
			r.Vocabulary = m.shared
		}
		r.Requests = nil
	}
	return r.Message(DefaultBudget), true
}

// ask queues a request about an entity, which this peer may own.
func (m *Mirror) ask(r replication.Request, owner bool) error {
	if err := permit(r, owner); err != nil {
		return err
	}
	r, ok := m.trim(r)
	switch {
	case ok:
		return m.enqueue(r)
	case r.Verb == replication.Create:
		return fail(ErrSchema, "the authority has no kind %s", r.Kind.Decl.Name)
	}
	return nil
}

func (o *outbox) enqueue(r replication.Request) error {
	if len(o.requests) == replication.MaxBacklog {
		return fail(ErrBacklog, "the authority has yet to apply %d", len(o.requests))
	}
	if size := r.Size(); size > maxRequestSize {
		return fail(dusk.ErrTooLarge, "a request takes %d bytes, and the limit is %d", size, maxRequestSize)
	}
	o.requests = append(o.requests, r)
	return nil
}

// confirm drops the requests up to the one of this number.
func (o *outbox) confirm(applied uint64) {
	if applied > o.applied {
		n := min(applied-o.applied, uint64(len(o.requests)))
		o.requests = slices.Clone(o.requests[n:]) // a loop over Pending may hold the old slice
		o.applied += n
	}
}
