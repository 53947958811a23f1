// Package exchange tests generated code that it knows only by reflection. It is copied into
// a module beside that code, with a file that lists the pairs of versions.
package exchange

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A version is one generated package.
type version struct {
	schema                  *schema.Schema
	fromServer, fromClient  handlers
	newAuthority, newMirror any
}

// handlers is a *ClientHandlers or a *ServerHandlers.
type handlers interface{ Dispatch(dusk.Message) error }

type pair struct {
	name     string
	old, new version
	widened  bool // the check has noted that an old peer refuses some of what a new one sends
	same     bool // both were generated from one schema
}

// message is a pointer to the generated type of a message.
type message interface {
	DuskName() dusk.Name
	AppendBinary([]byte) ([]byte, error)
	UnmarshalBinary([]byte) error
	UnmarshalDusk(dusk.Message) error
}

func (v version) handlers(from schema.Direction) handlers {
	if from == schema.FromServer {
		return v.fromServer
	}
	return v.fromClient
}

// blank returns a new value of the type of a message, or nil if v has none.
func (v version) blank(name dusk.Name, from schema.Direction) message {
	for function := range reflect.TypeOf(v.handlers(from)).Elem().Fields() {
		if x, ok := reflect.New(function.Type.In(0)).Interface().(message); ok && x.DuskName() == name {
			return x
		}
	}
	return nil
}

const messagesPerSide = 400

// eachMessage calls test with valid messages of v, from each side.
func (v version) eachMessage(test func(m dusk.Message, from schema.Direction, g *fuzz.Generator)) {
	for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
		g := fuzz.New(int64(from), fuzz.Options{Schema: v.schema, From: from})
		for range messagesPerSide {
			if m := g.Message(); m.Err() == nil {
				test(m, from, g)
			}
		}
	}
}

// shown prints a message only if a test fails.
type shown struct {
	m dusk.Message
	v version
}

func (s shown) String() string {
	return dump.String(s.m, dump.Options{Schema: s.v.schema, Reveal: true})
}

func TestCodeAgreesWithValidate(t *testing.T) {
	for _, p := range pairs {
		for name, v := range map[string]version{"old": p.old, "new": p.new} {
			if p.same && name == "old" {
				continue // it may be the release's code, which takes more than it should
			}
			t.Run(p.name+"/"+name, func(t *testing.T) {
				v.eachMessage(func(m dusk.Message, from schema.Direction, g *fuzz.Generator) {
					require.True(t, v.agrees(t, m, from), "%v", shown{m, v})
					for range 4 {
						if damaged, err := dusk.Parse(g.Mutate(m)); err == nil && damaged.Name() == m.Name() {
							v.agrees(t, damaged, from)
						}
					}
				})
			})
		}
	}
}

// agrees requires that both decoders take m just if Validate does, and reports whether it does.
func (v version) agrees(t *testing.T, m dusk.Message, from schema.Direction) bool {
	_, invalid := v.schema.Validate(m, from)
	x := v.blank(m.Name(), from)
	for _, err := range []error{x.UnmarshalDusk(m), v.blank(m.Name(), from).UnmarshalBinary([]byte(m.Wire()))} {
		if v.schema.Message(m.Name(), from).Type.Kind == schema.KindMessages && err == nil {
			err = v.handlers(from).Dispatch(m) // which alone knows who sent a batch
		}
		require.Equal(t, invalid == nil, err == nil, "Validate: %v\ncode: %v\n%v", invalid, err, shown{m, v})
	}
	return invalid == nil
}

// encode returns x as a message, which is valid. It reports false for a value that can't
// be sent, since a field that it lacked is out of range at zero.
func (p pair) encode(t *testing.T, x message) (dusk.Message, bool) {
	encoded, err := x.AppendBinary(nil)
	if p.same && errors.Is(err, dusk.ErrRange) {
		return dusk.Message{}, false
	}
	require.NoError(t, err, "%+v", x)
	m, err := dusk.Parse(encoded)
	require.NoError(t, err)
	return m, true
}

func TestValuesSurviveTheWireAndJSON(t *testing.T) {
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			v := p.new
			v.eachMessage(func(m dusk.Message, from schema.Direction, _ *fuzz.Generator) {
				x, again, fromJSON := v.blank(m.Name(), from), v.blank(m.Name(), from), v.blank(m.Name(), from)
				require.NoError(t, x.UnmarshalDusk(m))
				encoded, ok := p.encode(t, x)
				if !ok {
					return
				}
				require.True(t, v.agrees(t, encoded, from), "%v", shown{encoded, v})
				require.NoError(t, again.UnmarshalDusk(encoded))
				require.NoError(t, leeway{rounds: true}.difference(x, again), "%v", shown{m, v})

				text, err := json.Marshal(x)
				if _, notFinite := errors.AsType[*json.UnsupportedValueError](err); notFinite {
					return
				}
				require.NoError(t, err)
				require.NoError(t, json.Unmarshal(text, fromJSON), "%s", text)
				require.NoError(t, difference(x, fromJSON), "%s", text)
			})
		})
	}
}

func TestVersionsUnderstandEachOther(t *testing.T) {
	for _, p := range pairs {
		t.Run(p.name+"/old to new", func(t *testing.T) { p.exchange(t, p.old, p.new, false) })
		t.Run(p.name+"/new to old", func(t *testing.T) { p.exchange(t, p.new, p.old, p.widened) })
	}
}

// exchange requires that receiver reads what sender meant, and sends it back unharmed.
func (p pair) exchange(t *testing.T, sender, receiver version, mayRefuse bool) {
	understood := 0
	sender.eachMessage(func(m dusk.Message, from schema.Direction, _ *fuzz.Generator) {
		sent, received := sender.blank(m.Name(), from), receiver.blank(m.Name(), from)
		require.NoError(t, sent.UnmarshalDusk(m))
		encoded, ok := p.encode(t, sent)
		if !ok {
			return
		}
		for _, m := range []dusk.Message{m, encoded} { // the first lacks some fields
			_, err := receiver.schema.Validate(m, from)
			if err != nil && mayRefuse {
				return
			}
			require.NoError(t, err, "%v", shown{m, sender})
			require.NoError(t, receiver.handlers(from).Dispatch(m))
			if received == nil {
				return
			}
			require.NoError(t, sent.UnmarshalDusk(m))
			require.NoError(t, received.UnmarshalDusk(m))
			require.NoError(t, difference(sent, received), "%v", shown{m, sender})
		}
		understood++

		forwarded, _ := p.encode(t, received)
		if p.same {
			require.Equal(t, encoded.Wire(), forwarded.Wire(), "%v", shown{encoded, sender})
		}
		returned := sender.blank(m.Name(), from)
		if err := returned.UnmarshalDusk(forwarded); err == nil || !p.widened {
			require.NoError(t, err, "%v", shown{forwarded, receiver})
			require.NoError(t, leeway{fillsIn: true}.difference(sent, returned), "%v", shown{forwarded, receiver})
		}
	})
	if len(sender.schema.Messages) > 0 {
		require.Positive(t, understood, "no message got across")
	}
}
