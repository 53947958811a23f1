package schema

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
)

//go:embed relay.dusk
var relaySource string

var (
	relayOnce   sync.Once
	relaySchema *Schema
)

func relay() *Schema {
	relayOnce.Do(func() { relaySchema = MustParse("relay.dusk", relaySource) })
	return relaySchema
}

// declared returns a message as each side sends it, and whether its fields are
// top-level messages again. The relay's messages stand in for names that s leaves
// free, so that wrapping a game's message uncovers none of its secrets.
func (s *Schema) declared(name dusk.Name) (sides [2]*Field, carries bool) {
	const firstNetcode = 240
	if sides = s.byName[name]; name < firstNetcode || sides != [2]*Field{} {
		return sides, false
	}
	if m := s.Message(name, Either); m != nil {
		return [2]*Field{m, m}, false
	}
	sides = relay().byName[name]
	return sides, sides[0] != nil && sides[0].Type.List.Name == "Carried"
}

// replicaMessages are those of package replica, which a schema with kinds implies.
// Their payloads are not laid out as any packed type's, so these have no fields.
var replicaMessages = [...]*Field{
	replicaMessage("replica_update", 250, 96),
	replicaMessage("replica_report", 251, 97),
	replicaMessage("replica_checkpoint", 252, 98),
}

func replicaMessage(name string, number dusk.Name, code dusk.Type) *Field {
	d := Decl{Name: name}
	return &Field{Decl: d, Number: number, Symbol: symbolOf("msg", name), Type: &Type{Kind: KindPacked, Packed: &Packed{Decl: d, Code: code}}}
}

// probeMessages time a session's round trip. A schema that includes session
// implies them, without declaring types and handlers that no game may use.
var probeMessages = [...]*Field{probeMessage("session_probe", 240), probeMessage("session_echo", 241)}

func probeMessage(name string, number dusk.Name) *Field {
	return &Field{Decl: Decl{Name: name}, Number: number, Symbol: symbolOf("msg", name), Type: &Type{Kind: KindInt, Min: math.MinInt32, Max: math.MaxInt32}}
}

// implied returns the message of package session or replica that is chosen, if s implies it.
func (s *Schema) implied(chosen func(*Field) bool) *Field {
	if i := slices.IndexFunc(replicaMessages[:], chosen); i >= 0 && len(s.Kinds) > 0 {
		return replicaMessages[i]
	}
	if i := slices.IndexFunc(probeMessages[:], chosen); i >= 0 && s.includesSession() {
		return probeMessages[i]
	}
	return nil
}

func (s *Schema) includesSession() bool {
	_, ok := s.symbols["AUTH_LOGIN_INCOMPLETE"]
	return ok
}

// netcodeName returns the name that a symbol of netcode stands for.
func (s *Schema) netcodeName(symbol string) (dusk.Name, bool) {
	chosen := func(m *Field) bool { return m.Symbol == symbol && s.byName[m.Number] == [2]*Field{} }
	if m := s.implied(chosen); m != nil {
		return m.Number, true
	}
	if i := slices.IndexFunc(relay().Messages, chosen); i >= 0 {
		return relay().Messages[i].Number, true
	}
	return 0, false
}
