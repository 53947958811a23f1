package replication

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Value is what one cell holds. A number is in N, as its distance from the
// lowest that the cell takes, in steps; a float without a range is its bits.
type Value struct {
	N    uint64
	Text string // of a string or bytes
}

// A Form is a way to encode a cell.
type Form uint8

// The forms. Their numbers go into fingerprints.
const (
	Ranged   Form = iota // a bool, an integer with a range, or one of 8 bits
	Signed               // any other signed integer, or one that is marked varint
	Unsigned             // likewise, unsigned
	Stepped              // a float or double with a range
	Float
	Double
	String
	Bytes
	Fixed // bytes[N]
	Time
	Quat
	Presence // whether an optional part is there
	Count    // how many elements a repeated part has
)

// IsText reports whether a Value of this form is in Text.
func (f Form) IsText() bool { return f == String || f == Bytes || f == Fixed }

// A Cell is the smallest piece of an entity that can change by itself, and how
// that is encoded.
type Cell struct {
	Form Form
	// Relative says that a change is sent as the difference from the baseline.
	Relative bool

	min   int64  // of an integer
	top   uint64 // the highest N
	width int    // of top, in bits

	Type    *schema.Type
	Name    string // its path in the kind, such as "buffs[2].stacks"
	Field   int    // the index of the field that it belongs to
	initial Value
	governs int // how many of the next cells a Presence or a Count is about
}

// newCell returns the cell of a type that has no parts. given is its default, or nil.
func newCell(t *schema.Type, given *schema.Value) Cell {
	c := Cell{Type: t, min: t.Min, top: uint64(t.Max) - uint64(t.Min)}
	switch k := t.Kind; {
	case t.Fixed:
		c.Form = Fixed
	case k == schema.KindBytes:
		c.Form = Bytes
	case k == schema.KindString:
		c.Form = String
	case k == schema.KindTime:
		c.Form, c.min, c.top = Time, math.MinInt64, math.MaxUint64
	case k == schema.KindQuat:
		c.Form, c.top = Quat, math.MaxUint32
	case k.IsFloat() && t.Ranged:
		c.Form, c.top = Stepped, wire.Steps(t.High, t.Low, t.Step)
	case k == schema.KindFloat:
		c.Form, c.top = Float, math.MaxUint32
	case k == schema.KindDouble:
		c.Form, c.top = Double, math.MaxUint64
	case !t.Varint && (t.Ranged || k.Bits() <= 8):
		c.Form = Ranged
	case k < schema.KindUbyte || k == schema.KindDuration:
		c.Form = Signed
	case t.Ranged:
		c.Form = Unsigned
	default:
		c.Form, c.top = Unsigned, math.MaxUint64>>(64-k.Bits())
	}
	c.width = bits.Len64(c.top)
	c.Relative = c.Form <= Stepped && c.width > 8 && t.Enum == nil && t != owner.Type
	c.initial = c.defaultValue(given)
	return c
}

// newGoverningCell returns a Presence or a Count, which goes up to top.
func newGoverningCell(form Form, t *schema.Type, top int) Cell {
	return Cell{Form: form, Type: t, top: uint64(top), width: bits.Len(uint(top))}
}

// defaultValue returns the default that is given, or else what is nearest to zero.
func (c *Cell) defaultValue(given *schema.Value) (v Value) {
	if given == nil {
		given = new(schema.Value)
	}
	switch c.Form {
	case Ranged, Signed, Unsigned:
		v, _ = c.FromInt(given.Int)
	case Stepped, Float, Double:
		v, _ = c.FromFloat(given.Float)
	case Quat:
		v, _ = FromQuat(dusk.Quat{W: 1})
	case Fixed:
		v.Text = strings.Repeat("\x00", c.Type.MaxLen)
	case String, Bytes:
		v.Text = given.Text
	}
	return v
}

// appendSignature appends the bytes that stand for c in a fingerprint: everything
// that decides its encoding, and what that means.
func (c *Cell) appendSignature(b []byte) []byte {
	t := c.Type
	words := [...]uint64{uint64(c.min), c.top, math.Float64bits(t.Low), math.Float64bits(t.Step), uint64(t.MaxLen), c.initial.N}
	if c.Form == Presence || c.Form == Count {
		words = [...]uint64{0, c.top, 0, 0, uint64(c.governs), 0}
	}
	b = append(b, byte(c.Form), byte(wire.Bit(c.Relative)))
	for _, word := range words {
		b = binary.BigEndian.AppendUint64(b, word)
	}
	return append(b, c.initial.Text...)
}

// FromInt returns the Value nearest to v, and whether v is in range. A ulong
// passes as the long with the same bits.
func (c *Cell) FromInt(v int64) (Value, bool) {
	switch n := uint64(v) - uint64(c.min); {
	case n <= c.top:
		return Value{N: n}, true
	case c.Type.Kind == schema.KindUlong && uint64(v) < uint64(c.min), c.Type.Kind != schema.KindUlong && v < c.min:
		return Value{}, false
	}
	return Value{N: c.top}, false
}

// Int is the inverse of FromInt.
func (c *Cell) Int(v Value) int64 { return c.min + int64(v.N) }

// FromFloat returns the Value nearest to v, and whether v is in range. It rounds
// as package packed does. A NaN is in no range, and gives the lowest value.
func (c *Cell) FromFloat(v float64) (Value, bool) {
	switch t := c.Type; {
	case c.Form == Float:
		return Value{N: uint64(math.Float32bits(float32(v)))}, true
	case c.Form == Double:
		return Value{N: math.Float64bits(v)}, true
	case v >= t.Low && v <= t.High:
		return Value{N: wire.Steps(v, t.Low, t.Step)}, true
	case v > t.High:
		return Value{N: c.top}, t.Kind == schema.KindFloat && float32(v) == float32(t.High)
	default:
		return Value{}, t.Kind == schema.KindFloat && float32(v) == float32(t.Low)
	}
}

// Float returns any number as a float64.
func (c *Cell) Float(v Value) float64 {
	switch c.Form {
	case Float:
		return float64(math.Float32frombits(uint32(v.N)))
	case Double:
		return math.Float64frombits(v.N)
	case Stepped:
		return wire.Stepped(v.N, c.Type.Low, c.Type.High, c.Type.Step)
	}
	if c.Form == Unsigned || c.Type.Kind == schema.KindUlong {
		return float64(uint64(c.Int(v)))
	}
	return float64(c.Int(v))
}

// Top returns the highest N of a number.
func (c *Cell) Top() uint64 { return c.top }

// Holds reports whether a string or bytes cell can hold text.
func (c *Cell) Holds(text string) bool {
	return len(text) <= c.Type.MaxLen && (c.Form != String || utf8.ValidString(text))
}

// Add returns the value that differs from base by a parsed difference, and
// whether it is in range.
func (c *Cell) Add(base, difference Value) (Value, bool) {
	n := base.N + difference.N
	return Value{N: n}, n <= c.top
}

// compose writes v. A string goes through table, if there is one.
func (c *Cell) compose(out *packed.Composer, v Value, table *packed.StringSender) {
	switch {
	case c.Form == Signed:
		out.Varint(c.Int(v))
	case c.Form == Unsigned:
		out.Uvarint(uint64(c.Int(v)))
	case c.Form == String && table != nil:
		out.Learned(v.Text, table)
	case c.Form == String || c.Form == Bytes:
		out.Bytes(view.Bytes(v.Text))
	case c.Form == Fixed:
		out.Raw(view.Bytes(v.Text))
	default:
		out.Bits(v.N, c.width)
	}
}

// A TextReader reads a string that went through a table.
type TextReader func(p *packed.Parser, text *string)

func (c *Cell) parse(p *packed.Parser, learned TextReader) (v Value) {
	switch {
	case c.Form == Signed:
		var n int64
		p.Varint(&n)
		v.N = uint64(n) - uint64(c.min)
	case c.Form == Unsigned:
		p.Uvarint(&v.N)
		v.N -= uint64(c.min)
	case c.Form == String && learned != nil:
		learned(p, &v.Text)
	case c.Form == String:
		p.String(&v.Text)
	case c.Form == Bytes:
		var b []byte
		p.Bytes(&b)
		v.Text = view.String(b)
	case c.Form == Quat:
		var q dusk.Quat
		p.Quat(&q)
		v, _ = FromQuat(q)
	case c.Form == Fixed:
		b := make([]byte, min(int64(c.Type.MaxLen), p.Len()/8+1)) // capped by the input; Raw fails if that is short
		p.Raw(b)
		v.Text = view.String(b)
	default:
		p.Bits(&v.N, c.width)
	}
	if v.N > c.top || len(v.Text) > c.Type.MaxLen {
		p.Fail(dusk.ErrRange, fmt.Sprintf("%s is outside %v", c.Name, c.Type))
	}
	return v
}

// composeDifference writes a difference other than zero: its place in -1, 1, -2,
// 2, … in the exponential Golomb code of order 2. Up to ±8 takes 7 bits at most.
func composeDifference(c *packed.Composer, d int64) {
	place := uint64(d<<1^d>>63) - 1
	c.Small(place>>2).Bits(place&3, 2)
}

func parseDifference(p *packed.Parser) Value {
	var low uint64
	high := parseSmall(p, math.MaxUint64>>2, "steps")
	p.Bits(&low, 2)
	zigzag := high<<2 | low + 1
	return Value{N: zigzag>>1 ^ -(zigzag & 1)}
}

// maxBits returns the most bits that a value or a difference takes.
func (c *Cell) maxBits() int {
	switch {
	case c.Form.IsText():
		return 2 + 8 + 24 + 8*c.Type.MaxLen
	case c.Type.Varint && (c.Form == Signed || c.Form == Unsigned): // a narrow range may lie far from zero
		return max(2*c.width+1, 8*binary.MaxVarintLen64)
	case c.Relative || c.Form == Signed || c.Form == Unsigned:
		return 2*c.width + 1
	}
	return c.width
}
