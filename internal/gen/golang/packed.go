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
		packedField{g, p, f, "&c"}.compose()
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
		if f.MayBeMissing {
			g.line("if !p.AtEnd() {")
		}
		packedField{g, p, f, "&p"}.parse()
		if f.MayBeMissing {
			g.line("}")
		}
	}
	g.line("x.UnknownBits = p.Rest()\nc.Check(at, p.Err())\n}\n")
}

// nestedCodecs writes two functions for each packed type that lies inside another, which
// take its fields alone. An imported type gets them too, since its package exports none.
func (g *printer) nestedCodecs() {
	for i := 0; i < len(g.nested); i++ { // writing one may add more
		p := g.nested[i]
		name := goName(p.Name)
		if p.Import != nil {
			g.packedRanges(p)
		}
		g.line("func %s(c *packed.Composer, x *%s) {", g.claim(g.global, "duskCompose"+name, p.Decl), typeName(p.Decl))
		for _, f := range p.Fields {
			packedField{g, p, f, "c"}.compose()
		}
		g.line("}\n")
		g.line("func duskParse%s(p *packed.Parser, x *%s) {", name, typeName(p.Decl))
		for _, f := range p.Fields {
			packedField{g, p, f, "p"}.parse()
		}
		g.line("x.UnknownBits = packed.Tail{}\n}\n")
	}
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
		switch t := f.Type.Innermost(); t.Packing {
		case schema.PackRanged:
			constructor := "NewIntRange"
			if t.Encoding == model.Ulong {
				constructor = "NewUintRange"
			}
			declare(f, fmt.Sprintf("packed.%s(%s)", constructor, rangeOf(t)))
		case schema.PackStepped:
			declare(f, fmt.Sprintf("packed.NewFloatRange(%s, %v)", rangeOf(t), t.Step))
		}
	}
	if len(lines) > 0 {
		g.line("var (\n%s\n)\n", strings.Join(lines, "\n"))
	}
}
