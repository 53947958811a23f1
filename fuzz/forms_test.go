package fuzz_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var formats = []dump.Format{dump.Text, dump.JSON, dump.Classic, dump.Hex, dump.Named}

// checkForms requires that m comes back from JSON and from text as the same
// bytes, and that no format can move a terminal's cursor.
func checkForms(t *testing.T, m dusk.Message) {
	text, err := m.MarshalJSON()
	require.NoError(t, err)
	require.True(t, json.Valid(text), "%s", text)
	requireInert(t, string(text))
	again, err := widest.ParseJSON(text)
	require.NoError(t, err, "%s", text)
	require.Equal(t, m.Wire(), again.Wire(), "through %s", text)

	for i, s := range schemas {
		// The text form under every schema, and one of the others by turns.
		for _, format := range []dump.Format{dump.Text, formats[1+(i+len(text))%3]} {
			shown := dump.String(m, dump.Options{Format: format, Schema: s, Reveal: true, Terminal: true, Symbols: true})
			requireInert(t, shown)
			if format == dump.Text || format == dump.JSON {
				all, err := readText(strings.NewReader(shown), s, widest)
				require.NoError(t, err, shown)
				require.Equal(t, []string{m.Wire()}, all, "through %s", shown)
			}
		}
	}
}

func requireInert(t *testing.T, text string) {
	active := func(r rune) bool {
		return (r < ' ' || r > '~') && r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, active) {
		t.Fatalf("not safe in a terminal: %q", text)
	}
}

func mostLines(text string) int { return 1 + strings.Count(text, "\n") + strings.Count(text, "\r") }

// readText returns the encodings of the messages before the end or the first error.
func readText(text io.Reader, s *schema.Schema, limits dusk.Limits) (all []string, err error) {
	r := dump.NewReader(text, s)
	r.SetLimits(limits)
	for m, err := range r.All() {
		if err != nil {
			return all, err
		}
		all = append(all, m.Wire())
	}
	return all, nil
}

// FuzzJSON requires that what ParseJSON accepts is JSON, is a message within the
// limits, and means the same after encoding/json has reordered and respelled it.
func FuzzJSON(f *testing.F) {
	for _, m := range seedMessages(20) {
		f.Add([]byte(dump.String(m, dump.Options{Format: dump.JSON})), uint16(0), uint8(0))
	}
	f.Add([]byte(` {"value":[{"value":1.0e2,"name":1,"type":"long","id":-5}],"time":[{"a":null},true],"name":0,"type":"list"}`), uint16(30), uint8(1))
	f.Add([]byte(`{"type":"string","name":4,"hidden":true,"symbol":"\ud83d\ude00\/\b"}`), uint16(0), uint8(0))
	f.Fuzz(func(t *testing.T, text []byte, maxSize uint16, maxDepth uint8) {
		text = exact(text)
		limits := dusk.Limits{MaxSize: int(maxSize), MaxDepth: int(maxDepth)}
		var m dusk.Message
		var err error
		jsonCost.check(t, len(text), func() { m, err = limits.ParseJSON(text) })
		if err != nil {
			placed(t, err, len(text))
			requireInert(t, err.Error())
			return
		}
		_, err = limits.Parse([]byte(m.Wire()))
		require.NoError(t, err)
		checkForms(t, m)

		require.True(t, json.Valid(text))
		var tree any
		d := json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		require.NoError(t, d.Decode(&tree))
		sorted, err := json.Marshal(tree)
		require.NoError(t, err)
		if !bytes.ContainsRune(sorted, utf8.RuneError) { // encoding/json puts it for a lone surrogate
			again, err := widest.ParseJSON(sorted)
			require.NoError(t, err, "%s", sorted)
			require.Equal(t, m.Wire(), again.Wire(), "%s", sorted)
		}
	})
}

// FuzzText requires that a dump.Reader gives messages within the limits or an
// error with a place, and the same however the text arrives.
func FuzzText(f *testing.F) {
	for i, m := range seedMessages(20) {
		text := dump.String(m, dump.Options{Format: formats[i%5/4], Schema: schemas[i/20]})
		f.Add([]byte(text), []byte{byte(i)}, uint16(0), uint8(0))
	}
	f.Add([]byte("\uFEFFMSG_AUTH list { FIELD_AUTH_PLAYER string \"a\" } # c\r\n{\"type\":\"notify\",\"name\":1}\n7 @1 byte -1"), []byte{0}, uint16(20), uint8(1))
	f.Add([]byte("\xFF\xFE1\x00 \x00i\x00n\x00t\x00 \x002\x00"), []byte{2}, uint16(0), uint8(0))
	f.Fuzz(func(t *testing.T, text, cuts []byte, maxSize uint16, maxDepth uint8) {
		limits := dusk.Limits{MaxSize: int(maxSize), MaxDepth: int(maxDepth)}
		var all []string
		var err error
		textCost.check(t, len(text), func() { all, err = readText(bytes.NewReader(text), schemas[1], limits) })
		inPieces, errInPieces := readText(&trickle{data: text, cuts: cuts}, schemas[1], limits)
		require.Equal(t, all, inPieces)
		require.Equal(t, err, errInPieces)

		if err != nil {
			e, ok := errors.AsType[*dump.SyntaxError](err)
			require.True(t, ok, "want a *SyntaxError, got %v", err)
			require.True(t, e.Line >= 1 && e.Line <= mostLines(string(text)) && e.Column >= 1, "%v", err)
			requireInert(t, err.Error())
		}
		for _, wire := range all[:min(len(all), 4)] {
			m, err := limits.Parse([]byte(wire))
			require.NoError(t, err)
			checkForms(t, m)
		}
	})
}
