package replication

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A Patch is values for some fields of a kind.
type Patch struct {
	Kind   *Kind
	Mask   Mask
	Values []Value // one for each bit of Mask, lowest first
}

// NewPatch returns the fields of s that differ from those of base.
func NewPatch(k *Kind, base, s State) Patch {
	p := Patch{Kind: k, Mask: k.Differing(base, s)}
	for i := range Fields(p.Mask) {
		p.Values = append(p.Values, k.Get(s, i))
	}
	return p
}

// All yields the index and the value of each field of p.
func (p Patch) All() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		rest := p.Mask
		for _, v := range p.Values {
			if !yield(bits.TrailingZeros64(rest), v) {
				return
			}
			rest &= rest - 1
		}
	}
}

// Over returns s with p's values.
func (p Patch) Over(s State) State {
	return p.Kind.Build(func(i int) Value {
		if p.Mask>>i&1 == 0 {
			return p.Kind.Get(s, i)
		}
		v := p.Values[0]
		p.Values = p.Values[1:]
		return v
	})
}

// compose writes p with its kind and mask, and with no table or differences.
func (p Patch) compose(c *packed.Composer) {
	c.Small(uint64(p.Kind.Decl.Number))
	composeMask(c, p.Mask)
	for i, v := range p.All() {
		p.Kind.Fields[i].compose(c, v, nil)
	}
}

func (l *Layout) parsePatch(p *packed.Parser) (patch Patch) {
	patch.Kind = l.parseKind(p)
	if patch.Kind != nil {
		patch.Mask = parseMask(p, patch.Kind)
		patch.parseValues(p, nil, false)
	}
	return patch
}

func (p *Patch) parseValues(parser *packed.Parser, learned TextReader, differences bool) {
	p.Values = make([]Value, 0, bits.OnesCount64(p.Mask))
	for i := range Fields(p.Mask) {
		if f := &p.Kind.Fields[i]; differences && f.Relative {
			p.Values = append(p.Values, parseDifference(parser))
		} else {
			p.Values = append(p.Values, f.parse(parser, learned))
		}
	}
}

// parseKind returns nil after an error.
func (l *Layout) parseKind(p *packed.Parser) *Kind {
	number := uint8(parseSmall(p, 255, "kinds"))
	if l.Kind(number) == nil {
		p.Fail(dusk.ErrUnknownType, fmt.Sprintf("the schema has no kind %d", number))
	}
	if p.Err() != nil {
		return nil
	}
	return l.Kind(number)
}

// composeMask writes m's length and the bits below its highest, so that fields
// added to a kind don't change the encoding of the others.
func composeMask(c *packed.Composer, m Mask) {
	n := bits.Len64(m)
	c.Small(uint64(n))
	if n > 0 {
		c.Bits(m&^(1<<(n-1)), n-1)
	}
}

func parseMask(p *packed.Parser, k *Kind) (m Mask) {
	n := int(parseSmall(p, uint64(len(k.Fields)), "fields"))
	if n == 0 {
		return 0
	}
	p.Bits(&m, n-1)
	return m | 1<<(n-1)
}
