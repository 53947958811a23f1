package wire

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// JavaScript rounds a JSON number beyond 2^53, so generated structs put 64-bit integers
// in strings. A tag does that for a field, but not for what lies in a slice, a map or an
// entity variant. Nor does package json take a map whose keys are arrays. So such a struct
// is shown to package json as its twin: a type of the same shape and tags, in which those
// integers have types that quote themselves, and those keys are strings of hex digits.

// MarshalJSON is the method of that name of a generated struct.
func MarshalJSON[T any](x *T) ([]byte, error) {
	twin, err := newTwin(x)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	err = encoder.Encode(twin.Interface())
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
	twin, err := newTwin(x)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, twin.Interface()) // which sets what it can, even with an error
	return cmp.Or(err, copyTwin(reflect.ValueOf(x), twin))
}

var twins sync.Map // from a struct's reflect.Type to its twin's

// newTwin returns a pointer to a twin that has x's values.
func newTwin[T any](x *T) (reflect.Value, error) {
	t := reflect.TypeFor[T]()
	twin, ok := twins.Load(t)
	if !ok {
		twin, _ = twins.LoadOrStore(t, twinOfStruct(t))
	}
	p := reflect.New(twin.(reflect.Type))
	return p, copyTwin(p, reflect.ValueOf(x))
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
	case kind == reflect.Map && t.Key().Kind() == reflect.Array:
		return reflect.MapOf(reflect.TypeFor[string](), twinOf(t.Elem()))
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

// copyTwin sets dst to src, where the type of either is the other's twin. A pointer in
// dst is written through, as package json does. Its error is a key that is not hex.
func copyTwin(dst, src reflect.Value) (err error) {
	switch kind := src.Kind(); {
	case dst.Type() == src.Type():
		dst.Set(src)
	case (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && src.IsNil():
		dst.SetZero()
	case kind == reflect.Pointer:
		if dst.IsNil() {
			dst.Set(reflect.New(dst.Type().Elem()))
		}
		return copyTwin(dst.Elem(), src.Elem())
	case kind == reflect.Struct:
		for i := range src.NumField() {
			err = cmp.Or(err, copyTwin(dst.Field(i), src.Field(i)))
		}
	case kind == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), src.Len(), src.Len()))
		for i := range src.Len() {
			err = cmp.Or(err, copyTwin(dst.Index(i), src.Index(i)))
		}
	case kind == reflect.Map:
		dst.Set(reflect.MakeMapWithSize(dst.Type(), src.Len()))
		for srcKey, srcValue := range src.Seq2() {
			key, value := reflect.New(dst.Type().Key()).Elem(), reflect.New(dst.Type().Elem()).Elem()
			if err := cmp.Or(copyTwin(key, srcKey), copyTwin(value, srcValue)); err != nil {
				return err
			}
			dst.SetMapIndex(key, value)
		}
	case kind == reflect.Array:
		key := make([]byte, src.Len())
		reflect.Copy(reflect.ValueOf(key), src)
		dst.SetString(hex.EncodeToString(key))
	case kind == reflect.String:
		key, err := hex.DecodeString(src.String())
		if err != nil || len(key) != dst.Len() {
			return &Error{Offset: -1, Err: cause.ErrSyntax, Detail: fmt.Sprintf("want a key of %d hex digits", 2*dst.Len())}
		}
		copy(dst.Bytes(), key)
	default:
		dst.Set(src.Convert(dst.Type()))
	}
	return err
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
