package named

import (
	"math"
	"time"
)

// Nanos returns the long that stands for t on the wire, if there is one.
func Nanos(t time.Time) (nanos int64, ok bool) {
	if t.IsZero() {
		return math.MinInt64, true
	}
	return t.UnixNano(), TimeAt(t.UnixNano()).Equal(t)
}

// TimeAt is the inverse of [Nanos], in UTC.
func TimeAt(nanos int64) time.Time {
	if nanos == math.MinInt64 {
		return time.Time{}
	}
	return time.Unix(0, nanos).UTC()
}
