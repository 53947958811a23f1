package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	liveBytes = 20 << 20
	// roundBudget is how much of a row's budget buys one round. A round takes what
	// it must, which is often longer.
	roundBudget = 400 * time.Millisecond
	// longestCycle ends the turn of an entrant whose garbage is too little to start a collection.
	longestCycle = 2 * time.Second
)

// withLiveHeap times a race with [measureWithLiveHeap]. Its turns are long, so
// only the peers that count take part.
func withLiveHeap(setUp func() race) func() race {
	return func() race {
		r := setUp()
		return race{ours: r.ours, peers: r.peers, liveHeap: true}
	}
}

// measureWithLiveHeap is [measure] in a program that holds a world in memory.
// The collector runs when it chooses, on the same core, and has all of that to
// mark. A turn lasts from the end of one collection to the end of the next, so
// each entrant pays for exactly the collections that its garbage causes.
func measureWithLiveHeap(entrants []entrant, budget time.Duration) []timing {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	runners := each(entrants, newRunner)
	defer runtime.KeepAlive(newTree(liveBytes / nodeBytes))
	runtime.GC()
	runners[0].timeCycle() // a warm-up, in which the heap grows to its size
	for round := range max(1, int(budget/roundBudget)) {
		for turn := range runners {
			r := &runners[(round+turn)%len(runners)]
			r.turns = append(r.turns, r.timeCycle())
		}
	}
	return each(runners, func(r *runner) timing {
		return timing{r.name, paired(r.turns, runners[0].turns), r.wire, r.allocs, r.allocated}
	})
}

// timeCycle runs until a collection ends, and returns the nanoseconds for each sample.
func (r *runner) timeCycle() float64 {
	if r.allocated < 1 {
		return r.time(r.perTurn)
	}
	before := collections()
	var total, turns float64
	for {
		total += r.time(r.perTurn)
		turns++
		if collections() > before || turns >= float64(longestCycle/turnLength) {
			return total / turns
		}
	}
}

// collections returns how many have ended.
func collections() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// A tree is memory that holds nothing but pointers.
type tree struct{ left, right *tree }

const nodeBytes = 16

func newTree(nodes int) *tree {
	if nodes == 0 {
		return nil
	}
	return &tree{newTree(nodes / 2), newTree((nodes - 1) / 2)}
}
