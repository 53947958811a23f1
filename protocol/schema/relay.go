package schema

import (
	_ "embed"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
)

//go:embed relay.dusk
var relaySource string

var (
	relayOnce   sync.Once
	relaySchema *Schema
)

// declared returns a message as each side sends it, and whether its fields are
// top-level messages again. The relay's messages stand in for names that s leaves
// free, so that wrapping a game's message uncovers none of its secrets.
func (s *Schema) declared(name dusk.Name) (sides [2]*Field, carries bool) {
	const firstRelayed = 244
	if sides = s.byName[name]; name < firstRelayed || sides != [2]*Field{} {
		return sides, false
	}
	if m := s.Message(name, Either); m != nil {
		return [2]*Field{m, m}, false
	}
	relayOnce.Do(func() { relaySchema = MustParse("relay.dusk", relaySource) })
	sides = relaySchema.byName[name]
	return sides, sides[0] != nil && sides[0].Type.List.Name == "Carried"
}
