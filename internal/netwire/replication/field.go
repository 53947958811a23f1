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

// A Value is what one field holds. A number is in N, as its distance from the
// lowest that the field takes, in steps; a float without a range is its bits.
type Value struct {
	N    uint64
	Text string // of a string or bytes
}

// A Form is a way to encode a field.
type Form uint8

// The forms. Their numbers go into fingerprints.
const (
	Ranged   Form = iota // a bool, an integer with a range, or one of 8 bits
	Signed               // any other signed integer
	Unsigned             // any other unsigned one
	Stepped              // a float or double with a range
	Float
	Double
	String
	Bytes
	Fixed // bytes[N]
)

// A Field is how one field of a kind is encoded.
type Field struct {
	*schema.Field
	Form Form
	// Relative says that a change is sent as the difference from the baseline.
	Relative bool

	min   int64  // of an integer
	top   uint64 // the highest N
	width int    // of top, in bits
}

func newField(decl *schema.Field) Field {
	t := decl.Type
	f := Field{Field: decl, min: t.Min, top: uint64(t.Max) - uint64(t.Min)}
	switch k := t.Kind; {
	case t.Fixed:
		f.Form = Fixed
	case k == schema.KindBytes:
		f.Form = Bytes
	case k == schema.KindString:
		f.Form = String
	case k.IsFloat() && t.Ranged:
		f.Form, f.top = Stepped, wire.Steps(t.High, t.Low, t.Step)
	case k == schema.KindFloat:
		f.Form, f.top = Float, math.MaxUint32
	case k == schema.KindDouble:
		f.Form, f.top = Double, math.MaxUint64
	case t.Ranged || k.Bits() <= 8:
		f.Form = Ranged
	case t.Min < 0:
		f.Form = Signed
	default:
		f.Form, f.top = Unsigned, math.MaxUint64>>(64-k.Bits())
	}
	f.width = bits.Len64(f.top)
	f.Relative = f.Form <= Stepped && f.width > 8 && t.Enum == nil && decl != owner
	return f
}

// initial returns the default, or else what is nearest to zero.
func (f *Field) initial() (v Value) {
	var given schema.Value
	if f.Default != nil {
		given = *f.Default
	}
	switch f.Form {
	case Ranged, Signed, Unsigned:
		v, _ = f.FromInt(given.Int)
	case Stepped, Float, Double:
		v, _ = f.FromFloat(given.Float)
	case Fixed:
		v.Text = strings.Repeat("\x00", f.Type.MaxLen)
	default:
		v.Text = given.Text
	}
	return v
}

// signature returns the bytes that stand for f in a fingerprint: everything that
// decides its encoding, and what that means.
func (f *Field) signature() []byte {
	t := f.Type
	initial := f.initial()
	b := []byte{byte(f.Form), byte(wire.Bit(f.Relative))}
	for _, n := range []uint64{uint64(f.min), f.top, math.Float64bits(t.Low), math.Float64bits(t.Step), uint64(t.MaxLen), initial.N} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return append(b, initial.Text...)
}

// FromInt returns the Value nearest to v, and whether v is in range. A ulong
// passes as the long with the same bits.
func (f *Field) FromInt(v int64) (Value, bool) {
	switch n := uint64(v) - uint64(f.min); {
	case n <= f.top:
		return Value{N: n}, true
	case f.Type.Kind == schema.KindUlong && uint64(v) < uint64(f.min), f.Type.Kind != schema.KindUlong && v < f.min:
		return Value{}, false
	}
	return Value{N: f.top}, false
}

// Int is the inverse of FromInt.
func (f *Field) Int(v Value) int64 { return f.min + int64(v.N) }

// FromFloat returns the Value nearest to v, and whether v is in range. It rounds
// as package packed does. A NaN is in no range, and gives the lowest value.
func (f *Field) FromFloat(v float64) (Value, bool) {
	switch t := f.Type; {
	case f.Form == Float:
		return Value{N: uint64(math.Float32bits(float32(v)))}, true
	case f.Form == Double:
		return Value{N: math.Float64bits(v)}, true
	case v >= t.Low && v <= t.High:
		return Value{N: wire.Steps(v, t.Low, t.Step)}, true
	case v > t.High:
		return Value{N: f.top}, t.Kind == schema.KindFloat && float32(v) == float32(t.High)
	default:
		return Value{}, t.Kind == schema.KindFloat && float32(v) == float32(t.Low)
	}
}

// Float returns any number as a float64.
func (f *Field) Float(v Value) float64 {
	switch f.Form {
	case Float:
		return float64(math.Float32frombits(uint32(v.N)))
	case Double:
		return math.Float64frombits(v.N)
	case Stepped:
		return wire.Stepped(v.N, f.Type.Low, f.Type.High, f.Type.Step)
	}
	if f.Form == Unsigned || f.Type.Kind == schema.KindUlong {
		return float64(uint64(f.Int(v)))
	}
	return float64(f.Int(v))
}

// Top returns the highest N of a number.
func (f *Field) Top() uint64 { return f.top }

// Holds reports whether a string or bytes field can hold text.
func (f *Field) Holds(text string) bool {
	return len(text) <= f.Type.MaxLen && (f.Form != String || utf8.ValidString(text))
}

// Add returns the value that differs from base by a parsed difference, and
// whether it is in range.
func (f *Field) Add(base, difference Value) (Value, bool) {
	n := base.N + difference.N
	return Value{N: n}, n <= f.top
}

// compose writes v. A string goes through table, if there is one.
func (f *Field) compose(c *packed.Composer, v Value, table *packed.StringSender) {
	switch {
	case f.Form == Signed:
		c.Varint(f.Int(v))
	case f.Form == Unsigned:
		c.Uvarint(v.N)
	case f.Form == String && table != nil:
		c.Learned(v.Text, table)
	case f.Form == String || f.Form == Bytes:
		c.Bytes(view.Bytes(v.Text))
	case f.Form == Fixed:
		c.Raw(view.Bytes(v.Text))
	default:
		c.Bits(v.N, f.width)
	}
}

// A TextReader reads a string that went through a table.
type TextReader func(p *packed.Parser, text *string)

func (f *Field) parse(p *packed.Parser, learned TextReader) (v Value) {
	switch {
	case f.Form == Signed:
		var n int64
		p.Varint(&n)
		v.N = uint64(n) - uint64(f.min)
	case f.Form == Unsigned:
		p.Uvarint(&v.N)
	case f.Form == String && learned != nil:
		learned(p, &v.Text)
	case f.Form == String:
		p.String(&v.Text)
	case f.Form == Bytes:
		var b []byte
		p.Bytes(&b)
		v.Text = view.String(b)
	case f.Form == Fixed:
		b := make([]byte, min(int64(f.Type.MaxLen), p.Len()/8+1)) // capped by the input; Raw fails if that is short
		p.Raw(b)
		v.Text = view.String(b)
	default:
		p.Bits(&v.N, f.width)
	}
	if v.N > f.top || len(v.Text) > f.Type.MaxLen {
		p.Fail(dusk.ErrRange, fmt.Sprintf("%s is outside %v", f.Name, f.Type))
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
func (f *Field) maxBits() int {
	switch {
	case f.Form >= String:
		return 2 + 8 + 24 + 8*f.Type.MaxLen
	case f.Relative || f.Form == Signed || f.Form == Unsigned:
		return 2*f.width + 1
	}
	return f.width
}
