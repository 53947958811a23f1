package mutf8

import (
	"encoding/binary"
	"unsafe"
)

// Most strings in a game are a few letters, of lengths that no branch predictor
// can learn. The functions here check such text without branching on its length.

// Short is the longest text that they take.
const Short = 16

// tailMasks[n] selects the high bits of the last n bytes of two words.
var tailMasks = func() (masks [Short + 1][2]uint64) {
	for n := range masks {
		for i := Short - n; i < Short; i++ {
			masks[n][i/8] |= 0x80 << (i % 8 * 8)
		}
	}
	return masks
}()

// ShortASCII reports whether data has n bytes of ASCII without NUL that end at
// end. It looks at the Short bytes before end, so it reports false if there are
// fewer, or n is more; and it may if the text starts with byte 1. Then ask [Plain].
func ShortASCII(data []byte, end, n int) bool {
	if end < Short || end > len(data) || uint(n) > Short {
		return false
	}
	window := (*[Short]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), end-Short))
	low, high := binary.LittleEndian.Uint64(window[:]), binary.LittleEndian.Uint64(window[8:])
	return (low|(low-lowBits))&tailMasks[n][0]|(high|(high-lowBits))&tailMasks[n][1] == 0
}

// CopyShortASCII copies text to the start of dst and reports, from the same
// loads, whether it fits and is ASCII without NUL.
func CopyShortASCII(dst *[Short]byte, text string) bool {
	switch n := len(text); {
	case Quartered(text):
		return ASCII(CopyQuarters(dst, text, 0), CopyQuarters(dst, text, Inset(text)))
	case uint(n-1) < 3:
		first, middle, last := text[0], text[n/2], text[n-1]
		dst[0], dst[n/2], dst[n-1] = first, middle, last
		return (first|(first-1)|middle|(middle-1)|last|(last-1))&0x80 == 0
	}
	return text == ""
}

// The rest are the parts of [CopyShortASCII]. Each is small enough to be inlined,
// for a caller that can't afford a call.

// Quartered reports whether four pieces of four bytes, which may overlap, cover text.
func Quartered(text string) bool { return uint(len(text)-4) <= Short-4 }

// Inset returns how far the two inner pieces are from the ends of text.
func Inset(text string) int { return len(text) >> 3 << 2 }

// CopyQuarters copies and returns the two pieces that are 0 or [Inset] bytes from
// the ends of text, which must be [Quartered].
func CopyQuarters(dst *[Short]byte, text string, inset int) uint64 {
	from, to, far := unsafe.Pointer(unsafe.StringData(text)), unsafe.Pointer(dst), len(text)-4-inset
	head := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(from, inset))[:])
	tail := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(from, far))[:])
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(to, inset))[:], head)
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(to, far))[:], tail)
	return uint64(head) | uint64(tail)<<32
}

// ASCII reports whether the bytes of two words are all ASCII without NUL.
func ASCII(a, b uint64) bool { return (notASCII(a)|notASCII(b))&highBits == 0 }
