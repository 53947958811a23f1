package packed

import (
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
)

const (
	maxEntries = 1 << 16

	noTable    = "there is no string table"
	spelledOut = "the text is spelled out, but the table has an id for it"
)

// A StringTable gives ids to strings that both ends agree on in advance. Any
// change to it, even an entry added, makes a different format. It is immutable
// and safe to share between goroutines.
type StringTable struct {
	texts []string
	ids   map[string]int
}

// NewStringTable returns a table of 1 to 65,536 different UTF-8 strings. Each
// one's id is its place in the list.
func NewStringTable(entries ...string) (*StringTable, error) {
	if len(entries) == 0 || len(entries) > maxEntries {
		return nil, newError(dusk.ErrCount, fmt.Sprintf("a string table has from 1 to %d entries", maxEntries))
	}
	t := &StringTable{slices.Clone(entries), make(map[string]int, len(entries))}
	for id, text := range entries {
		if !utf8.ValidString(text) {
			return nil, newError(dusk.ErrString, fmt.Sprintf("entry %d of the table is not UTF-8", id))
		}
		if first, ok := t.ids[text]; ok {
			return nil, newError(dusk.ErrCount, fmt.Sprintf("entry %d of the table repeats entry %d", id, first))
		}
		t.ids[text] = id
	}
	return t, nil
}

// StringIn writes a flag, and then the id of s, or s itself if t lacks it.
func (c *Composer) StringIn(s string, t *StringTable) *Composer {
	if t == nil || len(t.texts) == 0 {
		return c.Fail(dusk.ErrMissing, noTable)
	}
	if id, ok := t.ids[s]; ok {
		return c.put(1, 1).index(id, len(t.texts))
	}
	return c.put(0, 1).String(s)
}

// StringIn reads a string, and allocates nothing for one of t's. If such a one is
// spelled out, that is ErrSyntax.
func (p *Parser) StringIn(s *string, t *StringTable) *Parser {
	if t == nil || len(t.texts) == 0 {
		return p.Fail(dusk.ErrMissing, noTable)
	}
	start := p.pos
	if byID, _ := p.take(1); byID == 0 {
		return p.stringNotInTable(start, s, t.ids)
	}
	if id, ok := p.index(len(t.texts)); ok {
		*s = t.texts[id]
	}
	return p
}

// stringNotInTable reads a string that must not be among ids.
func (p *Parser) stringNotInTable(start int64, s *string, ids map[string]int) *Parser {
	text := *s
	if p.String(&text).err != nil {
		return p
	}
	if _, ok := ids[text]; ok {
		return p.failAt(start, dusk.ErrSyntax, spelledOut)
	}
	*s = text
	return p
}

// index writes i, which is below size, in the fewest bits that hold any such.
func (c *Composer) index(i, size int) *Composer {
	return c.put(uint64(i), uint(bits.Len(uint(size-1))))
}

func (p *Parser) index(size int) (i int, ok bool) {
	k, ok := p.distance(uint64(size - 1))
	return int(k), ok
}
