package csharp

import (
	"cmp"
	"fmt"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// callWithReply returns the call whose reply is the list l, if there is one. The runtime has
// one class for all of those, so that a session can tell how a call went.
func (g *printer) callWithReply(l *model.Struct) *model.Call {
	for _, c := range g.protocol.Calls {
		if c.Reply.Type.Struct == l {
			return c
		}
	}
	return nil
}

func (g *printer) classOf(s *model.Struct) string {
	if c := g.callWithReply(s); c != nil {
		return "dusk::Reply<" + g.outcomeTypes(c) + ">"
	}
	return typeName(s.Name)
}

// outcomeTypes returns the types of a call's result and failure.
func (g *printer) outcomeTypes(c *model.Call) string {
	if c.Fails == nil {
		return g.typeOf(c.Returns) + ", dusk::NoFailure"
	}
	return g.typeOf(c.Returns) + ", " + g.typeOf(c.Fails)
}

// class writes the class of s. unknown is the property for what a newer peer adds, if it keeps that.
func (g *printer) class(s *model.Struct, unknown string) {
	g.doc(s.Doc)
	g.block("public sealed partial class "+g.Claim(g.types, typeName(s.Name), s.Decl), func() {
		properties := model.Scope{}
		for _, f := range s.Fields {
			g.doc(f.Doc)
			if f.Oneof != nil {
				g.Line("/// <remarks>At most one field of the oneof %s may be set.</remarks>", f.Oneof.Name)
			}
			initial := g.initial(f, false)
			g.Line("public %s%s %s { get; set; }%s", g.typeOf(f.Type), textIf(f.Optional, "?"),
				g.Claim(properties, propertyName(s, f), f.Decl), textIf(initial != "", " = "+initial+";"))
		}
		if unknown != "" {
			g.doc("What a newer peer sent, to be sent on.")
			g.Line("public %s { get; set; }", unknown)
		}
	})
}

// newFunction writes the function that takes an s from a pool, with its defaults.
func (g *printer) newFunction(s *model.Struct, unknown string) {
	g.Line("internal static %s New%s(dusk::Pool pool) => pool.Take(static () => new %[1]s(), static (x, pool) =>\n{",
		g.classOf(s), typeName(s.Name))
	for _, f := range s.Fields {
		g.Line("%s = %s;", fieldOfX(s, f), cmp.Or(g.initial(f, true), "default"))
	}
	g.Line("x.%s = default;\n});\n", unknown)
}

func fieldOfX(s *model.Struct, f *model.Field) string { return "x." + propertyName(s, f) }

// forEachField prints what statements returns for each field's value. For an optional field it
// does so only if that is there, and first tells the method presence, if one is given, whether it is.
func (g *printer) forEachField(s *model.Struct, presence string, statements func(f *model.Field, value string) string) {
	for i, f := range s.Fields {
		if !f.Optional {
			g.Line("%s", statements(f, fieldOfX(s, f)))
			continue
		}
		if presence != "" {
			g.Line("%s(%s is not null);", presence, fieldOfX(s, f))
		}
		value := fmt.Sprint("value", i)
		g.Line("if (%s is { } %s)\n{\n%s\n}", fieldOfX(s, f), value, statements(f, value))
	}
}
