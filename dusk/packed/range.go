package packed

import (
	"math"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
)

const (
	outside  = "the number is outside its range"
	inverted = "the range's minimum is above its maximum"
)

// An IntRange is the integers from a minimum to a maximum, both included. Both
// ends must use the same one: it is not sent. The zero IntRange holds only 0.
type IntRange struct {
	min, max int64
	unsigned bool // min and max are the bits of uint64s
}

// NewIntRange returns the range from min to max. If [IntRange.Err] finds it
// malformed, every use of it fails.
func NewIntRange(min, max int64) IntRange { return IntRange{min: min, max: max} }

// NewUintRange is [NewIntRange] for bounds that may be above the highest int64. A
// value in it passes as the int64 with the same bits.
func NewUintRange(min, max uint64) IntRange { return IntRange{int64(min), int64(max), true} }

func (r IntRange) isInverted() bool {
	if r.unsigned {
		return uint64(r.min) > uint64(r.max)
	}
	return r.min > r.max
}

// Err returns ErrRange if the minimum is above the maximum.
func (r IntRange) Err() error {
	if r.isInverted() {
		return newError(dusk.ErrRange, inverted)
	}
	return nil
}

// Bits returns the width of a value: 0 if r has only one, or is malformed.
func (r IntRange) Bits() int {
	if r.isInverted() {
		return 0
	}
	return bits.Len64(r.top())
}

// top returns the distance of the maximum, which may be beyond an int64.
func (r IntRange) top() uint64 { return uint64(r.max) - uint64(r.min) }

// IntIn writes v as its distance from r's minimum. Outside r it is ErrRange.
func (c *Composer) IntIn(v int64, r IntRange) *Composer {
	switch {
	case r.isInverted():
		return c.Fail(dusk.ErrRange, inverted)
	case uint64(v)-uint64(r.min) > r.top():
		return c.Fail(dusk.ErrRange, outside)
	}
	return c.put(uint64(v)-uint64(r.min), uint(r.Bits()))
}

// IntIn reads an integer in r. Bits that stand for one outside r are ErrRange.
func (p *Parser) IntIn(v *int64, r IntRange) *Parser {
	if r.isInverted() {
		return p.Fail(dusk.ErrRange, inverted)
	}
	if k, ok := p.distance(r.top()); ok {
		*v = r.min + int64(k)
	}
	return p
}

// integer keeps another module's name out of this package's signatures.
type integer interface{ constraints.Integer }

// ParseIntIn is [Parser.IntIn] for a variable of any integer type. A value that
// the type can't hold is ErrRange.
func ParseIntIn[T integer](p *Parser, v *T, r IntRange) *Parser {
	start := p.pos
	var wide int64
	if p.IntIn(&wide, r).err != nil {
		return p
	}
	if int64(T(wide)) != wide || (T(wide) < 0) != (wide < 0 && !r.unsigned) {
		return p.failAt(start, dusk.ErrRange, "the number doesn't fit in its variable")
	}
	*v = T(wide)
	return p
}

// distance reads a number from 0 to top, in the fewest bits that hold top.
func (p *Parser) distance(top uint64) (k uint64, ok bool) {
	start := p.pos
	if k, ok = p.takePart(start, uint(bits.Len64(top))); k > top {
		p.failAt(start, dusk.ErrRange, outside)
		return 0, false
	}
	return k, ok
}

// A FloatRange is the numbers from a minimum to a maximum, both included, to the
// nearest step. Both ends must use the same one: it is not sent. The zero
// FloatRange is malformed.
type FloatRange struct {
	min, max, step float64 // step is 0 if the range is malformed
	top            uint64  // the maximum, in steps
	flaw           flaw
}

// A flaw says why a FloatRange is malformed.
type flaw uint8

const (
	flawStep flaw = iota
	flawBounds
	flawInverted
	flawStepTooFine
)

var flaws = [...]string{
	flawStep:        "the range's step is not a finite number above zero",
	flawBounds:      "the range's bounds, or the distance between them, are not finite",
	flawInverted:    inverted,
	flawStepTooFine: "the range's step is too fine for a float64 to tell its values apart",
}

// NewFloatRange returns the range from min to max in steps of step, which need
// not divide it. If [FloatRange.Err] finds it malformed, every use of it fails.
func NewFloatRange(min, max, step float64) FloatRange {
	r := FloatRange{min: min, max: max, step: step}
	switch {
	case !(step > 0 && step <= math.MaxFloat64):
		return FloatRange{flaw: flawStep}
	case !(math.Abs(max-min) <= math.MaxFloat64):
		return FloatRange{flaw: flawBounds}
	case min > max:
		return FloatRange{flaw: flawInverted}
	case r.magnitude()/step > 1<<48:
		return FloatRange{flaw: flawStepTooFine}
	}
	r.top = r.steps(max)
	return r
}

// Err returns ErrRange unless the bounds are finite and in order, and the step is
// finite, above zero and at least 2^-48 of the larger bound's magnitude.
func (r FloatRange) Err() error {
	if r.step == 0 {
		return newError(dusk.ErrRange, flaws[r.flaw])
	}
	return nil
}

// Bits returns the width of a value: 0 if r has only one, or is malformed.
func (r FloatRange) Bits() int { return bits.Len64(r.top) }

func (r *FloatRange) magnitude() float64 { return max(math.Abs(r.min), math.Abs(r.max)) }

// steps returns the distance of v, which is in r.
func (r *FloatRange) steps(v float64) uint64 { return wire.Steps(v, r.min, r.step) }

// value is the inverse of steps.
func (r *FloatRange) value(k uint64) float64 { return wire.Stepped(k, r.min, r.max, r.step) }

// FloatIn writes v as its distance from r's minimum, to the nearest step. Outside
// r it is ErrRange, and so is a NaN.
func (c *Composer) FloatIn(v float64, r FloatRange) *Composer {
	switch {
	case r.step == 0:
		return c.Fail(dusk.ErrRange, flaws[r.flaw])
	case !(v >= r.min && v <= r.max):
		return c.Fail(dusk.ErrRange, outside)
	}
	return c.put(r.steps(v), uint(bits.Len64(r.top)))
}

// FloatIn reads a number in r, which is within half a step of the one written.
// Bits that stand for one outside r are ErrRange.
func (p *Parser) FloatIn(v *float64, r FloatRange) *Parser {
	if r.step == 0 {
		return p.Fail(dusk.ErrRange, flaws[r.flaw])
	}
	if k, ok := p.distance(r.top); ok {
		*v = r.value(k)
	}
	return p
}

// Float32In is [Composer.FloatIn] for a float32. The float32 nearest to a bound
// counts as that bound: float32(0.1) is a little above 0.1, yet in a range that
// ends there.
func (c *Composer) Float32In(v float32, r FloatRange) *Composer {
	wide := float64(v)
	switch {
	case math.IsInf(wide, 0): // out of range, even where a bound overflows a float32
	case v == float32(r.min):
		wide = r.min
	case v == float32(r.max):
		wide = r.max
	}
	return c.FloatIn(wide, r)
}

// Float32In is [Parser.FloatIn], rounded to a float32. A number too large for
// that is ErrRange.
func (p *Parser) Float32In(v *float32, r FloatRange) *Parser {
	start := p.pos
	var wide float64
	if p.FloatIn(&wide, r).err != nil {
		return p
	}
	if math.IsInf(float64(float32(wide)), 0) {
		return p.failAt(start, dusk.ErrRange, "the number doesn't fit in a float32")
	}
	*v = float32(wide)
	return p
}
