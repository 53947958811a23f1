package golang

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (g *printer) messages() {
	var fields []*model.Field
	for _, m := range g.ownMessages() {
		fields = append(fields, &m.Field)
	}
	g.constants("The names of the messages.", fields)
	for _, m := range g.ownMessages() {
		g.message(m)
	}
}

// ownMessages returns those that are not imported.
func (g *printer) ownMessages() []*model.Message {
	return slices.DeleteFunc(slices.Clone(g.protocol.Messages), func(m *model.Message) bool { return m.Import != nil })
}

func (g *printer) message(m *model.Message) {
	name := g.claim(g.global, messageName(m), m.Decl)
	sender := "either end"
	if m.From != schema.Either {
		sender = "the " + m.From.String()
	}
	g.typeDoc(m.Decl, "%s is %s, which %s sends.", name, m.Symbol, sender)
	switch {
	case m.Type.Encoding == model.Messages:
		g.batch(name, m)
	case m.Type.Struct != nil && !m.Type.Entity:
		g.structMessage(name, m)
	default:
		g.valueMessage(name, m)
	}
}

// structMessage writes a message that has the fields and the code of its struct.
func (g *printer) structMessage(name string, m *model.Message) {
	t := m.Type
	base := fmt.Sprintf("(*%s)(x)", goType(t))
	start := name + "{}"
	if t.HasDefaults() {
		start = fmt.Sprintf("%s(%s)", name, initial(t))
	}
	g.line("type %s %s\n", name, goType(t))
	g.checkMethodNames(m)
	g.encodeMethods(name, m, appendStruct(t.Struct, base, m.Symbol, "0"))

	g.line("%s\nfunc (x *%s) UnmarshalBinary(b []byte) error {", unmarshalDoc, name)
	switch {
	case t.Encoding == model.Packed && layOutBits(t.Struct) != nil:
		g.line("if %s.exactDusk(wire.Run(b).Payload(Type%s, %s)) {\nreturn nil\n}", base, goType(t), m.Symbol)
		g.line("*x = %s", start)
	case t.Encoding == model.List && flatten(t.Struct) != nil:
		g.line("*x = %s", start)
		g.line("if len(b) > 1 && b[1] == byte(%s) && %s.exactDusk(wire.SpanOf(b)) == len(b) {\nreturn nil\n}", m.Symbol, base)
	default:
		g.line("*x = %s", start)
	}
	// The struct's own methods take an entity variant too, as dusk.About needs them to.
	fastPath, consume := decodersOf(t, base)
	consume = "c.ExpectNoID()\n" + consume
	g.unmarshalByCursor(m, consume)

	g.marshaler(name, start, appendStruct(t.Struct, fmt.Sprintf("(*%s)(&x)", goType(t)), "name", "0"))
	g.mergeMethod(name, fastPath, consume)
	g.jsonMethods(name, t.Struct.Fields, start)
	g.redactMethods(name, t.Struct.Fields, m.Secret)
}

// checkMethodNames refuses a field of m's struct that has the name of a message's method.
func (g *printer) checkMethodNames(m *model.Message) {
	names := scope{}
	names.keep("DuskName", "Encode", "AppendBinary", "UnmarshalBinary")
	if m.Secret {
		names.keep(redactingMethods...)
	}
	for _, f := range m.Type.Struct.Fields {
		if _, kept := names[goName(f.Name)]; kept {
			g.claim(names, goName(f.Name), f.Decl)
		}
	}
}

// valueMessage writes a message that is a struct of ID and Value.
func (g *printer) valueMessage(name string, m *model.Message) {
	t := m.Type
	g.valueStruct(name, t)
	g.encodeMethods(name, m, "x.appendDusk(b, "+m.Symbol+", 0)")

	defaults := name + "{}"
	if t.HasDefaults() {
		defaults = fmt.Sprintf("%s{Value: %s}", name, initial(t.WithoutID()))
	}
	start := defaults
	doc := unmarshalDoc
	switch {
	case t.Encoding == model.Transaction:
		start = name + "{Value: wire.Spare(x.Value)}"
		doc += spareDoc
	case t.Encoding == model.TileMap:
		start = name + "{Value: dusk.TileMap{Tiles: wire.Spare(x.Value.Tiles)}}"
		doc += spareDoc
	}
	g.line("%s\nfunc (x *%s) UnmarshalBinary(b []byte) error {", doc, name)
	mergeFastPath := ""
	switch {
	case needsNoCheck(t):
		g.line("%s", exactNumber(t, "wire.Run(b)", m.Symbol))
		mergeFastPath = exactNumber(t, "wire.SpanOfString(m.Wire()).Run", m.Symbol)
	case t.Encoding == model.String && !t.Entity:
		g.line("if text, ok := wire.ExactText(b, %s, %d); ok {", m.Symbol, t.LongestText())
		g.line("x.Value = text\nreturn nil\n}")
	}
	g.line("*x = %s", start)
	g.unmarshalByCursor(m, "x.consumeDusk(&c)")
	g.marshaler(name, start, ownAppend)
	g.mergeMethod(name, mergeFastPath, "x.consumeDusk(&c)")

	value := "x.Value"
	if t.Entity {
		value = "x"
	}
	g.line("func (x *%s) appendDusk(b []byte, name dusk.Name, depth int) (_ []byte, err error) {", name)
	appender{g, "return b, err", 0}.value(t, "name", value)
	g.line("return b, nil\n}\n")
	g.line("func (x *%s) consumeDusk(c *wire.Cursor) {", name)
	g.consume(t, value)
	g.line("}\n")

	if t.Encoding != model.Notify {
		field := &model.Field{Decl: schema.Decl{Name: "value"}, Type: t.WithoutID(), HoldsSecret: m.HoldsSecret}
		g.jsonMethods(name, []*model.Field{field}, defaults)
		g.redactMethods(name, []*model.Field{field}, m.Secret)
	}
}

func (g *printer) valueStruct(name string, t *model.Type) {
	if !t.Entity && t.Encoding == model.Notify {
		g.line("type %s struct{}\n", name)
		return
	}
	g.line("type %s struct {", name)
	if t.Entity {
		g.line("ID int64 `dusk:\"id\" json:\"id,string\"`")
	}
	if t.Encoding != model.Notify {
		g.line("Value %s `dusk:\"value\" json:\"value%s\"`", goType(t.WithoutID()), jsonOptions(t.WithoutID()))
	}
	g.line("}\n")
}

// encodeMethods writes the encoders that only a message has. appendCall is the expression
// that appends x to b under m's name.
func (g *printer) encodeMethods(name string, m *model.Message, appendCall string) {
	g.line(`// DuskName returns %[2]s.
func (%[1]s) DuskName() dusk.Name { return %[2]s }

// Encode returns x as a Message, which is invalid if x can't be encoded.
func (x %[1]s) Encode() dusk.Message { return dusk.Encode(x) }

// AppendBinary appends x's encoding.
func (x *%[1]s) AppendBinary(b []byte) ([]byte, error) { return %[3]s }
`, name, m.Symbol, appendCall)
}

const (
	unmarshalDoc = "// UnmarshalBinary checks and decodes b in one pass, within the default limits."
	spareDoc     = "\n// If x's slice has been cut to length 0, its memory is used again, as by UnmarshalDusk."
)

// unmarshalByCursor writes the end of UnmarshalBinary.
func (g *printer) unmarshalByCursor(m *model.Message, consume string) {
	g.line("var c wire.Cursor\nc.Reset(b)\nc.ExpectName(%s)\n%s\nreturn c.Close()\n}\n", m.Symbol, consume)
}

// exactNumber returns the fast path for a message that is one number or a notify,
// whose bytes are the expression input.
func exactNumber(t *model.Type, input, name string) string {
	n := numbers[t.Container]
	has := "Has"
	at := offset{constant: scan.HeaderSize}
	reads := ""
	if t.Entity {
		has = "HasEntity"
		reads = fmt.Sprintf("x.ID = run.Long(%v)\n", at)
		at = at.plus(scan.IDSize)
	}
	if t.Size > 0 {
		reads += "x.Value = " + fromContainer(t, loadNumber(t, "run", at)) + "\n"
	}
	return fmt.Sprintf("if run := %s; len(run) == %v && run.%s(0, dusk.Type%s, %s) {\n%sreturn nil\n}",
		input, at.plus(t.Size), has, n.word, name, reads)
}
