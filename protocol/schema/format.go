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
	fmt.Fprintf(&b, "protocol %s%s\n", s.Name, when(s.Version > 0, " version %d", s.Version))
	for _, e := range s.Enums {
		fmt.Fprintf(&b, "enum %s : %v {\n", e.Name, e.Base)
		for _, v := range e.Values {
			fmt.Fprintf(&b, "  %s = %d\n", v.Name, v.Number)
		}
		fmt.Fprintf(&b, "%s}\n", reservedLines("  ", e.Reserved))
	}
	for _, l := range s.Lists {
		fmt.Fprintf(&b, "list %s%s {\n", l.Name, when(l.group != "", " in %s", l.group))
		for i, f := range l.Fields {
			b.WriteString(when(f.Oneof != "" && (i == 0 || l.Fields[i-1].Oneof != f.Oneof), "  oneof %s {\n", f.Oneof))
			fmt.Fprintf(&b, "  %s = %d %s\n", f.Name, f.Number, f.describe())
			b.WriteString(when(f.Oneof != "" && (i == len(l.Fields)-1 || l.Fields[i+1].Oneof != f.Oneof), "  }\n"))
		}
		fmt.Fprintf(&b, "%s}\n", reservedLines("  ", l.Reserved))
	}
	for _, p := range s.Packed {
		fmt.Fprintf(&b, "packed %s = %d {\n", p.Name, p.Code)
		for _, f := range p.Fields {
			fmt.Fprintf(&b, "  %s %s\n", f.Name, f.describe())
		}
		b.WriteString("}\n")
	}
	for _, k := range s.Kinds {
		k.format(&b)
	}
	for _, m := range s.Messages {
		fmt.Fprintf(&b, "message %s = %d %s\n", m.Name, m.Number, m.describe())
	}
	return b.String() + reservedLines("", s.Reserved)
}

func reservedLines(indent string, spans []Span) string {
	var b strings.Builder
	for _, s := range spans {
		fmt.Fprintf(&b, "%sreserved %d%s\n", indent, s.First, when(s.Last != s.First, " to %d", s.Last))
	}
	return b.String()
}

// describe returns what follows a field's name and number.
func (f *Field) describe() string {
	return when(f.Optional && f.Oneof == "", "optional ") + f.Type.String() +
		when(f.Default != nil, " default %s", f.defaultText()) + when(f.Secret, " secret") +
		when(f.From != Either, " from %v", f.From) + when(f.Unreliable, " unreliable")
}

// absentValue returns what f holds when it isn't sent.
func (f *Field) absentValue() Value {
	if f.Default == nil {
		return Value{}
	}
	return *f.Default
}

func (f *Field) defaultText() string {
	switch v, kind := f.absentValue(), f.Type.Kind; {
	case kind == KindBool:
		return strconv.FormatBool(v.Int != 0)
	case kind == KindDuration:
		return strings.ReplaceAll(time.Duration(v.Int).String(), "µ", "u")
	case kind == KindString:
		return strconv.Quote(v.Text)
	case kind.IsFloat():
		return fmt.Sprint(v.Float)
	default:
		return fmt.Sprint(v.Int)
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
		if text += " " + elem; t.Enum != nil {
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
	return when(t.Entity, "entity ") + text +
		when(t.Ranged && t.Kind.IsInteger(), " range %d %d", t.Min, t.Max) +
		when(t.Ranged && t.Kind.IsFloat(), " range %v %v", t.Low, t.High) +
		when(t.Step != 0, " step %v", t.Step) + when(t.MaxLen > 0 && !t.Fixed, " max %d", t.MaxLen)
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
