package golang

import (
	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// handlers writes a typed dispatcher for the messages that from sends.
func (g *printer) handlers(name string, from schema.Direction) {
	var messages []*model.Message
	for _, m := range g.protocol.Messages {
		if m.SentBy(from) {
			messages = append(messages, m)
		}
	}
	g.line("// %s has a function for each message that the %v sends. Any may be nil.", name, from)
	g.line("type %s struct {", name)
	names := scope{}
	for _, m := range messages {
		if m.Type.Encoding == model.Messages {
			g.line("// If On%s is nil, the messages inside go to their own functions, in order, up to", goName(m.Name))
			g.line("// the first error. If any of them is invalid, no function is called at all.")
		}
		g.line("%s func(%s) error", g.claim(names, "On"+goName(m.Name), m.Decl), messageName(m))
	}
	g.line("\n// Other gets each message that is unknown, or has no function.")
	g.line("Other func(dusk.Message) error\n}\n")
	g.line("// Dispatch decodes m and calls its function, and returns the error of either.")
	g.line("// A message that has no function is skipped.")
	g.line("func (h *%s) Dispatch(m dusk.Message) error {\nswitch {\ncase m.Err() != nil:\nreturn m.Err()", name)
	for _, m := range messages {
		if m.Type.Encoding == model.Messages {
			g.dispatchBatch(m, from)
			continue
		}
		g.line(`case m.Name() == %s && h.On%s != nil:
var x %s
return wire.Deliver(h.On%[2]s, &x, x.UnmarshalDusk(m))`, qualified(m.Decl, m.Symbol), goName(m.Name), messageName(m))
	}
	g.line("case h.Other != nil:\nreturn h.Other(m)\n}\nreturn nil\n}\n")
}
