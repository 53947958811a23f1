package fuzz_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// checkSecrets requires that nothing shown of m depends on what its secrets
// hold, whether it is whole or cut short.
func checkSecrets(t *testing.T, m dusk.Message, s *schema.Schema) {
	other := messageOf(t, withOtherSecrets(nodeOf(t, m), s.Scope(schema.Either)))
	if other.Equal(m) {
		return
	}
	shown := func(m dusk.Message) (all []string) {
		for _, format := range formats {
			all = append(all, dump.String(m, dump.Options{Format: format, Schema: s}))
		}
		short := []byte(m.Wire()[:len(m.Wire())-1])
		_, err := dusk.Parse(short)
		return append(all, m.String(), dump.LogValue(m, s).Resolve().String(), dump.Explain(err, dump.Fragment{Bytes: short}, dump.Options{Schema: s}))
	}
	require.Equal(t, shown(m), shown(other))
}

// withOtherSecrets changes the values of n's secrets, but not their sizes.
func withOtherSecrets(n node, outer schema.Scope) node {
	scope := outer.Enter(dusk.Name(n.name), dusk.Type(n.code), n.entity)
	n.fields = slices.Clone(n.fields)
	for i, field := range n.fields {
		n.fields[i] = withOtherSecrets(field, scope)
	}
	if !scope.Secret() {
		return n
	}
	if n.isInteger() {
		n.numbers[0] ^= 1
	}
	for i := range n.payload {
		n.payload[i] ^= 1
	}
	for _, text := range n.texts {
		for i, unit := range text {
			if unit > 1 {
				text[i] ^= 1
			}
		}
	}
	return n
}
