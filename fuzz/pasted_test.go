package fuzz_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
)

// spellings are ways in which people paste bytes.
var spellings = []struct {
	name  string
	input capture.Input
	spell func([]byte) string
}{
	{"plain", capture.Hex, hex.EncodeToString},
	{"hexdump", capture.Hex, hex.Dump},
	{"spaced", capture.Hex, func(b []byte) string { return fmt.Sprintf("% X\r\n", b) }},
	{"colons", capture.Hex, func(b []byte) string { return strings.ReplaceAll(fmt.Sprintf("% x", b), " ", ":") }},
	{"array", capture.Hex, func(b []byte) string { return strings.ReplaceAll(fmt.Sprintf("{% #x}", b), " ", ", ") }},
	{"escapes", capture.Hex, func(b []byte) string { return strings.ReplaceAll(fmt.Sprintf(" % x", b), " ", `\x`) }},
	{"xxd", capture.Hex, xxd},
	{"base64", capture.Base64, base64.StdEncoding.EncodeToString},
	{"base64-url", capture.Base64, base64.RawURLEncoding.EncodeToString},
}

func xxd(b []byte) string {
	var text strings.Builder
	for offset := 0; offset < len(b); offset += 16 {
		row := b[offset:min(offset+16, len(b))]
		characters := bytes.Clone(row)
		for i, c := range row {
			if c < ' ' || c > '~' {
				characters[i] = '.'
			}
		}
		groups := strings.Trim(fmt.Sprintf("%x", slices.Collect(slices.Chunk(row, 2))), "[]")
		fmt.Fprintf(&text, "%08x: %-39s  %s\n", offset, groups, characters)
	}
	return text.String()
}

// FuzzPasted requires that any text is read the same however it arrives, and
// that a message is read back from each way of spelling it.
func FuzzPasted(f *testing.F) {
	for i, m := range seedMessages(6) {
		f.Add([]byte(spellings[i%len(spellings)].spell([]byte(m.Wire()))), uint8(i))
	}
	f.Add([]byte("00000000  22 00 3d 00 00 00 00 00  00 00 00 00 00 00 00 00  |\".=.............|\n00000010  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|\n*\n00000040\n"), uint8(0))
	f.Fuzz(func(t *testing.T, text []byte, which uint8) {
		way := spellings[int(which)%len(spellings)]
		options := capture.Options{Input: way.input, Limits: captureLimits}
		var whole reading
		read := func() { whole = readCapture(t, bytes.NewReader(text), options) }
		if mayExpand(text) || way.input == capture.Base64 && bytes.Contains(text, []byte("H4s")) {
			read()
		} else {
			pastedCost.check(t, len(text), read)
		}
		require.Equal(t, whole.messages, readCapture(t, &trickle{data: text, cuts: []byte{which}}, options).messages)

		// As a payload, the text looks like hex or base64 in a row's column of characters too.
		message := node{code: codeBytes, name: which, payload: text}.encode()
		spelled := way.spell(message)
		got := readCapture(t, strings.NewReader(spelled), capture.Options{Input: way.input})
		require.NoError(t, got.err, spelled)
		require.Equal(t, []string{string(message)}, got.messages[0], spelled)
	})
}
