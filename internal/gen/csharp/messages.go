package csharp

import (
	"cmp"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// theProtocol is how code in another class refers to what [printer.schema] writes.
const theProtocol = "self::Schema.Protocol"

func (g *printer) schema() {
	p := g.protocol
	g.doc(p.Doc)
	g.block("public static class Schema", func() {
		g.Line("public static readonly dusk::Protocol Protocol = new(")
		g.Line("%s, version: %d, fingerprint: %#08x,", quote(p.Name), p.Version, p.Fingerprint)
		g.Line("new dusk::MessageType[]\n{")
		for _, m := range p.Messages {
			g.Line("Messages.%s,", messageName(m))
		}
		g.Line("},\nnew dusk::KindType[]\n{")
		for _, k := range p.EntityKinds {
			g.Line("Kinds.%s,", memberName("Kinds", k.Name))
		}
		g.Line("},\nstandAlone: %s\n);", arrayOf("byte", p.StandsAlone))
	})
}

func (g *printer) messages() {
	g.doc("The top-level messages.")
	g.block("public static class Messages", func() {
		members := model.Scope{}
		for _, m := range g.protocol.Messages {
			g.message(m, g.Claim(members, messageName(m), m.Decl))
		}
	})
}

func (g *printer) message(m *model.Message, name string) {
	t := m.Type
	writer := g.writer(t)
	if t.Encoding == model.Messages {
		writer = writeLambda + call("w.WriteBatch", "name", "v", theProtocol, sender(m.From), maxOf(t))
	}
	g.doc(m.Doc)
	g.Line("public static readonly dusk::MessageType<%s> %s = new(", g.typeOf(t), name)
	g.Line("%d, %s, %s,\n%s,\n%s,", m.Number, quote(m.Name), sender(m.From), g.reader(t), writer)
	g.Line("%s\n);\n", traits(m))
}

func sender(from schema.Direction) string { return "dusk::Sender." + model.PascalCase(from.String()) }

func traits(m *model.Message) string {
	var set []string
	if m.Role() == "batch" {
		set = append(set, "dusk::MessageTraits.Batch")
	}
	if m.Unreliable {
		set = append(set, "dusk::MessageTraits.Unreliable")
	}
	if m.HoldsSecret {
		set = append(set, "dusk::MessageTraits.HoldsSecret")
	}
	return cmp.Or(strings.Join(set, " | "), "dusk::MessageTraits.None")
}

func (g *printer) calls() {
	g.doc("The requests that are answered.")
	g.block("public static class Calls", func() {
		for _, c := range g.protocol.Calls {
			g.doc(c.Doc)
			g.Line("public static readonly dusk::CallType<%s, %s> %s = new(",
				g.typeOf(c.Request.Type.WithoutID()), g.outcomeTypes(c), memberName("Calls", c.Name))
			g.Line("self::Messages.%s, self::Messages.%s\n);\n", messageName(c.Request), messageName(c.Reply))
		}
	})
}
