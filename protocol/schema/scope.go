package schema

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// A Scope is what a schema says of one place in a message. Start with
// [Schema.Scope], and [Scope.Enter] each message on the way down.
//
// Symbols and types are given only where the containers fit the schema. Secrecy
// follows the names alone, so a password in the wrong container is still one.
//
// The zero Scope knows nothing. Scopes are comparable.
type Scope struct {
	top    *Schema // set above the messages, and at a batch or an envelope of them
	game   *Schema // set inside the message of rooms, whose envelopes are fields
	batch  bool
	secret bool
	sides  [2]side // as the client would send it, and as the server would
}

// A side is what the schema says of a place, supposing that one end sent the message.
type side struct {
	typ     *Type
	symbol  string
	reached bool // the direction and all containers around this place fit
	fits    bool // and so does its own
}

// Scope returns the place that holds top-level messages. A nil Schema gives the
// zero Scope.
func (s *Schema) Scope(from Direction) Scope {
	return Scope{top: s, sides: [2]side{{fits: from.includes(0)}, {fits: from.includes(1)}}}
}

// Enter returns the place of a message inside this one.
func (s Scope) Enter(name dusk.Name, container dusk.Type, entity bool) Scope {
	next := Scope{secret: s.secret, game: s.game}
	var messages [2]*Field
	if s.top != nil {
		messages = s.top.messagesNamed(name)
		if m := messages[0]; m != nil && m.envelope {
			next.top = s.top
		}
		if name == netwire.MsgRoom {
			next.game = s.top
		}
	}
	if s.top != nil && name == loginName && s.top.leavesSessionNamesFree() {
		// It may be a session's login. Nothing in it fits, so it gets no names, but its secrets are known.
		for i, login := range sessionSchema().byName[loginName] {
			next.sides[i].typ = login.Type
		}
		return next
	}
	for i := range s.sides {
		outer, inner := &s.sides[i], &next.sides[i]
		var field *Field
		switch t := outer.typ; {
		case s.top != nil && (!s.batch || t == nil || t.Kind == KindMessages):
			field = messages[i]
		case t == nil:
		case t.Kind == KindList:
			field = t.List.fieldOrImplied(name)
		case t.Kind == KindKeyValue && name == 0:
			inner.typ = t.Key
		default:
			inner.typ = t.Elem
			if t.Kind == KindIndexed && t.Enum != nil && t.Enum.Value(int64(name)) != nil {
				inner.symbol = t.Enum.Value(int64(name)).Symbol
			}
		}
		if field != nil {
			inner.typ = field.Type
			inner.symbol = field.Symbol
			next.secret = next.secret || field.Secret
		}
		if field != nil && field.envelope && s.top == nil {
			next.top = s.game
		}
		if inner.typ != nil && inner.typ.Kind == KindMessages {
			next.top = s.top
			next.batch = true
		}
		if inner.typ != nil && inner.typ.Packed != nil {
			// One field can't be cut out of a payload, so a secret hides all of it.
			next.secret = next.secret || inner.typ.Packed.extent.secret
		}
		if inner.typ != nil && outer.fits {
			inner.reached = true
			inner.fits = inner.typ.fits(container, entity)
		}
	}
	if s.top != nil && next.top != nil && !next.batch && next.sides[0].fits != next.sides[1].fits {
		// What a relay carries may be the authority's or a follower's, whichever way it goes.
		if next.sides[0].fits {
			next.sides[1] = next.sides[0]
		} else {
			next.sides[0] = next.sides[1]
		}
	}
	return next
}

// Secret reports whether this place, or one around it, is marked secret.
func (s Scope) Secret() bool { return s.secret }

// Fit returns the place's constant, if it has one, and its type. The type is
// nil if the name is unknown here, or the container doesn't fit.
func (s Scope) Fit() (symbol string, t *Type) {
	for i := range s.sides {
		if s.sides[i].fits {
			return s.sides[i].symbol, s.sides[i].typ
		}
	}
	return "", nil
}

// Want returns the type that the schema has for this name, whether or not the
// container fits it, or nil.
func (s Scope) Want() *Type {
	for i := range s.sides {
		if s.sides[i].reached {
			return s.sides[i].typ
		}
	}
	return nil
}
