package fuzz_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestACorpusFindsTheBareCommand(t *testing.T) {
	found := func(corpus *fuzz.Corpus, seed int64) bool {
		g := fuzz.New(seed, fuzz.Options{Schema: protocol.Schema(), From: schema.FromClient, Corpus: corpus})
		for range 1000 {
			m := g.Message()
			if m.Equal(dusk.String(protocol.MSG_COMMAND, "buy")) {
				return true
			}
		}
		return false
	}
	for seed := range int64(5) {
		require.False(t, found(nil, seed))
		require.True(t, found(&fuzz.Corpus{Words: strings.Fields("look buy sell cap")}, seed))
		require.True(t, found(&fuzz.Corpus{Seeds: []dusk.Message{dusk.String(protocol.MSG_COMMAND, "buy 1 cap")}}, seed))
	}
}

func TestACorpusKeepsMessagesValid(t *testing.T) {
	corpus := &fuzz.Corpus{Words: []string{"", "\xff", "😀😀", strings.Repeat("long", 20_000)}, Seeds: []dusk.Message{{}}}
	for _, s := range schemas {
		g := fuzz.New(1, fuzz.Options{Schema: s})
		for range 50 {
			corpus.Seeds = append(corpus.Seeds, g.Message())
		}
	}
	for _, s := range schemas {
		options := fuzz.Options{Schema: s, From: schema.FromClient, Corpus: corpus}
		g := fuzz.New(2, options)
		for range 100 {
			checkMutants(t, g, options)
		}
	}
}
