// Package scoped walks a message beside its schema.
package scoped

import (
	"iter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Place is a message or a field, with what the schema says of it.
type Place struct {
	schema.Scope
	Message dusk.Message
	Depth   int // the lists between it and the message that is walked
}

// Enter returns the scope of m, which lies directly in outer.
func Enter(outer schema.Scope, m dusk.Message) schema.Scope {
	_, entity := m.EntityID()
	return outer.Enter(m.Name(), m.Type(), entity)
}

// EnterHeader is [Enter] for wire bytes, of which it needs only the header. It takes a
// phrase for the string that it stands for.
func EnterHeader(outer schema.Scope, msg []byte) schema.Scope {
	container := dusk.Type(scan.Plain(msg[0]))
	if container == netwire.TypePhrase {
		container = dusk.TypeString
	}
	return outer.Enter(dusk.Name(msg[1]), container, scan.HasID(msg[0]))
}

// Along returns the scope of each name in a path that starts in outer, up to the first
// that the schema lacks. A path gives no containers, so it takes them to be as declared.
func Along(outer schema.Scope, path dusk.Path) (scopes []schema.Scope) {
	for _, name := range path {
		t := outer.Enter(name, dusk.TypeInvalid, false).Want()
		if t == nil {
			break
		}
		outer = outer.Enter(name, t.Container(), t.Entity || t.Kind == schema.KindEntityUpdate)
		scopes = append(scopes, outer)
	}
	return scopes
}

// Walk yields m, which lies in outer, and every field in it: each list before its own.
func Walk(outer schema.Scope, m dusk.Message) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		scopes := append(make([]schema.Scope, 0, 4), outer)
		for depth, field := range m.Walk() {
			scope := Enter(scopes[depth], field)
			scopes = append(scopes[:depth+1], scope)
			if !yield(Place{scope, field, depth}) {
				return
			}
		}
	}
}

// HasSecret reports whether m, which lies in outer, is secret or has a field that is.
func HasSecret(outer schema.Scope, m dusk.Message) bool {
	for place := range Walk(outer, m) {
		if place.Secret() {
			return true
		}
	}
	return false
}
