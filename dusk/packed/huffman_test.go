package packed_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
)

// bitsPerSymbol returns the entropy of counts, and what h takes.
func bitsPerSymbol(counts []uint64, h *packed.Huffman) (entropy, coded float64) {
	var total float64
	for _, count := range counts {
		total += float64(count)
	}
	for symbol, count := range counts {
		if share := float64(count) / total; count > 0 {
			entropy -= share * math.Log2(share)
			coded += share * float64(h.Bits(symbol))
		}
	}
	return entropy, coded
}

// requireCarries sends h and then the symbols, and reads them with the code that arrived.
func requireCarries(t *testing.T, h *packed.Huffman, symbols []int) {
	c := new(C).Huffman(h)
	for _, symbol := range symbols {
		c.Symbol(symbol, h)
	}
	var arrived packed.Huffman
	var got []int
	p := new(P).Reset(must(c.AppendPayload(nil))).Huffman(&arrived)
	for symbol := 0; !p.AtEnd(); got = append(got, symbol) {
		p.Symbol(&symbol, &arrived)
	}
	require.NoError(t, p.Err())
	require.Equal(t, symbols, got)
	require.Equal(t, h, &arrived)
}

func TestHuffmanCarriesEverySymbolWithinABitOfEntropy(t *testing.T) {
	fibonacci := []uint64{0, 1, 1} // the deepest tree that there is
	for n := 3; n < 94; n++ {
		fibonacci = append(fibonacci, fibonacci[n-1]+fibonacci[n-2])
	}
	cases := [][]uint64{{0, 0}, {0, 7}, {1, 1}, make([]uint64, 4096), fibonacci, fibonacci[:32], fibonacci[:33],
		slices.Repeat([]uint64{math.MaxUint64}, 4096)}
	random := seeded()
	for range 300 {
		counts, scale := make([]uint64, 2+random.IntN(300)), 1+random.IntN(64)
		for i := range counts {
			counts[i] = random.Uint64() >> (64 - random.IntN(scale+1))
		}
		cases = append(cases, counts)
	}
	for _, counts := range cases {
		h := must(packed.NewHuffman(counts))
		requireCarries(t, h, random.Perm(len(counts)))
		entropy, coded := bitsPerSymbol(counts, h)
		require.LessOrEqual(t, coded, entropy+1)
		require.Zero(t, h.Bits(len(counts)))
	}
}

func TestHuffmanTableLayout(t *testing.T) {
	h := must(packed.NewHuffman([]uint64{2, 0, 9, 0, 4}))
	const row = "000000000100 011  1 00011  010 00001  010 00010"
	plain(func(c *C, h packed.Huffman) *C { return c.Huffman(&h) }, (*P).Huffman).is(t, *h, row)
}

func TestBadHuffmanTablesAreRefused(t *testing.T) {
	const threeSymbols = "000000000010"
	for row, cause := range map[string]error{
		"000000000000 0":                            dusk.ErrCount,
		threeSymbols + "01 00100 00001":             dusk.ErrRange,  // symbol 3
		threeSymbols + "01 1 00000":                 dusk.ErrRange,  // no length
		threeSymbols + "01 1 00010":                 dusk.ErrSyntax, // room for three escapes
		threeSymbols + "10 1 00001 1 00001":         dusk.ErrSyntax, // and for none
		threeSymbols + "11 1 00001 1 00001 1 00001": dusk.ErrSyntax, // too many codes
		threeSymbols + "11 1 00010 1 00010 1 00010": dusk.ErrSyntax, // an escape to nothing
	} {
		requireFault(t, parserOf(row).Huffman(new(packed.Huffman)).Err(), cause)
	}
	for _, n := range []int{0, 1, 4097} {
		_, err := packed.NewHuffman(make([]uint64, n))
		require.ErrorIs(t, err, dusk.ErrCount)
	}
}

func TestHuffmanOnRealCommands(t *testing.T) {
	const MSG_COMMAND = 23
	streams := map[string][]int{}
	var words []string
	for _, side := range []string{"client", "server"} {
		capture := duskztest.Read(t, "captures/newplayer."+side+".bin")
		for m, err := range dusk.NewReader(bytes.NewReader(capture)).All() {
			require.NoError(t, err)
			streams[side+" message names"] = append(streams[side+" message names"], int(m.Name()))
			if m.Name() == MSG_COMMAND {
				word, _, _ := strings.Cut(must(m.Text()), " ")
				if !slices.Contains(words, word) {
					words = append(words, word)
				}
				streams["first words of typed commands"] = append(streams["first words of typed commands"], slices.Index(words, word))
			}
		}
	}
	require.Len(t, streams, 3)
	for label, symbols := range streams {
		counts := make([]uint64, 256)
		for _, symbol := range symbols {
			counts[symbol]++
		}
		h := must(packed.NewHuffman(counts))
		requireCarries(t, h, symbols)
		entropy, coded := bitsPerSymbol(counts, h)
		require.Less(t, coded, entropy+1)
		requireInManual(t, fmt.Sprintf("| %s | %d | %.2f | %.2f | %d |",
			label, len(symbols), entropy, coded, new(C).Huffman(h).Size()))
	}
}
