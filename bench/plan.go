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
	sections      []section
	growth        []series
	purego, quick bool
	budget        time.Duration // for each row
}

func newPlan(o options) (plan, error) {
	p := plan{quick: o.quick, budget: 1500 * time.Millisecond}
	if o.quick {
		p.budget = 400 * time.Millisecond
	}
	unused := slices.Clone(o.only)
	chosen := func(name string, matches func(name, text string) bool) bool {
		match := func(text string) bool { return matches(name, text) }
		unused = slices.DeleteFunc(unused, match)
		return o.only == nil || slices.ContainsFunc(o.only, match)
	}
	for _, s := range allSections {
		s.rows = slices.DeleteFunc(slices.Clone(s.rows), func(r row) bool { return !chosen(r.name, strings.Contains) })
		p.sections = append(p.sections, s)
	}
	if name := "reader/duskz"; !o.json && chosen(name, strings.Contains) {
		messages, err := recordedMessages(duskzCaptures)
		if err != nil {
			return p, err
		} else if len(messages) == 0 {
			log.Printf("skipping %s: the DuskZ reference data is absent from %s", name, duskzCaptures)
		} else {
			p.sections = append(p.sections, section{"Recorded traffic", []row{{name, func() race { return streamRace(messages) }}}})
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

func (p plan) rows() (all []row) {
	for _, s := range p.sections {
		all = append(all, s.rows...)
	}
	return all
}

func (p plan) run() (r report, err error) {
	r.sections = p.sections
	for _, row := range p.rows() {
		result, err := row.run(p.budget)
		if err != nil {
			return r, err
		}
		r.results = append(r.results, result)
	}
	if p.purego {
		if r.purego, err = measurePurego(p.quick); err != nil {
			return r, err
		}
	}
	for _, s := range p.growth {
		steps, err := s.measure(p.budget)
		if err != nil {
			return r, err
		}
		r.growth = append(r.growth, steps...)
	}
	return r, nil
}
