package schema

import "fmt"

// The fields of a call's reply, of which it has one.
const (
	replyResult  = 0
	replyFailure = 1
	replyError   = 2

	maxReplyError = 200
)

// A Call is a request that is answered. It is two of the schema's messages, which share
// a number, and are entity variants whose id tells the calls of one session apart.
type Call struct {
	Decl
	Request *Field // from the client

	// Reply is from the server. It is a list with a result, numbered 0, a failure,
	// numbered 1, or an error, numbered 2, which says why the game gave neither.
	Reply *Field

	Returns *Type
	Fails   *Type // nil if it has no failure
}

// call reads NAME = NUMBER TYPE returns TYPE [fails TYPE], and the request's attributes.
func (p *parser) call() {
	request := p.nameAndNumber("call")
	typeName := camelCase(request.Name)
	c := &Call{Decl: request.Decl, Request: request}
	request.Type = p.typ(0, typeName)
	p.expect("returns", " and the type of the result")
	c.Returns = p.typ(0, typeName+"Result")
	if p.accept("fails") {
		c.Fails = p.typ(0, typeName+"Failure")
	}
	p.distinctWords(func() { p.attribute(request, inCall) })
	if p.failed {
		return
	}
	request.From = FromClient
	request.Symbol = symbolOf("msg", c.Name)
	request.Call = c
	c.Reply = &Field{
		Decl:   c.Decl,
		Number: request.Number,
		Symbol: request.Symbol,
		Type:   &Type{Kind: KindList, List: c.replyList(typeName + "Reply"), Entity: true, pos: c.Pos},
		From:   FromServer,
		Call:   c,
	}
	s := p.schema
	s.Lists = append(s.Lists, c.Reply.Type.List)
	s.Messages = append(s.Messages, c.Request, c.Reply)
	s.Calls = append(s.Calls, c)
	p.later(c.Reply.Type, func() { p.resolveCall(c) })
}

func (c *Call) replyList(name string) *List {
	l := &List{Decl: Decl{Name: name, Doc: "How a call of " + c.Name + " went.", Pos: c.Pos, Import: c.Import}, isReply: true}
	add := func(f *Field, name string, t *Type) {
		f.Decl = Decl{Name: name, Pos: c.Pos, Import: c.Import}
		f.Symbol = symbolOf("field", l.Name, name)
		f.Type = t
		f.Optional = true
		f.Oneof = "outcome"
		l.Fields = append(l.Fields, f)
	}
	add(&Field{Number: replyResult}, "result", c.Returns)
	if c.Fails != nil {
		add(&Field{Number: replyFailure}, "failure", c.Fails)
	}
	add(&Field{Number: replyError}, "error", &Type{Kind: KindString, MaxLen: maxReplyError, pos: c.Pos})
	return l
}

// resolveCall checks the types of c, and gives the reply the way that the request travels.
func (l *loader) resolveCall(c *Call) {
	for _, t := range []*Type{c.Request.Type, c.Returns, c.Fails} {
		if t != nil && t.Kind != unresolved && (t.Entity || t.Kind != KindList && t.Kind != KindPacked) {
			l.errorf(t.pos, "a call takes and gives lists or packed types, so that they can grow; write { value = 0 %v }", t)
		}
	}
	c.Request.Type.Entity = true
	c.Reply.Secret = c.Request.Secret
	c.Reply.Channel = c.Request.Channel
	c.Reply.Priority = c.Request.Priority
}

// line returns c's declaration.
func (c *Call) line() string {
	request := *c.Request
	request.From = Either
	takes := *request.Type
	takes.Entity = false
	return fmt.Sprintf("call %s = %d %v returns %v", c.Name, request.Number, &takes, c.Returns) +
		textIf(c.Fails != nil, " fails %v", c.Fails) +
		request.attributeText()
}
