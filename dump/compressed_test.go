package dump_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/protocol"
)

func compress(t *testing.T, m dusk.Message) dusk.Message {
	container, err := dusk.Parse([]byte(compressed.Pack(m)))
	require.NoError(t, err)
	return container
}

func TestACompressedSecretIsHiddenInsideAndOut(t *testing.T) {
	whole := compress(t, dusk.List(protocol.MSG_AUTH,
		dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"), dusk.String(protocol.FIELD_AUTH_PASS, "swordfish")))
	options := dump.Options{Schema: protocol.Schema()}
	require.Equal(t, `0 custom 64 <hidden>
  # compressed, from 24 bytes:
  # MSG_AUTH=0 list {
  #   FIELD_AUTH_PLAYER=3 string "ada"
  #   FIELD_AUTH_PASS=4 string <hidden>
  # }
`, dump.String(whole, options))

	misnamed, err := dusk.Parse([]byte("\x40\x4d" + whole.Wire()[2:]))
	require.NoError(t, err)
	require.Contains(t, dump.String(misnamed, options), "# can't open it: bad compressed message: it is named 77")

	// So short a message is stored in the stream as it is.
	shows := func(text string) bool {
		text = strings.ReplaceAll(text, " ", "")
		return strings.Contains(text, "swo") || strings.Contains(text, hex.EncodeToString([]byte("swo"))) ||
			strings.Contains(text, "ish") || strings.Contains(text, hex.EncodeToString([]byte("ish")))
	}
	cut := []byte(whole.Wire()[:len(whole.Wire())-1])
	_, err = dusk.Parse(cut)
	for _, options.Reveal = range []bool{false, true} {
		require.Equal(t, options.Reveal, shows(dump.Explain(err, dump.Fragment{Bytes: cut}, options)))
		for _, options.Format = range []dump.Format{dump.Text, dump.Classic, dump.JSON, dump.Hex} {
			require.Equal(t, options.Reveal, shows(dump.String(whole, options)))
			require.Equal(t, options.Reveal, shows(dump.String(misnamed, options)))
		}
	}
	require.False(t, shows(dump.LogValue(whole, protocol.Schema()).Resolve().String()))
}

func TestACompressedMessageReadsBackAsItWas(t *testing.T) {
	const line = "a\nb\x1b"
	m := compress(t, dusk.List(77, dusk.String(1, line), dusk.Bytes(2, make([]byte, 100<<10)), dusk.Notify(3)))
	for _, options := range []dump.Options{{}, {Schema: protocol.Schema()}, {Schema: protocol.Schema(), Reveal: true}} {
		text := dump.String(m, options)
		require.Contains(t, text, `  #   1 string "a\nb\u001b"`+"\n  #   2 bytes 0000")
		require.True(t, strings.HasSuffix(text, "0000\n  #   3 notify\n  # }\n"))
		again, err := dump.NewReader(strings.NewReader(text), options.Schema).Read()
		require.NoError(t, err)
		require.True(t, again.Equal(m))

		options.Format = dump.Hex
		require.Contains(t, dump.String(m, options), "# 77 list {")
		require.Equal(t, m.Wire(), string(bytesInHexView(t, dump.String(m, options))))
	}
}
