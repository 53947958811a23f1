package gen

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An appender writes the statements that append values to b, in a function
// that has err and depth.
type appender struct {
	*generator
	onError string // the statement that returns err
	lists   int    // how many lists the function has opened around the values
}

func (a appender) depth() string {
	if a.lists == 0 {
		return "depth"
	}
	return fmt.Sprint("depth+", a.lists)
}

// value appends value, of type t, as a message with this name.
func (a appender) value(t *schema.Type, name, value string) {
	if n, ok := numberOf(t); ok && t.Entity {
		a.line("b = wire.AppendEntityHead(b, %s, dusk.Type%s, %s)", name, n.word, member(value, "ID"))
		if n.size > 0 {
			a.line("b = "+n.append, member(value, "Value"))
		}
		return
	} else if t.Entity {
		a.line("at := len(b)")
		a.value(plain(t), name, member(value, "Value"))
		a.try("wire.SetEntityID(b, at, %s)", member(value, "ID"))
		return
	}
	a.checks(t, name, value, true, func(check string) { a.line("if err = %s; err != nil {\n%s\n}", check, a.onError) })
	n, isNumber := carrierOf(t)
	switch k := t.Kind; {
	case k == schema.KindBool:
		a.line("b = wire.AppendBool(b, %s, %s)", name, value)
	case isNumber:
		a.line("b = wire.Append%s(b, %s, %s)", n.word, name, convert(n.goType, goType(t), value))
	case k == schema.KindNotify:
		a.line("b = wire.AppendNotify(b, %s)", name)
	case t.Fixed:
		a.try("wire.AppendBytes(b, %s, %s)", name, sliced(value))
	case k == schema.KindList || k == schema.KindPacked:
		a.try("%s(b, %s, %s)", member(value, "appendDusk"), name, a.depth())
	case isList(t):
		a.collection(t, name, value)
	case k == schema.KindRepeated && t.Elem.Kind == schema.KindString:
		a.try("wire.AppendStrings(b, %s, %s)", name, value)
	case k == schema.KindRepeated:
		a.try("wire.AppendArray(b, %s, %s)", name, value)
	default:
		a.try("wire.Append%s(b, %s, %s)", containerWords[k], name, value)
	}
}

// containerWords name both the Append function and the Consume method.
var containerWords = map[schema.Kind]string{
	schema.KindBool: "Bool", schema.KindFloat: "Float", schema.KindDouble: "Double",
	schema.KindTime: "Time", schema.KindString: "String", schema.KindBytes: "Bytes",
	schema.KindTileMap: "Map", schema.KindEntityUpdate: "EntityUpdate", schema.KindTransaction: "Transaction",
}

func (a appender) try(format string, args ...any) {
	a.line("if b, err = %s; err != nil {\n%s\n}", fmt.Sprintf(format, args...), a.onError)
}

// collection appends a slice or map as a list.
func (a appender) collection(t *schema.Type, name, value string) {
	inner := appender{a.generator, "return b, err", a.lists + 1}
	element := func(t *schema.Type) {
		a.line("func(b []byte, name dusk.Name, v %s) (_ []byte, err error) {", goType(t))
		inner.value(t, "name", "v")
		a.line("return b, nil\n},")
	}
	switch t.Kind {
	case schema.KindRepeated:
		a.line("if b, err = wire.AppendRepeated(b, %s, len(%s), func(b []byte, i int) (_ []byte, err error) {", name, value)
		if t.Elem.Kind != schema.KindNotify || t.Elem.Entity {
			a.line("v := %s[i]", value)
		}
		inner.value(t.Elem, "0", "v")
		a.line("return b, nil\n},")
	case schema.KindIndexed:
		a.line("if b, err = wire.AppendIndexed(b, %s, %s,", name, value)
		element(t.Elem)
	default:
		a.line("if b, err = wire.AppendKeyValue(b, %s, %s,", name, value)
		element(t.Key)
		element(t.Elem)
	}
	a.line("); err != nil {\n%s\n}", a.onError)
}

// checks hands write each call that holds value against t's bounds. The elements
// of a list are checked as they are reached; those of an array or strings, here.
func (g *generator) checks(t *schema.Type, name, value string, integers bool, write func(check string)) {
	switch {
	case t.Ranged && t.Kind.IsFloat():
		write(fmt.Sprintf("wire.CheckRange(%s, %s, %v, %v)", name, value, t.Low, t.High))
	case t.Ranged && integers:
		write(fmt.Sprintf("wire.CheckRange(%s, %s, %d, %d)", name, value, t.Min, t.Max))
	case t.MaxLen > 0 && t.Kind == schema.KindString:
		write(fmt.Sprintf("wire.CheckText(%s, %s, %d)", name, value, t.MaxLen))
	case t.MaxLen > 0 && !t.Fixed:
		write(fmt.Sprintf("wire.CheckLen(%s, len(%s), %d)", name, value, t.MaxLen))
	}
	if t.Kind == schema.KindRepeated && !isList(t) && (t.Elem.Ranged || t.Elem.MaxLen > 0) {
		g.line("for _, v := range %s {", value)
		g.checks(t.Elem, name, "v", true, write)
		g.line("}")
	}
}

func (g *generator) appendList(l *schema.List) {
	a := appender{g, "return b[:start], wire.In(name, err)", 1}
	g.line("func (x *%s) appendDusk(b []byte, name dusk.Name, depth int) (_ []byte, err error) {", goName(l.Name))
	g.line("if err = wire.CheckDepth(name, depth); err != nil {\nreturn b, err\n}")
	always := 0
	for _, f := range l.Fields {
		if !f.Optional {
			always++
		}
	}
	g.line("start, count := len(b), %d", always)
	g.line("b = wire.AppendRecord(b, name, count)")
	runEnd := 0
	for i, f := range l.Fields {
		if i >= runEnd {
			runEnd = i + g.appendRun(l.Fields[i:])
		}
		if i < runEnd {
			continue
		}
		value := "x." + goName(f.Name)
		if f.Oneof != "" && (i == 0 || l.Fields[i-1].Oneof != f.Oneof) {
			present := rivals(l, f, func(f *schema.Field) string { return "x." + goName(f.Name) + " != nil" })
			g.line("if err = wire.CheckOneof(%q, %s); err != nil {\n%s\n}", f.Oneof, present, a.onError)
		}
		switch {
		case f.Optional:
			if g.line("if %s != nil {\ncount++", value); isPointer(f) {
				value = "*" + value
			}
		case f.Type.Entity:
			g.line("{")
		}
		if a.value(f.Type, f.Symbol, value); f.Optional || f.Type.Entity {
			g.line("}")
		}
	}
	if always == len(l.Fields) {
		g.line("if x.UnknownFields.Len() == 0 {\nreturn b, nil\n}")
	}
	g.line("return wire.EndRecord(b, start, count, x.UnknownFields)\n}\n")
}

// rivals joins an expression for each field of f's oneof.
func rivals(l *schema.List, f *schema.Field, expression func(*schema.Field) string) string {
	var all []string
	for _, other := range l.Fields {
		if other.Oneof == f.Oneof {
			all = append(all, expression(other))
		}
	}
	return strings.Join(all, ", ")
}
