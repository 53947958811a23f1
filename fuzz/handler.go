package fuzz

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz/internal/finding"
)

// starts is how many inputs [Handler] begins with. A plain go test runs these.
const starts = 16

// Handler fuzzes a function that handles messages. For each input of the fuzzer, handle
// gets an honest message, as [Generator.Message] makes them, and then a damaged one, if
// that is still a message. When handle fails the test or panics, the message is logged in
// the text form.
//
// If the corpus has seeds, whose passwords may be real, the log hides what the schema marks secret.
func Handler(f *testing.F, options Options, handle func(t *testing.T, m dusk.Message, honest bool)) {
	f.Helper()
	if err := New(0, options).Message().Err(); err != nil {
		f.Fatalf("fuzz: the options allow no message: %v", err)
	}
	for i := range starts {
		f.Add([]byte{byte(i)})
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		g := FromBytes(choices, options)
		m := g.Message()
		returned := false
		defer func() {
			panicked := !returned && !t.Skipped()
			if panicked || t.Failed() {
				t.Logf("%s\n%s", finding.Heading, g.text(m))
			}
		}()
		handle(t, m, true)
		if mutant, err := dusk.Parse(g.Mutate(m)); err == nil && !t.Failed() {
			m = mutant
			handle(t, m, false)
		}
		returned = true
	})
}

// text returns m in the text form, with no newline at its end.
func (g *Generator) text(m dusk.Message) string {
	madeUp := g.options.Corpus == nil || len(g.options.Corpus.Seeds) == 0
	options := dump.Options{Schema: g.options.Schema, Reveal: madeUp}
	return strings.TrimSuffix(dump.String(m, options), "\n")
}

var tracing = os.Getenv(finding.TraceVariable) != ""

// trace prints what g has made, for a failure that leaves no chance to print it afterwards.
func (g *Generator) trace(made []byte) {
	m, _ := dusk.Parse(made) // if it is no message, its text says why
	fmt.Fprintf(os.Stderr, "%s%s\n\n", finding.TracePrefix, g.text(m))
}
