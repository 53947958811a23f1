package dusk

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/duskmsg/duskmsg/dusk/wire"
)

// An Unmarshaler decodes itself from a valid message, and replaces all that it held.
//
// If it also has a method MergeDusk of the same signature, [Merge] calls that.
type Unmarshaler interface {
	UnmarshalDusk(Message) error
}

type merger interface {
	MergeDusk(Message) error
}

// Unmarshal zeroes what v points to, and sets it from m. It takes the types that
// [Marshal] does. An absent field stays zero, and an unknown one is skipped or
// kept. Where a name repeats, the first wins. An integer comes from any integer
// container whose value fits, but the numbers of a slice or array must have the
// width that they were written with, which can't be checked. An array takes only
// its own length. After an error, v may be partly set.
//
// Strings share the memory of a message of up to 4 KiB. Everything else is a copy.
func Unmarshal(m Message, v any) error { return decodeValue(m, v, false) }

// Merge is [Unmarshal] without the zeroing: an absent field keeps its value, in
// nested structs too. A slice, array or map that is present is replaced whole.
//
// Merge writes through no pointer, slice or map inside v. So to apply all of a
// message or none of it, merge into a copy of the struct.
func Merge(m Message, v any) error { return decodeValue(m, v, true) }

// UnmarshalBytes is [Parse] and [Unmarshal] in a single pass, with the same
// results and errors. v gets copies, so b may be reused. In a message of up to
// 4 KiB, its strings share one allocation.
func UnmarshalBytes(b []byte, v any) error {
	target, p, err := planForTarget(v)
	if err != nil {
		return err
	}
	target.Elem().SetZero()
	var c wire.Cursor
	c.Reset(b)
	err = p.decodeAll(&c, target.UnsafePointer(), false)
	if err != nil && !isMessage(b) {
		target.Elem().SetZero() // nothing is kept of what turned out to be no message
	}
	return err
}

func decodeValue(m Message, v any, merge bool) error {
	target, p, err := planForTarget(v)
	if err != nil {
		return err
	}
	if !merge {
		target.Elem().SetZero()
	}
	if err := m.Err(); err != nil {
		return err
	}
	var c wire.Cursor
	c.ResetString(m.wire)
	if err := p.decodeAll(&c, target.UnsafePointer(), merge); err != nil {
		e := *errorOf(err)
		e.Path = slices.Concat(m.trail.errorf(nil, "").Path, e.Path)
		return &e
	}
	return nil
}

// planForTarget returns v, which must be a pointer, and the plan of what it points to.
func planForTarget(v any) (reflect.Value, *plan, error) {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return target, nil, trail(0).errorf(ErrType, "want a pointer to decode into, found %T or nil", v)
	}
	p, err := planForPointee(target.Type())
	return target, p, err
}

// decodeAll reads the whole of c's input into target.
func (p *plan) decodeAll(c *wire.Cursor, target unsafe.Pointer, merge bool) error {
	if p.flat != nil && p.flat.decode(c, target) {
		return c.Close()
	}
	pooled := cursors.Get().(*wire.Cursor)
	*pooled = *c
	p.decode(pooled, target, merge)
	err := pooled.Close()
	*pooled = wire.Cursor{}
	cursors.Put(pooled)
	return err
}

// cursors spares an allocation: a cursor that is passed to a plan's functions escapes to the heap.
var cursors = sync.Pool{New: func() any { return new(wire.Cursor) }}
