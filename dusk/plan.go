package dusk

import (
	"cmp"
	"math"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

// A plan encodes and decodes the values of one Go type, given their address.
// Reflection is done once, in making it.
type plan struct {
	encode func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error)
	decode func(c *wire.Cursor, p unsafe.Pointer, merge bool)
	flat   *flatPlan // to try before decode, if the type has one
}

var plans sync.Map // from reflect.Type to *plan

// recentPlans is a cache in front of plans, where a lookup would take a tenth of
// the time of a whole Marshal.
var recentPlans [64]atomic.Pointer[recentPlan]

type recentPlan struct {
	pointer reflect.Type
	*plan
}

// planForPointee returns the plan of what a pointer type points to.
func planForPointee(pointer reflect.Type) (*plan, error) {
	slot := &recentPlans[reflect.ValueOf(pointer).Pointer()/32%uintptr(len(recentPlans))]
	if recent := slot.Load(); recent != nil && recent.pointer == pointer {
		return recent.plan, nil
	}
	p, err := planFor(pointer.Elem())
	if err == nil && slot.Load() == nil { // never replaced: two types that share a slot would allocate on every call
		slot.Store(&recentPlan{pointer, p})
	}
	return p, err
}

func planFor(t reflect.Type) (*plan, error) {
	if p, ok := plans.Load(t); ok {
		return p.(*plan), nil
	}
	pl := planner{started: map[reflect.Type]*plan{}}
	p := pl.plan(t)
	if pl.err != nil {
		return nil, pl.err
	}
	plans.Store(t, p)
	return p, nil
}

// A planner makes the plans of a type and of those inside it. Its first error sticks.
type planner struct {
	started map[reflect.Type]*plan // so that a recursive type refers to its own plan
	path    Path
	err     *Error
}

func (pl *planner) refuse(format string, args ...any) plan {
	if pl.err == nil {
		pl.err = trail(0).errorf(ErrType, format, args...)
		pl.err.Path = append(Path(nil), pl.path...)
	}
	return plan{}
}

func (pl *planner) plan(t reflect.Type) *plan {
	p := pl.started[t]
	if p == nil {
		p = new(plan)
		pl.started[t] = p
		*p = pl.choose(t)
	}
	return p
}

func (pl *planner) choose(t reflect.Type) plan {
	if p, ok := containerPlans[t]; ok {
		return p
	}
	switch {
	case encodesItself(t):
		return pl.marshalerPlan(t)
	case isTime(t):
		return containerPlans[timeType]
	case hasBinaryForm(t) && !hasTags(t): // a mistake in a tag is reported, not passed over
		return pl.byKindOrBinary(t)
	}
	return pl.byKind(t)
}

func (pl *planner) byKind(t reflect.Type) plan {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return infallible(wire.AppendBool, (*wire.Cursor).ConsumeBool)
	case isInteger(kind):
		return integerPlan(t)
	case kind == reflect.Float32:
		return infallible(wire.AppendFloat, (*wire.Cursor).ConsumeFloat)
	case kind == reflect.Float64:
		return infallible(wire.AppendDouble, (*wire.Cursor).ConsumeDouble)
	case kind == reflect.String:
		return direct(wire.AppendString, (*wire.Cursor).ConsumeString)
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return fixedPlan(t.Len())
	case kind == reflect.Array:
		return pl.array(t)
	case kind == reflect.Slice:
		return pl.slice(t)
	case kind == reflect.Map:
		return pl.mapping(t)
	case kind == reflect.Struct:
		return pl.structure(t)
	case kind == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return pl.pointer(t)
	}
	return pl.refuse("%v has no container", t)
}

var containerPlans = map[reflect.Type]plan{
	timeType:                   direct(wire.AppendTime, (*wire.Cursor).ConsumeTime),
	reflect.TypeFor[Entity]():  direct(wire.AppendEntityUpdate, (*wire.Cursor).ConsumeEntityUpdate),
	reflect.TypeFor[TileMap](): direct(wire.AppendMap, func(c *wire.Cursor) TileMap { return c.ConsumeMap(nil) }),
	reflect.TypeFor[Message](): direct(appendRenamed, func(c *wire.Cursor) Message { return Message{wire: c.ConsumeWire()} }),
	reflect.TypeFor[Vec2]():    infallible(appendVec2, consumeVec2),
	reflect.TypeFor[Vec3]():    infallible(appendVec3, consumeVec3),
	reflect.TypeFor[Quat]():    infallible(appendQuat, consumeQuat),
}

var timeType = reflect.TypeFor[time.Time]()

// isTime reports whether t is defined from [time.Time], or only embeds such a type.
// Either way it has the same memory layout.
func isTime(t reflect.Type) bool {
	if t.Kind() == reflect.Struct && t.NumField() == 1 {
		f := t.Field(0)
		_, tagged := f.Tag.Lookup("dusk")
		return f.Anonymous && !tagged && isTime(f.Type)
	}
	return t.ConvertibleTo(timeType)
}

// direct returns the plan of a type that has the memory layout of T.
func direct[T any](encode func([]byte, Name, T) ([]byte, error), decode func(*wire.Cursor) T) plan {
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, _ int) ([]byte, error) { return encode(b, name, *(*T)(p)) },
		decode: func(c *wire.Cursor, p unsafe.Pointer, _ bool) { *(*T)(p) = decode(c) },
	}
}

func infallible[T any](encode func([]byte, Name, T) []byte, decode func(*wire.Cursor) T) plan {
	return direct(func(b []byte, name Name, v T) ([]byte, error) { return encode(b, name, v), nil }, decode)
}

func appendRenamed(b []byte, name Name, m Message) ([]byte, error) {
	if err := m.Err(); err != nil {
		return b, wire.In(name, err)
	}
	return append(append(b, m.wire[0], byte(name)), m.wire[scan.HeaderSize:]...), nil
}

func isInteger(kind reflect.Kind) bool { return reflect.Int <= kind && kind <= reflect.Uint64 }

func integerPlan(t reflect.Type) plan {
	switch t.Kind() {
	case reflect.Int8:
		return widened[int8](t, wire.AppendByte)
	case reflect.Int16:
		return widened[int16](t, wire.AppendShort)
	case reflect.Int32:
		return widened[int32](t, wire.AppendInt)
	case reflect.Int64:
		return widened[int64](t, wire.AppendLong)
	case reflect.Int:
		return widened[int](t, wire.AppendLong)
	case reflect.Uint8:
		return widened[uint8](t, wire.AppendShort)
	case reflect.Uint16:
		return widened[uint16](t, wire.AppendInt)
	case reflect.Uint32:
		return widened[uint32](t, wire.AppendLong)
	case reflect.Uint:
		p := widened[uint](t, wire.AppendLong)
		p.encode = func(b []byte, name Name, p unsafe.Pointer, _ int) ([]byte, error) {
			v := uint64(*(*uint)(p))
			return wire.AppendLong(b, name, int64(v)), wire.CheckRange(name, v, 0, math.MaxInt64)
		}
		return p
	}
	return infallible(wire.AppendLong, func(c *wire.Cursor) int64 { return int64(c.ConsumeUlong()) })
}

// widened returns the plan of an integer like T that travels in a container like W.
func widened[T int | uint | wire.Number, W wire.Number](t reflect.Type, encode func([]byte, Name, W) []byte) plan {
	lo, hi := integerRange(t)
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, _ int) ([]byte, error) {
			return encode(b, name, W(*(*T)(p))), nil
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, _ bool) { *(*T)(p) = T(c.ConsumeInteger(lo, hi)) },
	}
}

func fixedPlan(size int) plan {
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, _ int) ([]byte, error) {
			return wire.AppendBytes(b, name, unsafe.Slice((*byte)(p), size))
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, _ bool) { c.ConsumeFixed(unsafe.Slice((*byte)(p), size)) },
	}
}

func (pl *planner) pointer(t reflect.Type) plan {
	target := t.Elem()
	inner := pl.plan(target)
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, depth int) ([]byte, error) {
			if p = *(*unsafe.Pointer)(p); p == nil {
				return b, trail(0).then(name).errorf(ErrMissing, "only the field of a struct can be a nil pointer")
			}
			return inner.encode(b, name, p, depth)
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, merge bool) {
			fresh := reflect.New(target)
			old := *(*unsafe.Pointer)(p)
			merge = merge && old != nil
			if merge {
				fresh.Elem().Set(at(target, old))
			}
			inner.decode(c, fresh.UnsafePointer(), merge)
			*(*unsafe.Pointer)(p) = fresh.UnsafePointer()
		},
	}
}

// at returns the t at p.
func at(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[Marshaler]()) || t.Implements(reflect.TypeFor[Unmarshaler]())
}

// marshalerPlan returns the plan of a Marshaler or Unmarshaler.
func (pl *planner) marshalerPlan(t reflect.Type) plan {
	if t.Kind() == reflect.Struct {
		var embedded reflect.Type
		tagged := false
		for f := range t.Fields() {
			if f.Anonymous && (encodesItself(f.Type) || f.Type.Kind() == reflect.Pointer && encodesItself(f.Type.Elem())) {
				embedded = f.Type
			}
			tagged = tagged || cmp.Or(f.Tag.Get("dusk"), "-") != "-"
		}
		if embedded != nil && (tagged || embedded.Kind() == reflect.Pointer) {
			return pl.refuse("%v takes the methods of the %v that it embeds, and they know nothing of it; give that field a name", t, embedded)
		}
	}
	return plan{
		encode: func(b []byte, name Name, p unsafe.Pointer, _ int) ([]byte, error) {
			v, ok := reflect.NewAt(t, p).Interface().(Marshaler)
			if !ok {
				return b, trail(0).then(name).errorf(ErrType, "%v has UnmarshalDusk but no AppendDusk", t)
			}
			out, err := v.AppendDusk(b, name)
			if err != nil {
				return b, namedError(name, err)
			}
			if err := checkAppended(out[min(len(b), len(out)):], name, v); err != nil {
				return b, err
			}
			return out, nil
		},
		decode: func(c *wire.Cursor, p unsafe.Pointer, merge bool) {
			ConsumeField(c, func(m Message) error { return callUnmarshaler(m, reflect.NewAt(t, p).Interface(), merge) })
		},
	}
}

func callUnmarshaler(m Message, v any, merge bool) error {
	if v, ok := v.(merger); ok && merge {
		return v.MergeDusk(m)
	}
	if v, ok := v.(Unmarshaler); ok {
		return v.UnmarshalDusk(m)
	}
	return m.errorf(ErrType, "%T has AppendDusk but no UnmarshalDusk", v)
}
