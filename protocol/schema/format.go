package schema

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// String returns the schema in the .dusk language, as one file without comments.
func (s *Schema) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "protocol %s%s\n", s.Name, textIf(s.Version > 0, " version %d", s.Version))
	for _, e := range s.Enums {
		fmt.Fprintf(&b, "enum %s : %v {\n", e.Name, e.Base)
		for _, v := range e.Values {
			fmt.Fprintf(&b, "  %s = %s\n", v.Name, e.Base.integerText(v.Number))
		}
		fmt.Fprintf(&b, "%s}\n", reservedLines("  ", e.Base, e.Reserved))
	}
	for _, l := range s.Lists {
		fmt.Fprintf(&b, "list %s%s {\n", l.Name, textIf(l.group != "", " in %s", l.group))
		for i, f := range l.Fields {
			b.WriteString(textIf(f.Oneof != "" && (i == 0 || l.Fields[i-1].Oneof != f.Oneof), "  oneof %s {\n", f.Oneof))
			fmt.Fprintf(&b, "  %s = %d %s\n", f.Name, f.Number, f.definition())
			b.WriteString(textIf(f.Oneof != "" && (i == len(l.Fields)-1 || l.Fields[i+1].Oneof != f.Oneof), "  }\n"))
		}
		fmt.Fprintf(&b, "%s}\n", reservedLines("  ", KindLong, l.Reserved))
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
		b.WriteString(m.messageLine() + "\n")
	}
	return b.String() + reservedLines("", KindLong, s.Reserved)
}

func (f *Field) messageLine() string {
	return fmt.Sprintf("message %s = %d %s", f.Name, f.Number, f.definition())
}

// optionsText returns what follows a kind's number.
func (k *EntityKind) optionsText() string {
	var position []string
	for _, f := range k.At {
		position = append(position, f.Name)
	}
	return textIf(position != nil, " at %s", strings.Join(position, ", ")) +
		textIf(k.Create != ByAuthority, " create %v", k.Create) +
		textIf(k.Destroy != ByAuthority, " destroy %v", k.Destroy) +
		textIf(k.Priority != 1, " priority %d", k.Priority)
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
	return textIf(f.Optional && f.Oneof == "", "optional ") + f.Type.String() + f.attributeText()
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
