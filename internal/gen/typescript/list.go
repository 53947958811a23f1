package typescript

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// list writes a list's type, reader and writer. The two functions are exported only
// because a strict compiler refuses those of a list that no message uses.
func (g *printer) list(l *model.Struct) {
	g.object(l, "readonly $.Message[]")
	g.listReader(l)
	g.listWriter(l)
}

// listReader takes fields in any order. A variable that is set stays so, since the first
// field of a name counts.
func (g *printer) listReader(l *model.Struct) {
	g.Line("export function read%s(r: $.Reader): %[1]s {", typeName(l.Name))
	for _, f := range properties(l) {
		g.Line("let %s: %s | undefined;", variableOf(f), g.propertyType(f))
	}
	g.Line("let unknown: $.Message[] | undefined;")
	g.Line("let left = r.openList();")
	g.readInOrder(requiredFields(l))
	g.Line("for (; left > 0; left--) {\nconst start = r.pos;\nswitch (r.peekName()) {")
	for _, f := range l.Fields {
		if f.Oneof == nil {
			g.Line("case %d: %s ??= %s; break;", f.Number, variableOf(f), read(f.Type))
			continue
		}
		member := fmt.Sprintf("{ case: %s, value: %s }", caseOf(f), read(f.Type))
		g.Line("case %d: %s = $.sameCase(r, %[2]s, %s) ?? %s; break;", f.Number, variableOf(f), caseOf(f), member)
	}
	g.Line("default: unknown = $.keep(r, unknown);\n}\nr.skipIfUnread(start);\n}\nr.closeList();")
	g.assemble(l, true)
	g.Line("if (unknown !== undefined) x.$unknown = unknown;\nreturn x;\n}\n")
}

// readInOrder takes the fields that come as they are declared, as they nearly always do. For a
// long list, straight code is faster than the loop that takes the rest.
func (g *printer) readInOrder(fields []*model.Field) {
	const longList = 6
	if len(fields) < longList {
		return
	}
	g.Line("if (left >= %d) {", len(fields))
	for _, f := range fields {
		g.Line("if (r.peekName() === %d) { %s = %s; left--; }", f.Number, variableOf(f), read(f.Type))
	}
	g.Line("}")
}

// requiredFields returns those that a writer always sends.
func requiredFields(l *model.Struct) []*model.Field {
	return slices.DeleteFunc(slices.Clone(l.Fields), func(f *model.Field) bool { return f.Optional })
}

func (g *printer) listWriter(l *model.Struct) {
	required := len(requiredFields(l))
	count := fmt.Sprint(required)
	g.Line("export function write%s(w: $.Writer, name: number, x: %[1]s): void {\nw.openList(name);", typeName(l.Name))
	if required < len(l.Fields) {
		g.Line("let count = %d;", required)
		count = "count"
	}
	for _, f := range l.Fields {
		g.writeField(f)
	}
	g.Line("w.closeList(%s + $.writeKept(w, x.$unknown));\n}\n", count)
}

func (g *printer) writeField(f *model.Field) {
	name := fmt.Sprint(f.Number)
	value := "x." + propertyOf(f)
	switch {
	case f.Oneof != nil:
		if f == f.Oneof.Fields[0] {
			g.Line("$.checkCase(w, %s, %s, [%s]);", name, value, casesOf(f.Oneof))
		}
		g.Line("if (%s?.case === %s) {\n%s;\ncount++;\n}", value, caseOf(f), write(f.Type, name, value+".value"))
	case f.Optional:
		g.Line("if (%s !== undefined) {\n%s;\ncount++;\n}", value, write(f.Type, name, value))
	default:
		g.Line("%s;", write(f.Type, name, value))
	}
}

func casesOf(oneof *model.Oneof) (cases string) {
	for i, f := range oneof.Fields {
		cases += textIf(i > 0, ", ") + caseOf(f)
	}
	return cases
}
