package golang

import "github.com/duskmsg/duskmsg/protocol/schema"

func (g *printer) enum(e *schema.Enum) {
	name := g.claim(g.global, goName(e.Name), e.Decl)
	g.typeDoc(e.Decl, "%s is the enum %s. It keeps values that it has no name for.", name, e.Name)
	g.line("type %s %s\n", name, goKinds[e.Base])

	g.line("// The values of %s. They are untyped, so that they serve as plain numbers too.\nconst (", name)
	for _, v := range e.Values {
		g.doc(v.Doc)
		g.line("%s = %d", g.claim(g.global, v.Symbol, v.Decl), v.Number)
	}
	g.line(")\n")

	g.line("// String returns the value's name, or its number.\nfunc (x %s) String() string {\nswitch x {", name)
	for _, v := range e.Values {
		g.line("case %s:\nreturn %q", v.Symbol, v.Name)
	}
	g.line("}\nreturn strconv.FormatInt(int64(x), 10)\n}\n")

	g.line("// MarshalText returns what String does.")
	g.line("func (x %s) MarshalText() ([]byte, error) { return []byte(x.String()), nil }\n", name)
	g.line("// UnmarshalText reads a name or a number.\nfunc (x *%s) UnmarshalText(text []byte) error {\nswitch string(text) {", name)
	for _, v := range e.Values {
		g.line("case %q:\n*x = %s", v.Name, v.Symbol)
	}
	g.line(`default:
n, err := strconv.ParseInt(string(text), 10, 64)
if err != nil || int64(%s(n)) != n {
return fmt.Errorf("%%w: want a name or number of enum %s", dusk.ErrRange)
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
`, name, e.Name)
}
