package fuzz_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// A step reads one value, and writes it again.
type step func(p *packed.Parser, c *packed.Composer, arg byte)

func copies[T any](read func(*packed.Parser, *T) *packed.Parser, write func(*packed.Composer, T) *packed.Composer) step {
	return func(p *packed.Parser, c *packed.Composer, _ byte) {
		var v T
		if read(p, &v).Err() == nil {
			write(c, v)
		}
	}
}

// copiesWith is for a value whose layout is one of several.
func copiesWith[T, Layout any](read func(*packed.Parser, *T, Layout) *packed.Parser, write func(*packed.Composer, T, Layout) *packed.Composer, layouts ...Layout) step {
	return func(p *packed.Parser, c *packed.Composer, arg byte) {
		var v T
		if layout := layouts[int(arg)%len(layouts)]; read(p, &v, layout).Err() == nil {
			write(c, v, layout)
		}
	}
}

func packedSteps(t testing.TB) []step {
	type (
		P = packed.Parser
		C = packed.Composer
	)
	table, err := packed.NewStringTable("", "a", "north")
	require.NoError(t, err)
	code, err := packed.NewHuffman([]uint64{90, 0, 5, 1, 1, 0, 30})
	require.NoError(t, err)
	widths := []int{0, 1, 3, 7, 8, 9, 31, 33, 56, 57, 58, 63, 64}
	coarse := []packed.FloatRange{packed.NewFloatRange(-512, 512, 0.01), packed.NewFloatRange(0, 1, 0.3), packed.NewFloatRange(0.1, 0.1, 1)}

	return []step{
		copies((*P).Bool, (*C).Bool),
		copies((*P).Int8, (*C).Int8), copies((*P).Int16, (*C).Int16), copies((*P).Int32, (*C).Int32), copies((*P).Int64, (*C).Int64),
		copies((*P).Uint8, (*C).Uint8), copies((*P).Uint16, (*C).Uint16), copies((*P).Uint32, (*C).Uint32), copies((*P).Uint64, (*C).Uint64),
		copies((*P).Float32, (*C).Float32), copies((*P).Float64, (*C).Float64),
		copies((*P).Uvarint, (*C).Uvarint), copies((*P).Varint, (*C).Varint),
		copies((*P).Small, (*C).Small), copies((*P).SignedSmall, (*C).SignedSmall),
		copies((*P).Bytes, (*C).Bytes), copies((*P).String, (*C).String), copies((*P).StringBytes, (*C).Bytes),
		copiesWith((*P).Bits, (*C).Bits, widths...), copiesWith((*P).SignedBits, (*C).SignedBits, widths...),
		copiesWith((*P).IntIn, (*C).IntIn, packed.NewIntRange(0, 359), packed.NewIntRange(-3, -3),
			packed.NewIntRange(math.MinInt64, math.MaxInt64), packed.NewIntRange(-5, math.MaxInt64)),
		copiesWith((*P).FloatIn, (*C).FloatIn, append(coarse, packed.NewFloatRange(-1e9, 1e9, 1e-5))...),
		copiesWith((*P).Float32In, (*C).Float32In, coarse...),
		copiesWith((*P).StringIn, (*C).StringIn, table),
		copiesWith((*P).Symbol, (*C).Symbol, code),
		func(p *P, c *C, size byte) {
			if b := make([]byte, size%20); p.Raw(b).Err() == nil {
				c.Raw(b)
			}
		},
		func(p *P, c *C, _ byte) { // the peer's own code, and then a symbol in it
			var h packed.Huffman
			var symbol int
			if p.Huffman(&h).Symbol(&symbol, &h).Err() == nil {
				c.Huffman(&h).Symbol(symbol, &h)
			}
		},
	}
}

// bitsOf spells a payload in ones and zeros, without its end mark.
func bitsOf(payload []byte) string {
	var bits strings.Builder
	for _, b := range payload {
		fmt.Fprintf(&bits, "%08b", b)
	}
	return strings.TrimSuffix(strings.TrimRight(bits.String(), "0"), "1")
}

var seedPayloads = []string{
	"\x02ab\x80", "\x80\xb0\xc0",
	"\x81\x00\x80", // a padded varint
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02\x80",                         // a varint of 65 bits
	"\x00\x00\x00\x00\x00\x00\x00\x00\x80\x00\x00\x00\x00\x00\x00\x00\xc0", // a Small of 2^64
	"\x7f\x80\x00\x01\x80", "\xff\xf0\x00\x00\x00\x00\x00\x01\x80", // signalling NaNs
}

// FuzzPacked reads a payload in any layout, given as pairs of a step and its
// argument. Each value has one encoding, so writing what was read must give the
// same bytes.
func FuzzPacked(f *testing.F) {
	steps := packedSteps(f)
	for i := range steps {
		for _, payload := range seedPayloads {
			f.Add([]byte(payload), []byte{byte(i), byte(len(payload))})
		}
	}
	code, err := packed.NewHuffman([]uint64{3, 0, 1, 1})
	require.NoError(f, err)
	payload, err := new(packed.Composer).Bool(true).Huffman(code).Symbol(1, code).AppendPayload(nil)
	require.NoError(f, err)
	f.Add(payload, []byte{0, 0, byte(len(steps) - 1), 0})

	f.Fuzz(func(t *testing.T, payload, layout []byte) {
		payload = exact(payload)
		var p packed.Parser
		var c packed.Composer
		cost := packedCost
		for i := 0; i < len(layout); i += 2 {
			if int(layout[i])%len(steps) == len(steps)-1 {
				cost.fixed += huffmanCost
			}
		}
		cost.check(t, len(payload)+len(layout), func() {
			p.Reset(payload)
			c.Reset()
			for rest := layout; len(rest) >= 2 && p.Err() == nil; rest = rest[2:] {
				steps[int(rest[0])%len(steps)](&p, &c, rest[1])
			}
		})
		require.NoError(t, c.Err(), "a value was read that can't be written")
		if err := p.Err(); err != nil {
			require.IsType(t, &dusk.Error{}, err)
			return
		}
		require.EqualValues(t, len(bitsOf(payload)), c.Len()+p.Len())
		again, err := c.Tail(p.Rest()).AppendPayload(nil)
		require.NoError(t, err)
		require.Equal(t, payload, again)
		checkLearned(t, payload)
	})
}

// checkLearned requires that a payload that comes twice never gives other strings
// the second time. It may be refused sooner, if it spelled out what it then taught.
func checkLearned(t *testing.T, payload []byte) {
	table := packed.NewStringReceiver(packed.TableLimits{MaxEntries: 4, MaxBytes: 16})
	read := func() (all []string) {
		var p packed.Parser
		var s string
		for p.Reset(payload); p.Learned(&s, table).Err() == nil; {
			all = append(all, s)
		}
		return all
	}
	var first []string
	packedCost.check(t, 8*len(payload), func() { first = read() })
	second := read()
	require.True(t, len(second) <= len(first) && slices.Equal(first[:len(second)], second), "%q, and then %q", first, second)
}
