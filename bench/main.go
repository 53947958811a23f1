// Command bench measures this library beside its peers, in one run. It prints
// tables in Markdown, and a full run draws docs/benchmark.svg.
//
//	go run -C bench . [--quick] [--json] [--only TEXT,…] [--chart FILE] [--profile FILE]
//	go run -C bench . --duskdump MEGABYTES [--quick]
//
// To add a row, write a function that returns a [race] and list it in rows.go.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"runtime"
	"strings"
)

const readmeChart = "../docs/benchmark.svg"

type options struct {
	quick, json, raw bool
	only             []string
	chart, profile   string
	duskdump         uint // megabytes
}

func main() {
	var o options
	flag.BoolVar(&o.quick, "quick", false, "time fewer rounds")
	flag.BoolVar(&o.json, "json", false, "time only the cases that have a peer, and print a line of JSON for each")
	flag.Func("only", "run the cases whose names contain any of these `texts`, with commas between;\npurego, growth and growth/WORKLOAD pick those tables", func(s string) error {
		o.only = append(o.only, strings.Split(s, ",")...)
		return nil
	})
	flag.StringVar(&o.chart, "chart", "", "draw the chart in this `file` (without other flags: "+readmeChart+")")
	flag.StringVar(&o.profile, "profile", "", "run only our side, and write its CPU profile to this `file`")
	flag.UintVar(&o.duskdump, "duskdump", 0, "time only duskdump, on a stream of this many `megabytes` and a capture of a quarter of it")
	flag.BoolVar(&o.raw, "raw", false, "print the results as one JSON value, for a build with other tags to read")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if flag.NArg() > 0 {
		log.Fatalf("%q is not a flag: see --help", flag.Arg(0))
	}
	if flag.NFlag() == 0 {
		o.chart = readmeChart
	}
	if err := run(os.Stdout, o); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, o options) error {
	if o.duskdump > 0 {
		return timeDuskdump(w, int64(o.duskdump)*1e6, o.quick)
	}
	if o.chart != "" && (o.only != nil || o.json || o.raw || o.profile != "") {
		return errors.New("the chart needs every case: --chart goes with no flag but --quick")
	}
	p, err := newPlan(o)
	if err != nil {
		return err
	}
	if o.profile != "" {
		return profile(o.profile, p.rows(), p.budget)
	}
	r, err := p.run()
	switch {
	case err != nil:
		return err
	case o.raw:
		return json.NewEncoder(w).Encode(r.results)
	case o.json:
		return r.printJSON(w)
	}
	if _, err := io.WriteString(w, r.markdown()); err != nil || o.chart == "" {
		return err
	}
	return os.WriteFile(o.chart, []byte(r.chart(runtime.Version()+", "+runtime.GOOS+"/"+runtime.GOARCH)), 0o666)
}
