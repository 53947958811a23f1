package packed

import (
	"math"

	"golang.org/x/exp/constraints"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
)

const (
	badWidth = "a width is from 0 to 64 bits"
	tooWide  = "the number doesn't fit in its bits"
)

// Bool writes one bit.
func (c *Composer) Bool(v bool) *Composer { return c.put(wire.Bit(v), 1) }

// Bool reads one bit.
func (p *Parser) Bool(v *bool) *Parser {
	if bit, ok := p.take(1); ok {
		*v = bit == 1
	}
	return p
}

// Bits writes v in n bits, from 0 to 64. If it doesn't fit, that is ErrRange.
func (c *Composer) Bits(v uint64, n int) *Composer {
	switch {
	case uint(n) > 64:
		return c.Fail(dusk.ErrCount, badWidth)
	case v>>n != 0:
		return c.Fail(dusk.ErrRange, tooWide)
	}
	return c.put(v, uint(n))
}

// Bits reads an unsigned integer of n bits, from 0 to 64.
func (p *Parser) Bits(v *uint64, n int) *Parser {
	if uint(n) > 64 {
		return p.Fail(dusk.ErrCount, badWidth)
	}
	return fixed(p, v, uint(n))
}

// SignedBits is [Composer.Bits] in two's complement.
func (c *Composer) SignedBits(v int64, n int) *Composer {
	if uint(n) > 64 {
		return c.Fail(dusk.ErrCount, badWidth)
	}
	spare := uint(64 - n)
	if v<<spare>>spare != v {
		return c.Fail(dusk.ErrRange, tooWide)
	}
	return c.put(uint64(v)<<spare>>spare, uint(n))
}

// SignedBits is [Parser.Bits] in two's complement.
func (p *Parser) SignedBits(v *int64, n int) *Parser {
	var u uint64
	if p.Bits(&u, n).err == nil {
		*v = int64(u) << (64 - n) >> (64 - n)
	}
	return p
}

func fixed[T constraints.Integer](p *Parser, v *T, n uint) *Parser {
	if u, ok := p.take(n); ok {
		*v = T(u)
	}
	return p
}

// Uint8 writes 8 bits.
func (c *Composer) Uint8(v uint8) *Composer { return c.put(uint64(v), 8) }

// Uint8 reads 8 bits.
func (p *Parser) Uint8(v *uint8) *Parser { return fixed(p, v, 8) }

// Int8 writes 8 bits, in two's complement.
func (c *Composer) Int8(v int8) *Composer { return c.put(uint64(uint8(v)), 8) }

// Int8 reads 8 bits, in two's complement.
func (p *Parser) Int8(v *int8) *Parser { return fixed(p, v, 8) }

// Uint16 writes 16 bits.
func (c *Composer) Uint16(v uint16) *Composer { return c.put(uint64(v), 16) }

// Uint16 reads 16 bits.
func (p *Parser) Uint16(v *uint16) *Parser { return fixed(p, v, 16) }

// Int16 writes 16 bits, in two's complement.
func (c *Composer) Int16(v int16) *Composer { return c.put(uint64(uint16(v)), 16) }

// Int16 reads 16 bits, in two's complement.
func (p *Parser) Int16(v *int16) *Parser { return fixed(p, v, 16) }

// Uint32 writes 32 bits.
func (c *Composer) Uint32(v uint32) *Composer { return c.put(uint64(v), 32) }

// Uint32 reads 32 bits.
func (p *Parser) Uint32(v *uint32) *Parser { return fixed(p, v, 32) }

// Int32 writes 32 bits, in two's complement.
func (c *Composer) Int32(v int32) *Composer { return c.put(uint64(uint32(v)), 32) }

// Int32 reads 32 bits, in two's complement.
func (p *Parser) Int32(v *int32) *Parser { return fixed(p, v, 32) }

// Uint64 writes 64 bits.
func (c *Composer) Uint64(v uint64) *Composer { return c.put(v, 64) }

// Uint64 reads 64 bits.
func (p *Parser) Uint64(v *uint64) *Parser { return fixed(p, v, 64) }

// Int64 writes 64 bits, in two's complement.
func (c *Composer) Int64(v int64) *Composer { return c.put(uint64(v), 64) }

// Int64 reads 64 bits, in two's complement.
func (p *Parser) Int64(v *int64) *Parser { return fixed(p, v, 64) }

// Float32 writes the 32 bits of v, whatever they are.
func (c *Composer) Float32(v float32) *Composer { return c.Uint32(math.Float32bits(v)) }

// Float32 reads a float, bit for bit.
func (p *Parser) Float32(v *float32) *Parser {
	if u, ok := p.take(32); ok {
		*v = math.Float32frombits(uint32(u))
	}
	return p
}

// Float64 writes the 64 bits of v, whatever they are.
func (c *Composer) Float64(v float64) *Composer { return c.Uint64(math.Float64bits(v)) }

// Float64 reads a float, bit for bit.
func (p *Parser) Float64(v *float64) *Parser {
	if u, ok := p.take(64); ok {
		*v = math.Float64frombits(u)
	}
	return p
}
