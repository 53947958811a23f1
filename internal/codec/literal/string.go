// Package literal writes and reads strings and numbers as the JSON and text forms
// both have them.
package literal

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
)

const (
	// Each of shortEscaped is written as a backslash and its letter.
	shortEscaped = "\"\\\n\t\r\b\f/"
	shortLetters = `"\ntrbf/`
)

// Disruptive reports whether r, shown raw, could move a terminal's cursor, start
// a line or reorder the text around it.
func Disruptive(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// AppendQuoted appends valid modified UTF-8 as a JSON string. Lone surrogates
// and [Disruptive] characters are escaped.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		n := plainPrefix(text)
		dst = append(dst, text[:n]...)
		text = text[n:]
		if len(text) == 0 {
			return append(dst, '"')
		}
		if text[0] == '"' || text[0] == '\\' {
			dst = append(dst, '\\', text[0])
			text = text[1:]
			continue
		}
		r, size := mutf8.Next(text)
		text = text[size:]
		if r < utf8.RuneSelf || Disruptive(r) || utf16.IsSurrogate(r) {
			dst = AppendEscape(dst, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// plainPrefix returns how many bytes at the start of text stand for themselves:
// printable ASCII, other than a quote or a backslash.
func plainPrefix(text []byte) int {
	const ones = 0x0101010101010101
	n := 0
	for ; n+8 <= len(text); n += 8 {
		// Each test sets the top bit of the bytes that it finds. A carry or borrow
		// can spoil only the bytes after one that is found.
		word := binary.LittleEndian.Uint64(text[n:])
		control := word - ' '*ones
		beyondTilde := word | (word + ones)
		quote := (word ^ '"'*ones) - ones
		backslash := (word ^ '\\'*ones) - ones
		if found := (control | beyondTilde | quote | backslash) & (0x80 * ones); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(text) && ' ' <= text[n] && text[n] <= '~' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

// AppendEscape appends the JSON escape for r, which is below U+10000.
func AppendEscape(dst []byte, r rune) []byte {
	if i := strings.IndexRune(shortEscaped, r); i >= 0 {
		return append(dst, '\\', shortLetters[i])
	}
	const digits = "0123456789abcdef"
	return append(dst, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
}

// Unquote appends, in modified UTF-8, the text between a JSON string's quotes.
// With an error it returns the offset of the fault in content.
func Unquote(dst, content []byte) (_ []byte, at int, err error) {
	for at < len(content) {
		r := rune(content[at])
		size := 1
		switch {
		case r == '\\':
			r, size = unescape(content[at+1:])
			if size == 0 {
				return dst, at, errors.New(`bad escape in a string; use \" \\ \n \t \r \b \f or \u and four hex digits`)
			}
			size++
		case r < ' ':
			return dst, at, errors.New("a control character in a string must be escaped")
		case r >= utf8.RuneSelf:
			r, size = utf8.DecodeRune(content[at:])
			if size == 1 {
				return dst, at, errors.New("the text is not UTF-8")
			}
		}
		dst = mutf8.AppendRune(dst, r)
		at += size
	}
	return dst, 0, nil
}

// unescape reads what follows a backslash. Its size is 0 if that is no escape.
func unescape(b []byte) (r rune, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	if i := strings.IndexByte(shortLetters, b[0]); i >= 0 {
		return rune(shortEscaped[i]), 1
	}
	if b[0] == 'u' && len(b) >= 5 {
		if code, err := strconv.ParseUint(string(b[1:5]), 16, 16); err == nil {
			return rune(code), 5
		}
	}
	return 0, 0
}

// AppendInert appends text so that it can't act on a terminal or start a line.
func AppendInert(dst []byte, text string) []byte {
	for _, r := range text {
		if Disruptive(r) {
			dst = AppendEscape(dst, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}
