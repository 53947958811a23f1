package conformtest

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var kitchenTypes = Typed{Schema: kitchen.Schema(), FromServer: new(kitchen.ClientHandlers), FromClient: new(kitchen.ServerHandlers)}

type typeVector struct {
	Label string    `json:"label"`
	From  string    `json:"from"`
	Name  dusk.Name `json:"name"`
	Hex   string    `json:"hex"`
	Value any       `json:"value,omitempty"`
	Again string    `json:"again"`
}

// rules has a message from a client, in the text form, for each rule of decoding.
var rules = []struct {
	label, text string
	refused     bool
}{
	{"absent fields are zero", `0 list {}`, false},
	{"absent fields take their defaults", `12 list {}`, false},
	{"a field that is present and zero has no default", `12 list { 0 string "" 1 short 0 4 byte 0 }`, false},
	{"defaults beyond the highest long", `22 list {}`, false},
	{"defaults of an imported type", `28 list {}`, false},
	{"fields in another order", `19 list { 7 string "n" 4 int 4 1 byte 1 0 short 9 }`, false},
	{"a field twice", `12 list { 1 short 3 1 short 4 }`, false},
	{"an integer of another width", `12 list { 1 long 3 }`, false},
	{"unknown fields are kept", `12 list { 99 list { 1 int 1 } 1 short 3 98 @5 string "new" }`, false},
	{"an unknown field of a nested list", `5 list { 0 list { 77 long 1 } }`, false},
	{"an enum's unknown value", `16 @1 byte 99`, false},
	{"optionals that are absent", `2 list {}`, false},
	{"optionals that are present and zero", `2 list { 0 int 0 1 string "" 2 strings [] 3 bytes "" 4 list {} }`, false},
	{"a oneof", `2 list { 9 list { 1 short 5 } }`, false},
	{"a oneof whose member is zero", `2 list { 8 int 0 }`, false},
	{"the bounds of ranges", `3 list { 0 short 99 1 float -0.1 9 long 10 }`, false},
	{"a string at its max", `3 list { 2 string "abcdef" }`, false},
	{"NUL and emoji", `9 string "a\u0000😀"`, false},
	{"a key that is special in JavaScript", `14 list { 0 string "__proto__" 1 list {} }`, false},
	{"an empty batch", `32 list {}`, false},
	{"a batch with a batch and an unknown message", `32 list { 9 string "hi" 32 list { 10 notify } 200 int 1 }`, false},
	{"a newer peer's bits are kept", `21 custom 128 644b31c7cb5aa580`, false},
	{"an older peer's payload takes a default", `21 custom 128 644b31c7cb50`, false},

	{"another container", `9 int 1`, true},
	{"an entity variant where none is declared", `9 @1 string "hi"`, true},
	{"no entity variant where one is declared", `16 byte 7`, true},
	{"a field in another container", `12 list { 1 string "3" }`, true},
	{"an integer that its field can't hold", `12 list { 1 int 40000 }`, true},
	{"below a range", `3 list { 0 short 0 }`, true},
	{"above a range", `3 list { 0 short 100 }`, true},
	{"a ulong above its range", `3 list { 9 long -1 }`, true},
	{"NaN in a range", `3 list { 1 float NaN }`, true},
	{"a string past its max", `3 list { 2 string "abcdefg" }`, true},
	{"too many elements", `3 list { 6 list { 0 list {} 0 list {} } }`, true},
	{"fixed bytes of another length", `0 list { 13 bytes 0102 }`, true},
	{"another custom type", `21 custom 129 644b31c7cb58`, true},
	{"a payload with no end mark", `21 custom 128 644b31c7cb5800`, true},
	{"a payload that is cut short", `21 custom 128 644b80`, true},
	{"a batch with an invalid message", `32 list { 9 string "hi" 9 int 1 }`, true},
	{"a batch with the other side's message", `32 list { 11 @1 notify }`, true},
	{"a batch with a call", `32 list { 35 @1 list {} }`, true},
}

func TestTypes(t *testing.T) {
	var lines []typeVector
	for _, rule := range rules {
		m := fromText(rule.text)
		v, portable := newTypeVector(rule.label, schema.FromClient, m.Name(), []byte(m.Wire()))
		require.True(t, portable, rule.label)
		assert.Equal(t, rule.refused, v.Again == refused, rule.label)
		lines = append(lines, v)
	}
	stored := storedInputs(t)
	for _, declared := range kitchenTypes.Schema.Messages {
		lines = append(lines, randomTypeVectors(declared, stored)...)
	}
	requireFile(t, "types.jsonl", lines)
}

// newTypeVector returns what Go makes of an input. That isn't portable if the value has a
// NaN or a lone surrogate, or if Go won't encode it again.
func newTypeVector(label string, from schema.Direction, name dusk.Name, input []byte) (v typeVector, portable bool) {
	x := reflect.New(kitchenTypes.types(from)[name]).Interface().(message)
	want := kitchenTypes.expect(x, from, input)
	v = typeVector{Label: label, From: from.String(), Name: name, Hex: hex.EncodeToString(input), Again: want.answer}
	if want.answer != refused {
		v.Value = neutral(x)
	}
	text, err := json.Marshal(v)
	return v, err == nil && want.answer != unsendable && !bytes.Contains(text, []byte(`\ufffd`))
}

// storedInputs returns the inputs that the file has, by label. They stay, so that a change
// to package fuzz doesn't rewrite the suite.
func storedInputs(t *testing.T) map[string][]byte {
	lines, err := os.ReadFile(suiteDir + "types.jsonl")
	require.NoError(t, err)
	inputs := map[string][]byte{}
	for line := range bytes.Lines(lines) {
		var v typeVector
		require.NoError(t, json.Unmarshal(line, &v))
		inputs[v.Label] = must(hex.DecodeString(v.Hex))
	}
	return inputs
}

// randomTypeVectors returns a few valid messages of one declaration, and a few mutants.
func randomTypeVectors(declared *schema.Field, stored map[string][]byte) (vectors []typeVector) {
	const valid, mutants, longest, attempts = 4, 6, 400, 5000
	from := declared.From
	if from == schema.Either {
		from = schema.FromServer
	}
	g := fuzz.New(int64(declared.Number), fuzz.Options{Schema: kitchenTypes.Schema, From: from})
	for i := range valid + mutants {
		label := fmt.Sprintf("%s from the %v, %d", declared.Name, from, i+1)
		if input, ok := stored[label]; ok {
			v, _ := newTypeVector(label, from, declared.Number, input)
			vectors = append(vectors, v)
			continue
		}
		for range attempts {
			m := g.Message()
			if m.Name() != declared.Number {
				continue
			}
			input := []byte(m.Wire())
			if i >= valid {
				input = g.Mutate(m)
			}
			v, portable := newTypeVector(label, from, declared.Number, input)
			repeated := slices.ContainsFunc(vectors, func(other typeVector) bool { return other.Hex == v.Hex })
			// bad.jsonl has what is no message at all.
			_, err := dusk.Parse(input)
			if portable && !repeated && err == nil && len(input) <= longest {
				vectors = append(vectors, v)
				break
			}
		}
	}
	return vectors
}
