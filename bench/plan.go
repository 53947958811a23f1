package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"
)

// A plan is what the flags chose.
type plan struct {
	generated, other, unhappy, packed []row
	growth                            []series
	purego, quick                     bool
	budget                            time.Duration // for each row
}

func newPlan(o options) (plan, error) {
	p := plan{generated: generatedRows, quick: o.quick, budget: 3 * time.Second}
	if o.quick {
		p.budget = 700 * time.Millisecond
	}
	if o.raw {
		return p, nil
	}
	unused := slices.Clone(o.only)
	chosen := func(name string, matches func(name, text string) bool) bool {
		match := func(text string) bool { return matches(name, text) }
		unused = slices.DeleteFunc(unused, match)
		return o.only == nil || slices.ContainsFunc(o.only, match)
	}
	choose := func(rows ...row) []row {
		return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !chosen(r.name, strings.Contains) })
	}
	p.generated, p.other = choose(generatedRows...), choose(otherRows...)
	p.unhappy, p.packed = choose(unhappyRows...), choose(packedRows...)
	if !o.json {
		if name := "reader/duskz"; chosen(name, strings.Contains) {
			messages, err := recordedMessages(duskzCaptures)
			if err != nil {
				return p, err
			} else if len(messages) == 0 {
				log.Printf("skipping %s: the DuskZ reference data is absent from %s", name, duskzCaptures)
			} else {
				p.unhappy = append(p.unhappy, row{name: name, race: func() race { return streamRace(messages) }})
			}
		}
	}
	if !o.json && o.profile == "" {
		p.purego = chosen("purego", strings.EqualFold)
		p.growth = slices.DeleteFunc(slices.Clone(allSeries), func(s series) bool { return !chosen("growth/"+s.name, strings.HasPrefix) })
	}
	if len(unused) > 0 {
		return p, fmt.Errorf("no case that these flags run has %q in its name", unused[0])
	}
	return p, nil
}

func (p plan) rows() []row { return slices.Concat(p.generated, p.other, p.unhappy, p.packed) }

func (p plan) run() (r report, err error) {
	runAll := func(rows []row) []result {
		results := make([]result, len(rows))
		for i := 0; i < len(rows) && err == nil; i++ {
			results[i], err = rows[i].run(p.budget)
		}
		return results
	}
	r = report{generated: runAll(p.generated), other: runAll(p.other), unhappy: runAll(p.unhappy), packed: runAll(p.packed)}
	if p.purego && err == nil {
		r.purego, err = measurePurego(p.quick)
	}
	for i := 0; i < len(p.growth) && err == nil; i++ {
		var steps []step
		steps, err = p.growth[i].measure(p.budget)
		r.growth = append(r.growth, steps...)
	}
	return r, err
}
