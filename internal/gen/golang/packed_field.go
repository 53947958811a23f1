package golang

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A packedField writes the general code for one field of x, a packed type: the statements
// that write it to a Composer c, or read it from a Parser p. Errors stay in those.
type packedField struct {
	*printer
	owner   *model.Struct
	field   *model.Field
	pointer string // the expression for a pointer to c or p
}

// variable returns a name that no other field's statements declare.
func (g packedField) variable(purpose string) string { return purpose + goName(g.field.Name) }

func (g packedField) compose() {
	f := g.field
	value := fieldOfX(f)
	if !f.Optional {
		g.composeValue(f.Type, value)
		return
	}
	g.line("c.Bool(%s != nil)\nif %[1]s != nil {", value)
	if isPointer(f) {
		value = "*" + value
	}
	g.composeValue(f.Type, value)
	g.line("}")
}

func (g packedField) parse() {
	f := g.field
	target := fieldOfX(f)
	if !f.Optional {
		g.parseValue(f.Type, target)
		return
	}
	g.line("var %s bool\np.Bool(&%[1]s)\n%s = nil\nif %[1]s {", g.variable("has"), target)
	if isPointer(f) {
		g.line("%s = new(%s)", target, goType(f.Type))
		g.parseValue(f.Type, "*"+target)
	} else {
		g.parseValue(f.Type, target)
		g.line("if %s == nil {\n%[1]s = %s{}\n}", target, goType(f.Type))
	}
	g.line("}")
}

func (g packedField) composeValue(t *model.Type, value string) {
	if t.LimitsLength() {
		g.checkLength(t, "c", "len("+value+")")
	}
	switch {
	case t.Encoding == model.Time:
		g.line("if nanos, ok := wire.Nanos(%s); ok {\nc.%s(nanos)\n} else {", value, numberMethod(t))
		g.line("c.Fail(dusk.ErrRange, %q)\n}", "want the zero time, or one from 1678 to 2262")
	case t.Packing == schema.PackVarint:
		if t.Limit != model.NoLimit {
			g.checkRange(t, "c", value)
		}
		g.line("c.%s(%s)", numberMethod(t), convert(wideType(t), goType(t), value))
	case t.Packing == schema.PackRanged:
		g.line("c.IntIn(%s, %s)", convert("int64", goType(t), value), rangeName(g.owner, g.field))
	case t.Packing == schema.PackStepped:
		g.line("c.%s(%s, %s)", numberMethod(t), value, rangeName(g.owner, g.field))
	case t.Packing == schema.PackFixed:
		g.line("c.Raw(%s)", sliced(value))
	case t.Packing == schema.PackNested:
		if !slices.Contains(g.nested, t.Struct) {
			g.nested = append(g.nested, t.Struct)
		}
		g.line("duskCompose%s(%s, %s)", goName(t.Struct.Name), g.pointer, addressOf(value))
	case t.Packing == schema.PackRepeated:
		g.line("c.Bits(uint64(len(%s)), %d)\nfor i := range %[1]s {", value, t.Width)
		g.composeValue(t.Elem, value+"[i]")
		g.line("}")
	case t.Packing == schema.PackVector:
		for _, component := range components(t, value) {
			g.composeValue(t.Elem, component)
		}
	default:
		g.line("c.%s(%s)", wholeMethod(t), convert(baseType(t), goType(t), value))
	}
}

func (g packedField) parseValue(t *model.Type, target string) {
	switch {
	case t.Encoding == model.Time:
		g.line("var %s int64\np.%s(&%[1]s)\n%[3]s = wire.TimeAt(%[1]s)", g.variable("nanos"), numberMethod(t), target)
	case t.Packing == schema.PackVarint:
		wide := g.variable("wide")
		g.line("var %s %s\np.%s(&%[1]s)", wide, wideType(t), numberMethod(t))
		if t.Limit != model.NoLimit || t.Kind.Bits() < 64 {
			g.checkRange(t, "p", wide)
		}
		g.line("%s = %s", target, convert(goType(t), wideType(t), wide))
	case t.Packing == schema.PackRanged:
		g.line("packed.ParseIntIn(%s, %s, %s)", g.pointer, addressOf(target), rangeName(g.owner, g.field))
	case t.Packing == schema.PackStepped:
		g.line("p.%s(%s, %s)", numberMethod(t), addressOf(target), rangeName(g.owner, g.field))
	case t.Packing == schema.PackFixed:
		g.line("p.Raw(%s)", sliced(target))
	case t.Packing == schema.PackNested:
		g.line("duskParse%s(%s, %s)", goName(t.Struct.Name), g.pointer, addressOf(target))
	case t.Packing == schema.PackRepeated:
		g.parseRepeated(t, target)
	case t.Packing == schema.PackVector:
		for _, component := range components(t, target) {
			g.parseValue(t.Elem, component)
		}
	case baseType(t) != goType(t):
		g.line("p.%s((*%s)(%s))", wholeMethod(t), baseType(t), addressOf(target))
	default:
		if t.Encoding == model.Bytes {
			g.line("%s = nil", target) // or the parser would write over it
		}
		g.line("p.%s(%s)", wholeMethod(t), addressOf(target))
		if t.LimitsLength() {
			g.checkLength(t, "p", "len("+target+")")
		}
	}
}

// maxFirstElements is how many elements get memory on the word of a count. More get it
// as their bits turn up.
const maxFirstElements = 16

func (g packedField) parseRepeated(t *model.Type, target string) {
	count := g.variable("count")
	g.line("var %s uint64\np.Bits(&%[1]s, %d)", count, t.Width)
	g.checkLength(t, "p", count)
	g.line("%s = slices.Grow(%s(nil), int(min(%s, %d)))", target, goType(t), count, maxFirstElements)
	g.line("for len(%s) < int(%s) && p.Err() == nil {\nvar element %s", target, count, goType(t.Elem))
	g.parseValue(t.Elem, "element")
	g.line("%s = append(%[1]s, element)\n}", target)
}

// checkLength writes the statement that fails the Composer or Parser coder, if a length
// is above t's max.
func (g packedField) checkLength(t *model.Type, coder, length string) {
	detail := fmt.Sprintf(`fmt.Sprintf("a length of %%d; the schema allows %d", %s)`, t.MaxLen, length)
	g.line("if %s > %d {\n%s.Fail(dusk.ErrRange, %s)\n}", length, t.MaxLen, coder, detail)
}

// checkRange is checkLength for an integer that is outside t's range.
func (g packedField) checkRange(t *model.Type, coder, value string) {
	detail := fmt.Sprintf("want %s to %s", integerText(t.Kind, t.Min), integerText(t.Kind, t.Max))
	g.line("if %s {\n%s.Fail(dusk.ErrRange, %q)\n}", outside(t, value), coder, detail)
}

// numberMethod returns the method of Composer and Parser for a varint, a time or a float
// that has steps.
func numberMethod(t *model.Type) string {
	switch {
	case t.Packing == schema.PackVarint && t.IsUnsigned():
		return "Uvarint"
	case t.Packing == schema.PackVarint:
		return "Varint"
	case t.Encoding == model.Time:
		return "Int64"
	case t.Kind == schema.KindFloat:
		return "Float32In"
	}
	return "FloatIn"
}

// wholeMethod returns the method of Composer and Parser that takes t's baseType as it is.
func wholeMethod(t *model.Type) string {
	switch t.Encoding {
	case model.Bytes:
		return "Bytes"
	case model.Vector:
		return "Quat"
	}
	return goName(baseType(t))
}

// baseType returns the integer type under an enum or a duration, and otherwise t's own.
func baseType(t *model.Type) string {
	if t.Kind == schema.KindDuration {
		return "int64"
	}
	return goKinds[t.Kind]
}

// wideType returns the type that a varint is written from and read into.
func wideType(t *model.Type) string {
	if t.IsUnsigned() {
		return "uint64"
	}
	return "int64"
}
