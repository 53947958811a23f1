package csharp

import (
	"strconv"
	"time"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// constants writes those that the schema names with const.
func (g *printer) constants() {
	g.doc("The schema's constants.")
	g.block("public static class Constants", func() {
		members := model.Scope{}
		for _, c := range g.protocol.Constants {
			declaration, value := constant(c)
			g.doc(c.Doc)
			g.Line("public %s %s = %s;", declaration, g.Claim(members, memberName("Constants", c.Name), c.Decl), value)
		}
	})
}

// constant returns the words before c's name, and its value. An integer is an int if it fits.
func constant(c *schema.Constant) (declaration, value string) {
	// Package schema has checked each value.
	switch c.Kind {
	case schema.KindString:
		text, _ := strconv.Unquote(c.Value)
		return "const string", quote(text)
	case schema.KindDuration:
		d, _ := time.ParseDuration(c.Value)
		return "static readonly dusk::Duration", call("new", strconv.FormatInt(int64(d), 10))
	}
	if _, err := strconv.ParseInt(c.Value, 10, 32); err == nil {
		return "const int", c.Value
	}
	return "const " + plainTypes[c.Kind], c.Value
}

// names writes the MSG_ and FIELD_ constants.
func (g *printer) names() {
	g.doc("The names of messages and fields on the wire.")
	g.block("public static class Names", func() {
		members := model.Scope{}
		for _, group := range g.protocol.Symbols() {
			for _, f := range group {
				g.Line("public const byte %s = %d;", g.Claim(members, f.Symbol, f.Decl), f.Number)
			}
			g.Line("")
		}
	})
}

func (g *printer) enum(e *schema.Enum) {
	g.doc(e.Doc)
	g.block("public enum "+g.Claim(g.types, typeName(e.Name), e.Decl)+" : "+plainTypes[e.Base], func() {
		members := model.Scope{}
		for _, v := range e.Values {
			g.doc(v.Doc)
			g.Line("%s = %s,", g.Claim(members, model.PascalCase(v.Name), v.Decl), integerLiteral(e.Base, v.Number))
		}
	})
}
