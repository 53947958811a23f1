package dusk

import (
	"math"
	"reflect"
	"unsafe"
)

// Or returns m's value as a T, or fallback if m is missing. With any other
// error it returns fallback too, so that
//
//	hp, err = dusk.Or(m.Get(FIELD_INFO_HP), hp)
//
// changes hp only for a good value. An integer of any size, or a bool as 0 or
// 1, comes from any integer container whose value fits; a uint64 is a long's bits.
// A float32 comes from a float, and a float64, such as the constant 1.5, from a double.
func Or[T ~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
	~float32 | ~float64 | ~string | ~[]string | ~[]byte](m Message, fallback T) (T, error) {
	if m.missing() {
		return fallback, nil
	}
	// A type switch can't see through a named type; its kind does.
	var v T
	if err := m.store(unsafe.Pointer(&v), reflect.TypeFor[T]()); err != nil {
		return fallback, err
	}
	return v, nil
}

// store sets *p, whose type t is one that [Or] takes, to m's value.
func (m Message) store(p unsafe.Pointer, t reflect.Type) (err error) {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		*(*string)(p), err = m.Text()
	case kind == reflect.Float32:
		*(*float32)(p), err = m.Float()
	case kind == reflect.Float64:
		*(*float64)(p), err = m.Double()
	case kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		*(*[]string)(p), err = m.Strings()
	case kind == reflect.Slice:
		*(*[]byte)(p), err = m.Bytes()
	default:
		lo, hi := integerRange(t)
		if kind == reflect.Uint64 && m.Type() == TypeLong {
			lo = math.MinInt64
		}
		var v int64
		v, err = m.integer(lo, hi)
		storeInteger(p, t.Size(), v)
	}
	return err
}

// integerRange returns the values of an integer or bool type, as far as an
// int64 holds them.
func integerRange(t reflect.Type) (lo, hi int64) {
	unused := 64 - 8*t.Size()
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return 0, 1
	case reflect.Int <= kind && kind <= reflect.Int64:
		return math.MinInt64 >> unused, math.MaxInt64 >> unused
	}
	return 0, int64(min(uint64(math.MaxUint64)>>unused, math.MaxInt64))
}

func storeInteger(p unsafe.Pointer, size uintptr, v int64) {
	switch size {
	case 1:
		*(*int8)(p) = int8(v)
	case 2:
		*(*int16)(p) = int16(v)
	case 4:
		*(*int32)(p) = int32(v)
	default:
		*(*int64)(p) = v
	}
}
