package fuzz

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	gofuzz "github.com/google/gofuzz"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/mutf8"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
)

const (
	maxNesting = 8

	// These characters stand in for lone surrogates, until withLoneSurrogates replaces them.
	highStandIn, lowStandIn = "\uE800", "\uEFFF"
)

// dice choose the values of one message.
type dice struct {
	gofuzz.Continue
	room  int // fields and elements that may still be made
	depth int
	words []string // of the corpus
}

// Fuzz implements gofuzz.Interface, which is how gofuzz lends its randomness.
func (d *dice) Fuzz(c gofuzz.Continue) { d.Continue = c }

func (d *dice) oneIn(n int) bool { return d.Intn(n) == n-1 }

func pick[T any](d *dice, choices ...T) T { return choices[d.Intn(len(choices))] }

// several returns up to most results of one, and takes their room.
func several[T any](d *dice, most int, one func() T) []T {
	count := pick(d, 0, 1, 2, 3, 5, d.Intn(12), d.Intn(30))
	if d.room > largeSize && d.oneIn(8) {
		count = most
	}
	all := make([]T, d.take(min(count, most)))
	d.depth++
	for i := range all {
		all[i] = one()
	}
	d.depth--
	return all
}

// take returns how many of count things there is room for.
func (d *dice) take(count int) int {
	if d.depth >= maxNesting {
		return 0
	}
	count = min(count, d.room)
	d.room -= count
	return count
}

// name is often small, so that names repeat within a list.
func (d *dice) name() dusk.Name { return dusk.Name(pick(d, d.Intn(4), d.Intn(24), d.Intn(256), 255)) }

// integer returns a signed integer of so many bits.
func (d *dice) integer(bits int) int64 {
	return d.between(math.MinInt64>>(64-bits), math.MaxInt64>>(64-bits))
}

// between favours the bounds, small numbers and those next to a power of two.
func (d *dice) between(low, high int64) int64 {
	v := pick(d, low, high, int64(d.Intn(5)-2), pick[int64](d, 1, -1)<<d.Intn(64)-int64(d.Intn(2)), int64(d.RandUint64()))
	if v < low || v > high {
		return low + int64(uint64(v)%(uint64(high-low)+1))
	}
	return v
}

func (d *dice) float32() float32 {
	const sign, infinity, quiet = 1 << 31, 0xFF << 23, 1 << 22
	bits := pick(d, 0, 1, infinity-1, infinity, infinity+1, infinity+quiet, infinity|d.Uint32(), math.Float32bits(0.1), d.Uint32())
	return math.Float32frombits(bits ^ pick[uint32](d, 0, sign))
}

func (d *dice) float64() float64 {
	const sign, infinity, quiet = 1 << 63, 0x7FF << 52, 1 << 51
	bits := pick(d, 0, 1, infinity-1, infinity, infinity+1, infinity+quiet, infinity|d.RandUint64(), math.Float64bits(1e21), d.RandUint64())
	return math.Float64frombits(bits ^ pick[uint64](d, 0, sign))
}

// length returns one of up to most, often next to the size of a word, a vector or a varint's digit.
func (d *dice) length(most int) int {
	if (most < 300 || d.room > largeSize) && d.oneIn(6) {
		d.room -= min(d.room, most/100)
		return most
	}
	return min(most, pick(d, 0, 1, d.Intn(8), d.Intn(8), d.Intn(20), pick(d, 8, 16, 33, 64, 128)+d.Intn(3)-1))
}

// awkward is text that encoders, terminals and the text forms must take care over.
var awkward = []string{
	"\x00", "\x7F", "\u0080", "\u07FF", "\u0800", "\uD7FF", "\uFFFD", "\uFFFF", "\U00010000", "😀", "\U0010FFFF",
	"\n", "\r", "\x1b[2J", "\u009B", "\u2028", "\u202E", "\uFEFF", `"`, `\`, "#", "}", "<hidden>", highStandIn, lowStandIn,
}

// text takes up to most bytes on the wire, or with 0 as many as the format allows.
func (d *dice) text(most int) string {
	if len(d.words) > 0 && d.RandBool() {
		phrase := d.phrase()
		encoded, _ := mutf8.Encode(nil, []byte(phrase))
		if utf8.ValidString(phrase) && len(encoded) <= cmp.Or(most, scan.MaxStringSize) {
			return phrase
		}
	}
	var text strings.Builder
	filler := pick(d, "a", "a", "é", "世")
	mixed := d.RandBool()
	for left := d.length(min(cmp.Or(most, scan.MaxStringSize), scan.MaxStringSize)); left > 0; {
		piece := filler
		if mixed && d.oneIn(4) {
			piece = pick(d, awkward...)
			if d.oneIn(8) {
				piece = d.RandString()
			}
		}
		encoded, _ := mutf8.Encode(nil, []byte(piece))
		if len(encoded) > left || piece == "" {
			piece, encoded = "z", []byte("z")
		}
		text.WriteString(piece)
		left -= len(encoded)
	}
	return text.String()
}

// bytes returns up to most, or with 0 up to the first length whose varint has three digits.
func (d *dice) bytes(most int) []byte { return d.exactly(d.length(min(cmp.Or(most, 1<<14), 1<<14))) }

func (d *dice) exactly(size int) []byte {
	b := make([]byte, size)
	d.Read(b)
	return b
}

func (d *dice) int16() int16 { return int16(d.integer(16)) }

func (d *dice) tileMap() dusk.TileMap {
	m := dusk.TileMap{X: d.int16(), Y: d.int16(), Ground: d.int16(), Width: int16(d.Intn(7)), Height: int16(d.Intn(5)), Layers: int16(d.Intn(3))}
	switch d.Intn(8) {
	case 6:
		m.Width, m.Height, m.Layers = 0, math.MaxInt16, scan.MaxEmptyLayers
	case 7:
		m.Width, m.Height, m.Layers = math.MaxInt16, math.MaxInt16, 0
	}
	m.Tiles = make([]int16, int(m.Width)*int(m.Height)*int(m.Layers))
	for i := range m.Tiles {
		m.Tiles[i] = int16(d.Uint32())
	}
	return m
}

func (d *dice) entity() dusk.Entity {
	e := dusk.Entity{ID: d.integer(64), Name: d.text(0), Kind: int8(d.integer(8)), X: d.int16(), Y: d.int16(), Image: d.int16(), Step: d.int16()}
	if d.oneIn(4) {
		e.ID2 = new(^e.ID)
	}
	return e
}

func (d *dice) item() dusk.Item {
	return dusk.Item{Name: d.text(0), Count: int32(d.integer(32)), Cost: int32(d.integer(32)), Units: d.text(0)}
}
