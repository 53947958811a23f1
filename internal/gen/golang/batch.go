package golang

import (
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// batch writes a message that holds whole messages. They stay encoded, and the schema
// checks them, so the rules for what a batch may hold are written in one place.
func (g *printer) batch(name string, m *model.Message) {
	g.line("type %s struct {", name)
	g.line("// Value is messages of this protocol, as their Encode methods give them.")
	g.line("Value []dusk.Message `json:\"value\"`\n}\n")
	g.encodeMethods(name, m, "x.AppendDusk(b, "+m.Symbol+")")

	g.line("// UnmarshalBinary checks and decodes b, within the default limits.")
	g.line("func (x *%s) UnmarshalBinary(b []byte) error {\n*x = %[1]s{}", name)
	g.unmarshalByCursor(m, "dusk.ConsumeField(&c, x.MergeDusk)")
	g.line(`// AppendDusk appends x as a message of this name, if every message in it is valid.
func (x %[1]s) AppendDusk(b []byte, name dusk.Name) ([]byte, error) {
m := dusk.List(%[2]s, x.Value...)
if _, err := Schema().Validate(m, %[3]s); err != nil {
return b, err
}
out := append(b, m.Wire()...)
out[len(b)+1] = byte(name)
return out, nil
}

// UnmarshalDusk sets x from m, if every message in it is valid.
func (x *%[1]s) UnmarshalDusk(m dusk.Message) error {
*x = %[1]s{}
return x.MergeDusk(m)
}

// MergeDusk is UnmarshalDusk, but keeps x as it is if m is not valid.
func (x *%[1]s) MergeDusk(m dusk.Message) error {
if m.Err() == nil && m.Name() != %[2]s {
m, _ = dusk.Marshal(%[2]s, m) // which renames it, or holds the error
}
if _, err := Schema().Validate(m, %[3]s); err != nil {
return err
}
x.Value = slices.Collect(m.Fields())
return nil
}
`, name, m.Symbol, directions[m.From])
	g.redactMethods(name, []*model.Field{{Decl: schema.Decl{Name: "value"}, Type: m.Type, HoldsSecret: m.HoldsSecret}}, m.Secret)
}

// dispatchBatch writes the case of Dispatch for a batch that from has sent. What Validate
// passes, generated code decodes, so no function runs before a message that fails to.
func (g *printer) dispatchBatch(m *model.Message, from schema.Direction) {
	g.line(`case m.Name() == %s:
if _, err := Schema().Validate(m, %s); err != nil {
return err
}
if h.On%s != nil {
return h.On%[3]s(%s{Value: slices.Collect(m.Fields())})
}
for member := range m.Fields() {
if err := h.Dispatch(member); err != nil {
return err
}
}
return nil`, m.Symbol, directions[from], goName(m.Name), messageName(m))
}
