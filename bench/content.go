package main

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// Each library has types of its own, with the same fields in the same order.
// This file carries content between them, and compares it.

// convert returns the content of each value as a T.
func convert[T, From any](values []From) []T {
	out := make([]T, len(values))
	for i := range out {
		assign(reflect.ValueOf(&out[i]).Elem(), reflect.ValueOf(&values[i]).Elem())
	}
	return out
}

func assign(to, from reflect.Value) {
	switch to.Kind() {
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		assign(to.Elem(), from)
	case reflect.Struct:
		sources := fields(from)
		for i, field := range fields(to) {
			assign(field, sources[i])
		}
	case reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			assign(to.Index(i), from.Index(i))
		}
	case reflect.String:
		to.SetString(from.String())
	case reflect.Uint8: // benc has no signed byte
		to.SetUint(uint64(from.Int()))
	default:
		to.SetInt(from.Int())
	}
}

var keptForNewerPeers = []reflect.Type{reflect.TypeFor[dusk.Unknown](), reflect.TypeFor[packed.Tail]()}

// fields returns those of a struct that hold content. It looks through a struct
// that only wraps another, and takes each element of an array as a field.
func fields(v reflect.Value) []reflect.Value {
	content := make([]reflect.Value, 0, v.NumField())
	for i := range v.NumField() {
		switch f := v.Field(i); {
		case !f.CanInterface() || slices.Contains(keptForNewerPeers, f.Type()):
		case f.Kind() == reflect.Array:
			for _, element := range f.Seq2() {
				content = append(content, element)
			}
		default:
			content = append(content, f)
		}
	}
	if len(content) == 1 && content[0].Kind() == reflect.Struct {
		return fields(content[0])
	}
	return content
}

// sameContent reports the first number or string in which two values differ.
func sameContent(got, want any) error { return compare(reflect.ValueOf(got), reflect.ValueOf(want)) }

func compare(got, want reflect.Value) (err error) {
	got, want = reflect.Indirect(got), reflect.Indirect(want)
	switch got.Kind() {
	case reflect.Invalid:
		return fmt.Errorf("got nothing, want %v", want)
	case reflect.Struct:
		gots, wants := fields(got), fields(want)
		err = same(len(gots), len(wants))
		for i := 0; err == nil && i < len(gots); i++ {
			err = compare(gots[i], wants[i])
		}
	case reflect.Slice:
		err = same(got.Len(), want.Len())
		for i := 0; err == nil && i < got.Len(); i++ {
			err = compare(got.Index(i), want.Index(i))
		}
	case reflect.String:
		err = same(got.String(), want.String())
	case reflect.Uint8:
		err = same(int64(got.Uint()), want.Int())
	default:
		err = same(got.Int(), want.Int())
	}
	return err
}
