package golang

import (
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (g *printer) enum(e *schema.Enum) {
	name := g.claim(g.global, goName(e.Name), e.Decl)
	g.typeDoc(e.Decl, "%s is the enum %s. It keeps values that it has no name for.", name, e.Name)
	g.line("type %s %s\n", name, goKinds[e.Base])

	g.line("// The values of %s. They are untyped, so that they serve as plain numbers too.\nconst (", name)
	for _, v := range e.Values {
		g.doc(v.Doc)
		g.line("%s = %s", g.claim(g.global, v.Symbol, v.Decl), integerText(e.Base, v.Number))
	}
	g.line(")\n")

	word, wide := "Int", "int64" // of package strconv's functions
	if e.Base == schema.KindUlong {
		word, wide = "Uint", "uint64"
	}
	g.line("// String returns the value's name, or its number.\nfunc (x %s) String() string {\nswitch x {", name)
	for _, v := range e.Values {
		g.line("case %s:\nreturn %q", v.Symbol, v.Name)
	}
	g.line("}\nreturn strconv.Format%s(%s(x), 10)\n}\n", word, wide)

	g.line("// MarshalText returns what String does.")
	g.line("func (x %s) MarshalText() ([]byte, error) { return []byte(x.String()), nil }\n", name)
	g.line("// UnmarshalText reads a name or a number.\nfunc (x *%s) UnmarshalText(text []byte) error {", name)
	g.line("return wire.UnmarshalEnum(text, x, %q%s)\n}\n", e.Name, symbolArguments(e))
	g.line("// UnmarshalJSON reads a name or a number.")
	g.line("func (x *%s) UnmarshalJSON(text []byte) error { return wire.UnquoteJSON(text, x.UnmarshalText) }\n", name)
}

// symbolArguments returns e's values as further arguments of a call, a few to a line.
func symbolArguments(e *schema.Enum) string {
	const perLine = 4
	var b strings.Builder
	for i, v := range e.Values {
		b.WriteString(", ")
		if i%perLine == 0 && len(e.Values) > perLine {
			b.WriteString("\n")
		}
		b.WriteString(v.Symbol)
	}
	return b.String()
}
