package csharp

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// plainTypes has the C# type of each word of the schema that needs no more to be known.
var plainTypes = map[schema.Kind]string{
	schema.KindNotify:       "dusk::Notify",
	schema.KindBool:         "bool",
	schema.KindByte:         "sbyte",
	schema.KindShort:        "short",
	schema.KindInt:          "int",
	schema.KindLong:         "long",
	schema.KindUbyte:        "byte",
	schema.KindUshort:       "ushort",
	schema.KindUint:         "uint",
	schema.KindUlong:        "ulong",
	schema.KindFloat:        "float",
	schema.KindDouble:       "double",
	schema.KindTime:         "dusk::Timestamp",
	schema.KindDuration:     "dusk::Duration",
	schema.KindString:       "string",
	schema.KindBytes:        "dusk::ByteString",
	schema.KindTileMap:      "dusk::TileMap",
	schema.KindEntityUpdate: "dusk::EntityUpdate",
	schema.KindVec2:         "numerics::Vector2",
	schema.KindVec3:         "numerics::Vector3",
	schema.KindQuat:         "numerics::Quaternion",
}

// typeOf returns the C# type that holds a t.
func (g *printer) typeOf(t *model.Type) string {
	switch collection, arguments := g.collectionOf(t); {
	case t.Entity:
		return "dusk::About<" + g.typeOf(t.WithoutID()) + ">"
	case t.Struct != nil:
		return g.classOf(t.Struct)
	case collection != "":
		return "collections::" + collection + "<" + arguments + ">"
	}
	return scalarType(t)
}

// scalarType is typeOf for a t that holds no other type.
func scalarType(t *model.Type) string {
	if t.Enum != nil {
		return typeName(t.Enum.Name)
	}
	return plainTypes[t.Kind]
}

// collectionOf returns List or Dictionary and its type arguments, if one of those holds a t.
func (g *printer) collectionOf(t *model.Type) (collection, arguments string) {
	switch t.Encoding {
	case model.Transaction:
		return "List", "dusk::TransactionItem"
	case model.Messages:
		return "List", "dusk::StoredMessage"
	case model.Strings, model.Array, model.Repeated:
		return "List", g.typeOf(t.Elem)
	case model.Indexed:
		return "Dictionary", "byte, " + g.typeOf(t.Elem)
	case model.KeyValue:
		return "Dictionary", g.typeOf(t.Key) + ", " + g.typeOf(t.Elem)
	}
	return "", ""
}

// vectorWord returns Vector2, Vector3 or Quaternion.
func vectorWord(t *model.Type) string { return strings.TrimPrefix(plainTypes[t.Kind], "numerics::") }

// components returns the fields of a vector.
func components(t *model.Type) []string { return []string{"X", "Y", "Z", "W"}[:t.Length] }

// vectorOf returns a vector each of whose components is this expression.
func vectorOf(t *model.Type, component string) string {
	return "new " + plainTypes[t.Kind] + "(" + strings.Repeat(component+", ", t.Length-1) + component + ")"
}

// initial returns the value of a field that is absent, or nothing if that is C#'s default.
// With pooled, its objects come from the variable pool.
func (g *printer) initial(f *model.Field, pooled bool) string {
	switch t := f.Type; {
	case f.Optional:
		return ""
	case f.Default == nil:
		return g.zero(t, pooled)
	case t.Encoding == model.Bool:
		return strconv.FormatBool(f.Default.Int != 0)
	case t.Encoding == model.String:
		return quote(f.Default.Text)
	case t.Kind == schema.KindFloat:
		return strconv.FormatFloat(f.Default.Float, 'g', -1, 32) + "f"
	case t.Kind == schema.KindDouble:
		return doubleLiteral(f.Default.Float)
	case t.Enum != nil: // without brackets, a negative number would be subtracted from the type
		return fromWide(t, "("+integerLiteral(t.Kind, f.Default.Int)+")")
	case isTime(t):
		return fromWide(t, integerLiteral(t.Kind, f.Default.Int))
	}
	return integerLiteral(f.Type.Kind, f.Default.Int)
}

// zero is initial for an empty t.
func (g *printer) zero(t *model.Type, pooled bool) string {
	collection, arguments := g.collectionOf(t)
	switch {
	case t.Entity:
		value := g.zero(t.WithoutID(), pooled)
		return textIf(value != "", "new(0, "+value+")")
	case t.Encoding == model.String:
		return `""`
	case t.Encoding == model.FixedBytes:
		return fmt.Sprintf("dusk::ByteString.Zeros(%d)", t.Length)
	case collection == "" && t.Struct == nil && t.Encoding != model.TileMap:
		return ""
	case !pooled:
		return "new()"
	case t.Struct != nil:
		return call("New"+typeName(t.Struct.Name), "pool")
	case t.Encoding == model.TileMap:
		return "pool.TakeTileMap()"
	}
	return "pool.Take" + collection + "<" + arguments + ">()"
}

func isTime(t *model.Type) bool { return t.Kind == schema.KindTime || t.Kind == schema.KindDuration }

// The runtime takes and gives an integer as its wide type: a ulong as such, and any other as a long.

func wideType(t *model.Type) string {
	if t.Kind == schema.KindUlong {
		return "ulong"
	}
	return "long"
}

// toWide converts a value of the integer type t to its wide type.
func toWide(t *model.Type, value string) string {
	if isTime(t) {
		return value + ".Nanoseconds"
	}
	return cast(scalarType(t), wideType(t), value)
}

// fromWide is the inverse of toWide.
func fromWide(t *model.Type, value string) string {
	if isTime(t) {
		return call("new "+scalarType(t), value)
	}
	return cast(wideType(t), scalarType(t), value)
}

// cast converts a value, unless it has the type already.
func cast(from, to, value string) string { return textIf(from != to, "("+to+")") + value }

// integerLiteral returns v in decimal. A ulong comes as the int64 with the same bits.
func integerLiteral(k schema.Kind, v int64) string {
	if k == schema.KindUlong {
		return strconv.FormatUint(uint64(v), 10)
	}
	return strconv.FormatInt(v, 10)
}

// doubleLiteral returns v with a suffix where it would otherwise be an integer.
func doubleLiteral(v float64) string {
	text := strconv.FormatFloat(v, 'g', -1, 64)
	return text + textIf(!strings.ContainsAny(text, ".e"), "d")
}

func quote(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			fmt.Fprintf(&b, `\%c`, unit)
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&b, `\u%04x`, unit)
		default:
			b.WriteByte(byte(unit))
		}
	}
	return `"` + b.String() + `"`
}

// integerRange returns an integer's lowest and highest value.
func integerRange(t *model.Type) string {
	return integerLiteral(t.Kind, t.Min) + ", " + integerLiteral(t.Kind, t.Highest())
}

// floatRange returns a float's bounds, or nothing if it has none.
func floatRange(t *model.Type) string {
	return textIf(t.Limit == model.FloatRange, doubleLiteral(t.Low)+", "+doubleLiteral(t.High))
}

// checked returns a float, or an integer in its wide type, held to t's range if it has one.
func checked(t *model.Type, value string) string {
	switch t.Limit {
	case model.IntRange:
		return call("dusk::Ranges.Check", value, integerRange(t))
	case model.FloatRange:
		return call("dusk::Ranges.Check", value, floatRange(t))
	}
	return value
}

// maxOf returns t's max, or nothing if it has none.
func maxOf(t *model.Type) string { return textIf(t.LimitsLength(), strconv.Itoa(t.MaxLen)) }

// arrayOf returns an array of numbers.
func arrayOf[T ~uint8 | ~uint32](element string, numbers []T) string {
	var texts []string
	for _, n := range numbers {
		texts = append(texts, fmt.Sprint(uint32(n)))
	}
	return "new " + element + "[] { " + strings.Join(texts, ", ") + " }"
}
