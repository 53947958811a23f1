package main

import (
	"cmp"

	"github.com/duskmsg/duskmsg/dusk"
)

// builderRace writes a message field by field, into memory that is reused.
func builderRace(all []stats) race {
	var (
		builder dusk.Builder
		buf     []byte
	)
	readsBack := func(b []byte, visit func([]byte, *visited) error, i int) error {
		var got visited
		err := visit(b, &got)
		return cmp.Or(err, same(got, all[i].visited()))
	}
	return race{"builder/stats", 3, entrant{
		name:  "dusk",
		run:   func(i int) error { return all[i].build(&builder).Err() },
		check: func(i int) error { return readsBack([]byte(builder.Message().Wire()), visitDusk, i) },
	}, []entrant{{
		name:  "msgp-append",
		run:   func(i int) error { buf = all[i].appendMsgp(buf[:0]); return nil },
		check: func(i int) error { return readsBack(buf, visitMsgp, i) },
	}}}
}
