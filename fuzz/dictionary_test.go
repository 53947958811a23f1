package fuzz_test

import (
	"bytes"
	"compress/flate"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
)

// FuzzDictionary gives a stream of messages to a receiver that has a dictionary. What a
// container opens to is what the standard library makes of it, by docs/wire/dictionary.md.
// Any other message goes through a chain of its own, and comes back no larger.
func FuzzDictionary(f *testing.F) {
	seeds := slices.DeleteFunc(seedMessages(24), func(m dusk.Message) bool { return !trained.Suits(m) })
	for some := range slices.Chunk(seeds, 4) {
		d := trained.New([]byte(some[0].Wire()))
		var chain trained.History
		var stream string
		for _, m := range some {
			stream += m.Wire() + d.Pack(m) + chain.Pack(d, m) + chain.Pack(d, m)
		}
		f.Add([]byte(some[0].Wire()), []byte(stream))
		f.Add(d.File(), []byte(stream))
	}
	f.Fuzz(func(t *testing.T, content, stream []byte) {
		if d, err := trained.Parse(content); err == nil {
			require.Equal(t, content, d.File())
		}
		content = content[:min(len(content), trained.MaxContent)]
		d := trained.New(content)
		var receiver, sender, echo trained.History
		var chain []byte
		for m, err := range dusk.NewReader(bytes.NewReader(stream)).All() {
			switch {
			case err != nil:
			case trained.IsContainer(m.Type()):
				chain = requireOpensAsDocumented(t, &receiver, d, content, chain, m)
			case trained.Suits(m):
				back, err := dusk.Parse([]byte(sender.Pack(d, m)))
				require.NoError(t, err)
				require.LessOrEqual(t, len(back.Wire()), len(m.Wire()))
				if trained.IsContainer(back.Type()) {
					back, err = echo.Open(d, back, dusk.Limits{})
					require.NoError(t, err)
				}
				require.Equal(t, m.Wire(), back.Wire())
			}
		}
	})
}

// requireOpensAsDocumented takes and returns all the messages of the present chain.
func requireOpensAsDocumented(t *testing.T, h *trained.History, d *trained.Dictionary, content, chain []byte, container dusk.Message) []byte {
	m, err := h.Open(d, container, dusk.Limits{})
	if err != nil {
		require.ErrorIs(t, err, compressed.ErrBroken)
		return nil
	}
	require.Equal(t, container.Name(), m.Name())
	require.LessOrEqual(t, len(m.Wire()), trained.MaxMessage)

	window := content
	switch container.Type() {
	case netwire.TypeTrainedFirst:
		chain = []byte(m.Wire())
	case netwire.TypeTrainedNext:
		require.NotEmpty(t, chain)
		window = slices.Concat(content, chain[max(0, len(chain)-4096):])
		chain = append(chain, m.Wire()...)
	}
	deflated := slices.Concat(nodeOf(t, container).payload, []byte("\x00\x00\xff\xff\x01\x00\x00\xff\xff"))
	want, err := io.ReadAll(flate.NewReaderDict(bytes.NewReader(deflated), window))
	require.NoError(t, err)
	require.Equal(t, string(want), m.Wire())
	return chain
}
