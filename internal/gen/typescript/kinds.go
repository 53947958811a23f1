package typescript

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var interpolations = [...]string{schema.Stepped: "none", schema.Linear: "linear", schema.Angular: "angle"}

func (g *printer) kinds() {
	var names []string
	for _, k := range g.protocol.EntityKinds {
		g.object(k.Struct, "")
		g.cellFunctions(k.Struct)
		names = append(names, g.kind(k))
	}
	g.doc("Every entity kind, in order of number.")
	g.Line("export const kinds: readonly $.KindType<unknown>[] = [%s];\n", strings.Join(names, ", "))
}

// kind writes the description of k, and returns its name.
func (g *printer) kind(k *model.Kind) string {
	entity := typeName(k.Name)
	name := g.Claim(g.values, "Kind"+entity, k.Decl)
	g.Line("export const %s: $.KindType<%s> = {", name, entity)
	g.Line("number: %d,\nlabel: %q,\ncreate: %q,\ndestroy: %q,", k.Number, k.Name, k.Create, k.Destroy)
	g.Line("fields: [")
	for _, f := range k.Fields {
		g.Line("{ name: %q, first: %d, end: %d, write: %q, interpolation: %q },",
			propertyName(f.Name), f.First, f.End, f.Write, interpolations[f.Interpolation])
	}
	g.Line("],\ncells: [")
	for _, c := range k.Cells {
		g.Line("{ form: %d, relative: %t, min: %s, top: %dn, width: %d, %s }, // %s",
			c.Form, c.Relative, bigIntLiteral(c.Type.Kind, c.Min), c.Top, c.Width, g.cellDetails(c), c.Name)
	}
	g.Line("],\nsums: %s,", arrayOf(k.Sums))
	g.Line("write: put%s,\nread: take%[1]s,\n};\n", entity)
	return name
}

func arrayOf[T ~uint8 | ~uint32](numbers []T) string {
	var texts []string
	for _, n := range numbers {
		texts = append(texts, fmt.Sprint(uint32(n)))
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// cellDetails returns a cell's initial value, and the properties that only its form has.
func (g *printer) cellDetails(c replication.CellInfo) string {
	t := c.Type
	switch c.Form {
	case replication.String:
		return fmt.Sprintf("initial: %s, maxLength: %d", quote(c.Initial.Text), t.MaxLen)
	case replication.Bytes, replication.Fixed:
		return fmt.Sprintf("initial: %s new %s(%d), maxLength: %d", pure, g.global("Uint8Array"), len(c.Initial.Text), t.MaxLen)
	case replication.Stepped:
		return fmt.Sprintf("initial: %dn, low: %s, high: %s, step: %s, single: %t",
			c.Initial.N, floatLiteral(t.Low), floatLiteral(t.High), floatLiteral(t.Step), t.Kind == schema.KindFloat)
	case replication.Presence, replication.Count:
		return fmt.Sprintf("initial: 0n, governs: %d", c.Governs)
	}
	return fmt.Sprintf("initial: %dn", c.Initial.N)
}

// cellFunctions writes the functions that put an s into cells, and take it out of them.
func (g *printer) cellFunctions(s *model.Struct) {
	name := typeName(s.Name)
	g.Line("function put%s(%s: $.CellWriter, %s: %[1]s): void {", name, parameter(s, "c"), parameter(s, "x"))
	for _, f := range s.Fields {
		value := "x." + propertyOf(f)
		if f.Optional {
			g.Line("c.optional(%s, (v) => %s);", value, put(f.Type, "v"))
		} else {
			g.Line("%s;", put(f.Type, value))
		}
	}
	g.Line("}\n")

	g.Line("function take%s(%s: $.CellReader): %[1]s {", name, parameter(s, "c"))
	for _, f := range s.Fields {
		value := take(f.Type)
		if f.Optional {
			value = call("c.optional", arrow(value))
		}
		g.Line("const %s = %s;", variableOf(f), value)
	}
	g.assemble(s, false)
	g.Line("return x;\n}\n")
}

func put(t *model.Type, value string) string {
	switch t.Packing {
	case schema.PackNested:
		return call("put"+typeName(t.Struct.Name), "c", value)
	case schema.PackRepeated:
		return call("c.repeated", value, "(v) => "+put(t.Elem, "v"))
	case schema.PackVector:
		return call("c.numbers", value+"."+strings.Join(components(t), ", "+value+"."))
	}
	return call("c."+cellMethod(t), value)
}

func take(t *model.Type) string {
	switch t.Packing {
	case schema.PackNested:
		return call("take"+typeName(t.Struct.Name), "c")
	case schema.PackRepeated:
		return call("c.repeated", arrow(take(t.Elem)))
	case schema.PackVector:
		return vectorOf(t, take(t.Elem))
	}
	return call("c." + cellMethod(t))
}

// cellMethod returns the method of CellWriter and CellReader for a t that is one cell.
func cellMethod(t *model.Type) string {
	switch t.Kind {
	case schema.KindBool, schema.KindString, schema.KindBytes, schema.KindQuat:
		return t.Kind.String()
	}
	return numberType(t.Kind)
}
