package fuzz_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/inspect/query"
	"github.com/duskmsg/duskmsg/internal/inspect/tally"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// inspectedStream returns messages of the kitchen, and then those of a match.
func inspectedStream() (messages []dusk.Message) {
	generator := fuzz.New(1, fuzz.Options{Schema: kitchen.Schema(), Size: 10})
	for range 60 {
		messages = append(messages, generator.Message())
	}
	played := newMatch().play()
	return append(append(messages, played.updates...), played.reports...)
}

// FuzzNamed requires that any stream gives lines of JSON, and can be counted in every way.
func FuzzNamed(f *testing.F) {
	var whole []byte
	for _, m := range inspectedStream() {
		f.Add([]byte(m.Wire()))
		if m.Name() > kitchen.MSG_SAMPLE {
			whole = append(whole, m.Wire()...)
		}
	}
	f.Add(whole)
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, s := range []*schema.Schema{kitchen.Schema(), game.Schema(), nil} {
			var out bytes.Buffer
			printer := dump.NewPrinter(&out, dump.Options{Format: dump.Named, Schema: s})
			opener := named.Opener{Schema: s}
			for m, err := range dusk.NewReader(bytes.NewReader(stream)).All() {
				if err != nil {
					break
				}
				out.Reset()
				require.NoError(t, printer.Print(m, dump.Origin{}))
				require.True(t, json.Valid(out.Bytes()), out.String())
				requireInert(t, out.String())

				opened := opener.Open(m, schema.Either, 0)
				opened.HasEntity(1)
				for _, by := range []tally.By{tally.ByField, tally.ByKind} {
					counts := tally.Tally{By: by, Every: time.Second}
					counts.Add(opened, dump.Origin{}, len(m.Wire()), "")
					require.NoError(t, counts.Print(io.Discard, false))
				}
			}
		}
	})
}

// FuzzCondition requires that a condition is refused in safe words, or can be held against any message.
func FuzzCondition(f *testing.F) {
	for _, text := range []string{
		"scalars.when<2026-03-01T10:42:07Z", "collections.by_id.7.name~'a'", "collections.grid[0][]>=1e3", "collections.shelves.top!=x",
		"pot.spot.x=-1.5", "scalars.blob~0xff", "sample.result.id=1", "vault.safes.code=1", "Ship.hp<10", "replica_update.entities.id=1",
	} {
		f.Add(text)
	}
	messages := inspectedStream()
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range []*schema.Schema{kitchen.Schema(), game.Schema()} {
			opener := named.Opener{Schema: s}
			condition, err := query.ParseCondition(text, &opener)
			if err != nil {
				require.NotContains(t, err.Error(), "\x1b")
				continue
			}
			q := query.Query{Where: []query.Condition{condition}}
			for _, m := range messages {
				q.Keeps(opener.Open(m, schema.Either, 0))
			}
		}
	})
}

// FuzzBlock requires that the fields of a block give a message that a dump keeps, or an error with a place.
func FuzzBlock(f *testing.F) {
	options := dump.Options{Schema: kitchen.Schema(), Reveal: true}
	for _, m := range inspectedStream() {
		if text := dump.String(m, options); strings.Contains(text, "} <") {
			f.Add(text)
			f.Add(strings.Replace(text, " = ", "=", 1))
		}
	}
	f.Add("MSG_POSE @1 custom 128 { x = 1, y = 2, yaw = 3 }")
	f.Fuzz(func(t *testing.T, text string) {
		all, err := readText(strings.NewReader(text), options.Schema, dusk.Limits{})
		if err != nil {
			e, ok := errors.AsType[*dump.SyntaxError](err)
			require.True(t, ok, "want a *SyntaxError, got %v", err)
			require.True(t, e.Line >= 1 && e.Line <= mostLines(text), "%v", err)
			requireInert(t, err.Error())
		}
		for _, wire := range all {
			m, err := dusk.Parse([]byte(wire))
			require.NoError(t, err)
			again, err := readText(strings.NewReader(dump.String(m, options)), nil, dusk.Limits{})
			require.NoError(t, err)
			require.Equal(t, []string{wire}, again)
		}
	})
}
