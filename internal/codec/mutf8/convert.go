package mutf8

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// Encode appends UTF-8 text in modified UTF-8. It reports false if the text is
// not valid UTF-8.
func Encode(dst, text []byte) (_ []byte, ok bool) {
	if hasVector {
		return encodeVector(dst, text)
	}
	return encodePortable(dst, text)
}

// Decode appends valid modified UTF-8 as UTF-8. It writes standIn for each lone
// surrogate, and reports whether there was none.
func Decode(dst, b []byte, standIn rune) (_ []byte, exact bool) {
	if hasVector {
		return decodeVector(dst, b, standIn)
	}
	return decodePortable(dst, b, standIn)
}

// String checks b and returns it as UTF-8, in memory of its own. It reports false
// if b is not modified UTF-8, or holds a lone surrogate.
func String(b []byte) (_ string, ok bool) {
	switch classify(b) {
	case plain:
		return string(b), true
	case modified:
		if text, exact := Decode(make([]byte, 0, len(b)), b, utf8.RuneError); exact {
			return view.String(text), true
		}
	}
	return "", false
}

// encodePortable is the portable twin of encodeVector.
func encodePortable(dst, text []byte) (_ []byte, ok bool) {
	for {
		n := plainPrefix(text)
		dst, text = append(dst, text[:n]...), text[n:]
		if len(text) == 0 {
			return dst, true
		}
		if text[0] == 0 {
			dst, text = append(dst, 0xC0, 0x80), text[1:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError {
			return dst, false
		}
		dst, text = AppendRune(dst, r), text[size:]
	}
}

// decodePortable is the portable twin of decodeVector.
func decodePortable(dst, b []byte, standIn rune) (_ []byte, exact bool) {
	exact = true
	for {
		n := plainPrefix(b)
		dst, b = append(dst, b[:n]...), b[n:]
		if len(b) == 0 {
			return dst, exact
		}
		r, size := Next(b)
		if utf16.IsSurrogate(r) {
			r, exact = standIn, false
		}
		dst, b = utf8.AppendRune(dst, r), b[size:]
	}
}
