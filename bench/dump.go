package main

import (
	"bytes"
	"cmp"

	"github.com/protocolbuffers/protoscope"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
)

// dumpRace turns wire bytes into text, with no schema. Each text is checked by
// assembling it into those bytes again.
func dumpRace(all []stats) race {
	var (
		ours, theirs = each(all, (*stats).dusk), each(all, (*stats).protobuf)
		ourText      bytes.Buffer
		theirText    string
		printer      = dump.NewPrinter(&ourText, dump.Options{})
	)
	return race{"dump/stats", 3, entrant{
		name: "dusk",
		run: func(i int) error {
			ourText.Reset()
			m, _ := dusk.Parse(ours[i]) // Print returns its error
			return printer.Print(m, dump.Origin{})
		},
		check: func(i int) error {
			m, err := dump.NewReader(&ourText, nil).Read()
			return cmp.Or(err, same(m.Wire(), string(ours[i])))
		},
	}, []entrant{{
		name: "protoscope",
		run:  func(i int) error { theirText = protoscope.Write(theirs[i], protoscope.WriterOptions{}); return nil },
		check: func(i int) error {
			b, err := protoscope.NewScanner(theirText).Exec()
			return cmp.Or(err, same(string(b), string(theirs[i])))
		},
	}}}
}
