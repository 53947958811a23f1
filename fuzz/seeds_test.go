package fuzz_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var schemas = []*schema.Schema{nil, protocol.Schema(), kitchen.Schema()}

// seedMessages returns count messages under each schema, and under none.
func seedMessages(count int) (all []dusk.Message) {
	for _, s := range schemas {
		g := fuzz.New(1, fuzz.Options{Schema: s, Size: 12})
		for range count {
			all = append(all, g.Message())
		}
	}
	return all
}

// seedBytes returns the encodings of seedMessages, and a mutant of each.
func seedBytes(count int) (all [][]byte) {
	g := fuzz.New(2, fuzz.Options{Size: 4})
	for _, m := range seedMessages(count) {
		all = append(all, []byte(m.Wire()), g.Mutate(m))
	}
	return all
}

var widest = dusk.Limits{MaxSize: 1<<31 - 1, MaxDepth: 1000}

// nodeOf returns the reference's reading of a valid message.
func nodeOf(t *testing.T, m dusk.Message) node {
	require.NoError(t, m.Err())
	n, size, err := decode([]byte(m.Wire()), widest.MaxSize, widest.MaxDepth)
	require.NoError(t, err, "the reference refuses %x", m.Wire())
	require.Equal(t, len(m.Wire()), size)
	return n
}

func messageOf(t *testing.T, n node) dusk.Message {
	m, err := widest.Parse(n.encode())
	require.NoError(t, err)
	return m
}

// exact returns a copy of b with no spare capacity, so that reading past its end panics.
func exact(b []byte) []byte { return bytes.Clone(b)[:len(b):len(b)] }

// seedExamples returns each message of each schema, with all of its fields.
func seedExamples() (all [][]byte) {
	for _, s := range schemas[1:] {
		for _, declared := range s.Messages {
			all = append(all, []byte(s.Example(declared).Wire()))
		}
	}
	return all
}
