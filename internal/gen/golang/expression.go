package golang

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var goKinds = map[schema.Kind]string{
	schema.KindNotify: "struct{}", schema.KindBool: "bool",
	schema.KindByte: "int8", schema.KindShort: "int16", schema.KindInt: "int32", schema.KindLong: "int64",
	schema.KindUbyte: "uint8", schema.KindUshort: "uint16", schema.KindUint: "uint32", schema.KindUlong: "uint64",
	schema.KindFloat: "float32", schema.KindDouble: "float64",
	schema.KindTime: "time.Time", schema.KindDuration: "time.Duration",
	schema.KindString: "string", schema.KindBytes: "[]byte",
	schema.KindTileMap: "dusk.TileMap", schema.KindEntityUpdate: "dusk.Entity", schema.KindTransaction: "[]dusk.Item",
	schema.KindVec2: "dusk.Vec2", schema.KindVec3: "dusk.Vec3", schema.KindQuat: "dusk.Quat", schema.KindMessages: "[]dusk.Message",
}

func goType(t *model.Type) string {
	if t.Entity {
		return "dusk.About[" + goType(t.WithoutID()) + "]"
	}
	if t.Enum != nil {
		return typeName(t.Enum.Decl)
	}
	switch t.Encoding {
	case model.Strings, model.Array, model.Repeated:
		return "[]" + goType(t.Elem)
	case model.Indexed:
		return "map[dusk.Name]" + goType(t.Elem)
	case model.KeyValue:
		return "map[" + goType(t.Key) + "]" + goType(t.Elem)
	case model.List, model.Packed:
		return typeName(t.Struct.Decl)
	case model.FixedBytes:
		return fmt.Sprintf("[%d]byte", t.Length)
	}
	return goKinds[t.Kind]
}

// canBeNil reports whether t is a slice or map, which needs no pointer to be optional.
func canBeNil(t *model.Type) bool {
	switch t.Encoding {
	case model.Bytes, model.Transaction, model.Strings, model.Array, model.Repeated, model.Indexed, model.KeyValue:
		return !t.Entity
	}
	return false
}

func isPointer(f *model.Field) bool { return f.Optional && !canBeNil(f.Type) }

// fieldType returns the type of a struct's field.
func fieldType(f *model.Field) string {
	if isPointer(f) {
		return "*" + goType(f.Type)
	}
	return goType(f.Type)
}

// initial returns an expression for a list or packed type that has only its defaults.
func initial(t *model.Type) string {
	switch {
	case !t.HasDefaults():
		return goType(t) + "{}"
	case t.Entity:
		return fmt.Sprintf("%s{Value: %s}", goType(t), initial(t.WithoutID()))
	}
	return qualified(t.Struct.Decl, "New"+goName(t.Struct.Name)) + "()"
}

// defaultOf returns an expression for an absent field that is not zero.
func defaultOf(f *model.Field) string {
	t := f.Type
	switch {
	case f.Default == nil:
		return initial(t)
	case t.Enum != nil && t.Enum.Value(f.Default.Int) != nil:
		return qualified(t.Enum.Decl, t.Enum.Value(f.Default.Int).Symbol)
	case t.Encoding == model.Bool:
		return "true"
	case t.Encoding == model.String:
		return strconv.Quote(f.Default.Text)
	case t.Encoding == model.Float:
		return fmt.Sprint(f.Default.Float)
	}
	return integerText(t.Kind, f.Default.Int)
}

func integerText(k schema.Kind, v int64) string {
	if k == schema.KindUlong {
		return strconv.FormatUint(uint64(v), 10)
	}
	return strconv.FormatInt(v, 10)
}

// intLiteral returns v in Go, by its name if it is a limit of an integer type.
func intLiteral(v int64) string {
	for _, bits := range []int{8, 16, 32, 64} {
		switch lowest := int64(-1) << (bits - 1); v {
		case lowest:
			return fmt.Sprintf("math.MinInt%d", bits)
		case ^lowest:
			return fmt.Sprintf("math.MaxInt%d", bits)
		}
	}
	return fmt.Sprint(v)
}

// rangeOf returns the two ends of a number's range, as arguments.
func rangeOf(t *model.Type) string {
	if t.Limit == model.FloatRange {
		return fmt.Sprintf("%v, %v", t.Low, t.High)
	}
	return integerText(t.Kind, t.Min) + ", " + integerText(t.Kind, t.Max)
}

// outside returns the condition that a number is not in t's range.
func outside(t *model.Type, value string) string {
	return fmt.Sprintf("!wire.Within(%s, %s)", value, rangeOf(t))
}

// convert returns the expression value, of type from, as type to.
func convert(to, from, value string) string {
	if to == from {
		return value
	}
	return to + "(" + value + ")"
}

// member returns an expression for a field or method of value, which may be *p.
func member(value, name string) string { return strings.TrimPrefix(value, "*") + "." + name }

// components returns an expression for each float of value, which is a Vector t.
func components(t *model.Type, value string) (all []string) {
	for _, name := range []string{"X", "Y", "Z", "W"}[:t.Length] {
		all = append(all, member(value, name))
	}
	return all
}

// addressOf returns an expression for a pointer to value, which may be *p.
func addressOf(value string) string {
	if pointer, ok := strings.CutPrefix(value, "*"); ok {
		return pointer
	}
	return "&" + value
}

// sliced returns an expression for the array value as a slice.
func sliced(value string) string { return strings.TrimPrefix(value, "*") + "[:]" }

// An offset is an expression for a place in some bytes: a constant, after a variable
// that holds the end of the last string if there has been one.
type offset struct {
	variable string
	constant int
}

func (o offset) plus(n int) offset { return offset{o.variable, o.constant + n} }

// minus returns an expression for the distance from an earlier offset.
func (o offset) minus(earlier offset) string {
	o.constant -= earlier.constant
	switch earlier.variable {
	case o.variable:
		return strconv.Itoa(o.constant)
	case "":
		return o.String()
	}
	return o.String() + "-" + earlier.variable
}

func (o offset) String() string {
	switch {
	case o.variable == "":
		return strconv.Itoa(o.constant)
	case o.constant == 0:
		return o.variable
	}
	return fmt.Sprintf("%s%+d", o.variable, o.constant)
}
