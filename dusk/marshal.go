package dusk

import (
	"reflect"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Unknown holds the fields that a struct had no place for, so that they survive
// being decoded and encoded again. Its zero value holds none.
type Unknown = wire.Unknown

// About is a value together with the id of the entity that it is about. It is
// carried as the entity variant of the value's container.
type About[T any] struct {
	ID    int64 `dusk:"id" json:"id,string"`
	Value T     `dusk:"value" json:"value"`
}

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
// If a field's type has a method IsZero() bool, omitzero asks that. It doesn't ask
// a struct that embeds a type with that method, beside other fields or by a
// pointer. A pointer is left out only when it is nil.
//
// Other fields are ignored, but the tagged fields of an embedded struct count as
// the outer one's. A [Marshaler] is what it appends, and a [Message] is itself,
// renamed, or left out if it is missing. Every other type travels as its twin in
// a schema does: see the table of types in docs/schema.md. An array travels as
// its slice does, and a type that is defined from [time.Time] as a time. A type
// that has neither a twin nor tags is the bytes of its [encoding.BinaryMarshaler],
// and without that is [ErrType]. A value that holds itself is [ErrTooDeep].
//
// The width of the numbers in a slice or array is not on the wire. A []int32 that
// is read as a []int64 gives wrong numbers, and no error if their count is even.
// So to change the width, add a field with a new number.
func Marshal(name Name, v any) (Message, error) {
	buf := scratch.Get().(*[]byte)
	b, err := checkMaxSize(appendValue(*buf, name, v))
	if err == nil {
		err = Message{wire: view.String(b)}.fitsBelow(0)
	}
	return copyAndRelease(buf, b, err), err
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
	p, err := planForPointee(value.Type())
	if err != nil {
		return b, wire.In(name, err)
	}
	return p.encode(b, name, value.UnsafePointer(), 0)
}
