package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

// HistoryLimits bound what [Session.History] keeps. In each field zero or less
// means the default.
type HistoryLimits struct {
	// Messages is 32.
	Messages int
	// Bytes is 4 KiB. Of a message above a quarter of it, only the name and size are kept.
	Bytes int
}

// A HistoryEntry is one message of a session's history.
type HistoryEntry struct {
	Time time.Time
	Sent bool // by this end
	Name dusk.Name
	Size int
	// Text is the text form on one line, with secrets hidden. Without a schema
	// nothing is known to be safe, and it is only the message's shape.
	Text string
}

// String returns the entry as one line, with > for sent and < for received.
func (e HistoryEntry) String() string {
	arrow := "<"
	if e.Sent {
		arrow = ">"
	}
	return fmt.Sprintf("%s %s %s", e.Time.Format("15:04:05.000"), arrow, e.Text)
}

// A history is a ring of records, which grows to its limit as it is used.
type history struct {
	ring         []record
	first, count int
	bytes        int
}

type record struct {
	wire string // empty if the message was too large
	at   time.Duration
	size int32
	name dusk.Name
	sent bool
}

func (h *history) add(r record, limits HistoryLimits) {
	for h.count == limits.Messages || h.bytes+len(r.wire) > limits.Bytes {
		h.bytes -= len(h.ring[h.first].wire)
		h.ring[h.first] = record{}
		h.first, h.count = (h.first+1)%len(h.ring), h.count-1
	}
	if h.count == len(h.ring) {
		grown := make([]record, min(2*h.count+4, limits.Messages))
		copy(grown, h.records())
		h.ring, h.first = grown, 0
	}
	h.ring[(h.first+h.count)%len(h.ring)] = r
	h.count++
	h.bytes += len(r.wire)
}

// records returns a copy of the records, oldest first.
func (h *history) records() []record {
	return slices.Concat(h.ring[h.first:], h.ring[:h.first])[:h.count]
}

func (e *endpoint) recordOf(m dusk.Message) record {
	r := record{size: int32(len(m.Wire())), name: m.Name()}
	if (r.name == protocol.MSG_AUTH || r.name == protocol.MSG_QUERY) && len(m.Wire()) <= e.keep.Bytes {
		m = withoutCredentials(m)
	}
	if len(m.Wire()) <= e.keep.Bytes/4 {
		r.wire = m.Wire()
	}
	return r
}

func (e *endpoint) recordOfSent(m dusk.Message) record {
	r := e.recordOf(m)
	r.wire, r.sent = strings.Clone(r.wire), true // m may be a small part of something large
	return r
}

// remember runs with the lock held.
func (s *Session) remember(r record) {
	r.at = s.age()
	s.history.add(r, s.keep)
}

func (s *Session) rememberReceived(m dusk.Message) {
	if m.Name() == msgProbe || m.Name() == msgEcho {
		return
	}
	r := s.recordOf(m)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remember(r)
}

// withoutCredentials blanks the secrets of a login or a query, so that they don't
// stay in memory.
func withoutCredentials(m dusk.Message) dusk.Message {
	if m.Type() != dusk.TypeList {
		return dusk.Message{}
	}
	var fields []dusk.Message
	for f := range m.Fields() {
		if mayBeSecret(m.Name(), f) {
			f = dusk.String(f.Name(), "<hidden>")
		}
		fields = append(fields, f)
	}
	blanked := dusk.List(m.Name(), fields...)
	if id, ok := m.EntityID(); ok {
		return blanked.For(id)
	}
	return blanked
}

// mayBeSecret takes in every answer, since a client may put a hidden one among the
// open ones, and a login's fields of the application's own, since any may be a token.
func mayBeSecret(message dusk.Name, field dusk.Message) bool {
	name := field.Name()
	switch {
	case message == protocol.MSG_QUERY:
		return name >= protocol.FIELD_REPLY_ANSWERS
	case name == protocol.FIELD_AUTH_NEWPLAYER: // it holds questions, which are lists, or answers
		for f := range field.Fields() {
			if f.Type() != dusk.TypeList {
				return true
			}
		}
		return field.Type() != dusk.TypeList
	}
	return name == protocol.FIELD_AUTH_PASS || name == protocol.FIELD_AUTH_SECRETS || name > protocol.FIELD_AUTH_RETRY
}

// History returns the last messages in both directions, oldest first. It is also
// logged when the session is dropped.
func (s *Session) History() []HistoryEntry {
	s.mu.Lock()
	records := s.history.records()
	s.mu.Unlock()

	entries := make([]HistoryEntry, len(records))
	for i, r := range records {
		text := fmt.Sprintf("%d (%d bytes)", r.name, r.size)
		if m, err := dusk.Parse([]byte(r.wire)); err == nil {
			text = dump.LogValue(m, s.schemaFor(r.name)).Resolve().String()
		}
		entries[i] = HistoryEntry{Time: s.born.Add(r.at), Sent: r.sent, Name: r.name, Size: int(r.size), Text: text}
	}
	return entries
}

func (s *Session) historyLines() (lines []string) {
	for _, e := range s.History() {
		lines = append(lines, e.String())
	}
	return lines
}
