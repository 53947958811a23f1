package bots

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A tally is what happened during the measurement.
type tally struct {
	commands, steps, fights int
	messages, bytes         int
	entitiesInView          int // summed over the commands
	latencies               []time.Duration
}

func (t *tally) add(u tally) {
	t.commands += u.commands
	t.steps += u.steps
	t.fights += u.fights
	t.messages += u.messages
	t.bytes += u.bytes
	t.entitiesInView += u.entitiesInView
	t.latencies = append(t.latencies, u.latencies...)
}

// A Report is the outcome of a run.
type Report struct {
	Players    int
	Login, For time.Duration
	Deaf       bool
	DeafDrops  int
	tally
}

// String lays out the rates and latencies.
func (r *Report) String() string {
	var b strings.Builder
	seconds := r.For.Seconds()
	perSecond := func(n int) float64 { return float64(n) / seconds }
	fmt.Fprintf(&b, "players   %d, all in after %.1f s, then measured for %.1f s\n", r.Players, r.Login.Seconds(), seconds)
	fmt.Fprintf(&b, "commands  %.0f a second: %d sent, %d answered\n", perSecond(r.commands), r.commands, len(r.latencies))
	fmt.Fprintf(&b, "play      %d steps, %d fights, %.1f entities in an average view\n", r.steps, r.fights, float64(r.entitiesInView)/float64(max(r.commands, 1)))
	fmt.Fprintf(&b, "received  %.0f messages a second, %.2f MB a second\n", perSecond(r.messages), perSecond(r.bytes)/1e6)
	if sorted := slices.Sorted(slices.Values(r.latencies)); len(sorted) > 0 {
		ms := func(percent float64) float64 { return percentile(sorted, percent).Seconds() * 1000 }
		fmt.Fprintf(&b, "latency   p50 %.1f ms, p90 %.1f ms, p99 %.1f ms, max %.1f ms\n", ms(50), ms(90), ms(99), ms(100))
	}
	if r.Deaf {
		fmt.Fprintf(&b, "deaf      times that the server dropped the client that never reads: %d\n", r.DeafDrops)
	}
	return b.String()
}

// percentile returns the least value that this share of them doesn't exceed.
func percentile(sorted []time.Duration, percent float64) time.Duration {
	return sorted[int(math.Ceil(percent*float64(len(sorted))/100))-1]
}
