package schema

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

//go:embed relay.dusk
var relaySource string

// relayEnvelopes are the messages of relay.dusk that carry a game's own messages.
var relayEnvelopes = []string{"relay_forward", "relay_datagram", "relay_checkpoint", "relay_direct"}

var relay = sync.OnceValue(func() *Schema {
	s := MustParse("relay.dusk", relaySource)
	for _, m := range s.Messages {
		m.envelope = slices.Contains(relayEnvelopes, m.Name)
	}
	return s
})

//go:embed room.dusk
var roomSource string

var rooms = sync.OnceValue(func() *Schema {
	s := MustParse("room.dusk", roomSource)
	for _, l := range s.Lists {
		for _, f := range l.Fields {
			f.envelope = f.Type.Kind == KindList && f.Type.List.Name == "Carried"
		}
	}
	return s
})

// messagesNamed returns a message as the client sends it, and as the server does. The
// messages of the relay and of rooms stand in for names that s leaves free, so that
// wrapping a game's message uncovers none of its secrets.
func (s *Schema) messagesNamed(name dusk.Name) (sides [2]*Field) {
	sides = s.byName[name]
	if name < netwire.First || sides != [2]*Field{} {
		return sides
	}
	if m := s.Message(name, Either); m != nil {
		return [2]*Field{m, m}
	}
	if name == netwire.MsgRoom {
		return rooms().byName[name]
	}
	return relay().byName[name]
}

// replicaMessages are those of package replica, which a schema with kinds implies.
// Their payloads are not laid out as any packed type's, so these have no fields.
var replicaMessages = [...]*Field{
	replicaMessage("replica_update", netwire.MsgUpdate, netwire.TypeUpdate),
	replicaMessage("replica_report", netwire.MsgReport, netwire.TypeReport),
	replicaMessage("replica_checkpoint", netwire.MsgCheckpoint, netwire.TypeCheckpoint),
}

func replicaMessage(name string, number dusk.Name, code dusk.Type) *Field {
	d := Decl{Name: name}
	return &Field{Decl: d, Number: number, Symbol: symbolOf("msg", name), Type: &Type{Kind: KindPacked, Packed: &Packed{Decl: d, Code: code}}}
}

// probeMessages time a session's round trip. A schema that includes session
// implies them, without declaring types and handlers that no game may use.
var probeMessages = [...]*Field{probeMessage("session_probe", netwire.MsgProbe), probeMessage("session_echo", netwire.MsgEcho)}

func probeMessage(name string, number dusk.Name) *Field {
	return &Field{Decl: Decl{Name: name}, Number: number, Symbol: symbolOf("msg", name), Type: &Type{Kind: KindInt, Min: math.MinInt32, Max: math.MaxInt32}}
}

//go:embed control.dusk
var controlSource string

// control returns the declarations that a schema with a session implies.
var control = sync.OnceValue(func() *Schema { return MustParse("control.dusk", controlSource) })

func controlMessage() *Field { return control().byName[netwire.MsgControl][0] }

// loginName is the name of a session's login, and of the reply to it.
const loginName = 0

var sessionSchema = sync.OnceValue(func() *Schema { return MustParse("own.dusk", "protocol own\ninclude session\n") })

// leavesSessionNamesFree reports whether s can be used over sessions, though it doesn't declare them.
func (s *Schema) leavesSessionNamesFree() bool {
	return !slices.ContainsFunc(s.byName[:lastSessionName+1], func(sides [2]*Field) bool { return sides != [2]*Field{} })
}

// fieldOrImplied is [List.Field] that also knows netcode's fields of a login and of
// its reply, so that their secrets are hidden under a schema of any age.
func (l *List) fieldOrImplied(number dusk.Name) *Field {
	if f := l.Field(number); f != nil {
		return f
	}
	if l.group != "Auth" || l.Name != "Login" && l.Name != "LoginReply" {
		return nil
	}
	lists := control().Lists
	return lists[slices.IndexFunc(lists, func(l *List) bool { return l.Name == "ImpliedLogin" })].Field(number)
}

// implied returns the message of package session or replica that chosen picks, if s implies it.
func (s *Schema) implied(chosen func(*Field) bool) *Field {
	if i := slices.IndexFunc(replicaMessages[:], chosen); i >= 0 && len(s.Kinds) > 0 {
		return replicaMessages[i]
	}
	if i := slices.IndexFunc(probeMessages[:], chosen); i >= 0 && s.hasSession {
		return probeMessages[i]
	}
	if s.hasSession && chosen(controlMessage()) {
		return controlMessage()
	}
	return nil
}

// sessionDeclarations are the messages of version 1 of session.dusk, as [Schema.String]
// prints them. Generated code embeds that text, which has no include line, so these
// are its only sign of a session. They stay as they are if session.dusk grows.
var sessionDeclarations = []string{
	"message auth = 0 Login from client",
	"message auth = 0 LoginReply from server",
	"message ping = 1 notify",
	"message quit = 2 notify",
	"message query = 3 entity indexed Query from server",
	"message query = 3 entity QueryReply from client",
}

// declaresSession reports whether s has every one of sessionDeclarations.
func (s *Schema) declaresSession() bool {
	found := 0
	for _, m := range s.Messages {
		if slices.Contains(sessionDeclarations, m.messageLine()) {
			found++
		}
	}
	return found == len(sessionDeclarations)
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
	if chosen(rooms().Messages[0]) {
		return netwire.MsgRoom, true
	}
	if number, ok := control().symbols[symbol]; ok && s.hasSession && strings.HasPrefix(symbol, "FIELD_") {
		return dusk.Name(number), true
	}
	return 0, false
}
