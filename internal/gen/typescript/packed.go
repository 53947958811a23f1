package typescript

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// packed writes a packed type, with the functions that take its fields: from a Parser p, to
// a Composer c, and, if a kind holds it, from and to cells.
func (g *printer) packed(s *model.Struct) {
	name := typeName(s.Name)
	g.object(s, "$.Tail")

	g.Line("export function parse%s(p: $.Parser, outermost = false): %[1]s {", name)
	for _, f := range s.Fields {
		g.Line("const %s = %s;", variableOf(f), g.parseField(f))
	}
	g.assemble(s, false)
	g.Line("if (outermost && !p.atEnd) x.$unknown = p.rest();\nreturn x;\n}\n")

	g.Line("export function compose%s(%s: $.Composer, %s: %[1]s): void {", name, parameter(s, "c"), parameter(s, "x"))
	for _, f := range s.Fields {
		value := "x." + propertyOf(f)
		if !f.Optional {
			g.compose(f.Type, value)
			continue
		}
		g.Line("c.bool(%s !== undefined);\nif (%[1]s !== undefined) {", value)
		g.compose(f.Type, value)
		g.Line("}")
	}
	g.Line("}\n")

	if g.protocol.InKind(s) {
		g.cellFunctions(s)
	}
}

func (g *printer) parseField(f *model.Field) string {
	value := parse(f.Type)
	switch {
	case f.Optional:
		return fmt.Sprintf("(outermost && p.atEnd) || !p.bool() ? undefined : %s", value)
	case f.MayBeMissing:
		return fmt.Sprintf("outermost && p.atEnd ? %s : %s", g.initial(f), value)
	}
	return value
}

func parse(t *model.Type) string {
	switch t.Packing {
	case schema.PackNested:
		return call("parse"+typeName(t.Struct.Name), "p")
	case schema.PackRepeated:
		return call("$.parseRepeated", "p", maxOf(t), arrow(parse(t.Elem)))
	case schema.PackVector:
		return vectorOf(t, parse(t.Elem))
	}
	method, args := bitsMethod(t)
	value := call("p."+method, args)
	if (t.Packing == schema.PackVarint || method == "signedBits") && !isBigInt(t.Kind) {
		return call("$.toNumber", value)
	}
	if method == "bits" && isBigInt(t.Kind) {
		return call("p.bigBits", args)
	}
	return value
}

func (g *printer) compose(t *model.Type, value string) {
	switch t.Packing {
	case schema.PackNested:
		g.Line("compose%s(c, %s);", typeName(t.Struct.Name), value)
	case schema.PackRepeated:
		g.Line("$.composeCount(c, %s.length, %d);\nfor (const v of %[1]s) {", value, t.MaxLen)
		g.compose(t.Elem, "v")
		g.Line("}")
	case schema.PackVector:
		for _, component := range components(t) {
			g.compose(t.Elem, value+"."+component)
		}
	default:
		method, args := bitsMethod(t)
		g.Line("%s;", call("c."+method, value, args))
	}
}

// bitsMethod returns the method of Composer and Parser for a t that has no parts, and its
// arguments after the value.
func bitsMethod(t *model.Type) (method, args string) {
	switch {
	case t.Packing == schema.PackQuat:
		return "quat", ""
	case t.Packing == schema.PackFixed:
		return "raw", fmt.Sprint(t.Length)
	case t.Packing == schema.PackCounted:
		return t.Kind.String(), maxOf(t)
	case t.Packing == schema.PackVarint && t.IsUnsigned():
		return "uvarint", integerRange(t, bigIntLiteral)
	case t.Packing == schema.PackVarint:
		return "varint", integerRange(t, bigIntLiteral)
	case t.Packing == schema.PackRanged && isBigInt(t.Kind):
		return "bigIntIn", integerRange(t, integerLiteral)
	case t.Packing == schema.PackRanged:
		return "intIn", integerRange(t, integerLiteral)
	case t.Packing == schema.PackStepped && t.Kind == schema.KindFloat:
		return "float32In", floatRange(t) + ", " + floatLiteral(t.Step)
	case t.Packing == schema.PackStepped:
		return "floatIn", floatRange(t) + ", " + floatLiteral(t.Step)
	case t.Encoding == model.Bool:
		return "bool", ""
	case t.Encoding == model.Float:
		return fmt.Sprint("float", t.Width), ""
	case t.IsUnsigned():
		return "bits", fmt.Sprint(t.Width)
	}
	return "signedBits", fmt.Sprint(t.Width)
}
