package query

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An ordering says whether a value is below the constant (-1), equal (0), above it (1), or unordered.
type ordering func(schema.Value) int

// unordered is how a NaN compares with a number.
const unordered = 2

// comparison returns the test of the values at a place against a constant.
func comparison(at place, operator, constant string) (func(schema.Value) bool, error) {
	quoted := len(constant) >= 2 && strings.ContainsAny(constant[:1], `"'`) && constant[0] == constant[len(constant)-1]
	if !quoted && strings.IndexAny(constant, "=<>~") == 0 {
		return nil, errors.New("the operators are = != < <= > >= and ~; put a value that starts with one in quotes")
	}
	if unescaped, err := strconv.Unquote(constant); quoted && err == nil {
		constant = unescaped
	} else if quoted {
		constant = constant[1 : len(constant)-1]
	}
	isText := at.Type.Kind == schema.KindString || at.Type.Kind == schema.KindBytes
	if at.Type.Kind == schema.KindBytes {
		content, ok := parseBytes(constant)
		if !ok {
			return nil, fmt.Errorf("%s is bytes: want base64, or 0x and hex digits", at.name)
		}
		constant = content
	}
	if operator == "~" && isText {
		return func(v schema.Value) bool { return strings.Contains(v.Text, constant) }, nil
	}
	if operator == "~" && !at.plural {
		return nil, fmt.Errorf("%s is no text or collection, so ~ doesn't apply", at.name)
	}
	order := func(v schema.Value) int { return strings.Compare(v.Text, constant) }
	if !isText {
		order = numberOrdering(at.Type, constant)
	}
	if order == nil {
		return nil, fmt.Errorf("%s: want %s", at.name, wanted(at.Type, constant))
	}
	return func(v schema.Value) bool { return allows(operator, order(v)) }, nil
}

func allows(operator string, order int) bool {
	switch operator {
	case "!=":
		return order != 0
	case "<":
		return order == -1
	case "<=":
		return order == -1 || order == 0
	case ">":
		return order == 1
	case ">=":
		return order == 1 || order == 0
	}
	return order == 0 // also for a collection that contains it
}

func parseBytes(constant string) (string, bool) {
	decode := base64.StdEncoding.DecodeString
	if digits, ok := strings.CutPrefix(constant, "0x"); ok {
		decode = hex.DecodeString
		constant = digits
	}
	content, err := decode(constant)
	return string(content), err == nil
}

// numberOrdering returns nil if the constant is no value of t.
func numberOrdering(t *schema.Type, constant string) ordering {
	if n, ok := parseInteger(t, constant); ok {
		if t.Kind == schema.KindUlong {
			return func(v schema.Value) int { return cmp.Compare(uint64(v.Int), uint64(n)) }
		}
		return func(v schema.Value) int { return cmp.Compare(v.Int, n) }
	}
	f, err := strconv.ParseFloat(constant, 64)
	if err != nil || t.Kind == schema.KindBool || t.Kind == schema.KindTime {
		return nil
	}
	if t.Kind == schema.KindFloat {
		f = float64(float32(f)) // so that =0.1 finds what is shown as 0.1
	}
	return func(v schema.Value) int {
		value := v.Float
		if t.Kind == schema.KindUlong {
			value = float64(uint64(v.Int))
		} else if !t.Kind.IsFloat() {
			value = float64(v.Int)
		}
		if math.IsNaN(value) != math.IsNaN(f) {
			return unordered
		}
		return cmp.Compare(value, f)
	}
}

// parseInteger reads a value of a type that is an integer on the wire, if it is exactly one.
func parseInteger(t *schema.Type, constant string) (int64, bool) {
	if value := enumValue(t.Enum, constant); value != nil {
		return value.Number, true
	}
	switch t.Kind {
	case schema.KindFloat, schema.KindDouble:
		return 0, false
	case schema.KindBool:
		set, err := strconv.ParseBool(constant)
		if set {
			return 1, true
		}
		return 0, err == nil
	case schema.KindTime:
		when, err := time.Parse(time.RFC3339, constant)
		n, ok := wire.Nanos(when)
		return n, ok && err == nil
	case schema.KindDuration:
		if d, err := time.ParseDuration(constant); err == nil {
			return int64(d), true
		}
	case schema.KindByte:
		if len(constant) == 1 && !isNumber(constant) && t.Enum == nil {
			return int64(constant[0]), true // a dump shows 110 as 'n'
		}
	}
	base := 10
	if digits, ok := strings.CutPrefix(constant, "0x"); ok {
		base = 16
		constant = digits
	}
	if t.Kind == schema.KindUlong {
		n, err := strconv.ParseUint(constant, base, 64)
		return int64(n), err == nil
	}
	n, err := strconv.ParseInt(constant, base, 64)
	return n, err == nil
}

// wanted describes the constants of t.
func wanted(t *schema.Type, typed string) string {
	switch {
	case t.Enum != nil:
		var names []string
		for _, value := range t.Enum.Values {
			names = append(names, value.Name)
		}
		return "a number, or one of " + strings.Join(names, ", ") + hint(typed, names)
	case t.Kind == schema.KindBool:
		return "true or false"
	case t.Kind == schema.KindTime:
		return "a time such as 2026-03-01T10:42:07Z"
	case t.Kind == schema.KindDuration:
		return "a duration such as 1.5s"
	}
	return "a number"
}
