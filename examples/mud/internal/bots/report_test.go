package bots

import (
	"fmt"
	"time"
)

func ExampleReport() {
	r := &Report{Players: 20, Login: 1500 * time.Millisecond, For: 2 * time.Second}
	for ms := time.Duration(200); ms > 0; ms-- {
		r.add(tally{commands: 1, steps: 1, messages: 10, bytes: 1000, entitiesInView: 7, latencies: []time.Duration{ms * time.Millisecond}})
	}
	fmt.Print(r)
	// Output:
	// players   20, all in after 1.5 s, then measured for 2.0 s
	// commands  100 a second: 200 sent, 200 answered
	// play      200 steps, 0 fights, 7.0 entities in an average view
	// received  1000 messages a second, 0.10 MB a second
	// latency   p50 100.0 ms, p90 180.0 ms, p99 198.0 ms, max 200.0 ms
}
