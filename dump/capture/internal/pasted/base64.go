package pasted

import (
	"encoding/base64"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Base64 returns the bytes that text spells in either alphabet, padded or not,
// and wrapped anywhere. Padded runs may follow each other.
func Base64(text io.Reader) io.Reader { return newReader(text, new(base64Decoder)) }

type base64Decoder struct {
	digits []byte // not decoded yet, in the standard alphabet
}

func (d *base64Decoder) decode(dst []byte, l *lines) (_ []byte, i int, err error) {
	for i < len(l.text) && (l.whole || utf8.FullRune(l.text[i:])) && err == nil {
		r, size := utf8.DecodeRune(l.text[i:])
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '+' || r == '/':
			d.digits = append(d.digits, byte(r))
		case r == '-':
			d.digits = append(d.digits, '+')
		case r == '_':
			d.digits = append(d.digits, '/')
		case strings.ContainsRune(`="'`, r):
			dst, err = d.endRun(dst, l, i)
		case !unicode.IsSpace(r):
			err = l.errorAt(i, "not a character of base64")
		}
		i += size
	}
	return d.take(dst, len(d.digits)&^3), i, err
}

func (d *base64Decoder) take(dst []byte, n int) []byte {
	dst, _ = base64.RawStdEncoding.AppendDecode(dst, d.digits[:n]) // the digits and their number are checked
	d.digits = append(d.digits[:0], d.digits[n:]...)
	return dst
}

func (d *base64Decoder) endRun(dst []byte, l *lines, at int) ([]byte, error) {
	if len(d.digits)%4 == 1 {
		return dst, l.errorAt(at, "the base64 has one character too many, or is cut short")
	}
	return d.take(dst, len(d.digits)), nil
}

func (d *base64Decoder) finish(dst []byte, l *lines) ([]byte, error) {
	return d.endRun(dst, l, len(l.text))
}
