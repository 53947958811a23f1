package dump_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

// explain returns the explanation of the first error in a stream, if there is one.
func explain(stream string, reveal bool) string {
	r := dusk.NewReader(strings.NewReader(stream))
	var previous dusk.Message
	for m, err := range r.All() {
		if err != nil {
			at := dump.Fragment{Offset: r.Offset(), Bytes: r.Buffered(), Previous: previous}
			return dump.Explain(err, at, dump.Options{Schema: protocol.Schema(), Reveal: reveal})
		}
		previous = m
	}
	return ""
}

func TestExplain(t *testing.T) {
	info := dusk.List(protocol.MSG_INFO_PLAYER, dusk.Strings(protocol.FIELD_INFO_SPELLS, "spark", "mend")).Wire()
	require.Equal(t, `byte 21, in 15/22 (MSG_INFO_PLAYER/FIELD_INFO_SPELLS): invalid string: not modified UTF-8
  00000000        00 0f 00 01 07 16 00 02 00 05 73 70 61 72    ..........spar
  00000010  6b 00 04 6d 65 ff 64                             k..me.d
                           ^^
`, explain("\x01\x01"+strings.Replace(info, "n", "\xff", 1), false))
}

func TestExplainHidesSecretsWhereverTheDamageIs(t *testing.T) {
	last := dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"), dusk.String(protocol.FIELD_AUTH_PASS, password))
	for _, m := range []dusk.Message{login, last} {
		good := m.Wire()
		secretName := strings.Index(good, password) - 3
		for i := range len(good) {
			requireNoPassword(t, explain(good[:i], false))
			requireNoPassword(t, explain("\x13\x01"+good[:i], false))
			if i <= 3 || i == secretName {
				continue // then it is another message, or another field, and not secret
			}
			for _, b := range []byte{0, 2, 0x13, 0x7F, 0xFF} {
				requireNoPassword(t, explain(good[:i]+string([]byte{b})+good[i+1:], false))
			}
		}
		require.Contains(t, explain(good[:len(good)-1], true), "75 6e 74")
	}
}

func TestExplainQuotesNoByteOfASecretThatIsReadAsAField(t *testing.T) {
	const start = "\x00\x00\x00\x02\x06\x04\x00\x02op" // the password's length is too small
	require.Equal(t, explain(start+"1234", false), explain(start+"5678", false))
	require.Equal(t, explain(start+"en s", false), explain(start+"us d", false))
	require.Contains(t, explain(start+"1234", true), "49 (0x31)")
}
