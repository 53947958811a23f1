package fuzz_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var smallSchemas = []string{
	"message a = 4 string max 3 secret from client\nmessage a = 4 entity int range -1 9 from server",
	"include session\nreserved 5 to 9\nmessage a = 4 repeated float range 0 1 max 2 unreliable",
	"enum E : ubyte { a = 0, b = 200\nreserved 3 }\nmessage m = 0 indexed repeated E by E\nmessage n = 1 map<E, bytes[2]> max 9",
	"list L in G {\na = 0 optional L\noneof o { b = 1 time\nc = 2 strings }\nd = 3 duration default 1h\ne = 4 string default \"é\\n\"\n}\nmessage m = 0 L",
	"packed P = 128 {\nx float range -1 1 step 0.01\nn ulong range 0 9\ns string max 2\nb bool default true\n}\nmessage m = 0 entity P",
	"enum E { a = 0 }\nkind K = 1 at x, y create anyone {\nx float range 0 1 step 0.5 interpolate angle\ny int threshold 2 write owner\ne E read owner\ns string max 2\n}",
	"message a = 0 map\r\nmessage b = 1 entity-update // c\r\nmessage c = 2 transaction max 1\r\nmessage d = 3 repeated (string max 2) max 2",
}

// FuzzSchema requires that a source is refused with a place, or else is a schema
// that prints as itself, has messages that it allows, and can be compared with an
// edited copy.
func FuzzSchema(f *testing.F) {
	for _, body := range smallSchemas {
		source := "protocol p version 1\n" + body
		f.Add(source, uint16(strings.LastIndexAny(source, "0123456789")), "7")
	}
	for _, path := range []string{"../protocol/duskz.dusk", "../internal/gen/kitchen/kitchen.dusk"} {
		source, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(source), uint16(0), "/")
	}
	f.Fuzz(func(t *testing.T, source string, at uint16, edit string) {
		old := parseSchema(t, source)
		if old == nil {
			return
		}
		printed, err := schema.Parse("printed.dusk", []byte(old.String()))
		require.NoError(t, err, old.String())
		require.Equal(t, old.String(), printed.String())
		require.Empty(t, schema.Compare(old, printed))
		checkFormat(t, source, old)
		checkMessagesOf(t, old, int64(at))

		i := int(at) % len(source)
		if edited := parseSchema(t, source[:i]+edit+source[i+1:]); edited != nil {
			for _, change := range slices.Concat(schema.Compare(old, edited), schema.Compare(edited, old)) {
				requireInert(t, change.String())
				require.True(t, !change.Breaks || change.Sender != nil || old.Kinds != nil || edited.Kinds != nil, "no example of: %v", change)
			}
		}
	})
}

func parseSchema(t *testing.T, source string) (s *schema.Schema) {
	var err error
	schemaCost.check(t, len(source), func() { s, err = schema.Parse("fuzz.dusk", []byte(source)) })
	if err != nil {
		e, ok := errors.AsType[*schema.Error](err)
		require.True(t, ok, "want a *schema.Error, got %v", err)
		require.True(t, e.Pos.Line >= 1 && e.Pos.Column >= 1, "%v", err)
		require.True(t, e.Pos.File != "fuzz.dusk" || e.Pos.Line <= mostLines(source), "%v", err)
		requireInert(t, err.Error())
	}
	return s
}

// checkFormat requires that formatting keeps a schema's meaning, and is done in one go.
func checkFormat(t *testing.T, source string, s *schema.Schema) {
	formatted, err := schema.Format("fuzz.dusk", strings.NewReader(source))
	require.NoError(t, err)
	after, err := schema.Parse("fuzz.dusk", formatted)
	require.NoError(t, err, "%s", formatted)
	require.Equal(t, s.String(), after.String())
	again, err := schema.Format("fuzz.dusk", strings.NewReader(string(formatted)))
	require.NoError(t, err)
	require.Equal(t, string(formatted), string(again))
}

func checkMessagesOf(t *testing.T, s *schema.Schema, seed int64) {
	if len(s.Messages) == 0 {
		return
	}
	declared := s.Messages[int(seed)%len(s.Messages)]
	_, err := s.Validate(s.Example(declared), declared.From)
	require.NoError(t, err, "the example of %s", declared.Name)

	g := fuzz.New(seed, fuzz.Options{Schema: s, From: declared.From, Size: 12})
	m := g.Message()
	_, err = s.Validate(m, declared.From)
	require.NoError(t, err, "%x", m.Wire())
	text := dump.String(m, dump.Options{Schema: s, Reveal: true})
	requireInert(t, text)
	again, err := readText(strings.NewReader(text), s, widest)
	require.NoError(t, err, text)
	require.Equal(t, []string{m.Wire()}, again, text)
}
