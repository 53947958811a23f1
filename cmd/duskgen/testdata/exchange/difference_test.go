package exchange

import (
	"cmp"
	"fmt"
	"maps"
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
func difference(a, b any) error { return compare(reflect.ValueOf(a), reflect.ValueOf(b), false) }

// loss is difference for a value that another version has sent back. That one fills in an
// absent field, if it doesn't have it as optional.
func loss(sent, returned any) error {
	return compare(reflect.ValueOf(sent), reflect.ValueOf(returned), true)
}

func compare(a, b reflect.Value, mayFillIn bool) error {
	bothOptional := a.Kind() == reflect.Pointer && b.Kind() == reflect.Pointer
	if bothOptional && a.IsNil() != b.IsNil() && !(mayFillIn && a.IsNil()) {
		return fmt.Errorf("%v is absent on one side only", a.Type())
	}
	a, b = reflect.Indirect(a), reflect.Indirect(b)
	if !a.IsValid() || !b.IsValid() {
		return nil // one version lacks it, or has it as optional and absent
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
		if err := compare(part, partsB[key], mayFillIn); err != nil {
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
