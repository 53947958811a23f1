package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A result is a row's timings. Peers and Beside have the fastest first.
type result struct {
	Name          string
	Ours          timing
	Peers, Beside []timing
}

func (r row) run(budget time.Duration) (result, error) {
	race := r.race()
	if err := race.verify(); err != nil {
		return result{}, fmt.Errorf("%s, %w", r.name, err)
	}
	method := measure
	if race.liveHeap {
		method = measureWithLiveHeap
	}
	timings := method(race.entrants(), budget)
	peers, beside := timings[1:1+len(race.peers)], timings[1+len(race.peers):]
	slices.SortFunc(peers, byTime)
	slices.SortFunc(beside, byTime)
	return result{r.name, timings[0], peers, beside}, nil
}

func byTime(a, b timing) int { return cmp.Compare(a.NS, b.NS) }

// against is above 1 if we are faster than the other.
func (r result) against(other timing) float64 { return other.NS / r.Ours.NS }

func (r result) ratio() float64 { return r.against(r.Peers[0]) }

// A report is all that a run measured.
type report struct {
	sections        []section
	results, purego []result
	growth          []step
}

func (r report) find(name string) result { return named(name, r.results) }

// named returns the zero result if there is none of that name.
func named(name string, all []result) result {
	if i := slices.IndexFunc(all, func(r result) bool { return r.Name == name }); i >= 0 {
		return all[i]
	}
	return result{}
}

// smallest returns the peer with the fewest bytes on the wire.
func (r result) smallest() timing {
	return slices.MinFunc(r.Peers, func(a, b timing) int { return cmp.Compare(a.Wire, b.Wire) })
}
