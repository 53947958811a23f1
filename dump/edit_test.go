package dump_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func readUnder(text string, s *schema.Schema) (dusk.Message, error) {
	return dump.NewReader(strings.NewReader(text), s).Read()
}

func aim(x float32, crouch bool) dusk.Message {
	return kitchen.MsgAim{X: x, Y: -2.25, Yaw: 90, Crouch: crouch}.Encode()
}

func TestAPackedFieldCanBeEdited(t *testing.T) {
	text := dump.String(aim(1.5, true), dump.Options{Schema: kitchen.Schema()})
	for edited, want := range map[string]dusk.Message{
		strings.Replace(text, "x = 1.5", "x = -3", 1):             aim(-3, true),
		strings.Replace(text, "true", "false # was true }", 1):    aim(1.5, false),
		"MSG_AIM custom 128 {yaw=90, crouch=true, y=-2.25, x=7 }": aim(7, true),
		"MSG_AIM custom 128 { x = 7 y = -2.25 yaw = 90 }":         aim(7, false),
	} {
		m, err := readUnder(edited, kitchen.Schema())
		require.NoError(t, err, edited)
		require.Equal(t, want.Wire(), m.Wire(), edited)
	}
}

func TestAnUneditedBlockNeedsNoSchema(t *testing.T) {
	text := dump.String(aim(1.5, true), dump.Options{Schema: kitchen.Schema()})
	for _, saved := range []string{
		text,
		strings.ReplaceAll(text, "\n", " \r\n\r\n\t"),
		strings.ReplaceAll(text, "\n", " # a note\n"),
		"MSG_AIM=21 custom 128 644b31c7cb58\n  # x = 1.5\n  # y = -2.25\n  # yaw = 90\n  # crouch = true\n", // as the first release wrote it
	} {
		m, err := readUnder(saved, nil)
		require.NoError(t, err, saved)
		require.Equal(t, aim(1.5, true).Wire(), m.Wire(), saved)
	}
}

func TestAnEditKeepsWhatAnOlderOrNewerPeerSent(t *testing.T) {
	older := schema.MustParse("p.dusk", "protocol p\npacked Pose = 128 { x float range -512 512 step 0.01 }\nmessage aim = 21 Pose")
	text := dump.String(aim(1.5, true), dump.Options{Schema: older})
	m, err := readUnder(strings.Replace(text, "x = 1.5", "x = 4", 1), older)
	require.NoError(t, err)
	require.Equal(t, aim(4, true).Wire(), m.Wire())

	newer := schema.MustParse("p.dusk", "protocol p\npacked Pose = 128 { x float range -512 512 step 0.01; up bool default true }\nmessage aim = 21 Pose")
	short, err := readUnder("21 custom 128 { x = 1 }", older)
	require.NoError(t, err)
	m, err = readUnder(strings.Replace(dump.String(short, dump.Options{Schema: newer}), "x = 1", "x = 2", 1), newer)
	require.NoError(t, err)
	want, _ := readUnder("21 custom 128 { x = 2 }", older)
	require.Equal(t, want.Wire(), m.Wire())
}

// With the bytes taken away, only the fields can give the message back.
func TestEveryBlockPacksToItsBytes(t *testing.T) {
	options := dump.Options{Schema: kitchen.Schema(), Reveal: true}
	bytesAndSums := regexp.MustCompile(`(?m)(bytes|custom \d+) \S+( \{)$|(\}) <[0-9a-f]{8}>$`)
	generator := fuzz.New(1, fuzz.Options{Schema: options.Schema})
	blocks := 0
	for range 1500 {
		m := generator.Message()
		text := dump.String(m, options)
		fieldsOnly := bytesAndSums.ReplaceAllString(text, "$1$2$3")
		if fieldsOnly == text || strings.Contains(text, "NaN:") { // packing anew makes a signalling NaN quiet
			continue
		}
		again, err := readUnder(fieldsOnly, options.Schema)
		require.NoError(t, err, fieldsOnly)
		if shown := dump.String(again, options); strings.Count(shown, "\n") == strings.Count(text, "\n") {
			require.Equal(t, text, shown)
			blocks++
		} // or else m was an older peer's, and has gained the fields that it lacked
	}
	require.Greater(t, blocks, 200)
}

func TestAnEditIsNeverIgnored(t *testing.T) {
	s := kitchen.Schema()
	text := dump.String(aim(1.5, true), dump.Options{Schema: s})
	var errors strings.Builder
	for _, test := range []struct {
		what   string
		schema *schema.Schema
		edits  []string
	}{
		{"no schema", nil, []string{"1.5", "2"}},
		{"bytes and fields", s, []string{"1.5", "2", "644b", "744b"}},
		{"out of range", s, []string{"yaw = 90", "yaw = 360"}},
		{"not a number", s, []string{"1.5", "far"}},
		{"not a bool", s, []string{"true", "1"}},
		{"a mistyped name", s, []string{"crouch", "crouh"}},
		{"a field twice", s, []string{"y =", "x ="}},
		{"a field left out", s, []string{"yaw = 90", ""}},
		{"no checksum", s, []string{"<", "#"}},
		{"no closing brace", s, []string{"}", ""}},
		{"no packed type", s, []string{"=21", "=9", "644b31c7cb58", ""}},
	} {
		_, err := readUnder(strings.NewReplacer(test.edits...).Replace(text), test.schema)
		require.Error(t, err, test.what)
		fmt.Fprintf(&errors, "%-17s %v\n", test.what, err)
	}
	golden.Require(t, "testdata/edits.txt", errors.String())
}
