package fuzz_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/tiles"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/testkit/guardtest"
)

// FuzzVectors holds the routines for text and tiles against their definitions,
// at any alignment and next to memory that can't be read. They are the vector
// ones where the processor has those, and with -tags purego the portable ones.
func FuzzVectors(f *testing.F) {
	for i, filler := range []string{"a", "é", "世", "a世é\u0800\ud7ff", "\xC0\x80\xED\xA0\xBD\xED\xB8\x80", "😀\x00", "a😀", "a\xED\xA0\xBD\xED\xB8\x80"} {
		for _, size := range []int{3, 16, 33, 34, 66, 130} {
			f.Add([]byte(strings.Repeat(filler, size/len(filler))), uint8(size+i))
		}
	}
	page := guardtest.Page(f)
	f.Fuzz(func(t *testing.T, data []byte, shift uint8) {
		data = data[:min(len(data), len(page)/2)]
		for _, at := range []int{0, int(shift), len(page) - len(data)} {
			checkVectors(t, page[at:][:copy(page[at:], data)])
		}
	})
}

func TestVectorsAtEveryLengthAndAlignment(t *testing.T) {
	page := guardtest.Page(t)
	for size := range 100 {
		for shift := range 32 {
			b := page[len(page)-size-shift:][:size]
			copy(b, strings.Repeat([]string{"a", "é", "世"}[shift%3], size))
			checkVectors(t, b)
			if size > 0 {
				b[shift*7%size] = []byte{0, 0x80, 0xC1, 0xE0, 0xED, 0xF0}[(size+shift)%6]
				checkVectors(t, b)
			}
		}
	}
}

func checkVectors(t *testing.T, b []byte) {
	plain := utf8.Valid(b) && !bytes.ContainsFunc(b, func(r rune) bool { return r == 0 || r > 0xFFFF })
	require.Equal(t, plain, mutf8.Plain(b), "%x", b)
	copied := make([]byte, len(b)+mutf8.Window)
	require.Equal(t, plain, mutf8.CopyPlain(copied, 0, view.String(b)), "%x", b)
	require.Equal(t, append(bytes.Clone(b), make([]byte, mutf8.Window)...), copied)

	units, valid := decodeText(b)
	text, exact := mutf8.String(b)
	require.Equal(t, valid && slices.Equal(units, utf16.Encode(utf16.Decode(units))), exact, "%x", b)
	if exact {
		require.Equal(t, string(utf16.Decode(units)), text)
	}
	if valid {
		require.Equal(t, -1, mutf8.FirstInvalid(b), "%x", b)
		decoded, _ := mutf8.Decode(nil, b, utf8.RuneError)
		require.Equal(t, string(utf16.Decode(units)), string(decoded))
	} else {
		require.Equal(t, len(encodeText(nil, units...)), mutf8.FirstInvalid(b), "%x", b)
	}

	if m := dusk.String(0, view.String(b)); utf8.Valid(b) {
		want := node{code: codeString, texts: [][]uint16{utf16.Encode([]rune(string(b)))}}
		require.Equal(t, string(want.encode()), m.Wire())
	} else {
		require.ErrorIs(t, m.Err(), dusk.ErrString)
	}

	want := []int16{7} // so that the result is not aligned either
	for pair := b; len(pair) >= 2; pair = pair[2:] {
		want = append(want, int16(binary.BigEndian.Uint16(pair)))
	}
	require.True(t, slices.Equal(want, tiles.Decode([]int16{7}, b)), "%x", b)
	require.Equal(t, "x"+string(b[:len(b)&^1]), string(tiles.Encode([]byte("x"), want[1:])))
}
