package csharp

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var interpolations = [...]string{schema.Stepped: "None", schema.Linear: "Linear", schema.Angular: "Angle"}

var forms = [...]string{
	replication.Ranged:   "Ranged",
	replication.Signed:   "Signed",
	replication.Unsigned: "Unsigned",
	replication.Stepped:  "Stepped",
	replication.Float:    "Float",
	replication.Double:   "Double",
	replication.String:   "String",
	replication.Bytes:    "Bytes",
	replication.Fixed:    "Fixed",
	replication.Time:     "Time",
	replication.Quat:     "Quat",
	replication.Presence: "Presence",
	replication.Count:    "Count",
}

func (g *printer) kinds() {
	g.doc("The kinds of entities, for a mirror.")
	g.block("public static class Kinds", func() {
		for _, k := range g.protocol.EntityKinds {
			g.kind(k)
		}
	})
}

func (g *printer) kind(k *model.Kind) {
	class := typeName(k.Name)
	g.doc(k.Doc)
	g.Line("public static readonly dusk::KindType<%s> %s = new(", class, memberName("Kinds", k.Name))
	g.Line("%d, %s, create: %s, destroy: %s,", k.Number, quote(k.Name), access(k.Create), access(k.Destroy))
	g.Line("new dusk::KindField[]\n{")
	for _, f := range k.Fields {
		g.Line("new(%s, first: %d, end: %d, %s, dusk::Interpolation.%s),",
			quote(f.Name), f.First, f.End, access(f.Write), interpolations[f.Interpolation])
	}
	g.Line("},\nnew dusk::Cell[]\n{")
	for _, c := range k.Cells {
		g.Line("%s, // %s", cell(c), c.Name)
	}
	g.Line("},\nsums: %s,", arrayOf("uint", k.Sums))
	g.Line("static () => new %s(), self::Codec.Fill%[1]s, self::Codec.Put%[1]s\n);\n", class)
}

func access(a schema.Access) string { return "dusk::Access." + model.PascalCase(a.String()) }

func cell(c replication.CellInfo) string {
	t := c.Type
	form := "dusk::CellForm." + forms[c.Form]
	switch c.Form {
	case replication.String:
		return fmt.Sprintf("new(%s, new(%s), maxLength: %d)", form, quote(c.Initial.Text), t.MaxLen)
	case replication.Bytes, replication.Fixed:
		return fmt.Sprintf("new(%s, new(new byte[%d]), maxLength: %d)", form, len(c.Initial.Text), t.MaxLen)
	case replication.Presence, replication.Count:
		return fmt.Sprintf("new(%s, default, top: %d, governs: %d)", form, c.Top, c.Governs)
	}
	isStepped := c.Form == replication.Stepped
	return call("new", form, fmt.Sprintf("new(%d), top: %d", c.Initial.N, c.Top),
		textIf(c.Min != 0, fmt.Sprint("min: ", c.Min)),
		textIf(c.Relative, "relative: true"),
		textIf(t.Kind == schema.KindUlong, "isULong: true"),
		textIf(isStepped, fmt.Sprintf("range: (%s, %s, %s)", doubleLiteral(t.Low), doubleLiteral(t.High), doubleLiteral(t.Step))),
		textIf(isStepped && t.Kind == schema.KindFloat, "isSingle: true"))
}

// cellFunctions writes the functions that put an s into cells, and fill one from them. A packed
// type also gets one that takes it from the pool first.
func (g *printer) cellFunctions(s *model.Struct) {
	name := typeName(s.Name)
	g.block(fmt.Sprintf("internal static void Put%s(ref dusk::CellWriter c, %[1]s x)", name), func() {
		g.forEachField(s, "c.WritePresence", func(f *model.Field, value string) string { return g.put(f.Type, value) })
	})
	g.block(fmt.Sprintf("internal static void Fill%s(ref dusk::CellReader c, %[1]s x)", name), func() {
		for _, f := range s.Fields {
			if f.Optional {
				g.Line("%s = c.ReadPresence() ? %s : default(%s?);", fieldOfX(s, f), take(f.Type), g.typeOf(f.Type))
			} else {
				g.Line("%s = %s;", fieldOfX(s, f), take(f.Type))
			}
		}
	})
	if s.Code != 0 {
		g.block(fmt.Sprintf("internal static %s Take%[1]s(ref dusk::CellReader c)", name), func() {
			g.Line("var x = New%s(c.Pool);\nFill%[1]s(ref c, x);\nreturn x;", name)
		})
	}
}

// put returns the statements that give the CellWriter c a value of type t.
func (g *printer) put(t *model.Type, value string) string {
	switch {
	case t.Packing == schema.PackNested:
		return call("Put"+typeName(t.Struct.Name), "ref c", value) + ";"
	case t.Packing == schema.PackRepeated:
		head := fmt.Sprintf("static (ref dusk::CellWriter c, %s v) => ", g.typeOf(t.Elem))
		return call("c.WriteRepeated", value, head+lambdaBody(g.put(t.Elem, "v"))) + ";"
	case t.Packing == schema.PackVector:
		return eachComponent(t, value, g.put)
	case isInteger(t):
		return call("c.WriteInteger", cast(wideType(t), "long", toWide(t, value))) + ";"
	}
	return call("c.Write"+cellWord(t), value) + ";"
}

func take(t *model.Type) string {
	switch {
	case t.Packing == schema.PackNested:
		return call("Take"+typeName(t.Struct.Name), "ref c")
	case t.Packing == schema.PackRepeated:
		return call("c.ReadRepeated", "static (ref dusk::CellReader c) => "+take(t.Elem))
	case t.Packing == schema.PackVector:
		return vectorOf(t, take(t.Elem))
	case isInteger(t):
		return fromWide(t, cast("long", wideType(t), "c.ReadInteger()"))
	}
	return call("c.Read" + cellWord(t))
}

// cellWord is methodWord for a t that is one cell, which knows its own length.
func cellWord(t *model.Type) string {
	if t.Kind == schema.KindBytes {
		return "Bytes"
	}
	return methodWord(t)
}
