// Command bench measures this library beside its peers, in one run.
//
//	go run -C bench . [--quick] [--json] [--only TEXT,…] [--profile FILE]
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

type options struct {
	quick, json bool
	only        []string
	profile     string
}

func main() {
	var o options
	flag.BoolVar(&o.quick, "quick", false, "time fewer rounds")
	flag.BoolVar(&o.json, "json", false, "print a line of JSON for each target")
	flag.Func("only", "run the cases whose names contain one of these `texts`, with commas between", func(s string) error {
		o.only = append(o.only, strings.Split(s, ",")...)
		return nil
	})
	flag.StringVar(&o.profile, "profile", "", "run our side alone, and write its CPU profile to this `file`")
	flag.Parse()
	log.SetFlags(0)
	if err := run(o); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(o options) error {
	rows := slices.DeleteFunc(slices.Concat(generatedRows, otherRows), func(r row) bool {
		return o.only != nil && !slices.ContainsFunc(o.only, func(s string) bool { return strings.Contains(r.name, s) })
	})
	budget := 3 * time.Second
	if o.quick {
		budget = 700 * time.Millisecond
	}
	if o.profile != "" {
		ours := each(rows, func(r *row) entrant { return r.race().ours })
		f, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		for _, e := range ours {
			for start := time.Now(); time.Since(start) < budget; {
				if err := e.run(0, e.samples); err != nil {
					return err
				}
			}
		}
		return nil
	}
	for _, row := range rows {
		r := row.race()
		if err := r.verify(); err != nil {
			return fmt.Errorf("%s, %w", row.name, err)
		}
		t := measure(r.entrants(), budget)
		slices.SortFunc(t[1:1+len(r.peers)], func(a, b timing) int { return cmp.Compare(a.NS, b.NS) })
		if o.json {
			tenths := func(ns float64) float64 { return math.Round(10*ns) / 10 }
			if err := json.NewEncoder(os.Stdout).Encode(struct {
				Case   string  `json:"case"`
				NS     float64 `json:"ns"`
				Peer   string  `json:"peer"`
				PeerNS float64 `json:"peer_ns"`
				Target float64 `json:"target"`
			}{row.name, tenths(t[0].NS), t[1].Name, tenths(t[1].NS), row.target}); err != nil {
				return err
			}
			continue
		}
		fmt.Printf("%s: %.2f, target %g\n", row.name, t[1].NS/t[0].NS, row.target)
		for _, e := range t {
			fmt.Printf("  %-22s %9.1f ns %6.2fx %5.0f bytes %5.1f allocs\n", e.Name, e.NS, e.NS/t[0].NS, e.Wire, e.Allocs)
		}
	}
	return nil
}
