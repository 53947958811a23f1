package exchange

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
)

// difference compares two values whose types may be of different versions, and describes
// the first part that both have and that means something else in each. The fields of a
// list are matched by their numbers, and those of other structs by their places.
func difference(a, b any) error { return leeway{}.difference(a, b) }

// A leeway is how the second of two values may differ from the first.
type leeway struct {
	fillsIn bool // it came back from a version in which an absent field is not optional
	rounds  bool // it was packed, and a zero or a default need not be one of a float's steps
}

func (l leeway) difference(a, b any) error { return l.compare(reflect.ValueOf(a), reflect.ValueOf(b)) }

// largestStep is that of any random schema.
const largestStep = 0.5

func (l leeway) compare(a, b reflect.Value) error {
	bothOptional := a.Kind() == reflect.Pointer && b.Kind() == reflect.Pointer
	if bothOptional && a.IsNil() != b.IsNil() && !(l.fillsIn && a.IsNil()) {
		return fmt.Errorf("%v is absent on one side only", a.Type())
	}
	a, b = reflect.Indirect(a), reflect.Indirect(b)
	if !a.IsValid() || !b.IsValid() {
		return nil // one version lacks it, or has it as optional and absent
	}
	if l.rounds && a.CanFloat() && math.Abs(a.Float()-b.Float()) <= largestStep/2 {
		return nil
	}
	if l.rounds && a.Type() == reflect.TypeFor[dusk.Quat]() && a.IsZero() {
		return nil // it is packed as no rotation
	}
	if singleValue(a) != singleValue(b) {
		return fmt.Errorf("%v against %v", a, b)
	}
	if singleValue(a) != "" {
		return nil
	}
	partsA, partsB := parts(a), parts(b)
	if a.Kind() != reflect.Struct && !slices.Equal(slices.Sorted(maps.Keys(partsA)), slices.Sorted(maps.Keys(partsB))) {
		return fmt.Errorf("%v against %v", a, b)
	}
	for key, part := range partsA {
		if err := l.compare(part, partsB[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// singleValue spells a value in a way that doesn't depend on its width. It returns "" for
// one that has parts.
func singleValue(v reflect.Value) string {
	switch v := v.Interface().(type) {
	case time.Time:
		return v.UTC().String()
	case time.Duration:
		return v.String()
	case dusk.Message:
		return strconv.Quote(v.Wire())
	case bool:
		return map[bool]string{false: "0", true: "1"}[v]
	}
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'e', -1, 64)
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String())
	}
	return ""
}

func parts(v reflect.Value) map[string]reflect.Value {
	all := map[string]reflect.Value{}
	switch v.Kind() {
	case reflect.Map:
		for key, value := range v.Seq2() {
			name := singleValue(key)
			if key.Kind() == reflect.Array {
				name = fmt.Sprint(key)
			}
			all[name] = value
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			all[strconv.Itoa(i)] = v.Index(i)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("dusk"), ",")
			if field.Tag.Get("json") != "-" { // which is on what keeps the unknown
				all[cmp.Or(name, fmt.Sprint("place ", field.Index))] = value
			}
		}
	}
	return all
}
