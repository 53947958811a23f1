package dusk

import (
	"reflect"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/dusk/wire"
)

// A Marshaler encodes itself. AppendDusk appends exactly one message, of this name.
type Marshaler interface {
	AppendDusk(b []byte, name Name) ([]byte, error)
}

// An Unmarshaler decodes itself from a valid message, and replaces all that it held.
//
// If it also has a method MergeDusk of the same signature, [Merge] calls that.
type Unmarshaler interface {
	UnmarshalDusk(Message) error
}

type merger interface {
	MergeDusk(Message) error
}

// Unknown holds the fields that a struct had no place for, so that they survive
// being decoded and encoded again. Its zero value holds none.
type Unknown = wire.Unknown

// About is a value together with the id of the entity that it is about. It is
// carried as the entity variant of the value's container.
type About[T any] struct {
	ID    int64 `dusk:"id" json:"id,string"`
	Value T     `dusk:"value" json:"value"`
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Marshal returns v as a message of this name. With an error, the Message is
// invalid and holds that error.
//
// A struct is a list of its tagged fields, in their order. The tags are
//
//	`dusk:"3"`             the field named 3; a nil pointer is left out
//	`dusk:"3,omitempty"`   left out when it is zero or has no elements
//	`dusk:"3,omitzero"`    left out when it is zero, so a nil slice differs from an empty one
//	`dusk:"3,oneof=prize"` as omitzero, and only one field of that oneof may be there
//	`dusk:"id"`            an int64 that makes the message an entity variant
//	`dusk:"value"`         the struct is this field alone, and its id if it has one
//	`dusk:"unknown"`       an [Unknown], which keeps the fields that have no other place
//
// Other fields are ignored, but the tagged fields of an embedded struct count as
// the outer one's. A [Marshaler] is what it appends, and a [Message] is itself,
// renamed, or left out if it is missing. Every other type travels as its twin in
// a schema does: see the table of types in docs/schema.md. A type that isn't there
// is [ErrType], and a value that holds itself is [ErrTooDeep].
func Marshal(name Name, v any) (Message, error) {
	buf := scratch.Get().(*[]byte)
	b, err := withinFormat(appendValue((*buf)[:0], name, v))
	var m Message
	if err == nil {
		m = Message{wire: string(b)}
		err = m.fitsBelow(0)
	}
	if cap(b) <= keepBuffer {
		*buf = b
		scratch.Put(buf)
	}
	if err != nil {
		return Invalid(err), err
	}
	return m, nil
}

func appendValue(b []byte, name Name, v any) ([]byte, error) {
	value := reflect.ValueOf(v)
	switch isPointer := value.Kind() == reflect.Pointer; {
	case v == nil || isPointer && value.IsNil():
		return b, trail(0).then(name).errorf(ErrMissing, "the value is nil")
	case !isPointer:
		value = reflect.New(value.Type())
		value.Elem().Set(reflect.ValueOf(v))
	}
	p, err := planBehind(value.Type())
	if err != nil {
		return b, wire.In(name, err)
	}
	return p.encode(b, name, value.UnsafePointer(), 0)
}

// Unmarshal zeroes what v points to, and sets it from m. It takes the types that
// [Marshal] does. An absent field stays zero, and an unknown one is skipped or
// kept. Where a name repeats, the first wins. An integer comes from any integer
// container whose value fits. After an error, v may be partly set.
//
// Strings share the memory of a message of up to 4 KiB. Everything else is a copy.
func Unmarshal(m Message, v any) error { return decodeValue(m, v, false) }

// Merge is [Unmarshal] without the zeroing: an absent field keeps its value, in
// nested structs too. A slice or map that is present is replaced whole.
//
// Merge writes through no pointer, slice or map inside v. So to apply all of a
// message or none of it, merge into a copy of the struct.
func Merge(m Message, v any) error { return decodeValue(m, v, true) }

func decodeValue(m Message, v any, merge bool) error {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return trail(0).errorf(ErrType, "want a pointer to decode into, found %T or nil", v)
	}
	p, err := planBehind(target.Type())
	if err != nil {
		return err
	}
	if !merge {
		target.Elem().SetZero()
	}
	if err := m.Err(); err != nil {
		return err
	}
	c := cursors.Get().(*wire.Cursor)
	c.ResetString(m.wire)
	p.decode(c, target.UnsafePointer(), merge)
	err = c.Close()
	c.ResetString("")
	cursors.Put(c)
	if err != nil {
		e := *errorOf(err)
		e.Path = slices.Concat(m.trail.errorf(nil, "").Path, e.Path)
		return &e
	}
	return nil
}

// A cursor that is passed to a plan's functions can't stay on the stack.
var cursors = sync.Pool{New: func() any { return new(wire.Cursor) }}
