package mutf8

import (
	"encoding/binary"
	"unsafe"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	// Short is the longest text that [ShortASCII] and [CopyShortASCII] take.
	Short = 16

	// vectorMin is the shortest text that the vector routine takes: one block,
	// and the two bytes that a last, overlapping block looks back at.
	vectorMin = 34
)

// Plain reports whether b is valid, and the same, in UTF-8 and modified UTF-8.
func Plain(b []byte) bool {
	var odd uint64
	switch n := len(b); {
	case n >= vectorMin && hasVector:
		return classifyVector(b) == plain
	case n >= vectorMin:
		return plainPrefix(b) == n
	case n >= 8:
		for rest := b; len(rest) > 8; rest = rest[8:] {
			odd |= notASCII(binary.LittleEndian.Uint64(rest))
		}
		odd |= notASCII(binary.LittleEndian.Uint64(b[n-8:]))
	case n >= 4:
		odd = notASCII(uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32)
	case n > 0:
		odd = notASCII(uint64(b[0])|uint64(b[n/2])<<8|uint64(b[n-1])<<16) & 0x808080
	}
	return odd&highBits == 0 || plainPrefix(b) == len(b)
}

// notASCII sets the high bit of the first byte of w that is NUL or above 0x7F,
// and of no byte before it.
func notASCII(w uint64) uint64 { return w | (w - lowBits) }

// shortMasks[n] selects the high bits of the first n bytes of two words.
var shortMasks = func() (masks [Short + 1][2]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0x80 << (i % 8 * 8)
		}
	}
	return masks
}()

// ShortASCII reports whether the first n bytes of window are ASCII without NUL.
// Reading past the text spares it the branches on length, which real traffic
// makes unpredictable.
func ShortASCII(window *[Short]byte, n int) bool {
	return notASCII(binary.LittleEndian.Uint64(window[:]))&shortMasks[n][0]|
		notASCII(binary.LittleEndian.Uint64(window[8:]))&shortMasks[n][1] == 0
}

// ASCIIWithin is [ShortASCII] for window[from:to]. A NUL before from can make it
// report false of ASCII, but nothing makes it report true of anything else.
func ASCIIWithin(window *[Short]byte, from, to int) bool {
	low, high := binary.LittleEndian.Uint64(window[:]), binary.LittleEndian.Uint64(window[8:])
	before, upTo := &shortMasks[from], &shortMasks[to]
	return (low|(low-lowBits))&(upTo[0]^before[0])|(high|(high-lowBits))&(upTo[1]^before[1]) == 0
}

// CopyShortASCII copies text to the start of dst and reports, from the same
// loads, whether it fits and is ASCII without NUL.
func CopyShortASCII(dst *[Short]byte, text string) bool {
	var odd uint64
	switch n := len(text); {
	case n > Short:
		return false
	case n >= 4:
		// Four pieces, which overlap as need be, cover any length without a branch.
		step := n >> 3 << 2
		odd = notASCII(copy4(dst, text, 0)|copy4(dst, text, n-4)<<32) | notASCII(copy4(dst, text, step)|copy4(dst, text, n-4-step)<<32)
	case n > 0:
		first, middle, last := text[0], text[n/2], text[n-1]
		dst[0], dst[n/2], dst[n-1] = first, middle, last
		odd = notASCII(uint64(first)|uint64(middle)<<8|uint64(last)<<16) & 0x808080
	}
	return odd&highBits == 0
}

// copy4 copies and returns the four bytes at an offset, which its caller has checked.
func copy4(dst *[Short]byte, text string, at int) uint64 {
	piece := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(unsafe.Pointer(dst), at))[:], piece)
	return uint64(piece)
}

// plainPrefix returns the length of the longest plain prefix of b.
func plainPrefix(b []byte) int {
	rest := b
	for len(rest) > 0 {
		if len(rest) >= 8 {
			w := binary.LittleEndian.Uint64(rest)
			if notASCII(w)&highBits == 0 {
				rest = skipASCIIBlocks(rest[8:])
				continue
			}
			if twoWideCharacters(w) {
				rest = rest[6:]
				continue
			}
		}
		switch c := rest[0]; {
		case c-1 < 0x7F:
			rest = rest[1:]
		case 0xC2 <= c && c < 0xE0 && len(rest) >= 2 && continues(rest[1]):
			rest = rest[2:]
		case c&0xF0 == 0xE0 && len(rest) >= 3 && continues(rest[1]) && continues(rest[2]) &&
			(c != 0xE0 || rest[1] >= 0xA0) && (c != 0xED || rest[1] < 0xA0):
			rest = rest[3:]
		default:
			return len(b) - len(rest)
		}
	}
	return len(b)
}

// skipASCIIBlocks passes ASCII without NUL, 32 bytes at a time.
func skipASCIIBlocks(b []byte) []byte {
	for ; len(b) > 32; b = b[32:] {
		odd := notASCII(binary.LittleEndian.Uint64(b)) | notASCII(binary.LittleEndian.Uint64(b[8:])) |
			notASCII(binary.LittleEndian.Uint64(b[16:])) | notASCII(binary.LittleEndian.Uint64(b[24:]))
		if odd&highBits != 0 {
			break
		}
	}
	return b
}

// twoWideCharacters reports whether w starts with two 3-byte characters whose
// lead bytes allow any continuation, as those of Chinese and Japanese do.
func twoWideCharacters(w uint64) bool {
	const restricted = 1<<0x0 | 1<<0xD // after E0 and ED
	return w&0xC0C0F0_C0C0F0 == 0x8080E0_8080E0 && (restricted>>(w&15)|restricted>>(w>>24&15))&1 == 0
}
