package fuzz_test

import (
	"fmt"
	"testing"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A handler is given what an honest client may send, and then the same with
// something wrong. It should fail on none of the first, and panic on neither.
func Example() {
	handlers := protocol.ServerHandlers{
		OnCommand: func(protocol.MsgCommand) error { return nil },
	}

	g := fuzz.New(1, fuzz.Options{Schema: protocol.Schema(), From: schema.FromClient})
	var honestFailed, hostileFailed bool
	for range 1000 {
		m := g.Message()
		honestFailed = honestFailed || handlers.Dispatch(m) != nil
		if mutant, err := dusk.Parse(g.Mutate(m)); err == nil {
			hostileFailed = handlers.Dispatch(mutant) != nil || hostileFailed
		}
	}
	fmt.Println(honestFailed, hostileFailed)
	// Output: false true
}

// FuzzHandlers is the same under go test -fuzz, where coverage steers the choices.
func FuzzHandlers(f *testing.F) {
	handlers := protocol.ServerHandlers{
		OnAuth: func(protocol.MsgAuthFromClient) error { return nil },
	}
	options := fuzz.Options{Schema: protocol.Schema(), From: schema.FromClient}
	fuzz.Handler(f, options, func(t *testing.T, m dusk.Message, honest bool) {
		if err := handlers.Dispatch(m); err != nil && honest {
			t.Fatalf("an honest message is refused: %v", err)
		}
	})
}
