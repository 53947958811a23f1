package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"
)

// samples is how many different messages a workload has: too many for a branch
// predictor to learn one.
const samples = 512

// A race is one job, done by this library and by its peers.
type race struct {
	name   string
	target float64 // for the fastest peer's time over ours
	ours   entrant
	peers  []entrant
}

// An entrant is one library's way of doing a job.
type entrant struct {
	name string
	// run does the job on one sample. It is what is timed.
	run func(sample int) error
	// check reports whether the latest run gave that sample's content.
	check func(sample int) error
}

func (r race) entrants() []entrant { return append([]entrant{r.ours}, r.peers...) }

// verify makes sure that every entrant does the whole job, on every sample.
func (r race) verify() error {
	for _, e := range r.entrants() {
		for i := range samples {
			err := e.run(i)
			if err == nil {
				err = e.check(i)
			}
			if err != nil {
				return fmt.Errorf("%s, %s, sample %d: %w", r.name, e.name, i, err)
			}
		}
	}
	return nil
}

// A schedule gives each entrant about a slice of time in each round.
type schedule struct {
	rounds int
	slice  time.Duration
}

type result struct {
	name       string
	target, ns float64
	peers      []timing // fastest first
}

type timing struct {
	name string
	ns   float64
}

// measure times the entrants in turn, round after round, and takes medians.
func (r race) measure(plan schedule) result {
	entrants := r.entrants()
	passes, rounds := make([]int, len(entrants)), make([][]float64, len(entrants))
	runtime.GC()
	for i, e := range entrants {
		fastest := min(e.time(1), e.time(1), e.time(1))
		passes[i] = max(1, int(float64(plan.slice)/max(fastest, 1)/samples))
	}
	for round := range plan.rounds {
		for turn := range entrants {
			i := (round + turn) % len(entrants)
			rounds[i] = append(rounds[i], entrants[i].time(passes[i]))
		}
	}
	timings := make([]timing, len(entrants))
	for i, e := range entrants {
		slices.Sort(rounds[i])
		timings[i] = timing{e.name, rounds[i][plan.rounds/2]}
	}
	slices.SortFunc(timings[1:], func(a, b timing) int { return cmp.Compare(a.ns, b.ns) })
	return result{r.name, r.target, timings[0].ns, timings[1:]}
}

// time returns the nanoseconds for one sample, over some passes through all.
func (e entrant) time(passes int) float64 {
	start := time.Now()
	for range passes {
		for i := range samples {
			_ = e.run(i) // verify has seen it succeed
		}
	}
	return float64(time.Since(start)) / float64(passes*samples)
}

// same is the usual end of a check.
func same[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

// each returns f of every sample.
func each[T, U any](all []T, f func(*T) U) []U {
	out := make([]U, len(all))
	for i := range all {
		out[i] = f(&all[i])
	}
	return out
}

// must is for setting up, where an error is a mistake in this program.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
