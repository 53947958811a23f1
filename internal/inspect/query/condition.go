package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxCondition is the length of the longest condition, in bytes.
const maxCondition = 4 << 10

// A Condition compares the values at a path with a constant, as in info_player.hp<10.
// It holds if any of them does, so never if there is none.
type Condition struct {
	subject subject
	tests   []test // one for each of the subject's types in which the path leads somewhere
}

// A subject is what a path starts at: the entities of a kind, or else the messages of a name.
type subject struct {
	kind *schema.EntityKind
	name dusk.Name
}

type test struct {
	in     *schema.Type // nil for a kind
	path   []step
	passes func(schema.Value) bool
}

func (c Condition) holds(t *schema.Type, v named.Value) bool {
	return slices.ContainsFunc(c.tests, func(test test) bool { return test.in == t && anyAt(v, test.path, test.passes) })
}

// ParseCondition reads PATH OPERATOR CONSTANT, and checks it against the opener's schema.
// No error quotes the constant, which may be a guess at a secret.
func ParseCondition(text string, o *named.Opener) (c Condition, err error) {
	if o.Schema == nil {
		return c, errors.New("a condition needs a schema")
	}
	if len(text) > maxCondition {
		return c, fmt.Errorf("a condition may have %d bytes at most", maxCondition)
	}
	path, operator, constant := cutOperator(text)
	if operator == "" {
		return c, errors.New("want a path, one of = != < <= > >= ~, and a value, as in 'info_player.hp<10'")
	}
	words, err := splitPath(path)
	if err != nil {
		return c, err
	}
	c.subject, err = findSubject(words[0], o.Schema)
	if err != nil {
		return c, err
	}
	// A message may differ by direction. If neither type has the path, the one in
	// which it led further has the more useful error. In a tie, both are given.
	furthest := -1
	for _, t := range c.subject.types(o.Schema) {
		found, failure := follow(c.subject.outline(o, t), words)
		var passes func(schema.Value) bool
		if failure == nil {
			passes, failure = comparison(found, operator, constant)
		}
		if failure == nil {
			c.tests = append(c.tests, test{t, found.path, passes})
		} else if found.progress > furthest {
			furthest = found.progress
			err = failure
		} else if found.progress == furthest && failure.Error() != err.Error() {
			err = fmt.Errorf("from a client, %w\n  from a server, %w", err, failure)
		}
	}
	if len(c.tests) > 0 {
		return c, nil
	}
	if err == nil {
		err = fmt.Errorf("the schema has no message %d", c.subject.name)
	}
	return c, err
}

// operators has each before any that it starts with.
var operators = []string{"==", "!=", "<=", ">=", "=", "<", ">", "~"}

// cutOperator splits text at its first operator. It returns none if there is none.
func cutOperator(text string) (path, operator, constant string) {
	at := strings.IndexAny(text, "=!<>~")
	if at < 0 {
		return "", "", ""
	}
	for _, operator := range operators {
		if constant, ok := strings.CutPrefix(text[at:], operator); ok {
			return strings.TrimSpace(text[:at]), operator, strings.TrimSpace(constant)
		}
	}
	return "", "", ""
}

// findSubject prefers a kind that is spelled just so, then a message, then a kind in any case.
func findSubject(word string, s *schema.Schema) (subject, error) {
	name, isMessage := findName(word, s)
	names := messageNames(s)
	for _, kind := range s.Kinds {
		if kind.Name == word || !isMessage && strings.EqualFold(kind.Name, word) {
			return subject{kind: kind}, nil
		}
		names = append(names, kind.Name)
	}
	if isMessage {
		return subject{name: name}, nil
	}
	if suggestion := hint(word, names); suggestion != "" {
		return subject{}, fmt.Errorf("the schema has no message or kind %q%s", word, suggestion)
	}
	return subject{}, fmt.Errorf("the schema has no message or kind %q; a path starts with one, as in info_player.hp", word)
}

func (s subject) types(in *schema.Schema) (types []*schema.Type) {
	if s.kind != nil {
		return []*schema.Type{nil}
	}
	for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
		t := in.Scope(from).Enter(s.name, dusk.TypeInvalid, false).Want()
		if t != nil && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	return types
}

func (s subject) outline(o *named.Opener, t *schema.Type) named.Value {
	if s.kind != nil {
		return o.KindOutline(s.kind)
	}
	return o.Outline(s.name, t)
}
