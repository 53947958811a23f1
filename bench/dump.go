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
func dumpRace() race {
	var (
		all          = draw(samples, randomStats(shortWord))
		ours, theirs = each(all, (*stats).dusk), each(all, (*stats).protobuf)
		text         bytes.Buffer
		printer      = dump.NewPrinter(&text, dump.Options{})
	)
	return race{ours: reading("dusk", ours, decodes(func(_ *struct{}, b []byte) error {
		text.Reset()
		m, _ := dusk.Parse(b) // Print returns its error
		return printer.Print(m, dump.Origin{})
	}), func(_ *struct{}, i int) error {
		m, err := dump.NewReader(&text, nil).Read()
		return cmp.Or(err, same(m.Wire(), string(ours[i])))
	}), peers: []entrant{reading("protoscope", theirs, decodes(func(text *string, b []byte) error {
		*text = protoscope.Write(b, protoscope.WriterOptions{})
		return nil
	}), func(text *string, i int) error {
		b, err := protoscope.NewScanner(*text).Exec()
		return cmp.Or(err, same(string(b), string(theirs[i])))
	})}}
}
