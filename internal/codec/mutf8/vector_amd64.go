//go:build !purego

package mutf8

import "golang.org/x/sys/cpu"

var hasVector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// maskedWindow is the longest text that the assembly reads with an AVX-512 masked
// load. It is 0 on a processor that has none.
var maskedWindow = func() int {
	if hasVector && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL {
		return Window
	}
	return 0
}()

// Plain reports whether b is valid, and the same, in UTF-8 and modified UTF-8.
//
//go:noescape
func Plain(b []byte) bool

// CopyPlain copies s to an offset of dst, and reports whether it is [Plain]. It
// writes no other byte. If s doesn't fit, it writes nothing and reports false.
//
//go:noescape
func CopyPlain(dst []byte, at int, s string) bool

// classifyVector is classifyPortable for at least vectorMin bytes, in AVX2.
//
//go:noescape
func classifyVector(b []byte) class

// Text is converted in pieces of at most a window, cut between characters. The
// assembly converts a piece that is plain but for characters above U+FFFF. It
// declines anything rarer: a NUL, a lone surrogate, bad text, or a piece that ends
// near the end of a page. The portable twin then takes that piece alone.

// A scratch holds a converted piece, which grows by at most a half, and the
// window that the assembly may write after it.
type scratch [Window + Window/2 + Window]byte

// encodePiece and decodePiece convert 1 to Window bytes. They return the size of
// the result, or 0 to decline.
//
//go:noescape
func encodePiece(out *scratch, piece []byte) int

//go:noescape
func decodePiece(out *scratch, piece []byte) int

func encodeVector(dst, text []byte) (_ []byte, ok bool) {
	var out scratch
	for len(text) > 0 {
		piece := text[:pieceSize(text)]
		text = text[len(piece):]
		if size := encodePiece(&out, piece); size > 0 {
			dst = append(dst, out[:size]...)
			continue
		}
		dst, ok = encodePortable(dst, piece)
		if !ok {
			return dst, false
		}
	}
	return dst, true
}

func decodeVector(dst, b []byte, standIn rune) (_ []byte, exact bool) {
	var out scratch
	exact = true
	for len(b) > 0 {
		piece := b[:pieceSize(b)]
		b = b[len(piece):]
		if size := decodePiece(&out, piece); size > 0 {
			dst = append(dst, out[:size]...)
			continue
		}
		var pieceExact bool
		dst, pieceExact = decodePortable(dst, piece, standIn)
		exact = exact && pieceExact
	}
	return dst, exact
}

// pieceSize returns how much of text to convert next: at most a window, and if
// the text is valid, not part of a character or of a surrogate pair.
func pieceSize(text []byte) int {
	if len(text) <= Window {
		return len(text)
	}
	size := Window
	for size > Window-3 && continues(text[size]) {
		size--
	}
	if text[size-3] == 0xED && text[size-2]&0xF0 == 0xA0 { // a high surrogate
		size -= 3
	}
	return size
}
