package session

import (
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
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

// A history is a ring of records, and a ring of their messages' bytes in the same
// order. Each grows to its limit as it is used. It copies what it keeps, since a
// message may be borrowed, or a small part of something large.
type history struct {
	records ring[record]
	bytes   ring[byte]
}

type record struct {
	at   time.Duration
	size int32
	kept int32 // how many of the history's bytes are its own: none if it was too large
	name dusk.Name
	sent bool
}

func (h *history) add(r record, wire string, limits HistoryLimits) {
	for h.records.count == limits.Messages || h.bytes.count+len(wire) > limits.Bytes {
		h.bytes.drop(int(h.records.oldest().kept))
		h.records.drop(1)
	}
	r.kept = int32(len(wire))
	h.records.push([]record{r}, limits.Messages)
	h.bytes.push(view.Bytes(wire), limits.Bytes)
}

// keptOf returns the bytes of m that a history keeps.
func (e *endpoint) keptOf(m dusk.Message) string {
	if name := m.Name(); (name == protocol.MSG_AUTH || name == protocol.MSG_QUERY) && len(m.Wire()) <= e.keep.Bytes {
		m = withoutCredentials(m)
	}
	if len(m.Wire()) > e.keep.Bytes/4 || holdsRoomPassword(m) {
		return ""
	}
	return m.Wire()
}

// rememberSent runs with the lock held.
func (s *Session) rememberSent(m dusk.Message, kept string) {
	s.history.add(record{at: s.age(), size: int32(len(m.Wire())), name: m.Name(), sent: true}, kept, s.keep)
}

func (s *Session) rememberReceived(m dusk.Message, at time.Duration) {
	if m.Name() == netwire.MsgProbe || m.Name() == netwire.MsgEcho || m.Name() == netwire.MsgControl {
		return
	}
	s.counts.received.add(m)
	kept := s.keptOf(m)
	s.mu.Lock()
	s.history.add(record{at: at, size: int32(len(m.Wire())), name: m.Name()}, kept, s.keep)
	s.mu.Unlock()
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

// mayBeSecret is true of every answer, since a client may put a hidden one among the
// open ones, and of a login's fields of the application's own, since any may be a token.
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
// logged when a server drops a player, and for any other drop if debug is enabled.
func (s *Session) History() []HistoryEntry {
	s.mu.Lock()
	records := s.history.records.all()
	kept := s.history.bytes.all()
	s.mu.Unlock()

	entries := make([]HistoryEntry, len(records))
	for i, r := range records {
		text := fmt.Sprintf("%d (%d bytes)", r.name, r.size)
		if m, err := dusk.Parse(kept[:r.kept]); err == nil {
			text = dump.LogValue(m, s.schemaFor(r.name)).Resolve().String()
		}
		kept = kept[r.kept:]
		entries[i] = HistoryEntry{Time: s.started.Add(r.at), Sent: r.sent, Name: r.name, Size: int(r.size), Text: text}
	}
	return entries
}

func (s *Session) historyLines() (lines []string) {
	for _, e := range s.History() {
		lines = append(lines, e.String())
	}
	return lines
}
