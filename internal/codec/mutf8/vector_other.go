//go:build !amd64 || purego

package mutf8

const hasVector = false

// Plain reports whether b is valid, and the same, in UTF-8 and modified UTF-8.
func Plain(b []byte) bool { return plainPortable(b) }

// CopyPlain copies s to an offset of dst, and reports whether it is [Plain]. It
// writes no other byte. If s doesn't fit, it writes nothing and reports false.
func CopyPlain(dst []byte, at int, s string) bool { return copyPlainPortable(dst, at, s) }

func classifyVector(b []byte) class { return classifyPortable(b) }

func encodeVector(dst, text []byte) (_ []byte, ok bool) { return encodePortable(dst, text) }

func decodeVector(dst, b []byte, standIn rune) (_ []byte, exact bool) {
	return decodePortable(dst, b, standIn)
}
