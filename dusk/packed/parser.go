package packed

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A Parser is a cursor that reads a payload and never changes it. Each method
// reads what the [Composer] method of its name wrote, into the variable that it
// is given. A method that fails leaves that variable as it was.
//
// The zero Parser is at the end of nothing. Methods chain, and the first error
// sticks until Reset. A Parser is for one goroutine at a time, and a copy of one
// is a second cursor at the same place.
type Parser struct {
	payload []byte
	pos     int64 // the next bit
	end     int64 // the end mark; pos after an error
	err     error
	name    dusk.Name // for errors, if named
	named   bool
}

// Reset starts reading a payload, and checks its end mark. p borrows the bytes,
// which must not change while it reads; nothing that it returns refers to them.
func (p *Parser) Reset(payload []byte) *Parser {
	*p = Parser{payload: payload}
	return p.findEnd()
}

// ResetMessage starts reading the payload of m, without a copy. It fails with m's
// own error if m is invalid, and with ErrType if m is not of custom type t.
func (p *Parser) ResetMessage(m dusk.Message, t dusk.Type) *Parser {
	*p = Parser{name: m.Name(), named: true, err: m.Err()}
	if p.err != nil {
		return p
	}
	if m.Type() != t || !t.IsCustom() {
		detail := fmt.Sprintf("want a payload of %v, have %v", t, m.Type())
		p.err = wire.In(p.name, newError(dusk.ErrType, detail))
		return p
	}
	body := scan.BodyOf(view.Bytes(m.Wire()))
	p.payload = body.Counted()
	return p.findEnd()
}

func (p *Parser) findEnd() *Parser {
	size := len(p.payload)
	if size == 0 || p.payload[size-1] == 0 {
		return p.failAt(8*int64(max(0, size-1)), dusk.ErrSyntax, "no end mark in the last byte")
	}
	p.end = 8*int64(size) - 1 - int64(bits.TrailingZeros8(p.payload[size-1]))
	return p
}

// AtEnd reports whether no bits are left, as when an older peer didn't write a
// trailing field. It is also true after an error, so that a loop ends.
func (p *Parser) AtEnd() bool { return p.pos == p.end }

// Len returns the number of bits left. Hold a count against it before making
// room for that many items.
func (p *Parser) Len() int64 { return p.end - p.pos }

// Err returns the first error. Bits that are left are none: they may be a newer
// peer's fields.
func (p *Parser) Err() error { return p.err }

// Close is [Parser.Err] for a type that will never grow: bits that are left are
// ErrTrailing.
func (p *Parser) Close() error {
	if !p.AtEnd() {
		p.Fail(dusk.ErrTrailing, "bits follow the last value")
	}
	return p.err
}

// Fail records an error of the caller's own at the current bit, unless there is
// one already. The cause is usually a sentinel, and the detail quotes no value.
func (p *Parser) Fail(cause error, detail string) *Parser { return p.failAt(p.pos, cause, detail) }

func (p *Parser) failAt(bit int64, cause error, detail string) *Parser {
	if p.err == nil {
		p.err = errorAtBit(bit, cause, detail)
		p.end = p.pos
		if p.named {
			p.err = wire.In(p.name, p.err)
		}
	}
	return p
}

// cutShort fails because the value that starts at this bit runs into the end mark.
func (p *Parser) cutShort(start int64) *Parser {
	return p.failAt(start, io.ErrUnexpectedEOF, "the payload ends before the value does")
}

// take reads n bits, from 0 to 64, that are a whole value.
func (p *Parser) take(n uint) (v uint64, ok bool) { return p.takePart(p.pos, n) }

// takePart reads n bits, from 0 to 64, of the value that began at start.
func (p *Parser) takePart(start int64, n uint) (v uint64, ok bool) {
	if int64(n) > p.Len() || p.err != nil {
		p.cutShort(start)
		return 0, false
	}
	v = p.peek() >> (64 - n)
	p.pos += int64(n)
	return v, true
}

// peek returns the next 64 bits, which may include the end mark and zeros after
// it. Every read goes through it.
func (p *Parser) peek() (w uint64) {
	b, skip := p.payload[p.pos>>3:], uint(p.pos&7)
	switch n := uint(len(b)); {
	case n > 8:
		return binary.BigEndian.Uint64(b)<<skip | uint64(b[8])>>(8-skip)
	case n >= 4: // two loads, which may overlap
		w = uint64(binary.BigEndian.Uint32(b))<<32 | uint64(binary.BigEndian.Uint32(b[n-4:]))<<((64-8*n)&63)
	case n > 0:
		w = uint64(b[0])<<56 | uint64(b[n/2])<<((56-8*(n/2))&63) | uint64(b[n-1])<<((64-8*n)&63)
	}
	return w << skip
}
