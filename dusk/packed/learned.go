package packed

import (
	"strings"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
)

// TableLimits bound a learned string table, and must be the same at both ends.
// Zero means the default, as does a negative number, and a number past the
// ceiling means the ceiling.
type TableLimits struct {
	MaxEntries int // 256 by default, and at most 65,536; it sets the width of an id
	MaxBytes   int // of all entries' text together: 16 KiB by default
}

func (l TableLimits) entries() int {
	if l.MaxEntries <= 0 {
		return 256
	}
	return min(l.MaxEntries, maxEntries)
}

func (l TableLimits) bytes() int {
	if l.MaxBytes <= 0 {
		return 16 << 10
	}
	return l.MaxBytes
}

// A StringSender is the writing end of a table that one [StringReceiver] learns.
// It sends a string with its id until it is told that the receiver has it, and
// from then on the id alone. So a payload that is lost, late or never sent does
// no harm.
//
// An id is never given to another string, so none can be misread. A string that
// the table has no room for is spelled out each time.
//
// The zero StringSender has the default limits. It is for one goroutine at a
// time, and must not be copied.
type StringSender struct {
	limits  TableLimits
	ids     map[string]int
	entries []sentEntry
	size    int
}

type sentEntry struct {
	acknowledged bool
	taughtAt     int // where it was last added to a Composer's list of taught entries
}

// A taughtEntry is a table entry whose id and text are in a Composer's payload.
type taughtEntry struct {
	from *StringSender
	id   int
	end  int64 // the bit after the text
}

// NewStringSender returns an empty table.
func NewStringSender(limits TableLimits) *StringSender { return &StringSender{limits: limits} }

// Sent says that c's payload is on its way over a reliable, ordered link, so that
// later payloads on that link can use the ids that it teaches.
func (t *StringSender) Sent(c *Composer) {
	var room [16]int
	t.Acknowledge(t.AppendTaught(room[:0], c)...)
}

// AppendTaught appends the ids that c's payload teaches, or none if c has an
// error. Over an unreliable link, keep them with the datagram's number, for
// [StringSender.Acknowledge].
func (t *StringSender) AppendTaught(ids []int, c *Composer) []int {
	if c.err != nil {
		return ids
	}
	for _, l := range c.taught {
		if l.from == t {
			ids = append(ids, l.id)
		}
	}
	return ids
}

// Acknowledge says that the receiver has parsed a payload that taught these ids.
// It ignores an id that t never gave.
func (t *StringSender) Acknowledge(ids ...int) {
	for _, id := range ids {
		if id >= 0 && id < len(t.entries) {
			t.entries[id].acknowledged = true
		}
	}
}

// idOf returns the id of s, and gives it one if there is room.
func (t *StringSender) idOf(s string) (id int, ok bool) {
	if id, ok = t.ids[s]; ok {
		return id, true
	}
	id = len(t.entries)
	if id == t.limits.entries() || len(s) > t.limits.bytes()-t.size || !utf8.ValidString(s) {
		return 0, false
	}
	if t.ids == nil {
		t.ids = map[string]int{}
	}
	t.ids[strings.Clone(s)] = id // s may be a small part of a large message
	t.entries = append(t.entries, sentEntry{})
	t.size += len(s)
	return id, true
}

// Learned writes s as an id if the receiver has it or this payload has taught it,
// and otherwise as text, with an id if t has room. Follow the payload with
// [StringSender.Sent] or [StringSender.Acknowledge].
func (c *Composer) Learned(s string, t *StringSender) *Composer {
	if t == nil || c.err != nil {
		return c.Fail(dusk.ErrMissing, noTable)
	}
	id, ok := t.idOf(s)
	if !ok {
		return c.put(0b00, 2).String(s)
	}
	e := &t.entries[id]
	inPayload := e.taughtAt < len(c.taught) && c.taught[e.taughtAt].from == t && c.taught[e.taughtAt].id == id
	if e.acknowledged || inPayload {
		return c.put(1, 1).index(id, t.limits.entries())
	}
	c.put(0b01, 2).index(id, t.limits.entries()).String(s)
	e.taughtAt = len(c.taught)
	c.taught = append(c.taught, taughtEntry{t, id, c.n})
	return c
}

// dropTruncatedEntries forgets the taught entries whose text c no longer holds.
func (c *Composer) dropTruncatedEntries() {
	for last := len(c.taught) - 1; last >= 0 && c.taught[last].end > c.n; last-- {
		c.taught[last] = taughtEntry{}
		c.taught = c.taught[:last]
	}
}

// A StringReceiver is the reading end of a [StringSender]'s table. It learns
// entries in any order and any number of times, and never holds more than its
// limits, whatever the peer sends.
//
// The zero StringReceiver has the default limits. It is for one goroutine at a
// time, and must not be copied.
type StringReceiver struct {
	limits TableLimits
	texts  map[int]string
	ids    map[string]int
	size   int
}

// NewStringReceiver returns an empty table.
func NewStringReceiver(limits TableLimits) *StringReceiver { return &StringReceiver{limits: limits} }

// Learned reads a string, and allocates nothing for one that t has. An id that t
// was never taught is ErrMissing, an entry past its limits is ErrTooLarge, and
// one that contradicts another is ErrSyntax.
func (p *Parser) Learned(s *string, t *StringReceiver) *Parser {
	if t == nil {
		return p.Fail(dusk.ErrMissing, noTable)
	}
	start := p.pos
	byID, _ := p.take(1)
	if byID == 0 {
		if teaches, _ := p.takePart(start, 1); teaches == 0 {
			return p.stringNotInTable(start, s, t.ids)
		}
	}
	id, ok := p.index(t.limits.entries())
	if !ok {
		return p
	}
	text, known := t.texts[id]
	switch {
	case byID == 1 && !known:
		p.failAt(start, dusk.ErrMissing, "the string table was never taught this id")
	case byID == 0 && !known:
		text = p.learn(start, id, t)
	case byID == 0:
		if n, ok := p.length(); ok && (n != len(text) || !p.skip(text)) {
			p.failAt(start, dusk.ErrSyntax, "the string table has other text for this id")
		}
	}
	if p.err == nil {
		*s = text
	}
	return p
}

// learn reads the text of a new entry.
func (p *Parser) learn(start int64, id int, t *StringReceiver) (text string) {
	n, ok := p.textLength()
	if !ok || n > t.limits.bytes()-t.size {
		p.failAt(start, dusk.ErrTooLarge, "the string table has no room for the entry")
		return ""
	}
	text = p.text(n, "")
	if _, ok := t.ids[text]; ok {
		p.failAt(start, dusk.ErrSyntax, "the string table has another id for this text")
		return ""
	}
	if t.ids == nil {
		t.texts, t.ids = map[int]string{}, map[string]int{}
	}
	t.texts[id], t.ids[text] = text, id
	t.size += n
	return text
}
