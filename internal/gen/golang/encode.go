package golang

import (
	"fmt"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// An appender writes the statements that append values to b, in a function
// that has err and depth.
type appender struct {
	*printer
	onError string // the statement that returns err
	lists   int    // how many lists the function has opened around the values
}

func (a appender) depth() string {
	if a.lists == 0 {
		return "depth"
	}
	return fmt.Sprint("depth+", a.lists)
}

// wireWords name both the Append function and the Consume method of an encoding.
var wireWords = map[model.Encoding]string{
	model.Bool: "Bool", model.Ulong: "Ulong", model.Time: "Time", model.String: "String", model.Bytes: "Bytes",
	model.TileMap: "Map", model.EntityUpdate: "EntityUpdate", model.Transaction: "Transaction",
	model.Strings: "Strings", model.Array: "Array",
	model.Repeated: "Repeated", model.Indexed: "Indexed", model.KeyValue: "KeyValue",
}

// value appends value, of type t, as a message with this name.
func (a appender) value(t *model.Type, name, value string) {
	if t.Entity {
		a.entityVariant(t, name, value)
		return
	}
	a.checks(t, name, value, func(check string) { a.line("if err = %s; err != nil {\n%s\n}", check, a.onError) })
	switch t.Encoding {
	case model.Notify:
		a.line("b = wire.AppendNotify(b, %s)", name)
	case model.Bool:
		a.line("b = wire.AppendBool(b, %s, %s)", name, value)
	case model.Integer, model.Ulong, model.Float:
		n := numbers[t.Container]
		a.line("b = wire.Append%s(b, %s, %s)", n.word, name, convert(n.goType, goType(t), value))
	case model.FixedBytes:
		a.try("wire.AppendBytes(b, %s, %s)", name, sliced(value))
	case model.List, model.Packed:
		a.try("%s", appendStruct(t.Struct, value, name, a.depth()))
	case model.Vector:
		a.line("b = wire.AppendFloats(b, %s, %s)", name, strings.Join(components(t, value), ", "))
	case model.Repeated, model.Indexed, model.KeyValue:
		a.collection(t, name, value)
	default:
		a.try("wire.Append%s(b, %s, %s)", wireWords[t.Encoding], name, value)
	}
}

// appendStruct returns the call that appends value, a list or packed type, to b.
func appendStruct(s *model.Struct, value, name, depth string) string {
	if s.Import != nil {
		return fmt.Sprintf("dusk.AppendField(b, %s, %s, %s)", name, depth, member(value, "AppendDusk"))
	}
	return fmt.Sprintf("%s(b, %s, %s)", member(value, "appendDusk"), name, depth)
}

func (a appender) entityVariant(t *model.Type, name, value string) {
	id := member(value, "ID")
	if !needsNoCheck(t) {
		a.line("at := len(b)")
		a.value(t.WithoutID(), name, member(value, "Value"))
		a.try("wire.SetEntityID(b, at, %s)", id)
		return
	}
	n := numbers[t.Container]
	a.line("b = wire.AppendEntityHead(b, %s, dusk.Type%s, %s)", name, n.word, id)
	if t.Size > 0 {
		a.line("b = "+n.append, member(value, "Value"))
	}
}

func (a appender) try(format string, args ...any) {
	a.line("if b, err = %s; err != nil {\n%s\n}", fmt.Sprintf(format, args...), a.onError)
}

// collection appends a slice or map as a list.
func (a appender) collection(t *model.Type, name, value string) {
	inner := appender{a.printer, "return b, err", a.lists + 1}
	if t.Encoding == model.Repeated {
		a.line("if b, err = wire.AppendRepeated(b, %s, len(%s), func(b []byte, i int) (_ []byte, err error) {", name, value)
		if t.Elem.Encoding != model.Notify || t.Elem.Entity {
			a.line("v := %s[i]", value)
		}
		inner.value(t.Elem, "0", "v")
		a.line("return b, nil\n},")
	} else {
		a.line("if b, err = wire.Append%s(b, %s, %s,", collectionWord(t), name, value)
		a.keyOrder(t)
		for _, element := range keyAndElement(t) {
			a.line("func(b []byte, name dusk.Name, v %s) (_ []byte, err error) {", goType(element))
			inner.value(element, "name", "v")
			a.line("return b, nil\n},")
		}
	}
	a.line("); err != nil {\n%s\n}", a.onError)
}

func hasBytesKeys(t *model.Type) bool { return t.Key != nil && t.Key.Encoding == model.FixedBytes }

// collectionWord is t's entry in wireWords, or the one for keys that Go can't order.
func collectionWord(t *model.Type) string {
	if hasBytesKeys(t) {
		return "KeyValueFunc"
	}
	return wireWords[t.Encoding]
}

// keyOrder writes the argument that orders t's keys, if they need one.
func (g *printer) keyOrder(t *model.Type) {
	if hasBytesKeys(t) {
		g.line("func(k1, k2 %s) int { return bytes.Compare(k1[:], k2[:]) },", goType(t.Key))
	}
}

// keyAndElement returns the type of a collection's keys, if it has any, and then
// that of its elements.
func keyAndElement(t *model.Type) []*model.Type {
	if t.Key == nil {
		return []*model.Type{t.Elem}
	}
	return []*model.Type{t.Key, t.Elem}
}

// checks hands write each call that holds value against t's limit. The elements
// of a list are checked as they are reached; those of an array, strings or vector, here.
func (g *printer) checks(t *model.Type, name, value string, write func(check string)) {
	switch t.Limit {
	case model.IntRange, model.FloatRange:
		write(fmt.Sprintf("wire.CheckRange(%s, %s, %s)", name, value, rangeOf(t)))
	case model.TextLength:
		write(fmt.Sprintf("wire.CheckText(%s, %s, %d)", name, value, t.MaxLen))
	case model.Count:
		write(fmt.Sprintf("wire.CheckLen(%s, len(%s), %d)", name, value, t.MaxLen))
	}
	if t.LimitsItems() {
		if t.Encoding == model.Vector {
			value = "[...]float32{" + strings.Join(components(t, value), ", ") + "}"
		}
		g.line("for _, v := range %s {", value)
		g.checks(t.Elem, name, "v", write)
		g.line("}")
	}
}

// appendList writes the general encoder of a list, as a method of this name.
func (g *printer) appendList(l *model.Struct, method string) {
	a := appender{g, "return b[:start], wire.In(name, err)", 1}
	required := 0
	for _, f := range l.Fields {
		if !f.Optional {
			required++
		}
	}
	g.line("func (x *%s) %s(b []byte, name dusk.Name, depth int) (_ []byte, err error) {", goName(l.Name), method)
	g.line("if err = wire.CheckDepth(name, depth); err != nil {\nreturn b, err\n}")
	g.line("start, count := len(b), %d", required)
	g.line("b = wire.AppendRecord(b, name, count)")
	for rest := l.Fields; len(rest) > 0; {
		done := g.appendRun(rest)
		if done == 0 {
			a.field(rest[0])
			done = 1
		}
		rest = rest[done:]
	}
	if required == len(l.Fields) {
		g.line("if x.UnknownFields.Len() == 0 {\nreturn b, nil\n}")
	}
	g.line("return wire.EndRecord(b, start, count, x.UnknownFields)\n}\n")
}

func (a appender) field(f *model.Field) {
	if f.Oneof != nil && f == f.Oneof.Fields[0] {
		present := eachOf(f.Oneof, func(f *model.Field) string { return fieldOfX(f) + " != nil" })
		a.line("if err = wire.CheckOneof(%q, %s); err != nil {\n%s\n}", f.Oneof.Name, present, a.onError)
	}
	value := fieldOfX(f)
	switch {
	case f.Optional:
		a.line("if %s != nil {\ncount++", value)
		if isPointer(f) {
			value = "*" + value
		}
		a.value(f.Type, f.Symbol, value)
		a.line("}")
	case f.Type.Entity: // it may declare a variable
		a.line("{")
		a.value(f.Type, f.Symbol, value)
		a.line("}")
	default:
		a.value(f.Type, f.Symbol, value)
	}
}

// eachOf joins an expression for each field of a oneof.
func eachOf(oneof *model.Oneof, expression func(*model.Field) string) string {
	var all []string
	for _, f := range oneof.Fields {
		all = append(all, expression(f))
	}
	return strings.Join(all, ", ")
}
