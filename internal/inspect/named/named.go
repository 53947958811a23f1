// Package named opens messages by a schema's names. It is what the named form, the
// filters and the statistics of a dump all see.
//
// An [Opener] turns a message into a [Message], whose [Value] has the shape that the
// generated struct has in JSON. Packed types, batches, a relay's envelopes and
// replication are opened. A secret never becomes a Value, so nothing that is built on
// this package can give one away.
//
// Values are worked out from the wire bytes as they are visited, so a large message
// takes no memory beyond its own.
package named

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An Opener opens the messages of one capture. It is for one goroutine at a time.
type Opener struct {
	Schema *schema.Schema // may be nil
	Reveal bool           // secrets are values like any other

	tracker *replication.Tracker // made when it is first needed
	phrases phraseTables
	seats   seats
}

// A Message is a top-level message, or one that a batch, an envelope or a report carries.
type Message struct {
	Wire dusk.Message
	Type *schema.Type // nil if the schema lacks the name, or the container doesn't fit

	opener *Opener
	from   schema.Direction
	scope  schema.Scope
	err    error // of its phrases

	// replicas has the replication messages of the top-level message, by their bytes.
	replicas map[string]replica
}

// Open opens a valid message that is not compressed. The values of replication and the text
// of phrases are known only if Open is given every message of a connection, in order.
func (o *Opener) Open(m dusk.Message, from schema.Direction, conn int) Message {
	o.LearnLogin(m, from, conn)
	m, err := o.ExpandPhrases(m, conn)
	top := o.place(m, from)
	top.err = err
	if o.Schema != nil && len(o.Schema.Kinds) > 0 {
		top.replicas = map[string]replica{}
		top.track(conn)
	}
	return top
}

func (o *Opener) place(m dusk.Message, from schema.Direction) Message {
	placed := Message{Wire: m, opener: o, from: from}
	placed.scope = scoped.Enter(o.Schema.Scope(o.layoutSide(m, from)), m)
	_, placed.Type = placed.scope.Fit()
	return placed
}

// layoutSide returns the side by whose declaration m is read. That is its sender's, if
// the sender is known and may send it. Otherwise it is the one that m fits best.
func (o *Opener) layoutSide(m dusk.Message, from schema.Direction) schema.Direction {
	if o.Schema == nil || from != schema.Either && o.Schema.Message(m.Name(), from) != nil {
		return from
	}
	client := o.Schema.Message(m.Name(), schema.FromClient)
	server := o.Schema.Message(m.Name(), schema.FromServer)
	if client == nil || server == nil || client == server {
		return schema.Either
	}
	m = o.withoutSecrets(m, scoped.Enter(o.Schema.Scope(schema.Either), m))
	clientUnknown, clientErr := o.Schema.Validate(m, schema.FromClient)
	serverUnknown, serverErr := o.Schema.Validate(m, schema.FromServer)
	if serverErr == nil && (clientErr != nil && len(serverUnknown) == 0 || len(serverUnknown) < len(clientUnknown)) {
		return schema.FromServer
	}
	return schema.Either // which prefers the client's
}

// NameOf returns the name that s gives a message, or else its number.
func NameOf(s *schema.Schema, number dusk.Name, from schema.Direction) string {
	if s == nil {
		return strconv.Itoa(int(number))
	}
	for _, side := range []schema.Direction{from, schema.Either} {
		if declared := s.Message(number, side); declared != nil {
			return declared.Name
		}
	}
	// Netcode's other messages are in no schema, but a scope knows their symbols.
	top := s.Scope(schema.Either)
	if t := top.Enter(number, dusk.TypeInvalid, false).Want(); t != nil {
		symbol, _ := top.Enter(number, t.Container(), t.Entity).Fit()
		return strings.ToLower(strings.TrimPrefix(symbol, "MSG_"))
	}
	return strconv.Itoa(int(number))
}

// Name returns the schema's name for m, or else its number.
func (m Message) Name() string { return NameOf(m.opener.Schema, m.Wire.Name(), m.from) }

// Err says how m breaks the schema. A name that the schema lacks is no error.
func (m Message) Err() error {
	if m.opener.Schema == nil || m.err != nil {
		return m.err
	}
	if r, ok := m.replica(); ok {
		return r.err
	}
	_, err := m.opener.Schema.Validate(m.opener.withoutSecrets(m.Wire, m.scope), m.from)
	if wanted := m.scope.Want(); err == nil && m.Type == nil && wanted != nil {
		return fmt.Errorf("%w: want %v", dusk.ErrType, wanted)
	}
	cause, ok := errors.AsType[*dusk.Error](err)
	if !ok {
		return err
	}
	placeless := *cause
	placeless.Offset = -1
	if m.opener.hiddenBytes(m.Wire, m.scope) > 0 {
		placeless.Detail = "" // it may tell a length
	}
	return &placeless
}

// IsCarrier reports whether m is a batch or a relay's envelope: a list of whole messages.
func (m Message) IsCarrier() bool { return m.Type != nil && carries(m.Wire.Name(), m.Type) }

func carries(name dusk.Name, t *schema.Type) bool {
	return t.Kind == schema.KindMessages || name >= netwire.First && t.List != nil && t.List.Name == "Carried"
}

// Inner yields the messages directly inside m: those of a carrier, or a report's inputs.
func (m Message) Inner() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		if !m.IsCarrier() || m.opener.hides(m.scope) {
			m.inputs(yield)
			return
		}
		from := m.from
		if m.Type.Kind != schema.KindMessages {
			from = schema.Either // through a relay, a client may be the authority
		}
		for field := range m.Wire.Fields() {
			inner := m.opener.place(field, from)
			inner.replicas = m.replicas
			if !yield(inner) {
				return
			}
		}
	}
}

// All yields m, and every message inside it at any depth.
func (m Message) All() iter.Seq[Message] {
	return func(yield func(Message) bool) { m.all(yield) }
}

func (m Message) all(yield func(Message) bool) bool {
	if !yield(m) {
		return false
	}
	for inner := range m.Inner() {
		if !inner.all(yield) {
			return false
		}
	}
	return true
}

// Value returns what the generated struct of m holds. It is [Raw] if m has no Type.
func (m Message) Value() Value {
	if r, ok := m.replica(); ok {
		return m.replicaValue(r.Opened)
	}
	if m.IsCarrier() && !m.opener.hides(m.scope) {
		return messageStruct(m.Type, withID(m.Wire, m.Type, m.innerValues()))
	}
	v := m.opener.value(m.Wire, m.scope, false)
	if m.Type == nil || v.Form == Raw {
		return v
	}
	return messageStruct(m.Type, v)
}

func (m Message) innerValues() Value {
	return Value{Form: Array, Members: func(yield func(string, Value) bool) {
		for inner := range m.Inner() {
			if !yield("", Value{Form: Nested, Message: &inner}) {
				return
			}
		}
	}}
}

// messageStruct returns the struct that duskgen makes of a message whose content is v.
// Content that is no struct itself becomes the field "value" of one.
func messageStruct(t *schema.Type, v Value) Value {
	if t.Entity && t.Kind == schema.KindNotify {
		return v.without("value")
	}
	isStruct := t.Kind == schema.KindList || t.Kind == schema.KindPacked || t.Kind == schema.KindNotify
	if t.Entity || isStruct && v.Form == Object || v.Form == Hidden {
		return v
	}
	return wrapper(member{"value", v})
}
