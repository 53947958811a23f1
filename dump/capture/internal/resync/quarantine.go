package capture

import (
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Secrecy follows the path of names, and a gap may cut the start off a path. What
// is left of a login then parses as top-level messages, which nothing hides.

// mostElements is how many elements a secret list, such as the answers to hidden
// questions, is taken to have. They can have any name, and without a bound no
// string could be told from one.
const mostElements = 16

// secrets is where one side's messages have them.
type secrets struct {
	holders []schema.Scope        // the lists that have one at any depth
	headers []string              // the type code and name of each secret that isn't a list
	fields  int                   // of all holders
	holds   map[schema.Scope]bool // of each list that has been searched
}

func findSecrets(s *schema.Schema, from schema.Direction) *secrets {
	found := &secrets{holds: map[schema.Scope]bool{}}
	// A relay's envelopes need no search: they hold the game's messages, though
	// those of either side.
	for name := range dusk.Name(firstNetcode) {
		if name == firstOfGame {
			from = schema.Either
		}
		found.search(s.Scope(from), name)
	}
	return found
}

// search reports whether outer has a field of this name, and whether that holds a secret.
func (s *secrets) search(outer schema.Scope, name dusk.Name) (exists, holds bool) {
	t := outer.Enter(name, dusk.TypeInvalid, false).Want()
	if t == nil {
		return false, false
	}
	inner := outer.Enter(name, t.Container(), t.Entity)
	if t.Container() != dusk.TypeList {
		if inner.Secret() && !outer.Secret() {
			s.headers = append(s.headers, string([]byte{byte(t.Container()), byte(name)}))
		}
		return true, inner.Secret()
	}
	if holds, seen := s.holds[inner]; seen {
		return true, holds
	}
	s.holds[inner] = true // of a list that holds itself, assume the worst
	fields := 0
	for name := range 256 {
		if exists, secret := s.search(inner, dusk.Name(name)); exists {
			fields, holds = fields+1, holds || secret
		}
	}
	if s.holds[inner] = holds; holds {
		s.holders, s.fields = append(s.holders, inner), s.fields+min(fields, 4*mostElements)
	}
	return true, holds
}

// doubt is a stream's distrust of the messages that follow a guess.
type doubt struct {
	*secrets
	left     int         // messages that may still be fields of a cut one
	anchored bool        // one has been seen that can hardly be
	withheld int         // bytes, not yet reported
	names    []dusk.Name // of those that fit the schema and were withheld
}

func (s *stream) beginDoubt() {
	from := s.sender()
	if s.secrets[from] == nil {
		s.secrets[from] = findSecrets(s.Schema, from)
	}
	if found := s.secrets[from]; len(found.headers)+len(found.holders) > 0 && !s.Reveal {
		const unknownFields = 8 // that a newer peer may have added
		s.doubt = doubt{secrets: found, left: found.fields + unknownFields}
	}
}

// withholds reports whether m may show a secret.
func (s *stream) withholds(m dusk.Message) bool {
	d := &s.doubt
	d.left--
	secret, field := d.asField(m)
	if gradeOf(m, s.Schema, s.sender()) < hollow {
		return secret || !d.anchored
	} else if d.anchored {
		return false
	} else if d.swallows(m) {
		return true
	} else if secret {
		// A name comes once in the list that was cut, and once in the one around it.
		first := slices.Index(d.names, m.Name())
		d.anchored = first >= 0 && slices.Contains(d.names[first+1:], m.Name())
		d.names = append(d.names, m.Name())
		return !d.anchored
	}
	d.anchored = !field
	return false
}

// asField reports whether m, as a field of a holder, would show a secret, and
// whether it would fit there.
func (d *doubt) asField(m dusk.Message) (secret, fits bool) {
	element := !d.anchored && m.Name() < mostElements
	for _, holder := range d.holders {
		if holder.Secret() && !element {
			continue
		}
		scopes := []schema.Scope{holder}
		for depth, field := range m.Walk() {
			_, entity := field.EntityID()
			scope := scopes[depth].Enter(field.Name(), field.Type(), entity)
			scopes = append(scopes[:depth+1], scope)
			if _, t := scope.Fit(); depth == 0 && t != nil {
				fits = true
			} else if depth == 0 && holder.Secret() {
				break
			}
			secret = secret || scope.Secret() && field.Type() != dusk.TypeNotify
		}
	}
	return secret, fits
}

// swallows reports whether m may be a secret's own bytes, misread: it has a
// secret's header inside it, or has text where a message has none.
func (s *secrets) swallows(m dusk.Message) bool {
	if m.Type() == dusk.TypeList {
		return false
	}
	wire := m.Wire()
	for _, header := range s.headers {
		if strings.Contains(wire[1:], header) {
			return true
		}
	}
	if m.Type() == dusk.TypeString || m.Type() == dusk.TypeStrings || m.Type() == dusk.TypeTransaction {
		return false
	}
	const span, telling = 12, 3
	letters := 0
	for _, c := range []byte(wire[:min(len(wire), span)]) {
		if letters++; c < ' ' {
			letters = 0
		} else if letters == telling {
			return true
		}
	}
	return false
}

func (s *stream) reportWithheld(at tcp.Arrival) {
	if s.doubt.withheld > 0 {
		s.noteAt(at, false, "withheld %s after the guess, which may be part of a secret; --reveal shows them", count(s.doubt.withheld, "byte"))
		s.doubt.withheld = 0
	}
}
