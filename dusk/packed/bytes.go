package packed

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

const notUTF8 = "the text is not UTF-8"

// Bytes writes the length of b as a varint, and then b.
func (c *Composer) Bytes(b []byte) *Composer { return c.Uvarint(uint64(len(b))).Raw(b) }

// Bytes reads a length and that many bytes. It overwrites *b's memory if that
// has room, and allocates otherwise.
func (p *Parser) Bytes(b *[]byte) *Parser {
	if n, ok := p.length(); ok {
		*b = slices.Grow((*b)[:0], n)[:n]
		p.Raw(*b)
	}
	return p
}

// Raw writes b with no length, for a size that both ends know, such as a UUID's.
func (c *Composer) Raw(b []byte) *Composer {
	for ; len(b) >= 8; b = b[8:] {
		c.put(binary.BigEndian.Uint64(b), 64)
	}
	var last uint64
	for _, x := range b {
		last = last<<8 | uint64(x)
	}
	return c.put(last, 8*uint(len(b)))
}

// Raw fills b.
func (p *Parser) Raw(b []byte) *Parser {
	if int64(len(b)) > p.Len()/8 {
		return p.cutShort(p.pos)
	}
	if p.pos&7 == 0 {
		p.pos += 8 * int64(copy(b, p.payload[p.pos>>3:]))
		return p
	}
	for ; len(b) >= 8; b = b[8:] {
		binary.BigEndian.PutUint64(b, p.peek())
		p.pos += 64
	}
	last := p.peek()
	for i := range b {
		b[i] = byte(last >> (56 - 8*i))
	}
	p.pos += 8 * int64(len(b))
	return p
}

// String writes s as [Composer.Bytes] does. It must be UTF-8 (ErrString), and is
// written as that, not in the modified UTF-8 of a tagged string.
func (c *Composer) String(s string) *Composer {
	if !utf8.ValidString(s) {
		return c.Fail(dusk.ErrString, notUTF8)
	}
	return c.Bytes(view.Bytes(s))
}

// String reads text. It allocates the string, unless *s is that text already.
// [Parser.StringBytes] never needs to.
func (p *Parser) String(s *string) *Parser {
	if n, ok := p.textLength(); ok {
		*s = p.text(n, *s)
	}
	return p
}

// StringBytes reads what [Composer.String] wrote, into memory as [Parser.Bytes]
// does.
func (p *Parser) StringBytes(b *[]byte) *Parser {
	if n, ok := p.textLength(); ok {
		*b = slices.Grow((*b)[:0], n)[:n]
		p.Raw(*b)
	}
	return p
}

// length reads a count of bytes, and checks that they are there.
func (p *Parser) length() (n int, ok bool) {
	start := p.pos
	var claimed uint64
	p.Uvarint(&claimed)
	if claimed > uint64(p.Len()/8) {
		p.cutShort(start)
	}
	return int(claimed), p.err == nil
}

// textLength is length for bytes that must be UTF-8. It checks them a piece at a
// time, so that bad text neither allocates nor reaches the caller's memory.
func (p *Parser) textLength() (n int, ok bool) {
	start := p.pos
	if n, ok = p.length(); !ok {
		return 0, false
	}
	var room [128]byte
	for ahead, left := *p, n; left > 0; {
		piece := room[:min(left, len(room))]
		ahead.Raw(piece)
		if len(piece) < left { // leave the last character, which may be cut, to the next piece
			cut := len(piece) - 1
			for cut > len(piece)-utf8.UTFMax && !utf8.RuneStart(piece[cut]) {
				cut--
			}
			ahead.pos -= 8 * int64(len(piece)-cut)
			piece = piece[:cut]
		}
		if !utf8.Valid(piece) {
			p.failAt(start, dusk.ErrString, notUTF8)
			return 0, false
		}
		left -= len(piece)
	}
	return n, true
}

// text reads n bytes that are there, and returns likely itself if they equal it.
func (p *Parser) text(n int, likely string) string {
	if n == len(likely) && p.skip(likely) {
		return likely
	}
	b := make([]byte, n)
	p.Raw(b)
	return view.String(b)
}

// skip passes over s if it comes next. At least len(s) bytes are left.
func (p *Parser) skip(s string) bool {
	var room [128]byte
	for start := p.pos; s != ""; {
		piece := room[:min(len(s), len(room))]
		p.Raw(piece)
		if string(piece) != s[:len(piece)] {
			p.pos = start
			return false
		}
		s = s[len(piece):]
	}
	return true
}
