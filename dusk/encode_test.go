package dusk_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
)

// A score is an Encodable that is written by hand.
type score struct {
	Points int32  `dusk:"0"`
	Player string `dusk:"1"`
	Clan   string `dusk:"2"`
}

// A taggedScore has no methods.
type taggedScore score

func (score) DuskName() dusk.Name { return 9 }

func (s score) AppendDusk(b []byte, name dusk.Name) ([]byte, error) {
	b = wire.AppendInt(wire.AppendRecord(b, name, 3), 0, s.Points)
	b, err := wire.AppendString(b, 1, s.Player)
	if err != nil {
		return b, err
	}
	return wire.AppendString(b, 2, s.Clan)
}

// A verbatim appends whatever it holds.
type verbatim string

func (verbatim) DuskName() dusk.Name { return 9 }

func (v verbatim) AppendDusk(b []byte, _ dusk.Name) ([]byte, error) { return append(b, v...), nil }

func (celsius) DuskName() dusk.Name { return 9 }

func requireEncodeIsMarshal[T dusk.Encodable](t *testing.T, v T, cause error) {
	t.Helper()
	want, err := dusk.Marshal(9, &v)
	got := dusk.Encode(v)
	require.ErrorIs(t, got.Err(), cause)
	require.Equal(t, err, got.Err())
	require.Equal(t, want.Wire(), got.Wire())
}

func TestEncodeGivesWhatMarshalDoes(t *testing.T) {
	requireEncodeIsMarshal(t, score{1, "Zoë", "\x00😀"}, nil)
	requireEncodeIsMarshal(t, score{Clan: "\xff"}, dusk.ErrString)
	requireEncodeIsMarshal(t, celsius(-300), errTooCold)

	const list = "\x00\x09\x00\x01"
	for appended, cause := range map[verbatim]error{
		"":                                  io.ErrUnexpectedEOF,
		"\x03\x09\x00":                      io.ErrUnexpectedEOF,
		"\x01\x08":                          dusk.ErrType,
		"\x01\x09\x01\x09":                  dusk.ErrTrailing,
		"\x13\x09":                          dusk.ErrUnknownType,
		"\x06\x09\x00\x01\xff":              dusk.ErrString,
		verbatim(list + string(nest(999))):  nil,
		verbatim(list + string(nest(1000))): dusk.ErrTooDeep,
		verbatim(dusk.Bytes(9, make([]byte, 17<<20)).Wire()): nil,
	} {
		requireEncodeIsMarshal(t, appended, cause)
	}
}

func TestWriteSendsWhatEncodeMakes(t *testing.T) {
	var sent, want bytes.Buffer
	w := dusk.NewWriter(&sent)
	for _, v := range []score{{1, "Ann", "Owls"}, {Clan: "\xff"}, {Player: strings.Repeat("é", 30_000)}, {}} {
		m := dusk.Encode(v)
		require.Equal(t, m.Err(), dusk.Write(w, v))
		require.NoError(t, w.Write(dusk.Notify(1)))
		want.WriteString(m.Wire() + dusk.Notify(1).Wire())
	}
	require.Equal(t, want.String(), sent.String())
}

func TestWriteStaysFailed(t *testing.T) {
	writes := 0
	w := dusk.NewWriter(writerFunc(func(b []byte) (int, error) { writes++; return len(b) - 1, nil }))
	require.Equal(t, io.ErrShortWrite, dusk.Write(w, score{}))
	require.Equal(t, io.ErrShortWrite, dusk.Write(w, score{}))
	require.Equal(t, io.ErrShortWrite, w.Write(dusk.Notify(1)))
	require.Equal(t, 1, writes)
}
