package csharp

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

func (g *printer) listFunctions(l *model.Struct) {
	g.newFunction(l, "UnknownFields")
	g.block(fmt.Sprintf("internal static %s Read%s(ref dusk::Reader r)", g.classOf(l), typeName(l.Name)), func() {
		g.listReader(l)
	})
	g.block(fmt.Sprintf("internal static void Write%s(dusk::Writer w, byte name, %s x)", typeName(l.Name), g.classOf(l)), func() {
		g.listWriter(l)
	})
}

// listReader takes fields in any order. The first of a name counts.
func (g *printer) listReader(l *model.Struct) {
	g.Line("var x = New%s(r.Pool);", typeName(l.Name))
	g.declareOneofs(l)
	for _, f := range l.Fields {
		if f.Oneof == nil {
			g.Line("bool seen%d = false;", f.Number)
		}
	}
	g.Line("for (int left = r.BeginList(); left > 0; left--)\n{\nswitch (r.NextName)\n{")
	for _, f := range l.Fields {
		isFirst := fmt.Sprintf("r.IsFirst(ref seen%d)", f.Number)
		if f.Oneof != nil {
			isFirst = fmt.Sprintf("r.IsFirstOfOneof(ref %s)", oneofVariable(f))
		}
		g.Line("case %d: if (%s) %s = %s; break;", f.Number, isFirst, fieldOfX(l, f), g.read(f.Type))
	}
	g.Line("default: x.UnknownFields = r.Keep(x.UnknownFields); break;\n}\n}\nr.EndList();\nreturn x;")
}

func (g *printer) listWriter(l *model.Struct) {
	g.declareOneofs(l)
	g.Line("w.BeginList(name);")
	g.forEachField(l, "", func(f *model.Field, value string) string {
		statement := g.write(f.Type, fmt.Sprint(f.Number), value) + ";"
		if f.Oneof != nil {
			return fmt.Sprintf("w.ClaimOneof(%d, ref %s);\n%s", f.Number, oneofVariable(f), statement)
		}
		return statement
	})
	g.Line("w.WriteKept(x.UnknownFields);\nw.EndList();")
}

// oneofVariable returns the variable that has the name of the member that f's oneof holds, or -1.
func oneofVariable(f *model.Field) string { return fmt.Sprintf("oneof%d", f.Oneof.Fields[0].Number) }

func (g *printer) declareOneofs(l *model.Struct) {
	for _, f := range l.Fields {
		if f.Oneof != nil && f == f.Oneof.Fields[0] {
			g.Line("int %s = -1;", oneofVariable(f))
		}
	}
}
