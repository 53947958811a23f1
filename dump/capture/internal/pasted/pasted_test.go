package pasted_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/duskmsg/duskmsg/dump/capture/internal/pasted"
)

// saved returns text as editors of every system save it.
func saved(t *testing.T, text string) []string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	all := []string{text, text + "\n", "\n\n" + text + "\n\n", crlf + "\r\n", "\ufeff" + crlf, strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, "\n", "\n\n")}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		all = append(all, wide)
	}
	return all
}

func requireSpells(t *testing.T, decode func(io.Reader) io.Reader, text, want string) {
	t.Helper()
	for _, file := range saved(t, text) {
		for _, source := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
			got, err := io.ReadAll(decode(source))
			require.NoError(t, err, "%q", file)
			require.Equal(t, want, string(got), "%q", file)
		}
	}
}

func TestHexAsPeoplePasteIt(t *testing.T) {
	const want = "\x06\x07\x00\x0ecafe bead 12ab" // whose characters look like hex too
	for name, text := range map[string]string{
		"plain":      "0607000e6361666520626561642031326162",
		"wrapped":    "0607000e636166652062\n6561642031326162",
		"spaced":     "06 07 00 0e 63 61 66 65 20 62 65 61 64 20 31 32\n61 62",
		"words":      "0607 000e 6361 6665 2062 6561 6420 3132 6162",
		"upper case": "0607000E6361666520626561642031326162",
		"colons":     "06:07:00:0e:63:61:66:65:20:62:65:61:64:20:31:32:61:62",
		"dashes":     "06-07-00-0E-63-61-66-65-20-62-65-61-64-20-31-32-61-62",
		"one prefix": "0x0607000e6361666520626561642031326162",
		"Go":         "[]byte{0x6, 0x7, 0x0, 0xe, 0x63, 0x61, 0x66, 0x65, 0x20, 0x62, 0x65, 0x61, 0x64, 0x20, 0x31, 0x32, 0x61, 0x62}",
		"escapes":    `"\x06\x07\x00\x0e\x63\x61\x66\x65\x20" \` + "\n" + `"\x62\x65\x61\x64\x20\x31\x32\x61\x62"`,
		"coloured":   "\x1b[01;31m\x1b[K0607\x1b[m000e6361666520626561642031326162",
		"Markdown":   "```\n0607000e # a header\n6361666520626561642031326162\n```",
		"xxd -i": `unsigned char chat_bin[] = { /* Packet 4 */
  0x06, 0x07, 0x00, 0x0e, 0x63, 0x61, 0x66, 0x65, 0x20, 0x62, 0x65, 0x61,
  0x64, 0x20, 0x31, 0x32, 0x61, 0x62
};
unsigned int chat_bin_len = 18;`,
		"xxd": `00000000: 0607 000e 6361 6665 2062 6561 6420 3132  ....cafe bead 12
00000010: 6162                                     ab`,
		"hexdump -C": `00000000  06 07 00 0e 63 61 66 65  20 62 65 61 64 20 31 32  |....cafe bead 12|
00000010  61 62                                             |ab|
00000012`,
		"od -t x1": `0000000 06 07 00 0e 63 61 66 65 20 62 65 61 64 20 31 32
0000020 61 62
0000022`,
		"Wireshark": `0000   06 07 00 0e 63 61 66 65 20 62 65 61 64 20 31 32   ....cafe bead 12
0010   61 62                                             ab`,
		"Wireshark's stream": `    00000000  06 07 00 0e                                        ....
    00000004  63 61 66 65 20 62 65 61  64 20 31 32 61 62         cafe bea d 12ab`,
	} {
		t.Run(name, func(t *testing.T) { requireSpells(t, pasted.Hex, text, want) })
	}
}

func TestAStarRepeatsARow(t *testing.T) {
	requireSpells(t, pasted.Hex, `00000000  07 07 07 07 07 07 07 07  07 07 07 07 07 07 07 07  |................|
*
00000030  01                                                |.|
00000031`, strings.Repeat("\x07", 48)+"\x01")
}

func TestEveryLengthAndByte(t *testing.T) {
	var data []byte
	for i := range 300 {
		data = append(data, byte(i*7+'0'))
		for _, text := range []string{hex.Dump(data), hex.EncodeToString(data)} {
			got, err := io.ReadAll(pasted.Hex(strings.NewReader(text)))
			require.NoError(t, err)
			require.Equal(t, data, got)
		}
	}
	long := bytes.Repeat(data, 40) // a line that is read in parts
	requireSpells(t, pasted.Hex, hex.EncodeToString(long), string(long))
	requireSpells(t, pasted.Base64, base64.StdEncoding.EncodeToString(long), string(long))
}

func TestBase64AsPeoplePasteIt(t *testing.T) {
	for _, text := range []string{"+/+/AQ==", "+/+/AQ", "-_-_AQ", "+/+\n/A\nQ==", `"+/+/AQ=="`, "+w==\n/78B"} {
		requireSpells(t, pasted.Base64, text, "\xfb\xff\xbf\x01")
	}
}

func TestAmbiguousTextIsRefusedWithItsCause(t *testing.T) {
	const row = "00000000  07 07 07 07 07 07 07 07  07 07 07 07 07 07 07 07  |................|\n"
	for text, want := range map[string]string{
		"06 17\n00 1":                           "line 2, column 4: an odd number of hex digits",
		"06 17 zz":                              "line 1, column 7: not a hex digit",
		"0x06, 0x":                              "no hex digit follows the prefix",
		"[10, -12]":                             "a negative number",
		"06 /* 17":                              "never closed",
		"0000000 1706 0100 006e\n0000005":       "bytes swapped",
		"00000000: 01001706 6e6e6e6f  ....onnn": "bytes swapped",
		row + "00000020  01  |.|":               "line 2, column 1: the offset should be 10",
		row + "*":                               "no offset follows the *",
		row + "*\n7ffffff0":                     "dump every row, with -v",
		row + "    00000000  01  .":             "both directions",
		row + "and so on":                       "not a row of the dump",
	} {
		_, err := io.ReadAll(pasted.Hex(strings.NewReader(text)))
		require.ErrorContains(t, err, want, text)
	}
	for text, want := range map[string]string{"AAAAA": "cut short", "AAAA\nA*": "line 2, column 2: not a character of base64"} {
		_, err := io.ReadAll(pasted.Base64(strings.NewReader(text)))
		require.ErrorContains(t, err, want, text)
	}
}
