package gen

import (
	"fmt"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// isNamedAfterItsType reports whether m's Go type has the fields of its list or
// packed type. Any other message is a struct of ID and Value.
func isNamedAfterItsType(m *schema.Field) bool {
	return !m.Type.Entity && (m.Type.List != nil || m.Type.Packed != nil)
}

func (g *generator) message(m *schema.Field) {
	name, t := g.claim(g.global, g.messageName(m), m.Decl), m.Type
	sender := "either end"
	if m.From != schema.Either {
		sender = "the " + m.From.String()
	}
	g.typeDoc(m.Decl, "%s is %s, which %s sends.", name, m.Symbol, sender)

	initial, fields := name+"{}", []*schema.Field{{Decl: schema.Decl{Name: "value"}, Type: plain(t), Secret: m.Secret}}
	if isNamedAfterItsType(m) {
		if g.line("type %s %s\n", name, goType(t)); g.hasDefaults(t) {
			initial = fmt.Sprintf("%s(%s)", name, g.initial(t))
		}
		fields = fieldsOf(m)
	} else {
		if g.wrapper(name, t); g.hasDefaults(t) {
			initial = fmt.Sprintf("%s{Value: %s}", name, g.initial(plain(t)))
		}
		if t.Kind == schema.KindNotify {
			fields = nil
		}
	}
	g.messageMethods(name, m, initial)
	g.codecMethods(name, initial)
	g.messageCodec(name, m)
	g.discretion(name, fields)
}

// fieldsOf returns the fields of m's list or packed type, all secret if m is.
func fieldsOf(m *schema.Field) (fields []*schema.Field) {
	var declared []*schema.Field
	if m.Type.List != nil {
		declared = m.Type.List.Fields
	} else {
		declared = m.Type.Packed.Fields
	}
	for _, f := range declared {
		field := *f
		field.Secret = f.Secret || m.Secret
		fields = append(fields, &field)
	}
	return fields
}

func (g *generator) wrapper(name string, t *schema.Type) {
	if !t.Entity && t.Kind == schema.KindNotify {
		g.line("type %s struct{}\n", name)
		return
	}
	if g.line("type %s struct {", name); t.Entity {
		g.line("ID int64 `dusk:\"id\" json:\"id,string\"`")
	}
	if t.Kind != schema.KindNotify {
		g.line("Value %s `dusk:\"value\" json:\"value%s\"`", goType(plain(t)), jsonOptions(plain(t)))
	}
	g.line("}\n")
}

func (g *generator) messageMethods(name string, m *schema.Field, initial string) {
	g.line(`// DuskName returns %[2]s.
func (%[1]s) DuskName() dusk.Name { return %[2]s }

// Encode returns x as a Message, which is invalid if x can't be encoded.
func (x %[1]s) Encode() dusk.Message {
m, _ := dusk.Marshal(%[2]s, &x) // m holds the error
return m
}

// AppendBinary appends x's encoding.
func (x *%[1]s) AppendBinary(b []byte) ([]byte, error) { return x.appendDusk(b, %[2]s, 0) }

// UnmarshalBinary checks and decodes b in one pass, within the default limits.`, name, m.Symbol)
	fillsSpare := m.Type.Kind == schema.KindTileMap || m.Type.Kind == schema.KindTransaction
	if fillsSpare {
		g.line("// If x's slice has been cut to length 0, its memory is used again.")
	}
	g.line("func (x *%s) UnmarshalBinary(b []byte) error {", name)
	if g.consumeScalar(m); !fillsSpare {
		g.line("*x = %s", initial)
	}
	g.line("var c wire.Cursor\nc.Reset(b)\nc.ExpectName(%s)\nx.consumeDusk(&c)\nreturn c.Close()\n}\n", m.Symbol)
}

func (g *generator) messageCodec(name string, m *schema.Field) {
	t := m.Type
	g.line("func (x *%s) appendDusk(b []byte, name dusk.Name, depth int) (_ []byte, err error) {", name)
	if isNamedAfterItsType(m) {
		g.line("return (*%s)(x).appendDusk(b, name, depth)\n}\n", goType(t))
		g.line("func (x *%s) consumeDusk(c *wire.Cursor) { (*%s)(x).consumeDusk(c) }\n", name, goType(t))
		return
	}
	value := "x.Value"
	if t.Entity {
		value = "x"
	}
	appender{g, "return b, err", 0}.value(t, "name", value)
	g.line("return b, nil\n}\n")
	g.line("func (x *%s) consumeDusk(c *wire.Cursor) {", name)
	g.consume(t, value)
	g.line("}\n")
}

// handlers writes a typed dispatcher for the messages that from sends.
func (g *generator) handlers(name string, from schema.Direction) {
	var messages []*schema.Field
	for _, m := range g.schema.Messages {
		if m.From == from || m.From == schema.Either {
			messages = append(messages, m)
		}
	}
	g.line("// %s has a function for each message that the %v sends. Any may be nil.", name, from)
	g.line("type %s struct {", name)
	for _, m := range messages {
		g.line("On%s func(%s) error", goName(m.Name), g.messageName(m))
	}
	g.line("\n// Other gets each message that is unknown, or has no function.")
	g.line("Other func(dusk.Message) error\n}\n")
	g.line("// Dispatch decodes m and calls its function, and returns the error of either.")
	g.line("// A message that has no function is skipped.")
	g.line("func (h *%s) Dispatch(m dusk.Message) error {\nswitch {\ncase m.Err() != nil:\nreturn m.Err()", name)
	for _, m := range messages {
		g.line("case m.Name() == %s && h.On%s != nil:\nreturn duskDispatch(m, h.On%[2]s)", m.Symbol, goName(m.Name))
	}
	g.line("case h.Other != nil:\nreturn h.Other(m)\n}\nreturn nil\n}\n")
}

func (g *generator) dispatchFunction() {
	if len(g.schema.Messages) > 0 {
		g.line(`func duskDispatch[T any, P interface {
*T
dusk.Unmarshaler
}](m dusk.Message, handle func(T) error) error {
var v T
if err := P(&v).UnmarshalDusk(m); err != nil {
return err
}
return handle(v)
}
`)
	}
}
