// Command bench measures this library beside its peers, in one run.
//
//	go run -C bench . [--quick] [--json] [--only TEXT] [--profile FILE]
//
// To add a row, write a function that returns a [race] and list it in races.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

func races() []race {
	stats := statsWorkload()
	return []race{read3Race(stats), visitRace(stats), builderRace(stats), dumpRace(stats)}
}

type options struct {
	quick, json   bool
	only, profile string
}

func main() {
	var o options
	flag.BoolVar(&o.quick, "quick", false, "time fewer rounds")
	flag.BoolVar(&o.json, "json", false, "print a line of JSON for each target")
	flag.StringVar(&o.only, "only", "", "run the cases whose names contain this `text`")
	flag.StringVar(&o.profile, "profile", "", "write a CPU profile to this `file`")
	flag.Parse()
	log.SetFlags(0)
	if err := run(os.Stdout, o); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(w io.Writer, o options) error {
	chosen := slices.DeleteFunc(races(), func(r race) bool { return !strings.Contains(r.name, o.only) })
	if len(chosen) == 0 {
		return fmt.Errorf("no case has %q in its name", o.only)
	}
	if o.profile != "" {
		f, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	// Rounds are many and short, so that most escape the machine's other work.
	plan := schedule{rounds: 601, slice: time.Millisecond}
	if o.quick {
		plan.rounds = 151
	}
	var results []result
	for _, r := range chosen {
		if err := r.verify(); err != nil {
			return err
		}
		results = append(results, r.measure(plan))
	}
	if o.json {
		return printJSON(w, results)
	}
	return printTable(w, results)
}

func printJSON(w io.Writer, results []result) error {
	type line struct {
		Case   string  `json:"case"`
		NS     float64 `json:"ns"`
		Peer   string  `json:"peer"`
		PeerNS float64 `json:"peer_ns"`
		Target float64 `json:"target"`
	}
	tenths := func(ns float64) float64 { return math.Round(10*ns) / 10 }
	for _, r := range results {
		best := r.peers[0]
		if err := json.NewEncoder(w).Encode(line{r.name, tenths(r.ns), best.name, tenths(best.ns), r.target}); err != nil {
			return err
		}
	}
	return nil
}

func printTable(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "case\tns\tpeer\tpeer ns\tratio\ttarget")
	for _, r := range results {
		best, verdict := r.peers[0], "met"
		if best.ns/r.ns < r.target {
			verdict = "missed"
		}
		fmt.Fprintf(table, "%s\t%.1f\t%s\t%.1f\t%.2f\t%g, %s\n", r.name, r.ns, best.name, best.ns, best.ns/r.ns, r.target, verdict)
		for _, p := range r.peers[1:] {
			fmt.Fprintf(table, "\t\t%s\t%.1f\t%.2f\t\n", p.name, p.ns, p.ns/r.ns)
		}
	}
	return table.Flush()
}
