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
	g.line("export const messages: readonly $.MessageType<unknown>[] = [")
	for _, m := range p.Messages {
		g.line("%s,", messageName(m))
	}
	g.line("];\n")
	if slices.ContainsFunc(p.Messages, isBatch) {
		g.line("function batchRules(): $.BatchRules {\nreturn { messages, standAlone: %s };\n}\n", arrayOf(p.StandsAlone))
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
	g.line("export const %s: $.MessageType<%s, %q> = %s $.messageType<%[2]s, %[3]q>({",
		g.claim(g.values, messageName(m), m.Decl), valueType, m.From, pure)
	g.line("name: %d,\nlabel: %q,\nfrom: %q,", m.Number, m.Name, m.From)
	g.delivery(m)
	name := fmt.Sprint(m.Number)
	switch {
	case isBatch(m):
		g.line("write: (w, x) => %s,", call("$.writeBatch", "w", name, "x", quote(m.From.String()), "batchRules()", maxOf(t)))
		g.line("read: (r, from) => %s,", read(t))
	case !hasValue(t):
		g.line("write: (w) => %s,\nread: (r) => void %s,", write(t, name, ""), read(t))
	default:
		g.line("write: (w, x) => %s,\nread: (r) => %s,", write(t, name, "x"), asBody(read(t)))
	}
	g.line("});\n")
}

// delivery writes those properties of m that differ from the usual.
func (g *printer) delivery(m *model.Message) {
	switch {
	case isBatch(m):
		g.line(`role: "batch",`)
	case m.Call != nil && m.Call.Request == m:
		g.line(`role: "request",`)
	case m.Call != nil:
		g.line(`role: "reply",`)
	}
	if m.Unreliable {
		g.line("unreliable: true,")
	}
	if m.Traffic.Channel != 0 {
		g.line("channel: %d,", m.Traffic.Channel)
	}
	if m.Traffic.Priority != 0 {
		g.line("priority: %d,", m.Traffic.Priority)
	}
	if m.Traffic.Rate != 0 {
		g.line("rate: %s,\nburst: %d,", floatLiteral(m.Traffic.Rate), m.Traffic.Burst)
	}
}

func (g *printer) callType(c *model.Call) {
	types := g.typeOf(c.Request.Type.WithoutID()) + ", " + g.typeOf(c.Returns)
	if c.Fails != nil {
		types += ", " + g.typeOf(c.Fails)
	}
	g.doc(c.Doc)
	g.line("export const %s: $.CallType<%s> = {", g.claim(g.values, "Call"+typeName(c.Name), c.Decl), types)
	g.line("name: %d,\nlabel: %q,\nrequest: %s,\nreply: %s,\n};\n", c.Request.Number, c.Name, messageName(c.Request), messageName(c.Reply))
}
