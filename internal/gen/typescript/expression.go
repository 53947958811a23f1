package typescript

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// typeOf returns the TypeScript type that holds a t.
func (g *printer) typeOf(t *model.Type) string {
	switch {
	case isBareID(t):
		return "{ id: bigint }"
	case t.Entity:
		return "$.About<" + g.typeOf(t.WithoutID()) + ">"
	case t.Enum != nil:
		return typeName(t.Enum.Name)
	case t.Struct != nil:
		return typeName(t.Struct.Name)
	}
	switch t.Encoding {
	case model.Notify:
		return "true"
	case model.Bool:
		return "boolean"
	case model.String:
		return "string"
	case model.Bytes, model.FixedBytes:
		return g.global("Uint8Array")
	case model.TileMap:
		return "$.TileMap"
	case model.EntityUpdate:
		return "$.EntityUpdate"
	case model.Transaction:
		return "$.Item[]"
	case model.Vector:
		return "$." + vectorWord(t)
	case model.Strings, model.Array, model.Repeated:
		return g.typeOf(t.Elem) + "[]"
	case model.Indexed:
		return fmt.Sprintf("%s<number, %s>", g.global("Map"), g.typeOf(t.Elem))
	case model.KeyValue:
		key := g.typeOf(t.Key)
		if t.Key.Encoding == model.FixedBytes {
			key = "string"
		}
		return fmt.Sprintf("%s<%s, %s>", g.global("Map"), key, g.typeOf(t.Elem))
	case model.Messages:
		return "readonly $.Message[]"
	}
	return numberType(t.Kind)
}

// isBareID reports whether t is an entity notify, which has an id and nothing else.
func isBareID(t *model.Type) bool { return t.Entity && t.Encoding == model.Notify }

// vectorWord returns Vec2, Vec3 or Quat.
func vectorWord(t *model.Type) string { return typeName(t.Kind.String()) }

// components returns the properties of a vector.
func components(t *model.Type) []string { return []string{"x", "y", "z", "w"}[:t.Length] }

// vectorOf returns a vector each of whose components is this expression.
func vectorOf(t *model.Type, component string) string {
	return "{ " + strings.Join(components(t), ": "+component+", ") + ": " + component + " }"
}

func isBigInt(k schema.Kind) bool {
	return k == schema.KindLong || k == schema.KindUlong || k == schema.KindTime || k == schema.KindDuration
}

// numberType returns "number" or "bigint".
func numberType(k schema.Kind) string {
	if isBigInt(k) {
		return "bigint"
	}
	return "number"
}

// initial returns the value of a field that is absent, and isn't optional.
func (g *printer) initial(f *model.Field) string {
	if f.Default == nil {
		return g.zero(f.Type)
	}
	switch t := f.Type; t.Encoding {
	case model.Bool:
		return strconv.FormatBool(f.Default.Int != 0)
	case model.String:
		return quote(f.Default.Text)
	case model.Float:
		if t.Kind == schema.KindFloat {
			return floatLiteral(float64(float32(f.Default.Float)))
		}
		return floatLiteral(f.Default.Float)
	}
	return integerLiteral(f.Type.Kind, f.Default.Int)
}

// zero returns an empty t.
func (g *printer) zero(t *model.Type) string {
	switch {
	case isBareID(t):
		return "{ id: 0n }"
	case t.Entity:
		return "{ id: 0n, value: " + g.zero(t.WithoutID()) + " }"
	}
	switch t.Encoding {
	case model.Notify:
		return "true"
	case model.Bool:
		return "false"
	case model.Time:
		return "$.NO_TIME"
	case model.String:
		return `""`
	case model.Bytes, model.FixedBytes:
		return fmt.Sprintf("new %s(%d)", g.global("Uint8Array"), t.Length)
	case model.TileMap:
		return "$.newTileMap()"
	case model.EntityUpdate:
		return "$.newEntityUpdate()"
	case model.List, model.Packed:
		return "new" + typeName(t.Struct.Name) + "()"
	case model.Vector:
		return vectorOf(t, "0")
	case model.Transaction, model.Strings, model.Array, model.Repeated, model.Messages:
		return "[]"
	case model.Indexed, model.KeyValue:
		return "new " + g.typeOf(t) + "()"
	}
	return integerLiteral(t.Kind, 0)
}

// integerLiteral returns v as a number or a bigint, whichever holds a k.
func integerLiteral(k schema.Kind, v int64) string {
	if isBigInt(k) {
		return bigIntLiteral(k, v)
	}
	return strconv.FormatInt(v, 10)
}

// bigIntLiteral returns v as a bigint. A ulong comes as the int64 with the same bits.
func bigIntLiteral(k schema.Kind, v int64) string {
	if k == schema.KindUlong {
		return strconv.FormatUint(uint64(v), 10) + "n"
	}
	return strconv.FormatInt(v, 10) + "n"
}

func floatLiteral(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // which can't fail for a string
	return string(quoted)
}

// integerRange returns an integer's lowest and highest value, each as literal spells it.
func integerRange(t *model.Type, literal func(schema.Kind, int64) string) string {
	return literal(t.Kind, t.Min) + ", " + literal(t.Kind, t.Highest())
}

// floatRange returns a float's bounds, or nothing if it has none.
func floatRange(t *model.Type) string {
	return textIf(t.Limit == model.FloatRange, floatLiteral(t.Low)+", "+floatLiteral(t.High))
}

// maxOf returns t's max, or nothing if it has none.
func maxOf(t *model.Type) string { return textIf(t.LimitsLength(), strconv.Itoa(t.MaxLen)) }

// stringsLimits returns the last arguments for a strings message: its max, and each string's.
func stringsLimits(t *model.Type) string {
	switch {
	case !t.Elem.LimitsLength():
		return maxOf(t)
	case !t.LimitsLength():
		return fmt.Sprintf("%d, %d", math.MaxUint16, t.Elem.MaxLen)
	}
	return fmt.Sprintf("%d, %d", t.MaxLen, t.Elem.MaxLen)
}

// element returns the runtime's Element for the numbers of an array or a vector.
func element(t *model.Type) string {
	switch {
	case t.Encoding == model.Float:
		return call("$."+t.Kind.String()+"Element", rangeTuple(t))
	case isBigInt(t.Kind):
		return call("$.longElement", integerRange(t, integerLiteral))
	case t.IsUnsigned():
		return call("$.integerElement", fmt.Sprintf(`"Uint%d"`, t.Kind.Bits()), integerRange(t, integerLiteral))
	}
	return call("$.integerElement", fmt.Sprintf(`"Int%d"`, t.Kind.Bits()), integerRange(t, integerLiteral))
}

func rangeTuple(t *model.Type) string {
	return textIf(t.Limit == model.FloatRange, "["+floatRange(t)+"]")
}

// checkedFloat returns value, held to t's range if it has one.
func checkedFloat(t *model.Type, value string) string {
	if t.Limit == model.NoLimit {
		return value
	}
	return call("$."+t.Kind.String()+"In", value, floatRange(t))
}

// arrow returns a function with no parameters that gives an expression.
func arrow(expression string) string { return "() => " + asBody(expression) }

// asBody returns an expression as the body of an arrow function, where an object needs brackets.
func asBody(expression string) string {
	if strings.HasPrefix(expression, "{") {
		return "(" + expression + ")"
	}
	return expression
}
