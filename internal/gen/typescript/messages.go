package typescript

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// pure tells a bundler that it may drop the call after it, if the result isn't used.
const pure = "/* @__PURE__ */"

func (g *printer) messages() {
	p := g.protocol
	for _, m := range p.Messages {
		g.message(m)
	}
	for _, c := range p.Calls {
		g.callType(c)
	}
	g.doc("Every message.")
	g.Line("export const messages: readonly $.MessageType<unknown>[] = [")
	for _, m := range p.Messages {
		g.Line("%s,", messageName(m))
	}
	g.Line("];\n")
	if slices.ContainsFunc(p.Messages, isBatch) {
		g.Line("function batchRules(): $.BatchRules {\nreturn { messages, standAlone: %s };\n}\n", arrayOf(p.StandsAlone))
	}
}

func isBatch(m *model.Message) bool { return m.Type.Encoding == model.Messages }

func (g *printer) message(m *model.Message) {
	t := m.Type
	valueType := g.typeOf(t)
	if !hasValue(t) {
		valueType = "void"
	}
	g.doc(m.Doc)
	g.Line("export const %s: $.MessageType<%s, %q> = %s $.messageType<%[2]s, %[3]q>({",
		g.Claim(g.values, messageName(m), m.Decl), valueType, m.From, pure)
	g.Line("name: %d,\nlabel: %q,\nfrom: %q,", m.Number, m.Name, m.From)
	g.delivery(m)
	name := fmt.Sprint(m.Number)
	switch {
	case isBatch(m):
		g.Line("write: (w, x) => %s,", call("$.writeBatch", "w", name, "x", quote(m.From.String()), "batchRules()", maxOf(t)))
		g.Line("read: (r, from) => %s,", read(t))
	case !hasValue(t):
		g.Line("write: (w) => %s,\nread: (r) => void %s,", write(t, name, ""), read(t))
	default:
		g.Line("write: (w, x) => %s,\nread: (r) => %s,", write(t, name, "x"), asBody(read(t)))
	}
	g.Line("});\n")
}

// delivery writes those properties of m that differ from the usual.
func (g *printer) delivery(m *model.Message) {
	if m.Role() != "plain" {
		g.Line("role: %q,", m.Role())
	}
	if m.Unreliable {
		g.Line("unreliable: true,")
	}
	if m.HoldsSecret {
		g.Line("holdsSecret: true,")
	}
}

func (g *printer) callType(c *model.Call) {
	types := g.typeOf(c.Request.Type.WithoutID()) + ", " + g.typeOf(c.Returns)
	if c.Fails != nil {
		types += ", " + g.typeOf(c.Fails)
	}
	g.doc(c.Doc)
	g.Line("export const %s: $.CallType<%s> = {", g.Claim(g.values, "Call"+typeName(c.Name), c.Decl), types)
	g.Line("name: %d,\nlabel: %q,\nrequest: %s,\nreply: %s,\n};\n", c.Request.Number, c.Name, messageName(c.Request), messageName(c.Reply))
}
