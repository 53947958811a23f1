package dump_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

func readAll(text io.Reader, limits dusk.Limits) (wire string, err error) {
	r := dump.NewReader(text, protocol.Schema())
	r.SetLimits(limits)
	for m, err := range r.All() {
		if err != nil {
			return wire, err
		}
		wire += m.Wire()
	}
	return wire, nil
}

func readOne(t *testing.T, text string) dusk.Message {
	t.Helper()
	wire, err := readAll(strings.NewReader(text), dusk.Limits{})
	require.NoError(t, err, text)
	m, err := dusk.Parse([]byte(wire))
	require.NoError(t, err, text)
	return m
}

func TestTextAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]dusk.Message{
		`MSG_CHAT string "hi"`:                        dusk.String(7, "hi"),
		`MSG_CHAT=9 string "the number decides"`:      dusk.String(9, "the number decides"),
		`MSG_RENAMED = 7 notify`:                      dusk.Notify(7),
		`0 @ -1 int AUTH_LOGIN_EXISTS`:                dusk.Int(0, 2).For(-1),
		"1\u00a0list{2 notify 3 strings[\"#\",]}#end": dusk.List(1, dusk.Notify(2), dusk.Strings(3, "#")),
		`1 long "9007199254740993"`:                   dusk.Long(1, 9007199254740993),
		`1 double 1e3`:                                dusk.Double(1, 1000),
		`1 bytes 0xAB01`:                              dusk.Bytes(1, []byte{0xAB, 1}),
		`1 string "\u0000\ud83d\ude00\\"`:             dusk.String(1, "\x00😀\\"),
		"{\n  \"value\": \"}\\\"\",\n  \"name\": 1,\n  \"type\": \"string\"\n}": dusk.String(1, `}"`),
	} {
		require.True(t, readOne(t, text).Equal(want), text)
	}
}

func TestJSONInArrays(t *testing.T) {
	const one = `{"type":"notify","name":1}`
	for text, count := range map[string]int{
		"[]":                                    0,
		"[\n  " + one + ",\n  " + one + "\n]\n": 2,
		"[" + one + "][] [" + one + "]" + one:   3,
	} {
		wire, err := readAll(strings.NewReader(text), dusk.Limits{})
		require.NoError(t, err, text)
		require.Equal(t, strings.Repeat(dusk.Notify(1).Wire(), count), wire, text)
	}
}

func TestTextSavedOnWindows(t *testing.T) {
	var want string
	for _, m := range gallery {
		want += m.Wire()
	}
	for _, format := range []dump.Format{dump.Text, dump.JSON} {
		clean := printAll(t, revealed(format), gallery...)
		windows := "\r\n" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n\r\n"))
		variants := []string{clean, windows, "\uFEFF" + windows, strings.ReplaceAll(clean, "\n", "\r")}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
			require.NoError(t, err)
			variants = append(variants, wide)
		}
		for i, text := range variants {
			got, err := readAll(iotest.OneByteReader(strings.NewReader(text)), dusk.Limits{})
			require.NoError(t, err, i)
			require.Equal(t, want, got, i)
		}
	}
}

func TestTextErrors(t *testing.T) {
	for _, c := range []struct {
		text  string
		cause error
		want  string
	}{
		{"1 notify\r\n\r\n 300 notify", dusk.ErrRange, "3:2: out of range: want 0 to 255"},
		{"MSG_NOPE notify", dusk.ErrSyntax, "1:1: syntax error: the schema has no such name"},
		{"1 integer 5", dusk.ErrSyntax, "1:3: in 1: syntax error: want a container"},
		{"1 list {\n  2 byte 128\n}", dusk.ErrRange, "2:10: in 1/2: out of range: want -128 to 127"},
		{"1 int 1.5", dusk.ErrRange, "1:7: in 1: out of range: want a whole number"},
		{"1 float 1e39", dusk.ErrRange, "1:9: in 1: out of range: too large"},
		{"1 list {\n  2 notify\n", io.ErrUnexpectedEOF, `3:1: in 1: unexpected EOF: the text ends; want "}"`},
		{"1 int", io.ErrUnexpectedEOF, "1:6: in 1: unexpected EOF: the text ends; want a value"},
		{"}", dusk.ErrSyntax, "1:1: syntax error: want the name of a message"},
		{"1 string “hi”", dusk.ErrSyntax, "1:10: in 1: syntax error: want a string in straight double quotes"},
		{"1 string \"open\n\"", dusk.ErrSyntax, "1:10: in 1: syntax error: the string has no closing quote"},
		{`1 string "é\x"`, dusk.ErrString, "1:12: in 1: invalid string: bad escape"},
		{"1 string \"caf\xe9\"", dusk.ErrString, "1:14: in 1: invalid string: the text is not UTF-8"},
		{`1 string "` + strings.Repeat("é", 32768) + `"`, dusk.ErrTooLarge, "1:10: in 1: too large: a string of 65536 bytes"},
		{`1 strings ["a" "b"]`, dusk.ErrSyntax, `1:16: in 1: syntax error: want "," or "]"`},
		{"1 bytes abc", dusk.ErrSyntax, "1:9: in 1: syntax error: want pairs of hex digits"},
		{"1 custom 192 00", dusk.ErrRange, "1:10: in 1: out of range: want 64 to 191"},
		{"1 @2 map", dusk.ErrType, "1:6: in 1: wrong type: map has no entity variant"},
		{"1 entity-update", dusk.ErrSyntax, "1:3: in 1: syntax error: want @ and an id"},
		{"1 map x=0 y=0 width=2 height=1 ground=0 {\n layer { 1 }\n}", dusk.ErrCount, "2:2: in 1: bad count: the layer has 1 tiles"},
		{"1 map y=0", dusk.ErrSyntax, "1:7: in 1: syntax error: want x="},
		{"1 list {" + strings.Repeat(" 2 notify", 32768) + "}", dusk.ErrCount, "bad count: the limit is 32767 items"},
		{strings.Repeat("1 list {", 65), dusk.ErrTooDeep, "too deep: the limit is 64"},
		{strings.Repeat("9", 3000), dusk.ErrTooLarge, "1:1: too large"},
		{dump.String(login, dump.Options{Schema: protocol.Schema()}), dusk.ErrMissing, "3:28: in 0/4: missing: the value is hidden"},
		{dump.String(login, dump.Options{Schema: protocol.Schema(), Format: dump.JSON}), dusk.ErrMissing, "in 0/4: missing: the value is hidden"},
		{"1 notify\n" + `{"type":"int","name":1,` + "\n" + ` "value":true}`, dusk.ErrType, "3:10: in 1: wrong type: want a number"},
		{`{"type":"list","name":1,"value":[]` + "\n" + `{"type":"notify","name":1}`, dusk.ErrSyntax, "2:1: syntax error: not valid JSON"},
		{`[{"type":"notify","name":1}`, io.ErrUnexpectedEOF, `1:28: unexpected EOF: the text ends; want "," or "]"`},
		{`[{"type":"notify","name":1},]`, dusk.ErrSyntax, "1:29: syntax error: want a JSON object"},
		{`[1 notify]`, dusk.ErrSyntax, "1:2: syntax error: want a JSON object"},
	} {
		_, err := readAll(strings.NewReader(c.text), dusk.Limits{})
		require.ErrorIs(t, err, c.cause, c.want)
		require.ErrorContains(t, err, c.want)
		require.IsType(t, new(dump.SyntaxError), err)
	}
}

type endless string

func (e endless) Read(b []byte) (int, error) {
	return copy(b, strings.Repeat(string(e), len(b)/len(e))), nil
}

func TestBadTextIsNotTakenForAMissingField(t *testing.T) {
	m, _ := dump.NewReader(strings.NewReader("15 list { 0 int x }"), nil).Read()
	_, err := dusk.Or(m.Get(0), 100)
	require.ErrorIs(t, err, dusk.ErrSyntax)
}

func TestEndlessMessageIsRefused(t *testing.T) {
	for start, rest := range map[string]endless{
		"1 list {": " ", "1 list { #": "x", "1 strings [": `"a",`, "1 bytes ": "00", `1 string "`: "a", `{"type":`: " ",
	} {
		_, err := readAll(io.MultiReader(strings.NewReader(start), rest), dusk.Limits{MaxSize: 100})
		require.ErrorIs(t, err, dusk.ErrTooLarge, start)
	}
}

func TestMessageIsReturnedWithoutWaitingForMore(t *testing.T) {
	for _, text := range []string{"1 int 5\n", "1 notify\n", "1 list {}", `1 string "a"`, `{"type":"notify","name":1}`} {
		r := dump.NewReader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(os.ErrDeadlineExceeded)), nil)
		_, err := r.Read()
		require.NoError(t, err, text)
		_, err = r.Read()
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	}
}

func TestSampleIsItsSource(t *testing.T) {
	text, err := os.ReadFile("../docs/sample.txt")
	require.NoError(t, err)
	want, err := os.ReadFile("../docs/sample.bin")
	require.NoError(t, err)
	got, err := readAll(strings.NewReader(string(text)), dusk.Limits{})
	require.NoError(t, err)
	require.Equal(t, string(want), got)
}
