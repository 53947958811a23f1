package session

import (
	"fmt"
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// How a batch is applied
//
// A batch is a message of the schema's type "messages". The reader holds each message in
// it to the rules that it would meet alone, and drops the whole batch if one fails. The
// loop then gets the batch as one event, so nothing runs between two of its messages.

// withMembers yields m and, if it is a batch, each message inside it at any depth.
func (e *endpoint) withMembers(m dusk.Message) iter.Seq[dusk.Message] {
	return func(yield func(dusk.Message) bool) { e.yieldWithMembers(m, yield) }
}

func (e *endpoint) yieldWithMembers(m dusk.Message, yield func(dusk.Message) bool) bool {
	if !yield(m) {
		return false
	}
	if e.traits[m.Name()].batch {
		for member := range m.Fields() {
			if !e.yieldWithMembers(member, yield) {
				return false
			}
		}
	}
	return true
}

// validateBatch checks what the schema can't know of a batch that it has passed. A batch
// is applied at once, so it may hold no more than the bursts of the rates allow.
func (s *Session) validateBatch(batch dusk.Message) error {
	var counts [256]int
	total := 0
	for m := range s.withMembers(batch) {
		name := m.Name()
		counts[name]++
		total++
		switch {
		case isSessionName(name) || name >= netwire.First:
			return fmt.Errorf("session: message %d can't be inside batch %d", name, batch.Name())
		case s.traits[name].rated && counts[name] > s.rateOf(name).Burst:
			return fmt.Errorf("session: batch %d has more of message %d than its burst of %d", batch.Name(), name, s.rateOf(name).Burst)
		}
	}
	if limit := s.limits.Messages; s.server != nil && !limit.unlimited() && total > limit.Burst {
		return fmt.Errorf("session: batch %d counts as %d messages, and the burst is %d", batch.Name(), total, limit.Burst)
	}
	return nil
}

// applyBatch runs on the loop, for a batch that has no handler of its own.
func (s *Session) applyBatch(batch dusk.Message) {
	for m := range batch.Fields() {
		s.apply(m)
	}
}
