package mutf8

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/testkit/guardtest"
)

// plainByDefinition shares no code with what it judges.
func plainByDefinition(b []byte) bool {
	return utf8.Valid(b) && !bytes.ContainsFunc(b, func(r rune) bool { return r == 0 || r > 0xFFFF })
}

var copiers = []func([]byte, int, string) bool{CopyPlain, copyPlainPortable}

func requireAllAgree(t *testing.T, b []byte) {
	want := plainByDefinition(b)
	if Plain(b) != want || plainPortable(b) != want || (classifyPortable(b) == plain) != want {
		t.Fatalf("plain should be %v for % x", want, b)
	}
	if hasVector && len(b) >= vectorMin && classifyVector(b) != classifyPortable(b) {
		t.Fatalf("the twins give %d and %d for % x", classifyVector(b), classifyPortable(b), b)
	}
}

// requireCopiesAgree tries CopyPlain and its twin with no room to spare and with
// plenty, of which they must write none.
func requireCopiesAgree(t *testing.T, b []byte) {
	want := plainByDefinition(b)
	for _, copyPlain := range copiers {
		for _, spare := range []int{0, Window} {
			dst := bytes.Repeat([]byte("#"), spare+len(b)+spare)
			margin := strings.Repeat("#", spare)
			if copyPlain(dst, spare, view.String(b)) != want || string(dst) != margin+string(b)+margin {
				t.Fatalf("plain should be %v for % x, copied as % x", want, b, dst)
			}
		}
	}
}

var fillers = []string{"a", "é", "世", "a世é\u0800\ud7ff", "\xC0\x80\xED\xA0\xBD\xED\xB8\x80"}

func fill(b []byte, filler string) []byte {
	for i := range b {
		b[i] = 'x'
	}
	copy(b, strings.Repeat(filler, len(b)/len(filler)))
	return b
}

func TestPlainAtEveryLengthAndAlignment(t *testing.T) {
	page := guardtest.Page(t)
	for size := range 200 {
		for shift := range 33 {
			for _, at := range []int{shift, len(page) - size - shift} {
				for _, filler := range fillers {
					b := fill(page[at:at+size], filler)
					requireAllAgree(t, b)
					requireAllAgree(t, b[min(1, size):])
					requireAllAgree(t, b[:max(0, size-1)])
				}
			}
		}
	}
}

func TestPlainWithAnOddityAtEveryPlace(t *testing.T) {
	page := guardtest.Page(t)
	oddities := []string{"\x00", "\x80", "\xC0\x80", "\xC2", "\xE4\xB8", "\xE0\x9F\xBF", "\xED\xA0\x80", "😀", "\xFF", "é", "世"}
	for size := range 102 {
		for at := range size {
			for _, filler := range fillers {
				for _, oddity := range oddities {
					b := fill(page[:size], filler)
					copy(page[at:], oddity) // it may run past the end of b
					requireAllAgree(t, b)
				}
			}
		}
	}
}

func TestPlainOnEveryPairOfBytes(t *testing.T) {
	b := make([]byte, 70)
	for _, at := range []int{0, 30, 31, 37, 67} {
		fill(b, "a")
		for pair := range 1 << 16 {
			for _, third := range []byte{'a', 0x80} {
				b[at], b[at+1], b[at+2] = byte(pair>>8), byte(pair), third
				requireAllAgree(t, b)
				if at == 31 {
					requireAllAgree(t, b[:Window])
				} else if at <= 30 {
					requireAllAgree(t, b[:at+2]) // which ends with the pair
					requireAllAgree(t, b[:32])
				}
			}
		}
	}
}

func TestCopyPlainUpToUnreadableMemory(t *testing.T) {
	page := guardtest.Page(t)
	for size := range 2*Window + 2 {
		for gap := range Window + 2 {
			b := fill(page[len(page)-size-gap:][:size], fillers[gap%len(fillers)])
			requireAllAgree(t, b)
			requireCopiesAgree(t, b)
		}
		for at := range size {
			b := fill(page[:size], "a")
			b[at] = []byte{0, 0x80, 0xC3}[at%3]
			requireCopiesAgree(t, b)
		}
	}
}

func TestCopyPlainStaysWithinDst(t *testing.T) {
	page := guardtest.Page(t)
	for _, copyPlain := range copiers {
		for _, size := range []int{0, 1, 3, 4, 15, 16, 17, 63, 64, 65, 96, 97} {
			text := strings.Repeat("a", size)
			for room := range size + Window + 1 {
				clear(page)
				dst := page[len(page)-room:]
				fits := room >= size
				require.False(t, copyPlain(dst, -1, text) || copyPlain(dst, room+1, text))
				require.Equal(t, fits, copyPlain(dst, 0, text))
				require.True(t, fits || !bytes.Contains(page, []byte("a")), "%d bytes into %d", size, room)
			}
		}
	}
}

func TestShortASCII(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		window := (*[short]byte)(fill(make([]byte, short), "a"))
		for range random.IntN(3) {
			window[random.IntN(short)] = []byte{0, 1, 0x7F, 0x80, 0xFF}[random.IntN(5)]
		}
		for n := range short + 1 {
			text := window[short-n:]
			ascii := !bytes.ContainsFunc(text, func(r rune) bool { return r == 0 || r > 0x7F })
			if got := ShortASCII(window[:], short, n); got != ascii {
				require.True(t, ascii && text[0] == 1 && bytes.Contains(window[:], []byte{0}), "ShortASCII(% x, %d) is %v", window, n, got)
			}
		}
	}
}

func TestEveryCharacterSurvives(t *testing.T) {
	var text []byte
	for r := range rune(utf8.MaxRune + 1) {
		if !utf16.IsSurrogate(r) {
			text = utf8.AppendRune(text, r)
		}
	}
	encoded, ok := Encode(nil, text)
	require.True(t, ok)
	require.Equal(t, -1, FirstInvalid(encoded))
	require.Equal(t, len(text)+1+2*0x100000, len(encoded), "NUL grows by a byte, and each character above U+FFFF by two")
	decoded, exact := Decode(nil, encoded, '?')
	require.True(t, exact)
	require.True(t, bytes.Equal(text, decoded))
}

// requireConversionsAgree holds Encode, Decode and String against their twins.
func requireConversionsAgree(t *testing.T, b []byte) {
	encoded, ok := Encode(nil, b)
	want, _ := encodePortable(nil, b)
	if ok != utf8.Valid(b) || ok && !bytes.Equal(encoded, want) {
		t.Fatalf("Encode(% x) is % x, %v", b, encoded, ok)
	}

	text, ok := String(b)
	if classifyPortable(b) == invalid {
		if ok {
			t.Fatalf("String accepts % x", b)
		}
		return
	}
	decoded, exact := Decode(nil, b, '?')
	want, wantExact := decodePortable(nil, b, '?')
	if exact != wantExact || !bytes.Equal(decoded, want) {
		t.Fatalf("Decode(% x) is % x, %v", b, decoded, exact)
	}
	if ok != exact || ok && text != string(want) {
		t.Fatalf("String(% x) is % x, %v", b, text, ok)
	}
}

const (
	highSurrogate = "\xED\xA0\xBD"
	lowSurrogate  = "\xED\xB8\x80"
)

func TestConversionWithAnOddityAtEveryPlace(t *testing.T) {
	page := guardtest.Page(t)
	oddities := []string{
		"😀", "\U00010000", "\U0010FFFF", "\x00", "한", "\xC3😀", "\xE4\xB8😀", "😀\x80", "\xF0\x9F\x98", "\xF0\x9F\x98\x00",
		"\xF0\x9F\x98\xC1", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xF8\x90\x80\x80", "\xC0\x80", highSurrogate, lowSurrogate,
		highSurrogate + lowSurrogate, lowSurrogate + highSurrogate, highSurrogate + highSurrogate + lowSurrogate,
	}
	for _, size := range []int{1, 2, 3, 4, 6, 7, 33, 64, 65, 67, 135} {
		for at := range size {
			for _, filler := range []string{"a", "世", "😀", "é😀a", highSurrogate + lowSurrogate} {
				for _, oddity := range oddities {
					for _, start := range []int{0, len(page) - size - Window, len(page) - size - Window + 1} {
						b := fill(page[start:][:size], filler)
						copy(page[start+at:], oddity) // it may run past the end of b
						requireConversionsAgree(t, b)
					}
				}
			}
		}
	}
}

func TestConversionWithEveryPairOfBytesInALongCharacter(t *testing.T) {
	for _, character := range []string{"😀", highSurrogate + lowSurrogate} {
		for at := range len(character) - 1 {
			b := []byte("some " + character + " text")
			for pair := range 1 << 16 {
				b[5+at], b[6+at] = byte(pair>>8), byte(pair)
				requireConversionsAgree(t, b)
			}
		}
	}
}

func FuzzTwins(f *testing.F) {
	for _, filler := range append(fillers, "a😀", "ab"+highSurrogate+lowSurrogate) {
		for _, size := range []int{10, 64, 150} {
			f.Add(fill(make([]byte, size), filler), uint8(size))
		}
	}
	page := guardtest.Page(f)
	f.Fuzz(func(t *testing.T, data []byte, gap uint8) {
		data = data[:min(len(data), len(page)/2)]
		for _, at := range []int{0, len(page) - len(data) - int(gap)} {
			b := page[at:][:copy(page[at:], data)]
			requireAllAgree(t, b)
			requireCopiesAgree(t, b)
			requireConversionsAgree(t, b)
		}
	})
}

func TestFirstInvalid(t *testing.T) {
	for text, want := range map[string]int{
		"": -1, "a\xC0\x80": -1, "\xED\xA0\x80": -1, "\xED\xB0\x80\xED\xA0\x80": -1,
		"a\x00": 1, "é😀": 2, "\xC0\x81": 0, "\xC1\xBF": 0, "\xE0\x80\x80": 0, "ab\x80": 2, "\xC0\x80\xE4\xB8": 2, "\xED\xA0": 0,
	} {
		require.Equal(t, want, FirstInvalid([]byte(text)), "%q", text)
	}
}

func BenchmarkPlain(b *testing.B) {
	for _, script := range [][2]string{{"ascii", "a"}, {"cjk", "世"}} {
		for _, size := range []int{120, 4096} {
			text := fill(make([]byte, size), script[1])
			run := func(name string, plain func([]byte) bool) {
				b.Run(fmt.Sprintf("%s-%d/%s", script[0], size, name), func(b *testing.B) {
					b.SetBytes(int64(size))
					for b.Loop() {
						plain(text)
					}
				})
			}
			run("utf8.Valid", utf8.Valid)
			run("portable", func(b []byte) bool { return classifyPortable(b) != invalid })
			if hasVector {
				run("avx2", func(b []byte) bool { return classifyVector(b) != invalid })
			}
		}
	}
}
