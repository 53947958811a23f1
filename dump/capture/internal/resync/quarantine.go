package resync

import (
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxSecretElements is how many elements a secret list, such as the answers to hidden
// questions, is taken to have. They can have any name, and without a bound no
// string could be told from one.
const maxSecretElements = 16

// Secrets is where the messages of one side have their secrets.
type Secrets struct {
	schema *schema.Schema

	holders []schema.Scope        // the lists that hold a secret at any depth
	fields  int                   // how many fields the holders have in all
	headers []string              // the type code and name of each secret that isn't a list
	visited map[schema.Scope]bool // each list that was collected, and whether it is a holder

	login, seat schema.Scope
}

// FindSecrets collects the secrets of the messages that one side sends.
func FindSecrets(s *schema.Schema, from schema.Direction) *Secrets {
	const firstOfGame = 4 // names below it are the session's
	found := &Secrets{schema: s, visited: map[schema.Scope]bool{}}
	found.login = s.Scope(from).Enter(0, dusk.TypeList, false)
	found.seat = found.login.Enter(netwire.FieldAuthSeat, dusk.TypeList, false)
	// A relay's envelopes need no visit: they hold the game's messages, though
	// those of either side.
	for name := range netwire.First {
		if name == firstOfGame {
			from = schema.Either
		}
		found.collect(s.Scope(from), name)
	}
	return found
}

// isNetcodes reports whether netcode adds this field to a login. Such a field is always
// in its own container, and its secrets are random, so only an exact fit needs to be
// withheld. Anything more would hide a game's messages of the same numbers.
func (s *Secrets) isNetcodes(holder schema.Scope, name dusk.Name) bool {
	return holder == s.seat || holder == s.login && netwire.FieldAuthSeat <= name && name < netwire.FirstGameField
}

// collect adds the holders and headers under a name. It reports whether outer has
// a field of that name, and whether that holds a secret. It asks scopes, not fields,
// since a place is secret if either side's message says so.
func (s *Secrets) collect(outer schema.Scope, name dusk.Name) (exists, holds bool) {
	t := outer.Enter(name, dusk.TypeInvalid, false).Want()
	if t == nil {
		return false, false
	}
	inner := outer.Enter(name, t.Container(), t.Entity)
	if t.Container() != dusk.TypeList {
		if inner.Secret() && !outer.Secret() && !s.isNetcodes(outer, name) {
			s.headers = append(s.headers, string([]byte{byte(t.Container()), byte(name)}))
		}
		return true, inner.Secret()
	}
	if holds, seen := s.visited[inner]; seen {
		return true, holds
	}
	s.visited[inner] = true // of a list that holds itself, assume the worst
	fields := 0
	for name := range 256 {
		if exists, secret := s.collect(inner, dusk.Name(name)); exists {
			fields++
			holds = holds || secret
		}
	}
	s.visited[inner] = holds
	if holds {
		s.holders = append(s.holders, inner)
		s.fields += min(fields, 4*maxSecretElements)
	}
	return true, holds
}

// A Quarantine screens the messages after a guess, for as long as they could be
// fields of a list whose start was lost. The zero Quarantine is over.
type Quarantine struct {
	secrets *Secrets
	left    int // messages still to screen

	// confirmed says that a message has come which is very unlikely to be such a
	// field. From then on, those that fit the schema pass.
	confirmed bool
	names     []dusk.Name // of the messages that fit the schema, and could be secret fields too
}

// Begin starts q anew, unless there are no secrets to guard.
func (q *Quarantine) Begin(s *Secrets) {
	const unknownFields = 8 // that a newer peer may have added
	if len(s.headers)+len(s.holders) > 0 {
		*q = Quarantine{secrets: s, left: s.fields + unknownFields}
	}
}

// Active reports whether the next message must be screened.
func (q *Quarantine) Active() bool { return q.left > 0 }

// Withholds screens the next message, and reports whether it may show a secret.
func (q *Quarantine) Withholds(m dusk.Message, from schema.Direction) bool {
	q.left--
	secret, fitsAsField := q.asField(m)
	switch {
	case GradeOf(m, q.secrets.schema, from) < WeakFit:
		return secret || !q.confirmed
	case q.confirmed:
		return false
	case q.secrets.mayBeMisread(m):
		return true
	case secret:
		// As a field, a name can come once in the list that was cut, and once in the
		// list around that. One that comes a third time is a top-level message's.
		first := slices.Index(q.names, m.Name())
		q.confirmed = first >= 0 && slices.Contains(q.names[first+1:], m.Name())
		q.names = append(q.names, m.Name())
		return !q.confirmed
	}
	q.confirmed = !fitsAsField
	return false
}

// asField reports whether m, as a field of some holder, would show a secret, and
// whether it would fit there.
func (q *Quarantine) asField(m dusk.Message) (secret, fits bool) {
	mayBeElement := !q.confirmed && m.Name() < maxSecretElements
	for _, holder := range q.secrets.holders {
		field := scoped.Enter(holder, m)
		_, t := field.Fit()
		if holder.Secret() && (!mayBeElement || t == nil) {
			continue
		}
		if field.Want() == nil || t == nil && q.secrets.isNetcodes(holder, m.Name()) {
			continue
		}
		fits = fits || t != nil
		for place := range scoped.Walk(holder, m) {
			secret = secret || place.Secret() && place.Message.Type() != dusk.TypeNotify
		}
	}
	return secret, fits
}

// mayBeMisread reports whether m may be made of a secret's own bytes: it has a
// secret's header inside it, or has text where its type has none.
func (s *Secrets) mayBeMisread(m dusk.Message) bool {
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
	const bytesChecked, shortestText = 12, 3
	letters := 0
	for _, c := range []byte(wire[:min(len(wire), bytesChecked)]) {
		letters++
		if c < ' ' {
			letters = 0
		} else if letters == shortestText {
			return true
		}
	}
	return false
}
