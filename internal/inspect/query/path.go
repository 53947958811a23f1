package query

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// ErrSecret is the cause of the error for a path to a hidden value.
var ErrSecret = errors.New("secret")

// A step leads from a value to one of its members, or to all of them.
type step struct {
	all   bool
	key   string // in an object or a map
	index int    // in an array
}

// anyAt reports whether a scalar at the end of a path passes.
func anyAt(v named.Value, path []step, passes func(schema.Value) bool) bool {
	if len(path) == 0 {
		return v.Form == named.Scalar && passes(v.Value)
	}
	if v.Members == nil {
		return false
	}
	next := path[0]
	index := 0
	for key, member := range v.Members {
		if next.all {
			if anyAt(member, path[1:], passes) {
				return true
			}
		} else if key == next.key && (v.Form != named.Array || index == next.index) {
			return anyAt(member, path[1:], passes)
		}
		index++
	}
	return false
}

// indexesToDots lets a path be written as in most languages: items[0], or items[] for all.
var indexesToDots = strings.NewReplacer("[]", ".*", "[", ".", "]", "")

func splitPath(path string) ([]string, error) {
	words := strings.Split(indexesToDots.Replace(path), ".")
	if slices.Contains(words, "") {
		return nil, errors.New("want a path of names with dots between them, as in info_player.hp")
	}
	return words, nil
}

// A place is where the words of a path have led, in an outline.
type place struct {
	named.Value
	name     string // the words so far
	path     []step
	progress int  // ranks the errors of several tries
	plural   bool // the path leads to any number of values
}

// follow turns the words after the first into steps, which lead to a scalar. The words may
// leave out the "value" of a wrapper, and the index of an array, which then means all.
func follow(outline named.Value, words []string) (place, error) {
	p := place{Value: outline, name: words[0]}
	for words = words[1:]; len(words) > 0 || p.Form != named.Scalar; {
		word := ""
		if len(words) > 0 {
			word = words[0]
		}
		used, err := p.enter(word)
		if err != nil {
			return p, err
		}
		if used {
			p.name += "." + word
			p.progress += 2
			words = words[1:]
		}
	}
	return p, nil
}

// enter takes one step toward word, which is empty at the end of the path. It reports
// whether that used the word up.
func (p *place) enter(word string) (used bool, err error) {
	switch p.Form {
	case named.Hidden:
		p.progress++
		return false, fmt.Errorf("%s is %w", p.name, ErrSecret)
	case named.Nested:
		return false, fmt.Errorf("%s carries messages, which are found by their own names: leave it out of the path", p.name)
	case named.Object, named.Wrapper:
		return p.enterField(word)
	case named.Array, named.Map:
		return p.enterCollection(word), nil
	}
	return false, fmt.Errorf("%s has no fields", p.name)
}

func (p *place) enterField(word string) (used bool, err error) {
	fields := map[string]named.Value{}
	var names []string
	for name, field := range p.Members {
		fields[name] = field
		names = append(names, name)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) }); i >= 0 && !slices.Contains(names, word) {
		word = names[i]
	}
	field, used := fields[word]
	if p.Form == named.Wrapper && (!used || word != "value" && hasField(fields["value"], word)) {
		p.take(step{key: "value"}, fields["value"]) // a field's own name wins over "id" or "kind"
		return false, nil
	}
	if used {
		p.take(step{key: word}, field)
		return true, nil
	}
	if suggestion := hint(word, names); suggestion != "" {
		p.progress++
		return false, fmt.Errorf("%s has no field %q%s", p.name, word, suggestion)
	}
	switch {
	case len(names) == 0:
		return false, fmt.Errorf("%s has nothing to compare", p.name)
	case word == "":
		return false, fmt.Errorf("%s has fields, so name one: %s", p.name, strings.Join(names, ", "))
	}
	return false, fmt.Errorf("%s has no field %q; it has %s", p.name, word, strings.Join(names, ", "))
}

func hasField(v named.Value, name string) bool {
	if v.Form == named.Object {
		for key := range v.Members {
			if key == name {
				return true
			}
		}
	}
	return false
}

func (p *place) enterCollection(word string) (used bool) {
	var element named.Value
	for _, only := range p.Members {
		element = only
	}
	next := step{all: true}
	if p.Form == named.Map {
		if key, ok := keyOf(p.Type, word); ok && word != "" && word != "*" {
			next = step{key: key}
		}
	} else if index, err := strconv.Atoi(word); err == nil && index >= 0 {
		next = step{index: index}
	}
	p.plural = p.plural || next.all
	p.take(next, element)
	return !next.all || word == "*"
}

func (p *place) take(next step, to named.Value) {
	p.path = append(p.path, next)
	p.Value = to
}

// keyOf returns the key that word stands for in a map or an indexed list, if it can be one.
func keyOf(t *schema.Type, word string) (key string, ok bool) {
	if t.Kind == schema.KindIndexed {
		if value := enumValue(t.Enum, word); value != nil {
			return strconv.FormatInt(value.Number, 10), true
		}
		return word, isNumber(word)
	}
	if value := enumValue(t.Key.Enum, word); value != nil {
		return value.Name, true
	}
	return word, !t.Key.Kind.IsInteger() || isNumber(strings.TrimPrefix(word, "-"))
}

// enumValue finds a value by its name, constant or number. e may be nil.
func enumValue(e *schema.Enum, word string) *schema.EnumValue {
	if e == nil {
		return nil
	}
	for _, value := range e.Values {
		if strings.EqualFold(value.Name, word) || value.Symbol == word || strconv.FormatInt(value.Number, 10) == word {
			return value
		}
	}
	return nil
}
