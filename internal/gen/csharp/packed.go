package csharp

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// packedFunctions writes those that take a packed type: as a message, from a Parser p, to a
// Composer c, and, if a kind holds it, from and to cells.
func (g *printer) packedFunctions(s *model.Struct) {
	name := typeName(s.Name)
	g.newFunction(s, "UnknownBits")
	g.block(fmt.Sprintf("internal static %s Read%[1]s(ref dusk::Reader r)", name), func() {
		g.Line("var p = r.ReadPacked(%d);", uint8(s.Code))
		g.Line("var x = Parse%s(ref p, outermost: true);\nx.UnknownBits = p.ReadTail();\nreturn x;", name)
	})
	g.block(fmt.Sprintf("internal static void Write%s(dusk::Writer w, byte name, %[1]s x)", name), func() {
		g.Line("var c = w.BeginPacked(name);\nCompose%s(c, x);\nc.WriteTail(x.UnknownBits);", name)
		g.Line("w.WriteCustom(name, %d, c.Payload);", uint8(s.Code))
	})
	g.block(fmt.Sprintf("internal static %s Parse%[1]s(ref dusk::Parser p, bool outermost = false)", name), func() {
		g.Line("var x = New%s(p.Pool);", name)
		for _, f := range s.Fields {
			g.Line("%s%s = %s;", whenPresent(f), fieldOfX(s, f), parse(f.Type))
		}
		g.Line("return x;")
	})
	g.block(fmt.Sprintf("internal static void Compose%s(dusk::Composer c, %[1]s x)", name), func() {
		g.forEachField(s, "c.WriteBool", func(f *model.Field, value string) string { return compose(f.Type, value) })
	})
	if g.protocol.InKind(s) {
		g.cellFunctions(s)
	}
}

// whenPresent returns the if that a field is parsed under, or nothing if it is always there.
func whenPresent(f *model.Field) string {
	switch {
	case f.Optional:
		return "if (!(outermost && p.AtEnd) && p.ReadBool()) "
	case f.MayBeMissing:
		return "if (!(outermost && p.AtEnd)) "
	}
	return ""
}

func parse(t *model.Type) string {
	switch t.Packing {
	case schema.PackNested:
		return call("Parse"+typeName(t.Struct.Name), "ref p")
	case schema.PackRepeated:
		return call("p.ReadRepeated", "static (ref dusk::Parser p) => "+parse(t.Elem), maxOf(t))
	case schema.PackVector:
		return vectorOf(t, parse(t.Elem))
	}
	word, args, integerType := bitsMethod(t)
	value := call("p.Read"+word, args)
	if integerType == "" {
		return value
	}
	if t.Packing == schema.PackVarint && t.Encoding != model.Time {
		value = call("dusk::Ranges.Check", value, integerRange(t))
	}
	return fromWide(t, cast(integerType, wideType(t), value))
}

// compose returns the statements that write a value of type t.
func compose(t *model.Type, value string) string {
	switch t.Packing {
	case schema.PackNested:
		return call("Compose"+typeName(t.Struct.Name), "c", value) + ";"
	case schema.PackRepeated:
		return call("c.WriteRepeated", value, "static (c, v) => "+lambdaBody(compose(t.Elem, "v")), maxOf(t)) + ";"
	case schema.PackVector:
		return eachComponent(t, value, compose)
	}
	word, args, integerType := bitsMethod(t)
	switch {
	case t.Kind == schema.KindBytes:
		value += ".Span"
	case t.Packing == schema.PackVarint:
		value = cast(wideType(t), integerType, checked(t, toWide(t, value)))
	case integerType != "":
		value = cast(wideType(t), integerType, toWide(t, value))
	}
	return call("c.Write"+word, value, args) + ";"
}

// eachComponent returns the statements for all components of a vector.
func eachComponent(t *model.Type, vector string, statement func(*model.Type, string) string) string {
	var statements []string
	for _, component := range components(t) {
		statements = append(statements, statement(t.Elem, vector+"."+component))
	}
	return strings.Join(statements, "\n")
}

// lambdaBody returns statements on one line.
func lambdaBody(statements string) string {
	if strings.Contains(statements, "\n") {
		return "{ " + strings.ReplaceAll(statements, "\n", " ") + " }"
	}
	return strings.TrimSuffix(statements, ";")
}

// bitsMethod returns what follows Read or Write in the method for a t that has no parts, its
// arguments after the value, and long or ulong if the value is one of those.
func bitsMethod(t *model.Type) (word, args, integerType string) {
	switch {
	case t.Packing == schema.PackStepped:
		return methodWord(t) + "In", floatRange(t) + ", " + doubleLiteral(t.Step), ""
	case !isInteger(t):
		return methodWord(t), limitsOf(t), ""
	case t.Packing == schema.PackVarint && t.IsUnsigned():
		return "Uvarint", "", "ulong"
	case t.Packing == schema.PackVarint:
		return "Varint", "", "long"
	case t.Packing == schema.PackRanged && t.Kind == schema.KindUlong:
		return "UIntIn", integerRange(t), "ulong"
	case t.Packing == schema.PackRanged:
		return "IntIn", integerRange(t), "long"
	case t.IsUnsigned():
		return "Bits", fmt.Sprint(t.Width), "ulong"
	}
	return "SignedBits", fmt.Sprint(t.Width), "long"
}

func isInteger(t *model.Type) bool {
	return t.Encoding == model.Integer || t.Encoding == model.Ulong || t.Encoding == model.Time
}
