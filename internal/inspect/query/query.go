// Package query chooses messages by what they hold: their names, entities and values,
// and whose connection they are on. It sees what package named opens, and so no secret.
package query

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/spelling"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Query keeps or drops top-level messages whole. Each field that is set must match.
type Query struct {
	Only   []dusk.Name // of the message, or of any inside it
	Except []dusk.Name // of the message, or of all that it carries
	Entity *int64

	// Where must all hold. Those that name the same message or kind must hold for one
	// and the same message or entity, so that two of them make a range.
	Where []Condition
}

// KeepsAll reports whether q has nothing to match.
func (q *Query) KeepsAll() bool {
	return len(q.Only) == 0 && len(q.Except) == 0 && q.Entity == nil && len(q.Where) == 0
}

// Keeps reports whether m passes.
func (q *Query) Keeps(m named.Message) bool {
	if len(q.Only) > 0 && !q.hasWanted(m) || q.isExcepted(m) || q.Entity != nil && !m.HasEntity(*q.Entity) {
		return false
	}
	for _, c := range q.Where {
		if !q.hasMatching(m, c.subject) {
			return false
		}
	}
	return true
}

func (q *Query) hasWanted(m named.Message) bool {
	for inner := range m.All() {
		if slices.Contains(q.Only, inner.Wire.Name()) && !slices.Contains(q.Except, inner.Wire.Name()) {
			return true
		}
	}
	return false
}

func (q *Query) isExcepted(m named.Message) bool {
	if slices.Contains(q.Except, m.Wire.Name()) {
		return true
	}
	if len(q.Except) == 0 || !m.IsCarrier() {
		return false
	}
	carriesAny := false
	for inner := range m.Inner() {
		if !q.isExcepted(inner) {
			return false
		}
		carriesAny = true
	}
	return carriesAny
}

// hasMatching reports whether some message or entity in m meets all the conditions on this subject.
func (q *Query) hasMatching(m named.Message, s subject) bool {
	for inner := range m.All() {
		if s.kind == nil {
			if inner.Wire.Name() == s.name && inner.Type != nil && q.allHold(s, inner.Type, inner.Value()) {
				return true
			}
			continue
		}
		for entity := range inner.Entities() {
			wanted := q.Entity == nil || entity.HasID && entity.ID == *q.Entity
			if entity.Kind() == s.kind && wanted && q.allHold(s, nil, entity.Value()) {
				return true
			}
		}
	}
	return false
}

func (q *Query) allHold(s subject, t *schema.Type, v named.Value) bool {
	return !slices.ContainsFunc(q.Where, func(c Condition) bool { return c.subject == s && !c.holds(t, v) })
}

// ParseName reads the name of a message: chat, MSG_CHAT, 7, or MSG_CHAT=7 as a dump
// prints it. s may be nil.
func ParseName(word string, s *schema.Schema) (dusk.Name, error) {
	if name, ok := findName(word, s); ok {
		return name, nil
	}
	bare := strings.TrimPrefix(strings.ToLower(word), "msg_")
	return 0, fmt.Errorf("%q is neither a message of the schema nor a number from 0 to 255%s", word, hint(bare, messageNames(s)))
}

func findName(word string, s *schema.Schema) (dusk.Name, bool) {
	number := word[strings.LastIndex(word, "=")+1:]
	if n, err := strconv.ParseUint(number, 10, 8); err == nil {
		return dusk.Name(n), true
	}
	if n, ok := s.Lookup("MSG_" + strings.TrimPrefix(strings.ToUpper(word), "MSG_")); ok && 0 <= n && n <= math.MaxUint8 {
		return dusk.Name(n), true
	}
	i := slices.Index(messageNames(s), word)
	return dusk.Name(i), i >= 0
}

// messageNames returns the name of each message, at its number.
func messageNames(s *schema.Schema) []string {
	names := make([]string, 256)
	for number := range names {
		names[number] = named.NameOf(s, dusk.Name(number), schema.Either)
	}
	return names
}

// hint returns the end of an error that suggests one of names, or "".
func hint(typed string, names []string) string {
	names = slices.DeleteFunc(slices.Clone(names), isNumber)
	if meant := spelling.Closest(typed, names); meant != "" {
		return "; did you mean " + meant + "?"
	}
	return ""
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }
