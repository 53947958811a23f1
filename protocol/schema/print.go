package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/internal/netwire"
)

// netcodeNames are the names that session.dusk reserves.
var netcodeNames = Span{int64(netwire.First), math.MaxUint8}

// String returns the schema in the .dusk language, as one file without comments. It
// imports only what is built in, and has every other declaration itself.
func (s *Schema) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "protocol %s%s\n", s.Name, textIf(s.Version > 0, " version %d", s.Version))
	w := writer{Builder: &b}
	w.imports(s)
	for _, c := range s.Constants {
		fmt.Fprintf(&b, "const %s = %s\n", c.Name, c.Value)
	}
	for _, a := range s.Aliases {
		fmt.Fprintf(&b, "type %s = %v\n", a.Name, a.Type)
	}
	for _, e := range s.Enums {
		w.enum(e)
	}
	for _, l := range s.Lists {
		w.list(l)
	}
	for _, p := range s.Packed {
		fmt.Fprintf(&b, "packed %s = %d {\n", p.Name, p.Code)
		b.WriteString(unnumberedLines(p.Fields) + "}\n")
	}
	for _, k := range s.Kinds {
		fmt.Fprintf(&b, "kind %s = %d%s {\n", k.Name, k.Number, k.optionsText())
		b.WriteString(unnumberedLines(k.Fields) + "}\n")
	}
	for _, m := range s.Messages {
		switch {
		case w.imported(m.Pos):
		case m.Call == nil:
			b.WriteString(m.messageLine() + "\n")
		case m == m.Call.Request:
			b.WriteString(m.Call.line() + "\n")
		}
	}
	reserved := slices.DeleteFunc(slices.Clone(s.Reserved), func(span Span) bool { return w.hasImports && span == netcodeNames })
	return b.String() + reservedLines("", KindLong, reserved)
}

// A writer prints declarations, less those that its import lines bring.
type writer struct {
	*strings.Builder
	hasImports bool
}

func (w *writer) imports(s *Schema) {
	for _, i := range s.Imports {
		if i.BuiltIn {
			fmt.Fprintf(w, "import %s\n", i.File)
			w.hasImports = true
		}
	}
}

// imported reports whether an import line brings what is declared at pos. Each of the
// built-in files brings session.
func (w *writer) imported(pos Position) bool {
	_, builtIn := builtInSources[pos.File]
	return builtIn && w.hasImports
}

func (w *writer) enum(e *Enum) {
	head := fmt.Sprintf("enum %s : %v", e.Name, e.Base)
	var b strings.Builder
	for _, v := range e.Values {
		b.WriteString(textIf(!w.imported(v.Pos), "  %s = %s\n", v.Name, e.Base.integerText(v.Number)))
	}
	w.block(e.Decl, head, b.String()+reservedLines("  ", e.Base, e.Reserved))
}

func (w *writer) list(l *List) {
	if l.isReply {
		return
	}
	var b strings.Builder
	fields := slices.DeleteFunc(slices.Clone(l.Fields), func(f *Field) bool { return w.imported(f.Pos) })
	for i, f := range fields {
		b.WriteString(textIf(f.Oneof != "" && (i == 0 || fields[i-1].Oneof != f.Oneof), "  oneof %s {\n", f.Oneof))
		fmt.Fprintf(&b, "  %s = %d %s\n", f.Name, f.Number, f.definition())
		b.WriteString(textIf(f.Oneof != "" && (i == len(fields)-1 || fields[i+1].Oneof != f.Oneof), "  }\n"))
	}
	head := fmt.Sprintf("list %s%s", l.Name, textIf(l.group != "", " in %s", l.group))
	w.block(l.Decl, head, b.String()+reservedLines("  ", KindLong, l.Reserved))
}

// block prints a list or an enum, or what is added to it if it is imported.
func (w *writer) block(d Decl, head, lines string) {
	switch {
	case !w.imported(d.Pos):
		fmt.Fprintf(w, "%s {\n%s}\n", head, lines)
	case lines != "":
		fmt.Fprintf(w, "extend %s {\n%s}\n", d.Name, lines)
	}
}

func (f *Field) messageLine() string {
	return fmt.Sprintf("message %s = %d %s", f.Name, f.Number, f.definition())
}

// optionsText returns what follows a kind's number.
func (k *EntityKind) optionsText() string {
	var position []string
	for i, f := range k.At {
		position = append(position, f.Name+textIf(f.Type.Kind.isVector(), ".%c", "xyz"[k.AtComponent[i]]))
	}
	return textIf(position != nil, " at %s", strings.Join(position, ", ")) +
		textIf(k.Create != ByAuthority, " create %v", k.Create) +
		textIf(k.Destroy != ByAuthority, " destroy %v", k.Destroy) +
		textIf(k.Priority != 1, " priority %d", k.Priority) +
		textIf(k.Plural != "", " plural %s", k.Plural)
}

func unnumberedLines(fields []*Field) string {
	var b strings.Builder
	for _, f := range fields {
		fmt.Fprintf(&b, "  %s %s\n", f.Name, f.definition())
	}
	return b.String()
}

func reservedLines(indent string, k Kind, spans []Span) string {
	var b strings.Builder
	for _, s := range spans {
		fmt.Fprintf(&b, "%sreserved %s%s\n", indent, k.integerText(s.First), textIf(s.Last != s.First, " to %s", k.integerText(s.Last)))
	}
	return b.String()
}

// definition returns what follows a field's name and number.
func (f *Field) definition() string {
	return f.typeText() + f.attributeText()
}

func (f *Field) typeText() string {
	return textIf(f.Optional && f.Oneof == "", "optional ") + f.Type.String()
}

// absentValue returns what f holds when it isn't sent.
func (f *Field) absentValue() Value {
	if f.Default == nil {
		return Value{}
	}
	return *f.Default
}

func (f *Field) defaultText() string {
	v := f.absentValue()
	switch kind := f.Type.Kind; {
	case kind == KindBool:
		return strconv.FormatBool(v.Int != 0)
	case kind == KindDuration:
		return strings.ReplaceAll(time.Duration(v.Int).String(), "µ", "u")
	case kind == KindString:
		return strconv.Quote(v.Text)
	case kind.IsFloat():
		return fmt.Sprint(v.Float)
	default:
		return kind.integerText(v.Int)
	}
}

// String returns the type as the language spells it.
func (t *Type) String() string {
	text := t.Kind.String()
	switch {
	case t.Kind == KindRepeated || t.Kind == KindIndexed:
		elem := t.Elem.String()
		if strings.Contains(elem, " ") {
			elem = "(" + elem + ")"
		}
		text += " " + elem
		if t.Enum != nil {
			text += " by " + t.Enum.Name
		}
	case t.Kind == KindKeyValue:
		text = fmt.Sprintf("map<%v, %v>", t.Key, t.Elem)
	case t.Enum != nil:
		text = t.Enum.Name
	case t.List != nil:
		text = t.List.Name
	case t.Packed != nil:
		text = t.Packed.Name
	case t.Fixed:
		text = fmt.Sprintf("bytes[%d]", t.MaxLen)
	}
	return textIf(t.Entity, "entity ") + text + t.constraintText()
}

// textIf is fmt.Sprintf if the condition holds, and otherwise "".
func textIf(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
