package replication

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// An id is an epoch, a flag for those that a mirror made, and 47 more bits: the
// authority's count, or else the serial of the mirror's stream and its own count.
const (
	epochShift = 48
	mirrorFlag = 1 << 47
	countBits  = 22

	MaxAuthorityIDs = mirrorFlag - 1
	MaxMirrorIDs    = 1<<countBits - 1
	MaxSerial       = 1<<(47-countBits) - 1
)

// A Stream is the updates that one authority sends to one viewer, from its joining.
type Stream struct {
	Epoch  uint64 // of the authority
	Serial uint64 // 1 for the first viewer to join it; 0 stands for the authority itself
}

// Before reports whether s began before other.
func (s Stream) Before(other Stream) bool {
	return s.Epoch < other.Epoch || s.Epoch == other.Epoch && s.Serial < other.Serial
}

// ID returns the nth id, from 1, of those that are made at the far end of s.
func (s Stream) ID(n uint64) int64 {
	if s.Serial != 0 {
		n |= mirrorFlag | s.Serial<<countBits
	}
	return int64(s.Epoch<<epochShift | n)
}

// SplitID is the inverse of Stream.ID.
func SplitID(id int64) (s Stream, n uint64) {
	s.Epoch, n = uint64(id)>>epochShift, uint64(id)&MaxAuthorityIDs
	if id&mirrorFlag != 0 {
		s.Serial, n = n>>countBits, n&MaxMirrorIDs
	}
	return s, n
}

func (s Stream) compose(c *packed.Composer) { c.Small(s.Epoch).Small(s.Serial) }

func parseStream(p *packed.Parser) Stream {
	return Stream{small(p, MaxEpoch, "epochs"), small(p, MaxSerial, "viewers")}
}

func composeID(c *packed.Composer, id int64) {
	s, n := SplitID(id)
	s.compose(c)
	c.Uvarint(n)
}

func parseID(p *packed.Parser) int64 {
	s, n := parseStream(p), count(p)
	if n == 0 || n > MaxAuthorityIDs || s.Serial != 0 && n > MaxMirrorIDs {
		p.Fail(dusk.ErrRange, "no entity has such an id")
	}
	return s.ID(n)
}

// A Seed is a shared random seed, and the tick from which it holds.
type Seed struct{ From, Value uint64 }

func composeSeeds(c *packed.Composer, seeds []Seed) {
	c.Small(uint64(len(seeds)))
	for _, s := range seeds {
		c.Uvarint(s.From).Uint64(s.Value)
	}
}

func parseSeeds(p *packed.Parser) (seeds []Seed) {
	for i := range small(p, MaxSeeds, "seeds") {
		s := Seed{From: count(p)}
		if p.Uint64(&s.Value); i > 0 && s.From <= seeds[i-1].From {
			p.Fail(dusk.ErrSyntax, "the seeds are out of order")
		}
		seeds = append(seeds, s)
	}
	return seeds
}

// A Patch is values for some fields of a kind.
type Patch struct {
	Kind   *Kind
	Mask   Mask
	Values []Value // one for each bit of Mask, lowest first
}

// NewPatch returns the fields of s that are in mask.
func NewPatch(k *Kind, s State, mask Mask) Patch {
	p := Patch{Kind: k, Mask: mask}
	for i := range Fields(mask) {
		p.Values = append(p.Values, s[i])
	}
	return p
}

// Fields yields the index of each field in m.
func Fields(m Mask) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0 && yield(bits.TrailingZeros64(rest)); rest &= rest - 1 {
		}
	}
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

// Over returns a copy of s that has p's values.
func (p Patch) Over(s State) State {
	s = append(State(nil), s...)
	for i, v := range p.All() {
		s[i] = v
	}
	return s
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
	if patch.Kind = l.parseKind(p); patch.Kind != nil {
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
	number := uint8(small(p, 255, "kinds"))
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
	if c.Small(uint64(n)); n > 0 {
		c.Bits(m&^(1<<(n-1)), n-1)
	}
}

func parseMask(p *packed.Parser, k *Kind) (m Mask) {
	n := int(small(p, uint64(len(k.Fields)), "fields"))
	if n == 0 {
		return 0
	}
	p.Bits(&m, n-1)
	return m | 1<<(n-1)
}

// small reads a Small of up to most, or fails and returns 0.
func small(p *packed.Parser, most uint64, unit string) (n uint64) {
	if p.Small(&n); n > most {
		p.Fail(dusk.ErrRange, "too many "+unit)
		return 0
	}
	return n
}

// count reads a Uvarint that only ever rises, and is too far from the top to wrap.
func count(p *packed.Parser) (n uint64) {
	if p.Uvarint(&n); n > maxCount {
		p.Fail(dusk.ErrRange, "a count is 2^53 or more")
		return 0
	}
	return n
}

func flag(p *packed.Parser) (set bool) {
	p.Bool(&set)
	return set
}
