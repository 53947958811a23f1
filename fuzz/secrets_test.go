package fuzz_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// checkSecrets requires that nothing shown of m depends on what its secrets
// hold, whether it is whole or cut short.
func checkSecrets(t *testing.T, m dusk.Message, s *schema.Schema) {
	if s == nil {
		return
	}
	n := nodeOf(t, m)
	for _, declared := range s.Messages {
		if declared.Number == m.Name() {
			changeSecrets(n, declared.Type, declared.Secret)
		}
	}
	other := messageOf(t, n)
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

// changeSecrets changes the values of n's secrets in place, but not their sizes.
// It goes by names alone, whatever the containers, and doesn't ask schema.Scope.
func changeSecrets(n node, declared *schema.Type, secret bool) {
	for _, field := range n.fields {
		switch {
		case secret:
			changeSecrets(field, nil, true)
		case declared.Elem != nil && (declared.Key == nil || field.name != 0):
			changeSecrets(field, declared.Elem, false)
		case declared.List != nil:
			if inner := declared.List.Field(dusk.Name(field.name)); inner != nil {
				changeSecrets(field, inner.Type, inner.Secret)
			}
		}
	}
	if !secret {
		return
	}
	if n.isInteger() {
		n.numbers[0] = 7
	}
	clear(n.payload)
	for _, text := range n.texts {
		for i, unit := range text {
			if unit > 1 {
				text[i] |= 1
			}
		}
	}
}
