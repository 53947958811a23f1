//go:build !amd64 || purego

package mutf8

const hasVector = false

// Plain reports whether b is valid, and the same, in UTF-8 and modified UTF-8.
func Plain(b []byte) bool { return plainPortable(b) }

// CopyPlain copies s to the start of dst, and reports whether it is [Plain]. If s
// doesn't fit, it writes nothing and reports false.
//
// It is quickest if dst has a whole [Window], all of which it may write. What it
// leaves after the text may be whatever follows s in memory, so that must be
// overwritten or never sent.
func CopyPlain(dst []byte, s string) bool { return copyPlainPortable(dst, s) }

func classifyVector(b []byte) class { return classifyPortable(b) }

func encodeVector(dst, text []byte) (_ []byte, ok bool) { return encodePortable(dst, text) }

func decodeVector(dst, b []byte, standIn rune) (_ []byte, exact bool) {
	return decodePortable(dst, b, standIn)
}
