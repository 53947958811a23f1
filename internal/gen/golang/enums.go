package golang

import "github.com/duskmsg/duskmsg/protocol/schema"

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
	g.line("// UnmarshalText reads a name or a number.\nfunc (x *%s) UnmarshalText(text []byte) error {\nswitch string(text) {", name)
	for _, v := range e.Values {
		g.line("case %q:\n*x = %s", v.Name, v.Symbol)
	}
	g.line(`default:
n, err := strconv.Parse%[3]s(string(text), 10, 64)
if err != nil || %[4]s(%[1]s(n)) != n {
return fmt.Errorf("%%w: want a name or number of enum %[2]s", dusk.ErrRange)
}
*x = %[1]s(n)
}
return nil
}

// UnmarshalJSON reads a name or a number.
func (x *%[1]s) UnmarshalJSON(text []byte) error {
if string(text) == "null" {
return nil
}
return x.UnmarshalText(bytes.Trim(text, "\""))
}
`, name, e.Name, word, wide)
}
