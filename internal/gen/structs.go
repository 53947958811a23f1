package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (g *generator) list(l *schema.List) {
	name, t := g.claim(g.global, goName(l.Name), l.Decl), &schema.Type{Kind: schema.KindList, List: l}
	g.constants("The names of the fields of "+name+".", l.Fields)
	g.typeDoc(l.Decl, "%s is the list %s.", name, l.Name)
	g.line("type %s struct {", name)
	g.structFields(t, l.Fields, "UnknownFields")
	g.line("\n// UnknownFields keeps what a newer peer sent, to be sent on.")
	g.line("UnknownFields dusk.Unknown `dusk:\"unknown\" json:\"-\"`\n}\n")
	g.constructor(t, l.Decl, l.Fields)
	g.codecMethods(name, g.initial(t))
	g.appendList(l)
	g.consumeList(l)
	g.discretion(name, l.Fields)
}

// structFields declares the fields of a list or packed type.
func (g *generator) structFields(t *schema.Type, fields []*schema.Field, keeper string) {
	names := scope{keeper: {}, "AppendDusk": {}, "UnmarshalDusk": {}, "MergeDusk": {}}
	if slices.ContainsFunc(fields, g.holdsSecret) {
		names["Format"], names["LogValue"] = schema.Decl{}, schema.Decl{}
	}
	for _, m := range g.schema.Messages {
		if m.Type.List == t.List && m.Type.Packed == t.Packed && isNamedAfterItsType(m) {
			for _, method := range []string{"DuskName", "Encode", "AppendBinary", "UnmarshalBinary"} {
				names[method] = schema.Decl{}
			}
		}
	}
	for _, f := range fields {
		typ, duskTag, jsonTag := goType(f.Type), strconv.Itoa(int(f.Number)), f.Name
		switch {
		case f.Oneof != "":
			duskTag += ",oneof=" + f.Oneof
		case f.Optional && canBeNil(f.Type):
			duskTag += ",omitzero"
		}
		if jsonTag += jsonOptions(f.Type); f.Optional {
			jsonTag += ",omitzero"
		}
		if isPointer(f) {
			typ = "*" + typ
		}
		tags := fmt.Sprintf("json:%q", jsonTag)
		if t.List != nil {
			tags = fmt.Sprintf("dusk:%q %s", duskTag, tags)
		}
		g.doc(f.Doc)
		g.line("%s %s `%s`", g.claim(names, goName(f.Name), f.Decl), typ, tags)
	}
}

// jsonOptions puts a 64-bit integer in a string, since JavaScript would round it.
func jsonOptions(t *schema.Type) string {
	if t.Kind.Bits() == 64 && !t.Kind.IsFloat() && t.Enum == nil && !t.Entity {
		return ",string"
	}
	return ""
}

// constructor writes NewPet, for a type that has defaults.
func (g *generator) constructor(t *schema.Type, d schema.Decl, fields []*schema.Field) {
	if !g.hasDefaults(t) {
		return
	}
	var values []string
	for _, f := range fields {
		if g.startsNonZero(f) {
			values = append(values, goName(f.Name)+": "+g.defaultOf(f))
		}
	}
	name := goType(t)
	g.line("// %s returns a %s with the schema's defaults.", g.claim(g.global, "New"+name, d), name)
	g.line("func New%s() %[1]s { return %[1]s{%s} }\n", name, strings.Join(values, ", "))
}

func (g *generator) defaultOf(f *schema.Field) string {
	switch v, t := f.Default, f.Type; {
	case v == nil:
		return g.initial(t)
	case t.Enum != nil && t.Enum.Value(v.Int) != nil:
		return t.Enum.Value(v.Int).Symbol
	case t.Kind == schema.KindBool:
		return "true"
	case t.Kind == schema.KindString:
		return strconv.Quote(v.Text)
	case t.Kind.IsFloat():
		return fmt.Sprint(v.Float)
	default:
		return fmt.Sprint(v.Int)
	}
}

// codecMethods makes a type a dusk.Marshaler and dusk.Unmarshaler, given its
// appendDusk and consumeDusk.
func (g *generator) codecMethods(name, initial string) {
	g.line(`// AppendDusk appends x as a message of this name.
func (x %s) AppendDusk(b []byte, name dusk.Name) ([]byte, error) { return x.appendDusk(b, name, 0) }

// UnmarshalDusk sets x from m. What is absent takes its default.
func (x *%[1]s) UnmarshalDusk(m dusk.Message) error {
*x = %s
return x.MergeDusk(m)
}

// MergeDusk sets what is present in m, and keeps the rest.
func (x *%[1]s) MergeDusk(m dusk.Message) error {
if err := m.Err(); err != nil {
return err
}
var c wire.Cursor
c.ResetString(m.Wire())
x.consumeDusk(&c)
return c.Close()
}
`, name, initial)
}

// discretion keeps the secrets of a struct with these fields out of prints and logs.
func (g *generator) discretion(name string, fields []*schema.Field) {
	if !slices.ContainsFunc(fields, g.holdsSecret) {
		return
	}
	g.line("// Format prints x without its secrets.")
	g.line("func (x %s) Format(f fmt.State, verb rune) {\ntype shown %[1]s", name)
	for _, f := range fields {
		switch field := goName(f.Name); {
		case f.Secret && !f.Optional && goType(f.Type) == "string":
			g.line(`x.%s = "<hidden>"`, field)
		case f.Secret:
			g.line("x.%s = shown{}.%[1]s", field)
		}
	}
	g.line("fmt.Fprintf(f, fmt.FormatString(f, verb), shown(x))\n}\n")
	g.line("// LogValue logs x without its secrets.")
	g.line("func (x %s) LogValue() slog.Value { return slog.StringValue(fmt.Sprintf(\"%%+v\", x)) }\n", name)
}
