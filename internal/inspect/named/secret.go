package named

import (
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func (o *Opener) hides(place schema.Scope) bool { return place.Secret() && !o.Reveal }

// hidesBody reports whether the value of a container at this place must not be shown.
// A compressed message that is still closed may hold anything.
func (o *Opener) hidesBody(container dusk.Type, place schema.Scope) bool {
	if (container == netwire.TypeCompressed || trained.IsContainer(container)) && o.Schema != nil {
		return !o.Reveal
	}
	return o.hides(place) && container != dusk.TypeNotify
}

// headSize is the size of what is shown of a hidden field: its type, name and id.
func headSize(m dusk.Message) int {
	if _, ok := m.EntityID(); ok {
		return scan.HeaderSize + scan.IDSize
	}
	return scan.HeaderSize
}

// visible yields m, which is at this place, and its fields at any depth, but none inside
// a hidden list. With each it tells whether its value is hidden.
func (o *Opener) visible(m dusk.Message, place schema.Scope) iter.Seq2[dusk.Message, bool] {
	return func(yield func(dusk.Message, bool) bool) {
		places := []schema.Scope{place}
		for depth, field := range m.Walk() {
			if depth > 0 {
				if depth > len(places) || o.hides(places[depth-1]) {
					continue
				}
				places = append(places[:depth], scoped.Enter(places[depth-1], field))
			}
			if !yield(field, o.hidesBody(field.Type(), places[depth])) {
				return
			}
		}
	}
}

func (o *Opener) hiddenBytes(m dusk.Message, place schema.Scope) (size int) {
	for field, hidden := range o.visible(m, place) {
		if hidden {
			size += len(field.Wire()) - headSize(field)
		}
	}
	return size
}

// withoutSecrets returns m, which is at this place, without its hidden fields. Whether a message
// fits the schema is judged on that, or else the verdict would tell something of a secret.
func (o *Opener) withoutSecrets(m dusk.Message, place schema.Scope) dusk.Message {
	if m.Type() != dusk.TypeList || o.hiddenBytes(m, place) == 0 {
		return m
	}
	var kept []dusk.Message
	for field := range m.Fields() {
		inner := scoped.Enter(place, field)
		switch _, declared := inner.Fit(); {
		case !o.hides(inner):
			kept = append(kept, o.withoutSecrets(field, inner))
		case declared == nil:
			kept = append(kept, field) // it is in the wrong container, which shows anyway
		}
	}
	list := dusk.List(m.Name(), kept...)
	if id, ok := m.EntityID(); ok {
		return list.For(id)
	}
	return list
}

// wholes yields m and the inputs in its reports: the messages that no walk through the
// fields of another comes upon.
func (m Message) wholes() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		if !yield(m) || len(m.replicas) == 0 {
			return
		}
		for inner := range m.All() {
			if !inner.inputs(yield) {
				return
			}
		}
	}
}

// HasEntity reports whether m shows this entity id, in a field or in replication.
func (m Message) HasEntity(id int64) bool {
	for whole := range m.wholes() {
		for field := range m.opener.visible(whole.Wire, whole.scope) {
			if own, ok := field.EntityID(); ok && own == id {
				return true
			}
		}
	}
	for inner := range m.All() {
		for entity := range inner.Entities() {
			if entity.HasID && entity.ID == id {
				return true
			}
		}
	}
	return false
}

// Simple tells, for each name, whether its messages are sure to hold no secret and no
// other messages. It saves opening them to find that out.
func Simple(s *schema.Schema) (simple [256]bool) {
	const login = 0 // it has secrets of netcode's, which no schema declares
	for name := range simple {
		simple[name] = s == nil || name != login && dusk.Name(name) < netwire.First
	}
	if s != nil {
		for _, m := range s.Messages {
			if m.HoldsSecret() || m.Type.Kind == schema.KindMessages {
				simple[m.Number] = false
			}
		}
	}
	return simple
}
