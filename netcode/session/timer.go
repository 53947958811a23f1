package session

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"
)

// timerBuckets reach from a microsecond to 8 seconds, and the last has the rest.
const timerBuckets = 25

// A Timer gathers how long something takes. It is safe to use from any goroutine, takes
// no lock and allocates nothing. [Server.Timer] makes one.
type Timer struct {
	total   atomic.Int64
	buckets [timerBuckets]atomic.Uint64
}

// Observe counts one run.
func (t *Timer) Observe(d time.Duration) {
	bucket := bits.Len64(uint64(max(d-1, 0) / time.Microsecond))
	t.buckets[min(bucket, timerBuckets-1)].Add(1)
	t.total.Add(int64(d))
}

// A Timing is what a [Timer] has gathered, as a histogram.
type Timing struct {
	Count uint64
	Total time.Duration
	// Buckets[i] counts the runs that took at most 2^i microseconds, and longer than
	// those of the bucket before. Bucket 24 has all above 8 seconds. Empty ones at
	// the end are left out.
	Buckets []uint64
}

func (t *Timer) timing() Timing {
	timing := Timing{Total: time.Duration(t.total.Load())}
	var buckets [timerBuckets]uint64
	for i := range buckets {
		buckets[i] = t.buckets[i].Load()
		if buckets[i] > 0 {
			timing.Count += buckets[i]
			timing.Buckets = buckets[:i+1]
		}
	}
	return timing
}

// Quantile returns a time that this share of the runs stayed within, such as 0.99. It
// is the top of a bucket, and so up to twice the true figure. With no runs it is 0.
func (t Timing) Quantile(share float64) time.Duration {
	wanted := max(math.Ceil(min(share, 1)*float64(t.Count)), 1)
	var runs uint64
	for i, count := range t.Buckets {
		runs += count
		if float64(runs) >= wanted {
			return time.Microsecond << i
		}
	}
	return 0
}
