package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A result is a row's timings. Peers has the fastest first.
type result struct {
	Name          string
	Target        float64
	Ours          timing
	Peers, Beside []timing
}

func (r row) run(budget time.Duration) (result, error) {
	race := r.race()
	if err := race.verify(); err != nil {
		return result{}, fmt.Errorf("%s, %w", r.name, err)
	}
	timings := measure(race.entrants(), budget)
	peers, beside := timings[1:1+len(race.peers)], timings[1+len(race.peers):]
	slices.SortFunc(peers, byTime)
	return result{r.name, r.target, timings[0], peers, beside}, nil
}

func byTime(a, b timing) int { return cmp.Compare(a.NS, b.NS) }

// against is above 1 if we are faster than the other.
func (r result) against(other timing) float64 { return other.NS / r.Ours.NS }

func (r result) ratio() float64 { return r.against(r.Peers[0]) }

func (r result) workload() string {
	_, workload, _ := strings.Cut(r.Name, "/")
	return workload
}

// copyTarget allows a map twice the time of a plain copy.
const copyTarget = 0.5

// versusCopy holds a map against the copy that treats memory as we do: one that
// allocates if we allocate, and otherwise one that doesn't.
func (r result) versusCopy() (_ result, ok bool) {
	name := copyReusing
	if r.Ours.Allocs >= 0.5 {
		name = copyAllocating
	}
	i := slices.IndexFunc(r.Beside, func(t timing) bool { return t.Name == name })
	if i < 0 || r.Target == 0 {
		return result{}, false
	}
	return result{Name: r.Name + "-copy", Target: copyTarget, Ours: r.Ours, Peers: r.Beside[i : i+1]}, true
}

// withCopies follows each map's result with its second target.
func withCopies(results []result) (all []result) {
	for _, r := range results {
		all = append(all, r)
		if copied, ok := r.versusCopy(); ok {
			all = append(all, copied)
		}
	}
	return all
}

func (r result) isChat() bool { return strings.HasPrefix(r.workload(), "chat-") }

// unchecked holds a chat against the peers alone, with no utf8.Valid.
func (r result) unchecked() result {
	return result{Name: r.Name, Ours: r.Ours, Peers: slices.SortedFunc(slices.Values(r.Beside), byTime)}
}

// A report is all that a run measured.
type report struct {
	generated, other, unhappy, packed, purego []result
	growth                                    []step
}

func (r report) find(name string) result {
	return named(name, slices.Concat(r.generated, r.other, r.unhappy, r.packed))
}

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
