package packed

import (
	"math"

	"github.com/duskmsg/duskmsg/dusk"
)

// QuatBits is the width of a rotation.
const QuatBits = 2 + 3*ratioBits

// A quaternion means the same rotation whatever it is multiplied by. So it is
// scaled until its largest component is ratioScale, and what is sent is which
// one that is, and the other three as whole numbers. The reader scales it back to
// unit length.
//
// Sending the three of a unit quaternion, as is usual, would be up to 0.27
// degrees off in as many bits, because the fourth takes up their errors.
const (
	ratioBits  = 10
	ratioScale = 1<<(ratioBits-1) - 1
)

// Quat writes a rotation in [QuatBits] bits. It comes back at unit length, within
// 0.2 degrees, and perhaps negated, which is the same rotation. The identity is
// exact, and the zero Quat counts as that. A NaN or an infinity is ErrRange.
func (c *Composer) Quat(q dusk.Quat) *Composer {
	parts := [4]float64{float64(q.X), float64(q.Y), float64(q.Z), float64(q.W)}
	if parts == [4]float64{} {
		parts[3] = 1
	}
	var largest float64
	for _, part := range parts {
		if math.IsNaN(part) || math.IsInf(part, 0) {
			return c.Fail(dusk.ErrRange, "the rotation is not finite")
		}
		if math.Abs(part) > math.Abs(largest) {
			largest = part
		}
	}
	var ratios [4]int64
	for i, part := range parts {
		// The conversion forbids a fused multiply-add, which would round differently.
		ratios[i] = int64(math.Floor(float64(part/largest*ratioScale) + 0.5))
	}

	// Rounding may have made an earlier component as large, and the first one leads.
	lead := firstAtScale(ratios)
	sign := ratios[lead] / ratioScale
	code := uint64(lead)
	for i, ratio := range ratios {
		if i != lead {
			code = code<<ratioBits | uint64(sign*ratio+ratioScale)
		}
	}
	return c.put(code, QuatBits)
}

// Quat reads a rotation, which is of unit length.
func (p *Parser) Quat(q *dusk.Quat) *Parser {
	start := p.pos
	code, ok := p.take(QuatBits)
	if !ok {
		return p
	}
	lead := int(code >> (3 * ratioBits))
	var ratios [4]int64
	var squares int64
	for i := 3; i >= 0; i-- {
		ratios[i] = ratioScale
		if i != lead {
			ratios[i] = int64(code&(1<<ratioBits-1)) - ratioScale
			code >>= ratioBits
		}
		if ratios[i] > ratioScale {
			return p.failAt(start, dusk.ErrRange, "a component of the rotation is outside its range")
		}
		squares += ratios[i] * ratios[i]
	}
	if firstAtScale(ratios) != lead {
		return p.failAt(start, dusk.ErrSyntax, "the rotation doesn't name the first of its largest components")
	}
	length := math.Sqrt(float64(squares))
	unit := func(i int) float32 { return float32(float64(ratios[i]) / length) }
	*q = dusk.Quat{X: unit(0), Y: unit(1), Z: unit(2), W: unit(3)}
	return p
}

// firstAtScale returns the index of the first ratio that is ±ratioScale. One is.
func firstAtScale(ratios [4]int64) int {
	i := 0
	for ratios[i] != ratioScale && ratios[i] != -ratioScale {
		i++
	}
	return i
}
