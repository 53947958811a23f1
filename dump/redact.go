package dump

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/dusk/wire"
)

// maxRedacted is how many values Redact visits in one attribute. It ends a cycle.
const maxRedacted = 10_000

// Redact is a function for [slog.HandlerOptions.ReplaceAttr] that hides secrets at
// any depth. A Message or a generated struct hides its own with a LogValue method,
// but slog calls that only on an attribute's value, and not on what is inside it.
//
// Redact replaces each [slog.LogValuer] or [slog.Value] inside a slice, array, map,
// pointer or struct with its log value. A struct that may hold one is logged by its
// Error, Format or String method, or else as a map of its exported fields, named or
// left out by their json tags. It is hidden whole if it has only a marshaling method
// of its own, and so is an attribute with more than 10,000 values to examine. Any
// other attribute is left as it is.
func Redact(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() != slog.KindAny {
		return a
	}
	if _, ok := a.Value.Any().(error); ok && !marshalsItself(a.Value.Any()) {
		return a // a handler logs only its text
	}
	var r redactor
	safe, changed := r.value(reflect.ValueOf(a.Value.Any()))
	if r.exhausted() {
		return slog.String(a.Key, hiddenMark)
	}
	if changed {
		return slog.Any(a.Key, safe)
	}
	return a
}

// A redactor makes a copy of a value that is safe to log. Each of its methods returns
// the copy, and whether the original has to be replaced by it.
//
// It follows only the fields that package json would, since a lock may guard the
// others. Those it judges by their types.
type redactor struct{ visited int }

// exhausted reports whether the attribute is too large, so that no copy will be used.
func (r *redactor) exhausted() bool { return r.visited > maxRedacted }

func (r *redactor) value(v reflect.Value) (safe any, changed bool) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	r.visited++
	if !v.IsValid() || r.exhausted() {
		return nil, false
	}
	original := v.Interface()
	if v.CanAddr() && !marshalsItself(original) && marshalsItself(v.Addr().Interface()) {
		original = v.Addr().Interface() // a copy would lose the method
	}
	if !mayHoldSecret(v.Type()) || v.Kind() == reflect.Pointer && v.IsNil() {
		return original, false
	}
	// The String methods of slog's own types print a LogValuer without resolving it.
	switch original := original.(type) {
	case slog.LogValuer, slog.Value:
		return r.logValue(slog.AnyValue(original)), true
	case slog.Attr:
		return r.logValue(slog.GroupValue(original)), true
	case *slog.Value, *slog.Attr:
		return r.value(v.Elem())
	case error, fmt.Formatter, fmt.Stringer:
		return fmt.Sprintf("%+v", original), true
	}

	switch v.Kind() {
	case reflect.Pointer:
		if v.Elem().Kind() == reflect.Struct {
			safe, changed = r.fields(v.Elem()) // value would copy the guarded fields too
		} else {
			safe, changed = r.value(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		safe, changed = r.elements(v)
	case reflect.Map:
		safe, changed = r.entries(v)
	case reflect.Struct:
		safe, changed = r.fields(v)
	}
	if !changed {
		return original, false
	}
	if marshalsItself(original) {
		return hiddenMark, true // the copy could show what its method leaves out
	}
	return safe, true
}

func marshalsItself(value any) bool {
	switch value.(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return true
	}
	return false
}

func (r *redactor) logValue(v slog.Value) any {
	v = v.Resolve()
	if v.Kind() != slog.KindGroup {
		safe, _ := r.value(reflect.ValueOf(v.Any()))
		return safe
	}
	group := map[string]any{}
	for _, a := range v.Group() {
		r.visited++
		if r.exhausted() {
			break
		}
		group[a.Key] = r.logValue(a.Value)
	}
	return group
}

func (r *redactor) elements(v reflect.Value) (safe []any, changed bool) {
	for i := range v.Len() {
		element, replaced := r.value(v.Index(i))
		if r.exhausted() {
			break
		}
		safe = append(safe, element)
		changed = changed || replaced
	}
	return safe, changed
}

func (r *redactor) entries(v reflect.Value) (safe map[string]any, changed bool) {
	safe = map[string]any{}
	for k, element := range v.Seq2() {
		key, keyReplaced := r.value(k)
		value, valueReplaced := r.value(element)
		if r.exhausted() {
			break
		}
		safe[fmt.Sprint(key)] = value
		changed = changed || keyReplaced || valueReplaced
	}
	return safe, changed
}

func (r *redactor) fields(v reflect.Value) (safe map[string]any, changed bool) {
	safe = map[string]any{}
	for field, content := range v.Fields() {
		tag := field.Tag.Get("json")
		switch {
		case !field.IsExported(): // fmt prints it without calling its methods
			changed = changed || mayHoldSecret(field.Type)
		case tag == "-":
			changed = changed || mayHoldSecret(field.Type) && !isUnknownData(field.Type)
		default:
			name, _, _ := strings.Cut(tag, ",")
			value, replaced := r.value(content)
			safe[cmp.Or(name, field.Name)] = value
			changed = changed || replaced
		}
	}
	return safe, changed
}

// isUnknownData reports whether t is where generated code keeps what its schema
// doesn't know. Both types print only their size.
func isUnknownData(t reflect.Type) bool {
	return t == reflect.TypeFor[wire.Unknown]() || t == reflect.TypeFor[packed.Tail]()
}

var secretHolders sync.Map // from reflect.Type to the result of mayHoldSecret

// mayHoldSecret reports whether a value of type t can be, or lead to, one that has
// something to hide.
func mayHoldSecret(t reflect.Type) bool {
	holds, ok := secretHolders.Load(t)
	if !ok {
		holds = leadsToSecret(t, map[reflect.Type]bool{})
		secretHolders.Store(t, holds)
	}
	return holds.(bool)
}

func leadsToSecret(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if t.Kind() == reflect.Interface || t.Implements(reflect.TypeFor[slog.LogValuer]()) || isUnknownData(t) {
		return true
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return leadsToSecret(t.Elem(), seen)
	case reflect.Map:
		return leadsToSecret(t.Key(), seen) || leadsToSecret(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if leadsToSecret(field.Type, seen) {
				return true
			}
		}
	}
	return false
}
