package packed

import (
	"fmt"

	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// A Tail is the bits after the last field that a reader knows. It is immutable,
// equal bits compare equal with ==, and the zero Tail has none.
type Tail struct {
	words string // whole groups of 64 bits
	last  uint64 // the n bits after those
	n     uint8
}

// Len returns the number of bits.
func (t Tail) Len() int64 { return 8*int64(len(t.words)) + int64(t.n) }

// Format prints only how many bits there are, since they may be secret.
func (t Tail) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "(%d bits)", t.Len()) }

// Rest reads all the bits that are left, and returns a copy, which allocates only
// from 64 bits up. After an error there are none.
func (p *Parser) Rest() (t Tail) {
	if p.AtEnd() {
		return t
	}
	t.words = p.text(int(p.Len()/64*8), "")
	t.n = uint8(p.Len())
	t.last, _ = p.take(uint(t.n))
	return t
}

// Tail writes the bits of t. Written after the fields that were read before it,
// it makes the same payload again.
func (c *Composer) Tail(t Tail) *Composer {
	if t.Len() == 0 {
		return c
	}
	return c.Raw(view.Bytes(t.words)).put(t.last, uint(t.n))
}
