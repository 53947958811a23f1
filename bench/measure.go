package main

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

const (
	// turnLength is short, so that most turns escape the machine's other work.
	turnLength = time.Millisecond
	minRounds  = 21
)

// A timing is what one message costs an entrant.
type timing struct {
	Name      string
	NS        float64 // with its share of garbage collection
	Wire      float64 // bytes
	Allocs    float64
	Allocated float64 // bytes
}

// measure times the entrants in turn, round after round until the budget is
// spent, and takes medians of processor time.
//
// Left alone, the collector would run on another core, or in the turn of an
// entrant that made no garbage, and a median would drop the turns that it hit.
// So it runs between turns, and each entrant pays for the bytes it allocates.
func measure(entrants []entrant, budget time.Duration) []timing {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runners := each(entrants, newRunner)
	heap := newCollector()
	for round, start := 0, time.Now(); round < minRounds || time.Since(start) < budget; round++ {
		for turn := range runners {
			r := &runners[(round+turn)%len(runners)]
			r.turns = append(r.turns, r.time(r.perTurn))
			heap.add(r.garbage())
		}
	}
	perByte := heap.nsPerByte()
	return each(runners, func(r *runner) timing {
		return timing{r.name, paired(r.turns, runners[0].turns) + perByte*r.allocated, r.wire, r.allocs, r.allocated}
	})
}

// paired is the median of turns, each taken relative to the base's turn in the
// same round. A machine that changes its speed then shifts no ratio.
func paired(turns, base []float64) float64 {
	ratios := make([]float64, len(turns))
	for round := range turns {
		ratios[round] = turns[round] / base[round]
	}
	return median(ratios) * median(base)
}

// A runner takes an entrant round and round its samples.
type runner struct {
	entrant
	next, perTurn     int
	allocs, allocated float64   // for each message
	turns             []float64 // nanoseconds for each message
}

func newRunner(e *entrant) runner {
	r := runner{entrant: *e}
	r.time(e.samples) // lets reused memory grow to its size
	before := memory()
	fastest := r.time(e.samples)
	after := memory()
	r.allocs = float64(after.Mallocs-before.Mallocs) / float64(e.samples)
	r.allocated = float64(after.TotalAlloc-before.TotalAlloc) / float64(e.samples)
	for range 4 {
		r.perTurn = max(1, int(float64(turnLength)/max(fastest, 1)))
		fastest = min(fastest, r.time(r.perTurn))
	}
	return r
}

// time returns the nanoseconds for each of the next n samples.
func (r *runner) time(n int) float64 {
	start := cpuTime()
	for left := n; left > 0; {
		to := min(r.next+left, r.samples)
		_ = r.run(r.next, to) // verify has seen it succeed
		left -= to - r.next
		r.next = to % r.samples
	}
	return float64(max(cpuTime()-start, 1)) / float64(n)
}

// garbage returns the bytes that a turn allocates.
func (r *runner) garbage() float64 { return r.allocated * float64(r.perTurn) }

// A collector collects garbage as often as Go does by default, and finds its price.
type collector struct {
	allowance, garbage float64   // bytes
	costs              []float64 // nanoseconds for each collection
}

func newCollector() *collector {
	const smallestHeap = 4 << 20
	runtime.GC()
	allowance := max(smallestHeap, memory().HeapAlloc)
	// Touch the heap's pages now, as a long-running program has, so that no turn pays for the faults.
	runtime.KeepAlive(bytes.Repeat([]byte{1}, 2*int(allowance)))
	runtime.GC()
	return &collector{allowance: float64(allowance)}
}

func (c *collector) add(garbage float64) {
	c.garbage += garbage
	if c.garbage < c.allowance {
		return
	}
	start := cpuTime()
	runtime.GC()
	c.costs = append(c.costs, float64(cpuTime()-start))
	c.garbage = 0
}

func (c *collector) nsPerByte() float64 {
	if len(c.costs) == 0 {
		return 0
	}
	return median(c.costs) / c.allowance
}

func memory() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
