package golang

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (g *printer) packed(p *model.Struct) {
	name := g.claim(g.global, goName(p.Name), p.Decl)
	t := &model.Type{Encoding: model.Packed, Struct: p}
	g.line("// %s is the type code of %s.", g.claim(g.global, "Type"+name, p.Decl), name)
	g.line("const Type%s dusk.Type = %d\n", name, p.Code)
	g.typeDoc(p.Decl, "%s is the packed type %s.", name, p.Name)
	g.line("type %s struct {", name)
	g.structFields(t, "UnknownBits")
	g.line("\n// UnknownBits keeps what a newer peer sent, to be sent on.")
	g.line("UnknownBits packed.Tail `json:\"-\"`\n}\n")
	g.packedRanges(p)
	g.constructor(p)
	g.structMethods(t)
	if layout := layOutBits(p); layout != nil {
		g.bitsEncoder(layout)
		g.composer(p, "appendFields")
		g.parser(p, true)
		g.bitsDecoder(layout)
	} else {
		g.composer(p, "appendDusk")
		g.parser(p, false)
	}
	g.redactMethods(name, p.Fields, false)
}

// composer writes the general encoder of a packed type, as a method of this name.
func (g *printer) composer(p *model.Struct, method string) {
	name := goName(p.Name)
	g.line("func (x *%s) %s(b []byte, name dusk.Name, _ int) ([]byte, error) {\nvar c packed.Composer", name, method)
	for _, f := range p.Fields {
		if f.Type.LimitsLength() {
			g.line("if err := wire.CheckLen(name, len(%s), %d); err != nil {\nreturn b, err\n}", fieldOfX(f), f.Type.MaxLen)
		}
		compose, _ := packedCalls(p, f)
		g.line("%s", compose)
	}
	g.line("return c.Tail(x.UnknownBits).AppendMessage(b, name, Type%s)\n}\n", name)
}

// parser writes the general decoder of a packed type, which may try exactDusk first.
func (g *printer) parser(p *model.Struct, tryExact bool) {
	g.line("func (x *%s) consumeDusk(c *wire.Cursor) {\nat := c.Offset()\npayload := c.ConsumeCustom(Type%[1]s)", goName(p.Name))
	if tryExact {
		g.line("if x.exactDusk(payload) {\nreturn\n}")
	}
	g.line("var p packed.Parser\np.Reset(payload)")
	for _, f := range p.Fields {
		_, parse := packedCalls(p, f)
		if f.Default != nil {
			parse = "if !p.AtEnd() {\n" + parse + "\n}"
		}
		g.line("%s", parse)
		if f.Type.LimitsLength() {
			g.line("c.Check(at, wire.CheckLen(0, len(%s), %d))", fieldOfX(f), f.Type.MaxLen)
		}
	}
	g.line("x.UnknownBits = p.Rest()\nc.Check(at, p.Err())\n}\n")
}

func rangeName(p *model.Struct, f *model.Field) string {
	return "rangeOf" + goName(p.Name) + goName(f.Name)
}

func (g *printer) packedRanges(p *model.Struct) {
	var lines []string
	declare := func(f *model.Field, value string) {
		lines = append(lines, g.claim(g.global, rangeName(p, f), f.Decl)+" = "+value)
	}
	for _, f := range p.Fields {
		switch f.Packing {
		case schema.PackRanged:
			constructor := "NewIntRange"
			if f.Type.Encoding == model.Ulong {
				constructor = "NewUintRange"
			}
			declare(f, fmt.Sprintf("packed.%s(%s)", constructor, rangeOf(f.Type)))
		case schema.PackStepped:
			declare(f, fmt.Sprintf("packed.NewFloatRange(%s, %v)", rangeOf(f.Type), f.Type.Step))
		}
	}
	if len(lines) > 0 {
		g.line("var (\n%s\n)\n", strings.Join(lines, "\n"))
	}
}

// packedCalls returns the statements that write f to Composer c, and read it from Parser p.
func packedCalls(p *model.Struct, f *model.Field) (compose, parse string) {
	t := f.Type
	value := fieldOfX(f)
	pair := func(method, rest string) (string, string) {
		return fmt.Sprintf("c.%s(%s%s)", method, value, rest), fmt.Sprintf("p.%s(&%s%s)", method, value, rest)
	}
	switch {
	case f.Packing == schema.PackStepped && t.Kind == schema.KindFloat:
		return pair("Float32In", ", "+rangeName(p, f))
	case f.Packing == schema.PackStepped:
		return pair("FloatIn", ", "+rangeName(p, f))
	case f.Packing == schema.PackRanged:
		return fmt.Sprintf("c.IntIn(%s, %s)", convert("int64", goType(t), value), rangeName(p, f)),
			fmt.Sprintf("packed.ParseIntIn(&p, &%s, %s)", value, rangeName(p, f))
	case f.Packing == schema.PackFixed:
		return "c.Raw(" + sliced(value) + ")", "p.Raw(" + sliced(value) + ")"
	case t.Encoding == model.Bytes:
		compose, parse = pair("Bytes", "")
		return compose, value + " = nil\n" + parse
	case t.Enum != nil || t.Kind == schema.KindDuration:
		base := goKinds[t.Kind]
		if t.Kind == schema.KindDuration {
			base = "int64"
		}
		return fmt.Sprintf("c.%s(%s(%s))", goName(base), base, value), fmt.Sprintf("p.%s((*%s)(&%s))", goName(base), base, value)
	}
	return pair(goName(goType(t)), "")
}
