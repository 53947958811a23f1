package wire

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// JavaScript rounds a JSON number beyond 2^53, so generated structs put 64-bit integers
// in strings. A tag does that for a field, but not for what lies in a slice, a map or an
// entity variant. So such a struct is shown to package json as its twin: a type of the
// same layout and tags, in which those integers have types that quote themselves.

// MarshalJSON is the method of that name of a generated struct.
func MarshalJSON[T any](x *T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	err := encoder.Encode(asTwin(x))
	return bytes.TrimSpace(text.Bytes()), err
}

// UnmarshalJSON is the method of that name of a generated struct. A zero x starts from
// defaults. Any other keeps what the text leaves out, as package json has it.
func UnmarshalJSON[T any](text []byte, x *T, defaults T) error {
	if string(text) == "null" {
		return nil
	}
	if reflect.ValueOf(x).Elem().IsZero() {
		*x = defaults
	}
	return json.Unmarshal(text, asTwin(x))
}

var twins sync.Map // from a struct's reflect.Type to its twin's

func asTwin[T any](x *T) any {
	t := reflect.TypeFor[T]()
	twin, ok := twins.Load(t)
	if !ok {
		twin, _ = twins.LoadOrStore(t, twinOfStruct(t))
	}
	return reflect.NewAt(twin.(reflect.Type), reflect.ValueOf(x).UnsafePointer()).Interface()
}

func twinOfStruct(t reflect.Type) reflect.Type {
	var fields []reflect.StructField
	for f := range t.Fields() {
		if !strings.Contains(f.Tag.Get("json"), ",string") {
			f.Type = twinOf(f.Type)
		}
		fields = append(fields, f)
	}
	return reflect.StructOf(fields)
}

// twinOf leaves a generated struct or enum as it is, since that has methods of its own.
func twinOf(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return reflect.PointerTo(twinOf(t.Elem()))
	case kind == reflect.Slice:
		return reflect.SliceOf(twinOf(t.Elem()))
	case kind == reflect.Map:
		return reflect.MapOf(t.Key(), twinOf(t.Elem()))
	case kind == reflect.Struct && t.NumField() > 0 && t.Field(0).Tag.Get("dusk") == "id": // a dusk.About
		return twinOfStruct(t)
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return t
	case kind == reflect.Int64:
		return reflect.TypeFor[quotedInt64]()
	case kind == reflect.Uint64:
		return reflect.TypeFor[quotedUint64]()
	}
	return t
}

// These write themselves in quotes, and are read with or without them.
type (
	quotedInt64  int64
	quotedUint64 uint64
)

func (v quotedInt64) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(v), 10), nil }

func (v quotedUint64) MarshalText() ([]byte, error) {
	return strconv.AppendUint(nil, uint64(v), 10), nil
}

func (v *quotedInt64) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(bytes.Trim(text, `"`), (*int64)(v))
}

func (v *quotedUint64) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(bytes.Trim(text, `"`), (*uint64)(v))
}
