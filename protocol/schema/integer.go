package schema

import (
	"math"
	"strconv"
	"strings"
)

// An integer of a schema is held in an int64. A ulong above the highest long is held as
// the long with the same bits, which is negative, as it is on the wire. This file has
// what must therefore know an integer's kind: reading, printing and ordering.

// parseInteger reads decimal, or hex after 0x. A leading zero is not octal.
func (k Kind) parseInteger(text string) (int64, bool) {
	base := 10
	if strings.Contains(text, "0x") {
		base = 0
	}
	if k == KindUlong && !strings.HasPrefix(text, "-") {
		v, err := strconv.ParseUint(text, base, 64)
		return int64(v), err == nil
	}
	v, err := strconv.ParseInt(text, base, 64)
	return v, err == nil && (k != KindUlong || v == 0)
}

func (k Kind) integerText(v int64) string {
	if k == KindUlong {
		return strconv.FormatUint(uint64(v), 10)
	}
	return strconv.FormatInt(v, 10)
}

// less reports whether a is below b.
func (k Kind) less(a, b int64) bool {
	if k == KindUlong {
		return uint64(a) < uint64(b)
	}
	return a < b
}

// holds reports whether v is in s, whether its numbers are signed or not.
func (s Span) holds(v int64) bool { return uint64(v-s.First) <= uint64(s.Last-s.First) }

// values returns the values of an integer type.
func (t *Type) values() Span {
	if t.Kind == KindUlong && !t.Ranged {
		return Span{0, -1}
	}
	return Span{t.Min, t.Max}
}

// exceedsLong reports whether t is a ulong that has values above the highest long.
func (t *Type) exceedsLong() bool { return t.Kind == KindUlong && t.values().Last < 0 }

// hasNegatives reports whether an integer type has values below zero.
func (t *Type) hasNegatives() bool { return t.Kind != KindUlong && t.Min < 0 }

// nearest returns the value of an integer type that is nearest to v.
func (t *Type) nearest(v int64) int64 {
	switch values := t.values(); {
	case values.holds(v):
		return v
	case t.Kind.less(v, values.First):
		return values.First
	default:
		return values.Last
	}
}

// integerOutside returns an integer that t has and other lacks, if there is one. If
// either exceeds a long, neither has negatives.
func (t *Type) integerOutside(other *Type) (v int64, ok bool) {
	var flip int64 // makes unsigned numbers compare as signed ones do
	if t.exceedsLong() || other.exceedsLong() {
		flip = math.MinInt64
	}
	low, high := t.values().First^flip, t.values().Last^flip
	otherLow, otherHigh := other.values().First^flip, other.values().Last^flip
	switch {
	case high > otherHigh:
		return max(otherHigh+1, low) ^ flip, true
	case low < otherLow:
		return min(otherLow-1, high) ^ flip, true
	}
	return 0, false
}

// isSigned reports whether k has values below zero, whatever range a type gives it.
func (k Kind) isSigned() bool { return kinds[k].min < 0 }
