package packed

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

const (
	minSymbols = 2 // so that every symbol takes a bit, and a loop over them ends
	maxSymbols = 4096

	lengthBits = 5
	maxLength  = 1<<lengthBits - 1

	noCode = "there is no Huffman code"
)

// A Huffman is a canonical Huffman code for the symbols from 0 up to some number:
// message names, say, or a game's commands. A symbol that was never seen takes an
// escape code and then its number. Make one for each direction, since clients and
// servers say different things.
//
// It is safe to share between goroutines. The zero Huffman has no symbols.
type Huffman struct {
	// codes has one for each symbol, of length 0 if it was never seen, and last the escape's.
	codes []code
	// sorted has the symbols that have a code, and the escape, in the order of their codes.
	sorted []uint16
	// groups has one for each length in use, shortest first.
	groups []codeGroup
}

type code struct {
	bits   uint32
	length uint8
}

// A codeGroup is the codes of one length, which are consecutive numbers.
type codeGroup struct {
	end    uint32 // the code after its last, padded to maxLength bits
	offset int32  // from a code to its place in sorted
	length uint8
}

// NewHuffman returns the shortest code for symbols that occur with these counts,
// where counts[s] belongs to symbol s. There are from 2 to 4,096 symbols: 256 for
// message names. The same counts give the same code everywhere.
func NewHuffman(counts []uint64) (*Huffman, error) {
	if len(counts) < minSymbols || len(counts) > maxSymbols {
		return nil, newError(dusk.ErrCount, fmt.Sprintf("a Huffman code has from %d to %d symbols", minSymbols, maxSymbols))
	}
	var leaves []int
	for symbol, count := range counts {
		if count > 0 {
			leaves = append(leaves, symbol)
		}
	}
	weights := append(slices.Clone(counts), 0)
	if escape := len(counts); len(leaves) < len(counts) {
		leaves = append(leaves, escape)
	}
	slices.SortStableFunc(leaves, func(a, b int) int { return cmp.Compare(weights[a], weights[b]) })

	// Scaling down keeps the sums within 64 bits, and then flattens a tree that is too deep.
	spare := bits.Len(maxSymbols)
	for shift := max(0, bits.Len64(slices.Max(counts))+spare-64); ; shift++ {
		scaled := make([]uint64, len(leaves))
		for i, symbol := range leaves {
			scaled[i] = max(weights[symbol]>>shift, min(weights[symbol], 1))
		}
		if depths := leafDepths(scaled); slices.Max(depths) <= maxLength {
			codes := make([]code, len(weights))
			for i, symbol := range leaves {
				codes[symbol].length = uint8(depths[i])
			}
			return canonical(codes), nil
		}
	}
}

// leafDepths returns each leaf's depth in the Huffman tree of ascending weights.
// Inner nodes are made in ascending order too, so two queues do for a heap.
func leafDepths(weights []uint64) []int {
	leaves := len(weights)
	parents := make([]int, 2*leaves-1)
	leaf, inner := 0, leaves
	for len(weights) < len(parents) {
		var sum uint64
		for range 2 {
			lightest := &inner
			if leaf < leaves && (inner == len(weights) || weights[leaf] <= weights[inner]) {
				lightest = &leaf
			}
			sum += weights[*lightest]
			parents[*lightest] = len(weights)
			*lightest++
		}
		weights = append(weights, sum)
	}
	depths := make([]int, len(parents))
	for node := len(parents) - 2; node >= 0; node-- {
		depths[node] = depths[parents[node]] + 1
	}
	return depths[:leaves]
}

// canonical numbers codes whose lengths leave no row of bits unused: shorter ones
// first, and those of one length in the order of their symbols.
func canonical(codes []code) *Huffman {
	h := &Huffman{codes: codes}
	for symbol, c := range codes {
		if c.length > 0 {
			h.sorted = append(h.sorted, uint16(symbol))
		}
	}
	if h.sorted == nil { // nothing was seen, so the escape needs no bits
		h.sorted = []uint16{uint16(h.escape())}
	}
	slices.SortStableFunc(h.sorted, func(a, b uint16) int { return cmp.Compare(codes[a].length, codes[b].length) })

	var next uint32 // padded to maxLength bits
	for i, symbol := range h.sorted {
		c := &codes[symbol]
		c.bits = next >> (maxLength - c.length)
		next += 1 << (maxLength - c.length)
		if i+1 == len(h.sorted) || codes[h.sorted[i+1]].length != c.length {
			h.groups = append(h.groups, codeGroup{next, int32(i) - int32(c.bits), c.length})
		}
	}
	return h
}

// escape returns the escape's place in h.codes, which is also the number of symbols.
func (h *Huffman) escape() int { return len(h.codes) - 1 }

func (h *Huffman) empty() bool { return h == nil || h.codes == nil }

// Bits returns how many bits a symbol takes, or 0 if it is not one of h's.
func (h *Huffman) Bits(symbol int) int {
	var c Composer
	return int(c.Symbol(symbol, h).Len())
}

// Symbol writes the code of a symbol. One that is not h's is ErrRange.
func (c *Composer) Symbol(symbol int, h *Huffman) *Composer {
	switch {
	case h.empty():
		return c.Fail(dusk.ErrMissing, noCode)
	case symbol < 0 || symbol >= h.escape():
		return c.Fail(dusk.ErrRange, "the Huffman code has no such symbol")
	}
	if own := h.codes[symbol]; own.length > 0 {
		return c.put(uint64(own.bits), uint(own.length))
	}
	escape := h.codes[h.escape()]
	return c.put(uint64(escape.bits), uint(escape.length)).index(symbol, h.escape())
}

// Symbol reads a symbol. One that is escaped although it has a code is ErrSyntax.
func (p *Parser) Symbol(symbol *int, h *Huffman) *Parser {
	if h.empty() {
		return p.Fail(dusk.ErrMissing, noCode)
	}
	start := p.pos
	ahead := uint32(p.peek() >> (64 - maxLength))
	groups := h.groups
	for ahead >= groups[0].end { // the last group ends above every value
		groups = groups[1:]
	}
	g := groups[0]
	if int64(g.length) > p.Len() || p.err != nil {
		return p.cutShort(start)
	}
	p.pos += int64(g.length)
	found := int(h.sorted[int32(ahead>>(maxLength-g.length))+g.offset])
	if found == h.escape() {
		var ok bool
		if found, ok = p.index(h.escape()); !ok || h.codes[found].length > 0 {
			return p.failAt(start, dusk.ErrSyntax, "the symbol is escaped, but has a code")
		}
	}
	*symbol = found
	return p
}

// Huffman writes h itself, in about a byte for each symbol that was seen.
func (c *Composer) Huffman(h *Huffman) *Composer {
	if h.empty() {
		return c.Fail(dusk.ErrMissing, noCode)
	}
	seen := len(h.sorted)
	if slices.Contains(h.sorted, uint16(h.escape())) {
		seen--
	}
	c.index(h.escape()-1, maxSymbols).index(seen, h.escape()+1)
	next := 0
	for symbol, own := range h.codes[:h.escape()] {
		if own.length > 0 {
			c.Small(uint64(symbol-next)).put(uint64(own.length), lengthBits)
			next = symbol + 1
		}
	}
	return c
}

// Huffman reads a code into h, which no other goroutine may be using. It allocates
// up to 10 bytes a symbol. Lengths that are not a whole code's are ErrSyntax.
func (p *Parser) Huffman(h *Huffman) *Parser {
	start := p.pos
	last, _ := p.index(maxSymbols)
	symbols := last + 1
	if symbols < minSymbols {
		return p.failAt(start, dusk.ErrCount, "a Huffman code has at least 2 symbols")
	}
	seen, ok := p.index(symbols + 1)
	if !ok {
		return p
	}
	codes := make([]code, symbols+1)
	next := 0
	unused := int64(1) << maxLength // in codes of the greatest length
	for range seen {
		at := p.pos
		var gap, length uint64
		if p.Small(&gap).Bits(&length, lengthBits).err != nil || gap >= uint64(symbols-next) || length == 0 {
			return p.failAt(at, dusk.ErrRange, "the Huffman code can't have this symbol or length")
		}
		next += int(gap) + 1
		codes[next-1].length = uint8(length)
		unused -= 1 << (maxLength - length)
	}
	switch {
	case seen == symbols && unused == 0:
	case seen < symbols && unused > 0 && unused&(unused-1) == 0: // room for just the escape
		codes[symbols].length = uint8(maxLength - bits.TrailingZeros64(uint64(unused)))
	default:
		return p.failAt(start, dusk.ErrSyntax, "the lengths are not those of a Huffman code")
	}
	*h = *canonical(codes)
	return p
}
