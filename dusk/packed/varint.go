package packed

import (
	"math/bits"

	"github.com/duskmsg/duskmsg/dusk"
)

const beyond64 = "the number needs more than 64 bits"

// Uvarint writes v as unsigned LEB128: 8 bits for every 7 that it needs.
func (c *Composer) Uvarint(v uint64) *Composer {
	for ; v >= 0x80; v >>= 7 {
		c.put(v&0x7F|0x80, 8)
	}
	return c.put(v, 8)
}

// Uvarint reads unsigned LEB128. Any form but the shortest is ErrSyntax.
func (p *Parser) Uvarint(v *uint64) *Parser {
	start := p.pos
	var sum uint64
	for shift := 0; ; shift += 7 {
		group, ok := p.takePart(start, 8)
		switch {
		case !ok:
			return p
		case shift == 63 && group > 1:
			return p.failAt(start, dusk.ErrRange, beyond64)
		case shift > 0 && group == 0:
			return p.failAt(start, dusk.ErrSyntax, "the varint is not in its shortest form")
		}
		sum |= group & 0x7F << shift
		if group < 0x80 {
			*v = sum
			return p
		}
	}
}

// Varint is [Composer.Uvarint] in zigzag order: 0, -1, 1, -2, and so on.
func (c *Composer) Varint(v int64) *Composer { return c.Uvarint(zigzag(v)) }

// Varint is [Parser.Uvarint] in zigzag order.
func (p *Parser) Varint(v *int64) *Parser {
	var u uint64
	if p.Uvarint(&u).err == nil {
		*v = unzigzag(u)
	}
	return p
}

// Small writes a number that has no range but is usually small, in the
// exponential Golomb code: 0 takes 1 bit, up to 2 take 3, up to 6 take 5, and up
// to 14 take 7. Any uint64 can be written.
func (c *Composer) Small(v uint64) *Composer {
	if v < 1<<32-1 {
		return c.put(v+1, uint(2*bits.Len64(v+1)-1))
	}
	n := uint(64)
	if v+1 != 0 {
		n = uint(bits.Len64(v+1) - 1)
	}
	return c.put(0, n).put(1, 1).put(v+1-1<<n, n)
}

// Small reads a number in the exponential Golomb code.
func (p *Parser) Small(v *uint64) *Parser {
	start := p.pos
	n := uint(bits.LeadingZeros64(p.peek()))
	if n < 32 {
		if code, ok := p.take(2*n + 1); ok {
			*v = code - 1
		}
		return p
	}
	p.takePart(start, n)
	one, _ := p.takePart(start, 1)
	if one == 0 {
		return p.failAt(start, dusk.ErrRange, beyond64)
	}
	low, ok := p.takePart(start, n)
	if n == 64 && low != 0 {
		return p.failAt(start, dusk.ErrRange, beyond64)
	}
	if ok {
		*v = 1<<n - 1 + low
	}
	return p
}

// SignedSmall is [Composer.Small] in zigzag order.
func (c *Composer) SignedSmall(v int64) *Composer { return c.Small(zigzag(v)) }

// SignedSmall is [Parser.Small] in zigzag order.
func (p *Parser) SignedSmall(v *int64) *Parser {
	var u uint64
	if p.Small(&u).err == nil {
		*v = unzigzag(u)
	}
	return p
}

func zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
