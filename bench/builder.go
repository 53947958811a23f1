package main

import (
	"cmp"

	"github.com/duskmsg/duskmsg/dusk"
)

// builderRace writes a message field by field, into memory that is reused.
func builderRace() race {
	all := draw(samples, randomStats(shortWord))
	readsBack := func(visit func(*visited, []byte) error) func([]byte, int) error {
		return func(b []byte, i int) error {
			var got visited
			err := visit(&got, b)
			return cmp.Or(err, same(got, all[i].visited()))
		}
	}
	var builder dusk.Builder
	// A Builder keeps the bytes, and a Writer sends them from there.
	ours := writing("dusk", all, encodes(func(s *stats, _ []byte) ([]byte, error) { return nil, s.build(&builder).Err() }),
		func(_ []byte, i int) error { return readsBack(visitDusk)([]byte(builder.Message().Wire()), i) })
	ours.wire = meanSize(each(all, (*stats).dusk))
	return race{ours: ours, peers: []entrant{
		writing("msgp-append-numbers", all, encodes(func(s *stats, b []byte) ([]byte, error) { return s.appendMsgp(b), nil }), readsBack(visitMsgp(copyText))),
		writing("msgp-append-names", all, encodes(func(s *stats, b []byte) ([]byte, error) { return s.appendNamedMsgp(b), nil }), readsBack(visitNamedMsgp)),
	}}
}
