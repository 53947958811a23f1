package golang

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

func (g *printer) list(l *model.Struct) {
	name := g.claim(g.global, goName(l.Name), l.Decl)
	t := &model.Type{Encoding: model.List, Struct: l}
	g.constants("The names of the fields of "+name+".", l.Fields)
	g.typeDoc(l.Decl, "%s is the list %s.", name, l.Name)
	g.line("type %s struct {", name)
	g.structFields(t, "UnknownFields")
	g.line("\n// UnknownFields keeps what a newer peer sent, to be sent on.")
	g.line("UnknownFields dusk.Unknown `dusk:\"unknown\" json:\"-\"`\n}\n")
	g.constructor(l)
	g.structMethods(t)
	if flat := flatten(l); flat != nil {
		g.flatListCodec(flat)
	} else {
		g.appendList(l, "appendDusk")
		g.consumeList(l, "consumeDusk", true)
	}
	g.redactMethods(name, l.Fields, false)
}

// structMethods writes the exported methods that a list and a packed type both have.
func (g *printer) structMethods(t *model.Type) {
	name := goType(t)
	g.marshaler(name, initial(t), ownAppend)
	fastPath, consume := decodersOf(t, "x")
	g.mergeMethod(name, fastPath, consume)
	g.jsonMethods(name, t.Struct.Fields, initial(t))
}

// decodersOf returns how the expression receiver, a list or packed type, is set from
// a Message m: the fast path, if it has one, and the call that reads from a cursor c.
func decodersOf(t *model.Type, receiver string) (fastPath, consume string) {
	const input = "wire.SpanOfString(m.Wire())"
	switch {
	case t.Encoding == model.List && flatten(t.Struct) != nil:
		return fmt.Sprintf("if %s.exactDusk(%s) > 0 {\nreturn nil\n}", receiver, input), receiver + ".consumeFields(&c)"
	case t.Encoding == model.Packed && layOutBits(t.Struct) != nil:
		fastPath = fmt.Sprintf("if %s.exactDusk(%s.Payload(Type%s, m.Name())) {\nreturn nil\n}", receiver, input, goType(t))
	}
	return fastPath, consumeStruct(t.Struct, receiver, "&c")
}

func (g *printer) flatListCodec(flat *flatList) {
	name := goName(flat.Name)
	g.flatEncoder(flat)
	g.appendList(flat.Struct, "appendFields")

	g.line("func (x *%s) consumeDusk(c *wire.Cursor) {", name)
	g.line("if !c.Pass(x.exactDusk(c.Span(%d, %t))) {\nx.consumeFields(c)\n}\n}\n", flat.levels, flat.hasText())
	if flat.isLocated() {
		g.flatDecoder(flat, "x.locateDusk(in)")
		g.locatingDecoder(flat)
	} else {
		g.flatDecoder(flat, "0")
	}
	g.consumeList(flat.Struct, "consumeFields", false)
}

// structFields declares the fields of a list or packed type. The field that keeps
// what is unknown comes after them.
func (g *printer) structFields(t *model.Type, unknownField string) {
	names := scope{}
	names.keep(unknownField, "AppendDusk", "UnmarshalDusk", "MergeDusk")
	if anyHoldsSecret(t.Struct.Fields) {
		names.keep(redactingMethods...)
	}
	for _, f := range t.Struct.Fields {
		tags := fmt.Sprintf("json:%q", jsonTag(f))
		if t.Encoding == model.List {
			tags = fmt.Sprintf("dusk:%q %s", duskTag(f), tags)
		}
		g.doc(f.Doc)
		g.line("%s %s `%s`", g.claim(names, goName(f.Name), f.Decl), fieldType(f), tags)
	}
}

func duskTag(f *model.Field) string {
	tag := strconv.Itoa(int(f.Number))
	switch {
	case f.Oneof != nil:
		return tag + ",oneof=" + f.Oneof.Name
	case f.Optional && canBeNil(f.Type):
		return tag + ",omitzero"
	}
	return tag
}

// constructor writes NewPet, for a type that has defaults.
func (g *printer) constructor(s *model.Struct) {
	if !s.HasDefaults {
		return
	}
	var values []string
	for _, f := range s.Fields {
		if f.StartsNonZero() {
			values = append(values, goName(f.Name)+": "+defaultOf(f))
		}
	}
	name := goName(s.Name)
	g.line("// %s returns a %s with the schema's defaults.", g.claim(g.global, "New"+name, s.Decl), name)
	g.line("func New%s() %[1]s { return %[1]s{%s} }\n", name, strings.Join(values, ", "))
}

// ownAppend is the body of AppendDusk for a type that has an appendDusk.
const ownAppend = "x.appendDusk(b, name, 0)"

// marshaler makes a type a dusk.Marshaler and dusk.Unmarshaler, given its MergeDusk, the
// value from which decoding starts, and the call that appends it.
func (g *printer) marshaler(name, initial, appendCall string) {
	g.line(`// AppendDusk appends x as a message of this name.
func (x %s) AppendDusk(b []byte, name dusk.Name) ([]byte, error) { return %[3]s }

// UnmarshalDusk sets x from m. What is absent takes its default.
func (x *%[1]s) UnmarshalDusk(m dusk.Message) error {
*x = %[2]s
return x.MergeDusk(m)
}
`, name, initial, appendCall)
}

// mergeMethod writes MergeDusk: a fast path, if there is one, and then the
// statements that read from a cursor c.
func (g *printer) mergeMethod(name, fastPath, consume string) {
	g.line("// MergeDusk sets what is present in m, and keeps the rest.")
	g.line("func (x *%s) MergeDusk(m dusk.Message) error {", name)
	if fastPath != "" {
		g.line("%s", fastPath)
	}
	g.line(`if err := m.Err(); err != nil {
return err
}
var c wire.Cursor
c.ResetString(m.Wire())
%s
return c.Close()
}
`, consume)
}
