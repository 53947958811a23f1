package main

import (
	"cmp"

	"github.com/duskmsg/duskmsg/dusk"
)

// builderRace writes a message field by field, into memory that is reused.
func builderRace() race {
	all := draw(samples, randomStats)
	readsBack := func(visit func(*visited, []byte) error) func([]byte, int) error {
		return func(b []byte, i int) error {
			var got visited
			err := visit(&got, b)
			return cmp.Or(err, same(got, all[i].visited()))
		}
	}
	var builder dusk.Builder
	ours := entrant{"dusk", samples, meanSize(each(all, (*stats).dusk)), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			err = all[i].build(&builder).Err()
		}
		return err
	}, func(i int) error { return readsBack(visitDusk)([]byte(builder.Message().Wire()), i) }}
	return race{ours: ours, peers: []entrant{
		writing("msgp-append", all, func(s *stats, b []byte) ([]byte, error) { return s.appendMsgp(b), nil }, readsBack(visitMsgp)),
	}}
}
