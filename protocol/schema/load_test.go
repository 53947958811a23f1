package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

const kitchenFile = "../../internal/gen/kitchen/kitchen.dusk"

func parse(t *testing.T, body string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("p.dusk", []byte("protocol p\n"+body))
	require.NoError(t, err)
	return s
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"mesage a = 1 int":                       `2:1: want protocol, import, include, const, type, enum, list, extend, packed, kind, message, call or reserved, found "mesage"; did you mean message?`,
		"# note":                                 `2:1: want protocol, import, include, const, type, enum, list, extend, packed, kind, message, call or reserved, found "#"; a comment starts with //`,
		"protocol q":                             "2:10: the protocol has a name already; remove this line",
		"message a = 256 int":                    "2:13: the number must be a whole number from 0 to 255",
		"message a-b = 1 int":                    "2:9: a name is letters, digits and underscores; write a_b",
		"message a int":                          `2:11: want "=" and a number, found "int"`,
		"message a = 1":                          "2:14: want a type, found the end of the file",
		"message a = 1 int32":                    "2:15: unknown type int32; write int",
		"message a = 1 Pet max 3":                "2:15: unknown type Pet; declare it as a list, enum or packed type",
		"message a = 1 int from peer":            `2:24: want "server" or "client", found "peer"`,
		"message a = 1 int default 3":            `2:19: want range, max, secret, from, unreliable, channel, priority, rate or the end of the line, found "default"`,
		"message a = 1 optional int":             "2:15: only a field can be optional",
		"message a = 1 int secret secret":        "2:26: secret is given twice; remove one",
		"message a = 1 int\nmessage b = 1 int":   "3:9: number 1 is taken by a at p.dusk:2:9; give b another",
		"message a = 1 int\nmessage a = 2 int":   "3:9: MSG_A is 2 here, but 1 at p.dusk:2:9; rename one, or make them agree",
		"reserved 1 to 9\nmessage a = 5 int":     "3:9: number 5 is reserved; give a another",
		"include session\nmessage a = 240 int":   "3:9: number 240 is reserved; give a another",
		"include nothing":                        `2:9: can't include "nothing.dusk": this schema was not loaded from a file`,
		"include other.dusk":                     "2:9: leave out the extension, or put the file's name in quotes",
		"list L { a = 0 int; b = 0 int }":        "2:21: number 0 is taken by a at p.dusk:2:10; give b another",
		"list L { a = 0 int; reserved 0 }":       "2:10: number 0 is reserved; give a another",
		"list L { aB = 0 int; a_b = 1 int }":     "2:22: FIELD_L_A_B is 1 here, but 0 at p.dusk:2:10; rename one, or make them agree",
		"list L {\na = 0 int":                    `2:8: this "{" is never closed; add "}"`,
		"}":                                      `2:1: this "}" closes nothing; remove it`,
		"list L {}\nenum L {}":                   "2:6: L is declared at p.dusk:3:6 too; rename one",
		"list string {}":                         "2:6: string is a word of the language; choose another name",
		"list L { a = 0 L }":                     "2:10: L would hold itself without end; make a optional or repeated",
		"message a = 1 byte range 0 200":         "2:28: want a whole number from -128 to 127",
		"message a = 1 int range 9 1":            "2:25: the range is empty; put the lowest value first",
		"message a = 1 string range 1 9":         "2:28: only a number has a range; a length has max",
		"message a = 1 int max 9":                "2:23: only something with a length has max; a number has range",
		"message a = 1 bytes[4] max 9":           "2:28: bytes[4] has one length; remove max",
		"message a = 1 float range 0 1 step 0.1": "2:15: only the field of a packed type or kind has a step; remove it",
		"message a = 1 entity map":               "2:15: a map has no entity variant; remove entity",
		"message a = 1 map<float, int>":          "2:19: the key of a map is an integer, an enum, a string or bytes[N]",
		"enum E : float {}":                      "2:10: an enum is a byte, short, int, long, ubyte, ushort, uint or ulong",
		"enum E : byte { a = 1, b = 1 }":         "2:24: number 1 is taken by a at p.dusk:2:17; give b another",
		"packed P = 127 {}":                      "2:12: the type code must be a whole number from 128 to 191",
		"packed P = 128 {}\npacked Q = 128 {}":   "3:8: number 128 is taken by P at p.dusk:2:8; give Q another",
		"packed P = 128 { x = 0 int }":           "2:20: the fields of a packed type have no numbers; write NAME TYPE",
		"packed P = 128 { x float range 0 1 }":   "2:20: a float in a packed type has both a range and a step, or neither",
		"packed P = 128 { x strings }":           "2:20: in a packed type, repeated needs a max of up to 32767, which decides the bits of its count",

		"message a = 1 int\nmessage a = 1 long from client":    "3:9: number 1 is taken by a at p.dusk:2:9; give a another",
		"list A in G { a = 0 int }\nlist B in G { b = 0 int }": "3:15: number 0 is taken by a at p.dusk:2:15; give b another",
		"enum E {}\nmessage a = 1 indexed int by E":            "3:30: the indexes of a list are from 0 to 255; declare enum E : ubyte",
		"list L { a = 0 int range 1 9 default 0 }":             "2:38: want a whole number from 1 to 9",
		"list L { a = 0 optional int default 1 }":              "2:37: an optional field has no default, since its absence shows; remove one of the two",
		`list L { a = 0 string max 2 default "abc" }`:          "2:37: the default is longer than max 2",
		"enum E {}\nlist L { a = 0 E default red }":            "3:26: red is not a value of E",

		"message a = 1 " + strings.Repeat("(", 100): "2:24: types nest more than 8 deep; declare a list for the inner part",
	} {
		_, err := schema.Parse("p.dusk", []byte("protocol p\n"+source))
		require.EqualError(t, err, "p.dusk:"+want, source)
	}
}

func TestSeveralErrorsInOrder(t *testing.T) {
	_, err := schema.Parse("p.dusk", []byte("protocol p\nlist A {\n  a = 0 Nope\n  b 1 int\n  c = 0 int\n}\nlist 5 {\n  x = 0 int\n}\nmessage m = 1\n"))
	var places []string
	for line := range strings.Lines(err.Error()) {
		places = append(places, strings.Fields(line)[0])
	}
	require.Equal(t, []string{"p.dusk:3:9:", "p.dusk:4:5:", "p.dusk:5:3:", "p.dusk:7:6:", "p.dusk:10:14:"}, places)

	_, err = schema.Parse("p.dusk", []byte(strings.Repeat("?\n", 1000)))
	require.Len(t, strings.Split(err.Error(), "\n"), 30)
}

func TestWhatIsNoSchema(t *testing.T) {
	for source, want := range map[string]string{
		"":                            `start the file with "protocol NAME`,
		"p\x00r\x00":                  "the file is not text",
		strings.Repeat("\n", 1<<20+1): "larger than 1 MiB",
	} {
		_, err := schema.Parse("p.dusk", []byte(source))
		require.ErrorContains(t, err, want)
	}
}

func TestIncludes(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("game/parts", 0o777))
	for name, source := range map[string]string{
		"game/main.dusk":         "protocol main version 2\ninclude \"parts/pets.dusk\"\ninclude \"parts/common\"\nmessage pet = 4 Pet",
		"game/parts/pets.dusk":   "protocol pets\ninclude session\ninclude common\nlist Pet { size = 0 Size }",
		"game/parts/common.dusk": "include session\nenum Size { small = 0 }",
		"a.dusk":                 "protocol a\ninclude b",
		"b.dusk":                 "\ninclude a",
	} {
		require.NoError(t, os.WriteFile(name, []byte(source), 0o666))
	}
	s, err := schema.Load(filepath.FromSlash("game/main.dusk"))
	require.NoError(t, err)
	require.Equal(t, "main", s.Name)
	require.Equal(t, 2, s.Version)
	require.Equal(t, "SIZE_SMALL", s.Message(4, schema.Either).Type.List.Field(0).Type.Enum.Value(0).Symbol)
	require.Equal(t, "MSG_PING", s.Message(1, schema.FromServer).Symbol)

	_, err = schema.Load("./a.dusk")
	require.EqualError(t, err, "b.dusk:2:9: include cycle: a.dusk includes b.dusk includes a.dusk; move what they share into a file of its own")
	_, err = schema.Load("c.dusk")
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestSavedOnWindows(t *testing.T) {
	kitchen, err := schema.Load(kitchenFile)
	require.NoError(t, err)
	clean := []byte(kitchen.String()) // with what it imports, since Parse reads no files
	want, err := schema.Parse("k.dusk", clean)
	require.NoError(t, err)
	windows := strings.TrimSpace(strings.ReplaceAll(string(clean), "\n", "\r\n"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, source := range []string{windows, "\uFEFF" + windows, wide} {
		got, err := schema.Parse("k.dusk", []byte(source))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestComments(t *testing.T) {
	l := parse(t, "// Far.\n\n// One.\n// Two.\nlist L {\n  a = 0 int // Beside a.\n  // Above b.\n  b = 1 int // Beside b.\n  c = 2 int\n}").Lists[0]
	require.Equal(t, []string{"One.\nTwo.", "Beside a.", "Above b.\nBeside b.", ""}, []string{l.Doc, l.Fields[0].Doc, l.Fields[1].Doc, l.Fields[2].Doc})
}

func TestStringIsTheSameSchema(t *testing.T) {
	for _, file := range []string{kitchenFile, "../duskz.dusk"} {
		s, err := schema.Load(file)
		require.NoError(t, err)
		again, err := schema.Parse("again.dusk", []byte(s.String()))
		require.NoError(t, err)
		require.Equal(t, s.String(), again.String())
		require.Empty(t, schema.Compare(s, again))
		require.Empty(t, schema.Compare(again, s))
	}
}
