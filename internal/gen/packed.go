package gen

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (g *generator) packed(p *schema.Packed) {
	name, t := g.claim(g.global, goName(p.Name), p.Decl), &schema.Type{Kind: schema.KindPacked, Packed: p}
	g.line("// %s is the type code of %s.", g.claim(g.global, "Type"+name, p.Decl), name)
	g.line("const Type%s dusk.Type = %d\n", name, p.Code)
	g.typeDoc(p.Decl, "%s is the packed type %s.", name, p.Name)
	g.line("type %s struct {", name)
	g.structFields(t, p.Fields, "UnknownBits")
	g.line("\n// UnknownBits keeps what a newer peer sent, to be sent on.")
	g.line("UnknownBits packed.Tail `json:\"-\"`\n}\n")
	g.packedRanges(p)
	g.constructor(t, p.Decl, p.Fields)
	g.codecMethods(name, g.initial(t))

	g.line("func (x *%s) appendDusk(b []byte, name dusk.Name, _ int) ([]byte, error) {\nvar c packed.Composer", name)
	for _, f := range p.Fields {
		if f.Type.MaxLen > 0 && !f.Type.Fixed {
			g.line("if err := wire.CheckLen(name, len(x.%s), %d); err != nil {\nreturn b, err\n}", goName(f.Name), f.Type.MaxLen)
		}
		compose, _ := packedCalls(p, f)
		g.line("%s", compose)
	}
	g.line("return c.Tail(x.UnknownBits).AppendMessage(b, name, Type%s)\n}\n", name)

	g.line("func (x *%s) consumeDusk(c *wire.Cursor) {\nat := c.Offset()\nvar p packed.Parser\np.Reset(c.ConsumeCustom(Type%[1]s))", name)
	for _, f := range p.Fields {
		if _, parse := packedCalls(p, f); f.Default != nil {
			g.line("if !p.AtEnd() {\n%s\n}", parse)
		} else {
			g.line("%s", parse)
		}
		if f.Type.MaxLen > 0 && !f.Type.Fixed {
			g.line("c.Check(at, wire.CheckLen(0, len(x.%s), %d))", goName(f.Name), f.Type.MaxLen)
		}
	}
	g.line("x.UnknownBits = p.Rest()\nc.Check(at, p.Err())\n}\n")
	g.discretion(name, p.Fields)
}

func rangeName(p *schema.Packed, f *schema.Field) string {
	return "rangeOf" + goName(p.Name) + goName(f.Name)
}

func (g *generator) packedRanges(p *schema.Packed) {
	var lines []string
	for _, f := range p.Fields {
		if t := f.Type; t.Ranged {
			value := fmt.Sprintf("packed.NewIntRange(%d, %d)", t.Min, t.Max)
			if t.Kind.IsFloat() {
				value = fmt.Sprintf("packed.NewFloatRange(%v, %v, %v)", t.Low, t.High, t.Step)
			}
			lines = append(lines, g.claim(g.global, rangeName(p, f), f.Decl)+" = "+value)
		}
	}
	if len(lines) > 0 {
		g.line("var (\n%s\n)\n", strings.Join(lines, "\n"))
	}
}

// packedCalls returns the statements that write f to Composer c, and read it from Parser p.
func packedCalls(p *schema.Packed, f *schema.Field) (compose, parse string) {
	t, value := f.Type, "x."+goName(f.Name)
	pair := func(method, rest string) (string, string) {
		return fmt.Sprintf("c.%s(%s%s)", method, value, rest), fmt.Sprintf("p.%s(&%s%s)", method, value, rest)
	}
	switch k := t.Kind; {
	case t.Ranged && k == schema.KindFloat:
		return pair("Float32In", ", "+rangeName(p, f))
	case t.Ranged && k == schema.KindDouble:
		return pair("FloatIn", ", "+rangeName(p, f))
	case t.Ranged:
		return fmt.Sprintf("c.IntIn(%s, %s)", convert("int64", goType(t), value), rangeName(p, f)),
			fmt.Sprintf("packed.ParseIntIn(&p, &%s, %s)", value, rangeName(p, f))
	case t.Fixed:
		return "c.Raw(" + sliced(value) + ")", "p.Raw(" + sliced(value) + ")"
	case k == schema.KindBytes:
		compose, parse = pair("Bytes", "")
		return compose, value + " = nil\n" + parse
	case t.Enum != nil || k == schema.KindDuration:
		base := goKinds[k]
		if k == schema.KindDuration {
			base = "int64"
		}
		return fmt.Sprintf("c.%s(%s(%s))", goName(base), base, value), fmt.Sprintf("p.%s((*%s)(&%s))", goName(base), base, value)
	}
	return pair(goName(goType(t)), "")
}
