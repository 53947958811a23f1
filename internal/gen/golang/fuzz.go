package golang

func (g *printer) fuzzTargets() {
	messages := g.ownMessages()
	for _, m := range messages {
		name := messageName(m)
		g.line("func %s(f *testing.F) {", g.claim(g.global, "Fuzz"+name, m.Decl))
		g.line("duskFuzz[%s](f, %s, %+q)\n}\n", name, directions[m.From], m.Example().Wire())
	}
	if len(messages) == 0 {
		return
	}
	g.line(`// duskFuzz checks that T decodes whatever the schema allows, and that what it
// then encodes is allowed too, and decodes to the same.
func duskFuzz[T any, P interface {
*T
DuskName() dusk.Name
AppendBinary([]byte) ([]byte, error)
UnmarshalBinary([]byte) error
}](f *testing.F, from schema.Direction, seed string) {
valid := func(data []byte) bool {
m, _ := dusk.Parse(data)
_, err := Schema().Validate(m, from)
return err == nil && m.Name() == P(new(T)).DuskName()
}
f.Add([]byte(seed))
f.Fuzz(func(t *testing.T, data []byte) {
var first, second T
if err := P(&first).UnmarshalBinary(data); err != nil {
if valid(data) {
t.Fatalf("the schema allows it, but: %%v", err)
}
return
}
once, err := P(&first).AppendBinary(nil)
if err != nil {
t.Skip(err) // such as an absent field whose zero is out of range
}
if err := P(&second).UnmarshalBinary(once); err != nil || !valid(once) {
t.Fatalf("its own encoding %%x is refused: %%v", once, err)
}
if twice, err := P(&second).AppendBinary(nil); err != nil || !bytes.Equal(once, twice) {
t.Fatalf("it encodes to %%x, and then to %%x: %%v", once, twice, err)
}
})
}`)
}
