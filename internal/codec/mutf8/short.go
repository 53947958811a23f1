package mutf8

import (
	"encoding/binary"
	"unsafe"

	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Most strings in a game are a few letters, of lengths that no branch predictor
// can learn. The functions here check such text without branching on its length.

// short is the longest text that they check in that way.
const short = 16

// tailMasks[n] selects the high bits of the last n bytes of two words.
var tailMasks = func() (masks [short + 1][2]uint64) {
	for n := range masks {
		for i := short - n; i < short; i++ {
			masks[n][i/8] |= 0x80 << (i % 8 * 8)
		}
	}
	return masks
}()

// ShortASCII reports whether data has n bytes of ASCII without NUL that end at
// end. It loads the 16 bytes before end, so it reports false if there are fewer, or
// if n is more. It may also report false for text that starts with the byte 0x01.
// So false settles nothing: ask [Plain] then.
func ShortASCII(data []byte, end, n int) bool {
	if end < short || end > len(data) || uint(n) > short {
		return false
	}
	window := (*[short]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), end-short))
	low, high := binary.LittleEndian.Uint64(window[:]), binary.LittleEndian.Uint64(window[8:])
	return (low|(low-lowBits))&tailMasks[n][0]|(high|(high-lowBits))&tailMasks[n][1] == 0
}

// copyPlainPortable is the portable twin of CopyPlain. It checks short ASCII from
// the loads that copy it: four pieces of four bytes, which may overlap, cover any
// text of 4 to 16 bytes, and three single bytes any shorter one.
func copyPlainPortable(dst []byte, at int, s string) bool {
	if uint(at) > uint(len(dst)) || len(s) > len(dst)-at {
		return false
	}
	dst = dst[at:]
	switch n := len(s); {
	case uint(n-4) <= short-4:
		outer := copyQuarters(dst, s, 0)
		inner := copyQuarters(dst, s, n>>3<<2)
		if (notASCII(outer)|notASCII(inner))&highBits == 0 {
			return true
		}
	case uint(n-1) < 3:
		first, middle, last := s[0], s[n/2], s[n-1]
		dst[0], dst[n/2], dst[n-1] = first, middle, last
		if (first|(first-1)|middle|(middle-1)|last|(last-1))&0x80 == 0 {
			return true
		}
	default:
		copy(dst, s)
	}
	return plainPortable(view.Bytes(s))
}

// copyQuarters copies and returns the two pieces that are inset bytes from the
// ends of text. Both must lie within text, and text must fit dst.
func copyQuarters(dst []byte, text string, inset int) uint64 {
	from, to := unsafe.Pointer(unsafe.StringData(text)), unsafe.Pointer(unsafe.SliceData(dst))
	far := len(text) - 4 - inset
	head := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(from, inset))[:])
	tail := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(from, far))[:])
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(to, inset))[:], head)
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(to, far))[:], tail)
	return uint64(head) | uint64(tail)<<32
}
