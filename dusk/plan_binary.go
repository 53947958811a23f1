package dusk

import (
	"bytes"
	"encoding"
	"maps"
	"reflect"
	"unsafe"

	"github.com/duskmsg/duskmsg/dusk/wire"
)

var (
	binaryMarshaler   = reflect.TypeFor[encoding.BinaryMarshaler]()
	binaryUnmarshaler = reflect.TypeFor[encoding.BinaryUnmarshaler]()
)

func hasBinaryForm(t reflect.Type) bool {
	return hasMethods(t, binaryMarshaler) || hasMethods(t, binaryUnmarshaler)
}

// byKindOrBinary uses t's binary form only if its kind gives it no container, so
// that a type's bytes don't change when it gains a MarshalBinary.
func (pl *planner) byKindOrBinary(t reflect.Type) plan {
	trial := planner{started: maps.Clone(pl.started)} // a refusal leaves half-made plans behind
	p := trial.byKind(t)
	if trial.err == nil {
		return p
	}
	if embedsMethods(t, binaryMarshaler) || embedsMethods(t, binaryUnmarshaler) {
		return pl.refuse("%v takes its binary form from a field that it embeds, which knows nothing of it; tag its fields", t)
	}
	return binaryPlan(t)
}

// binaryPlan carries what MarshalBinary returns as bytes.
func binaryPlan(t reflect.Type) plan {
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, _ int) ([]byte, error) {
			v, ok := reflect.NewAt(t, p).Interface().(encoding.BinaryMarshaler)
			if !ok {
				return b, trail(0).then(name).errorf(ErrType, "%v has UnmarshalBinary but no MarshalBinary", t)
			}
			content, err := v.MarshalBinary()
			if err != nil {
				return b, wire.In(name, err)
			}
			return wire.AppendBytes(b, name, content)
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, _ bool) {
			start := c.Offset()
			content := c.ConsumeBytes()
			v, ok := reflect.NewAt(t, p).Interface().(encoding.BinaryUnmarshaler)
			switch {
			case content == nil: // the cursor has failed
			case !ok:
				c.Fail(start, trail(0).errorf(ErrType, "%v has MarshalBinary but no UnmarshalBinary", t))
			default:
				// The method may write through the old value, or keep or change its argument.
				at(t, p).SetZero()
				c.Check(start, v.UnmarshalBinary(bytes.Clone(content)))
			}
		},
	}
}

// hasMethods reports whether a t, or a pointer to one, has the methods of an interface.
func hasMethods(t, methods reflect.Type) bool { return reflect.PointerTo(t).Implements(methods) }

// embedsMethods reports whether t may have these methods from an embedded field that
// can't stand for all of t, because it has neighbours or may be nil.
func embedsMethods(t, methods reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if f.Anonymous && (hasMethods(f.Type, methods) || f.Type.Implements(methods)) {
			mayBeNil := f.Type.Kind() == reflect.Pointer || f.Type.Kind() == reflect.Interface
			return t.NumField() > 1 || mayBeNil || embedsMethods(f.Type, methods)
		}
	}
	return false
}
