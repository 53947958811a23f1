package conformtest

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The answers of a typed program, beside hex.
const (
	refused    = "refused"
	unsendable = "unsendable"
)

// Typed holds another language's generated code to Go's for the same schema.
type Typed struct {
	Schema *schema.Schema
	// FromServer is a *ClientHandlers of the Go code, and FromClient a *ServerHandlers.
	// They serve only to find the types of the messages.
	FromServer, FromClient any
	// Messages is how many valid ones each side sends. Each is followed by a few mutants.
	Messages int
}

// message is a pointer to the generated type of a message.
type message interface {
	DuskName() dusk.Name
	AppendBinary([]byte) ([]byte, error)
	UnmarshalBinary([]byte) error
}

// An expectation is what Go answers.
type expectation struct {
	answer    string
	notFinite bool // the value may hold a NaN, whose bits another language need not keep
}

// Run tests a program that reads lines such as "client 7 0607000161": a sender, the name of
// a message that it sends, and hex. The program decodes the bytes as that message, encodes
// the value again, and prints hex. If it can't decode it prints "refused", and if it can't
// encode, "unsendable".
func (c Typed) Run(t *testing.T, cmd *exec.Cmd) {
	const mutantsOfEach = 4
	var questions []string
	var expected []expectation
	for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
		types := c.types(from)
		g := fuzz.New(int64(from), fuzz.Options{Schema: c.Schema, From: from})
		for range c.Messages {
			m := g.Message()
			if m.Err() != nil {
				continue // this side sends nothing
			}
			input := []byte(m.Wire())
			for range 1 + mutantsOfEach {
				questions = append(questions, fmt.Sprintf("%v %d %x", from, m.Name(), input))
				expected = append(expected, c.expect(reflect.New(types[m.Name()]).Interface().(message), from, input))
				input = g.Mutate(m)
			}
		}
	}
	for i, answer := range ask(t, cmd, questions) {
		want := expected[i]
		if want.notFinite {
			require.Equal(t, len(want.answer), len(answer), "for %.800s\nwant %.800s\n got %.800s", questions[i], want.answer, answer)
		} else if answer != want.answer {
			t.Fatalf("for %.800s\nwant %.800s\n got %.800s", questions[i], want.answer, answer)
		}
	}
}

// types returns the Go type of each message that one side sends.
func (c Typed) types(from schema.Direction) map[dusk.Name]reflect.Type {
	handlers := c.FromClient
	if from == schema.FromServer {
		handlers = c.FromServer
	}
	types := map[dusk.Name]reflect.Type{}
	for function := range reflect.TypeOf(handlers).Elem().Fields() {
		if x, ok := reflect.New(function.Type.In(0)).Interface().(message); ok {
			types[x.DuskName()] = function.Type.In(0)
		}
	}
	return types
}

func (c Typed) expect(x message, from schema.Direction, input []byte) expectation {
	m, err := dusk.Parse(input)
	if err == nil {
		_, err = c.Schema.Validate(m, from) // which alone knows who sent a batch
	}
	if err != nil || m.Name() != x.DuskName() || x.UnmarshalBinary(input) != nil {
		return expectation{answer: refused}
	}
	encoded, err := x.AppendBinary(nil)
	if err != nil {
		return expectation{answer: unsendable}
	}
	_, err = json.Marshal(x)
	_, notFinite := errors.AsType[*json.UnsupportedValueError](err)
	return expectation{hex.EncodeToString(encoded), notFinite}
}
