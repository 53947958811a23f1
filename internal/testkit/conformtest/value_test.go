package conformtest

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
)

// neutral returns a value of a generated type in the form that the README gives under Values.
func neutral(value any) any { return neutralOf(reflect.Indirect(reflect.ValueOf(value))) }

func neutralOf(v reflect.Value) any {
	switch x := v.Interface().(type) {
	case dusk.Message:
		return hexOf(x)
	case time.Time:
		if x.IsZero() {
			return strconv.FormatInt(math.MinInt64, 10)
		}
		return strconv.FormatInt(x.UnixNano(), 10)
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return v.Float()
	case kind == reflect.Pointer && v.IsNil():
		return nil
	case kind == reflect.Pointer:
		return neutralOf(v.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		return neutralSequence(v)
	case kind == reflect.Map:
		entries := map[string]any{}
		for key, value := range v.Seq2() {
			entries[fmt.Sprint(neutralOf(key))] = neutralOf(value)
		}
		return entries
	case kind == reflect.Struct:
		return neutralStruct(v)
	}
	return v.Interface()
}

func neutralSequence(v reflect.Value) any {
	if v.Type().Elem() == reflect.TypeFor[byte]() {
		content := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(content), v)
		return hex.EncodeToString(content)
	}
	elements := []any{}
	for _, element := range v.Seq2() {
		elements = append(elements, neutralOf(element))
	}
	return elements
}

func neutralStruct(v reflect.Value) any {
	fields := map[string]any{}
	for field, value := range v.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "-" || !field.IsExported():
		case name == "value" && v.NumField() == 1: // Go's struct around a message that isn't one
			return neutralOf(value)
		case strings.Contains(options, "omitzero") && value.IsZero():
			fields[name] = nil
		default:
			fields[cmp.Or(name, strings.ToLower(field.Name))] = neutralOf(value)
		}
	}
	return fields
}
