// Package mutf8 checks and converts Java's modified UTF-8.
//
// It differs from UTF-8 in two ways: NUL is C0 80, and a character above
// U+FFFF is a pair of 3-byte surrogates. Text with neither is called plain. It
// is the same in both encodings, so the common case is a check and a copy.
package mutf8

import (
	"unicode/utf16"
	"unicode/utf8"
)

// A class is what some bytes are. The assembly knows these numbers.
type class uint8

const (
	invalid  class = 0
	plain    class = 1
	modified class = 2 // valid, with a NUL or a surrogate
)

// classify returns the class of b, by the quickest routine for its length.
func classify(b []byte) class {
	switch {
	case hasVector && len(b) > Window:
		return classifyVector(b)
	case len(b) <= Window && Plain(b):
		return plain
	case hasVector && len(b) >= vectorMin:
		return classifyVector(b)
	}
	return classifyPortable(b)
}

// classifyPortable is the portable twin of classifyVector.
func classifyPortable(b []byte) class {
	switch n := plainPrefix(b); {
	case n == len(b):
		return plain
	case validPrefix(b[n:]) == len(b)-n:
		return modified
	}
	return invalid
}

// FirstInvalid returns the offset of the first character of b that is not
// modified UTF-8, or -1. A lone surrogate is valid.
func FirstInvalid(b []byte) int {
	if classify(b) != invalid {
		return -1
	}
	return validPrefix(b)
}

// validPrefix returns the length of the longest valid prefix of b.
func validPrefix(b []byte) int {
	for i := 0; ; {
		i += plainPrefix(b[i:])
		switch rest := b[i:]; {
		case len(rest) >= 2 && rest[0] == 0xC0 && rest[1] == 0x80:
			i += 2
		case len(rest) >= 3 && rest[0] == 0xED && continues(rest[1]) && continues(rest[2]):
			i += 3
		default:
			return i
		}
	}
}

// Next returns the first character of b, which is valid and not empty, and its
// size. It joins a surrogate pair, and returns a lone surrogate as it is.
func Next(b []byte) (r rune, size int) {
	switch c := b[0]; {
	case c < 0x80:
		return rune(c), 1
	case c < 0xE0:
		return rune(c&0x1F)<<6 | rune(b[1]&0x3F), 2
	}
	r = threeBytes(b)
	if utf16.IsSurrogate(r) && len(b) >= 6 && b[3] == 0xED {
		if pair := utf16.DecodeRune(r, threeBytes(b[3:])); pair != utf8.RuneError {
			return pair, 6
		}
	}
	return r, 3
}

// AppendRune appends r, which may be a lone surrogate, in modified UTF-8.
func AppendRune(dst []byte, r rune) []byte {
	switch {
	case r > 0xFFFF:
		high, low := utf16.EncodeRune(r)
		return append(dst, 0xED, 0x80|byte(high>>6)&0x3F, 0x80|byte(high)&0x3F, 0xED, 0x80|byte(low>>6)&0x3F, 0x80|byte(low)&0x3F)
	case r > 0x7FF:
		return append(dst, 0xE0|byte(r>>12), 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	case r > 0x7F || r == 0:
		return append(dst, 0xC0|byte(r>>6), 0x80|byte(r)&0x3F)
	}
	return append(dst, byte(r))
}

func continues(c byte) bool { return c&0xC0 == 0x80 }

func threeBytes(b []byte) rune {
	return rune(b[0]&0x0F)<<12 | rune(b[1]&0x3F)<<6 | rune(b[2]&0x3F)
}
