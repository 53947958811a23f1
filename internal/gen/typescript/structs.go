package typescript

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// propertyOf returns the property that holds f, which for the member of a oneof is the oneof's.
func propertyOf(f *model.Field) string {
	if f.Oneof != nil {
		return propertyName(f.Oneof.Name)
	}
	return propertyName(f.Name)
}

// variableOf returns the variable that a decoder reads f's property into.
func variableOf(f *model.Field) string { return "_" + propertyOf(f) }

// caseOf returns the tag of a oneof's member, in quotes.
func caseOf(f *model.Field) string { return quote(propertyName(f.Name)) }

// properties returns one field for each property of s: of a oneof, its first member.
func properties(s *model.Struct) (fields []*model.Field) {
	for _, f := range s.Fields {
		if f.Oneof == nil || f == f.Oneof.Fields[0] {
			fields = append(fields, f)
		}
	}
	return fields
}

// propertyType returns the type of f's property, when that is there.
func (g *printer) propertyType(f *model.Field) string {
	if f.Oneof == nil {
		return g.typeOf(f.Type)
	}
	var cases []string
	for _, member := range f.Oneof.Fields {
		cases = append(cases, fmt.Sprintf("{ case: %s; value: %s }", caseOf(member), g.typeOf(member.Type)))
	}
	return strings.Join(cases, " | ")
}

// object writes the interface of s, and the function that makes one with its defaults.
// unknown is the type of what it keeps from a newer peer, if it keeps anything.
func (g *printer) object(s *model.Struct, unknown string) {
	name := typeName(s.Name)
	taken := model.Scope{}
	g.doc(s.Doc)
	g.Line("export interface %s {", name)
	for _, f := range properties(s) {
		if f.Oneof != nil {
			g.claimOneof(taken, f.Oneof)
		} else {
			g.Claim(taken, propertyOf(f), f.Decl)
			g.doc(f.Doc)
		}
		g.Line("%s%s: %s%s;", propertyOf(f), textIf(f.Optional, "?"), g.propertyType(f), textIf(f.Optional, " | undefined"))
	}
	if unknown != "" {
		g.doc("What a newer peer sent, to be sent on.")
		g.Line("$unknown?: %s | undefined;", unknown)
	}
	g.Line("}\n")

	g.Line("export function new%s(given: %s<%[1]s> = {}): %[1]s {\nreturn {\n...given,", name, g.global("Partial"))
	for _, f := range s.Fields {
		if !f.Optional {
			g.Line("%s: given.%[1]s ?? %s,", propertyOf(f), g.initial(f))
		}
	}
	g.Line("};\n}\n")
}

func (g *printer) claimOneof(properties model.Scope, oneof *model.Oneof) {
	g.Claim(properties, propertyName(oneof.Name), schema.Decl{Name: oneof.Name, Pos: oneof.Fields[0].Pos})
	cases := model.Scope{}
	for _, f := range oneof.Fields {
		g.Claim(cases, propertyName(f.Name), f.Decl)
	}
}

// assemble declares x, an s whose properties are in their variables. An optional one that
// is absent is left out. With orInitial, any other may be absent too.
func (g *printer) assemble(s *model.Struct, orInitial bool) {
	g.Line("const x: %s = {", typeName(s.Name))
	for _, f := range s.Fields {
		if !f.Optional {
			g.Line("%s: %s%s,", propertyOf(f), variableOf(f), textIf(orInitial, " ?? "+g.initial(f)))
		}
	}
	g.Line("};")
	for _, f := range properties(s) {
		if f.Optional {
			g.Line("if (%s !== undefined) x.%s = %[1]s;", variableOf(f), propertyOf(f))
		}
	}
}

// parameter returns the name for a parameter that only a struct's fields use. A strict
// compiler wants one that is unused to start with an underscore.
func parameter(s *model.Struct, name string) string { return textIf(len(s.Fields) == 0, "_") + name }
