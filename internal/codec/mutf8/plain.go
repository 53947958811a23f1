package mutf8

import (
	"encoding/binary"
	"math/bits"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	// vectorMin is the shortest text that the vector routine takes: one block,
	// and the two bytes that a last, overlapping block looks back at.
	vectorMin = 34
)

// Window is how many bytes [Plain] and [CopyPlain] take in one step.
const Window = 64

// plainPortable is the portable twin of Plain.
func plainPortable(b []byte) bool {
	var nonASCII uint64
	switch n := len(b); {
	case n >= vectorMin:
		return plainPrefix(b) == n
	case n >= 8:
		for rest := b; len(rest) > 8; rest = rest[8:] {
			nonASCII |= notASCII(binary.LittleEndian.Uint64(rest))
		}
		nonASCII |= notASCII(binary.LittleEndian.Uint64(b[n-8:]))
	case n >= 4:
		nonASCII = notASCII(uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32)
	case n > 0:
		nonASCII = notASCII(uint64(b[0])|uint64(b[n/2])<<8|uint64(b[n-1])<<16) & 0x808080
	}
	return nonASCII&highBits == 0 || plainPrefix(b) == len(b)
}

// notASCII sets the high bit of the first byte of w that is NUL or above 0x7F,
// and of no byte before it.
func notASCII(w uint64) uint64 { return w | (w - lowBits) }

// plainPrefix returns the length of the longest plain prefix of b.
func plainPrefix(b []byte) int {
	rest := b
	for len(rest) > 0 {
		if len(rest) >= 8 {
			w := binary.LittleEndian.Uint64(rest)
			nonASCII := notASCII(w) & highBits
			if nonASCII == 0 {
				rest = skipASCIIBlocks(rest[8:])
				continue
			}
			if twoWideCharacters(w) {
				rest = rest[6:]
				continue
			}
			rest = rest[bits.TrailingZeros64(nonASCII)/8:]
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
		nonASCII := notASCII(binary.LittleEndian.Uint64(b)) | notASCII(binary.LittleEndian.Uint64(b[8:])) |
			notASCII(binary.LittleEndian.Uint64(b[16:])) | notASCII(binary.LittleEndian.Uint64(b[24:]))
		if nonASCII&highBits != 0 {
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
