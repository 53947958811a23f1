package golang

import (
	"cmp"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// minLocatedFields is the fewest fields for which a table of offsets is worth its code.
const minLocatedFields = 4

// isLocated reports whether a flat list gets a second decoder, for a peer that sends
// its fields in another order, or knows more or fewer of them.
func (flat *flatList) isLocated() bool {
	return flat.levels == 1 && len(flat.Fields) >= minLocatedFields
}

// locatingDecoder writes locateDusk, which is called as exactDusk is. It has package
// wire find the offset of each name in one pass, and then reads in a straight line.
func (g *printer) locatingDecoder(flat *flatList) {
	name := goName(flat.Name)
	layout := g.claim(g.global, "duskLayoutOf"+name, flat.Decl)
	g.line("var %s = [...]dusk.Type{", layout)
	for _, f := range flat.Fields {
		g.line("%s: dusk.Type%s,", f.Symbol, cmp.Or(numbers[f.Type.Container].word, "String"))
	}
	g.line("}\n")

	g.line("func (x *%s) locateDusk(in wire.Span) int {", name)
	g.line("var found [len(%s)]uint16", layout)
	texts := "_"
	if flat.hasText() {
		texts = "texts"
	}
	g.line("%s, size := in.Locate(%s[:], found[:], &x.UnknownFields)", texts, layout)
	g.line("if size == 0 {\nreturn 0\n}")
	for _, f := range flat.Fields {
		t := f.Type
		g.line("if at := int(found[%s]); at > 0 {", f.Symbol)
		if t.Encoding == model.String {
			g.line("text, ok := texts.At(at, %d)\nif !ok {\nreturn 0\n}", t.LongestText())
			g.line("%s = text\n}", fieldOfX(f))
			continue
		}
		value := loadNumber(t, "in", offset{"at", scan.HeaderSize})
		if t.Narrow {
			g.failIf([]string{containerOutside(t, value)}, "return 0")
		}
		g.line("%s = %s\n}", fieldOfX(f), fromContainer(t, value))
	}
	g.line("return size\n}\n")
}
