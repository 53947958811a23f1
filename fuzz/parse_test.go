package fuzz_test

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
)

// FuzzParse holds Parse, ParseBorrowed and Cut against the reference, and checks
// all that is promised of a message that they accept.
func FuzzParse(f *testing.F) {
	for i, data := range seedBytes(25) {
		f.Add(data, uint16(i%5/4*i), uint8(i%7/6*2))
	}
	for _, m := range seedRecords() {
		f.Add([]byte(m.Wire()), uint16(0), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, maxSize uint16, maxDepth uint8) {
		checkParse(t, data, dusk.Limits{MaxSize: int(maxSize), MaxDepth: int(maxDepth)})
	})
}

// Each rule on counts is met at its very edge, with enough bytes behind it.
func TestCountsAtTheirEdges(t *testing.T) {
	edges := []int64{-1, 0, 1, 16, 17}
	for _, width := range edges {
		for _, height := range edges {
			for _, layers := range edges {
				tiles := make([]int64, max(0, width*height*layers))
				checkParse(t, node{code: codeMap, numbers: append([]int64{0, 0, width, height, 0, layers}, tiles...)}.encode(), dusk.Limits{})
			}
		}
	}
	for _, count := range []int{math.MaxInt16, math.MaxInt16 + 1} {
		for _, n := range []node{
			{code: codeList, fields: slices.Repeat([]node{{code: codeNotify}}, count)},
			{code: codeTransaction, texts: make([][]uint16, 2*count), numbers: make([]int64, 2*count)},
			{code: codeStrings, texts: make([][]uint16, count)},
		} {
			_, _, want := decode(n.encode(), widest.MaxSize, 1)
			_, err := dusk.Parse(n.encode())
			require.ErrorIs(t, err, causes[want], "code %d with %d items", n.code, count)
		}
	}
}

// The quick scan takes several ints, and short text, in one step. Here each byte
// of such steps is damaged in turn.
func TestDamageToEveryByteOfARecord(t *testing.T) {
	for _, m := range seedRecords() {
		for at := range len(m.Wire()) {
			for _, damage := range []byte{0, 1, codeInt, 0x80} {
				data := []byte(m.Wire())
				data[at] = damage
				want, size, wantErr := decode(data, 16<<20, 64)
				got, _, err := dusk.Cut(exact(data))
				require.Equal(t, wantErr == nil, err == nil, "%x gives %v", data, err)
				if err == nil {
					require.Len(t, got.Wire(), size)
					checkValues(t, got, want)
				}
				checkUnmarshalBytes[flatRecord](t, data)
			}
		}
	}
}

// seedRecords returns what the generator seldom makes: runs of ints, words on both
// sides of each length that is treated apart, and lists in every position.
func seedRecords() []dusk.Message {
	var ints []dusk.Message
	for name := range dusk.Name(10) {
		ints = append(ints, dusk.Int(name, 0x03030303))
	}
	texts := []dusk.Message{dusk.String(11, "a"), dusk.String(12, "sixteen letters."), dusk.String(13, "Zoë of seventeen")}
	inner := dusk.List(14, dusk.Byte(1, 2).For(3), dusk.String(2, strings.Repeat("long ", 13)))
	rows := []dusk.Item{{Name: "a sword of sorts", Units: "gp"}, {Name: "épée", Units: "gp"}, {Name: "axe", Units: "😀"}, {}}
	return []dusk.Message{
		dusk.List(0, slices.Concat(ints, []dusk.Message{dusk.Long(10, -1)}, texts)...),
		dusk.List(0, ints[:5]...).For(0x0303030303030303),
		dusk.List(0, dusk.List(1, ints[:3]...), ints[3], ints[4], inner.For(1), inner),
		dusk.List(0, dusk.Transaction(1, rows...), dusk.Custom(2, 128, []byte("packed")), dusk.Strings(3, "a", "Zoë")),
	}
}

var causes = map[error]error{
	errEnds: io.ErrUnexpectedEOF, errCode: dusk.ErrUnknownType, errText: dusk.ErrString,
	errCount: dusk.ErrCount, errDeep: dusk.ErrTooDeep, errLarge: dusk.ErrTooLarge,
}

func checkParse(t *testing.T, data []byte, limits dusk.Limits) {
	data = exact(data)
	want, size, wantErr := decode(data, cmp.Or(limits.MaxSize, 16<<20), cmp.Or(limits.MaxDepth, 64))
	parse := limits.Parse
	if limits == (dusk.Limits{}) {
		parse = dusk.Parse // which has a fast path of its own
	}
	var whole dusk.Message
	var wholeErr error
	parseCost.check(t, len(data), func() { whole, wholeErr = parse(data) })
	m, rest, err := limits.Cut(data)
	if limits == (dusk.Limits{}) {
		borrowed, borrowedErr := dusk.ParseBorrowed(data)
		require.Equal(t, wholeErr, borrowedErr)
		require.Equal(t, whole.Wire(), borrowed.Wire())
	}

	if wantErr != nil {
		e := placed(t, err, len(data))
		require.Equal(t, err, wholeErr)
		require.Error(t, whole.Err())
		requireInert(t, dump.Explain(err, dump.Fragment{Bytes: data}, dump.Options{Schema: schemas[len(data)%len(schemas)]}))
		// A count can show that a message is too large before the reference meets its
		// fault, and a transaction's row is judged only when all of it is there.
		if e.Err != dusk.ErrTooLarge && (e.Err != io.ErrUnexpectedEOF || wantErr != errText) {
			require.ErrorIs(t, err, causes[wantErr])
		}
		return
	}
	require.NoError(t, err)
	require.Equal(t, data[size:], rest)
	if len(rest) > 0 {
		require.ErrorIs(t, wholeErr, dusk.ErrTrailing)
	} else {
		require.True(t, whole.Equal(m), "Parse and Cut differ: %v", wholeErr)
	}

	clear(data) // the message must be a copy
	require.Equal(t, string(want.encode()), m.Wire())
	checkBounds(t, m, want)
	checkValues(t, m, want)
	checkForms(t, m)
}

// placed requires a *dusk.Error whose offset is inside an input of this size.
func placed(t *testing.T, err error, size int) *dusk.Error {
	e, ok := errors.AsType[*dusk.Error](err)
	require.True(t, ok, "want a *dusk.Error, got %v", err)
	require.True(t, 0 <= e.Offset && e.Offset <= int64(size), "%v, in %d bytes", err, size)
	return e
}

func errorIsAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// checkBounds requires that the limits are exact, and that a proper prefix is
// only ever incomplete: not a message, and not a fault.
func checkBounds(t *testing.T, m dusk.Message, n node) {
	data := []byte(m.Wire())
	snug := dusk.Limits{MaxSize: len(data), MaxDepth: max(n.depth(), 1)}
	_, err := snug.Parse(data)
	require.NoError(t, err)
	_, err = dusk.Limits{MaxSize: len(data) - 1, MaxDepth: snug.MaxDepth}.Parse(data)
	require.ErrorIs(t, err, dusk.ErrTooLarge)
	if snug.MaxDepth > 1 {
		_, err = dusk.Limits{MaxDepth: snug.MaxDepth - 1}.Parse(data)
		require.ErrorIs(t, err, dusk.ErrTooDeep)
	}
	for size := len(data) - 1; size >= 0; size -= 1 + (len(data)-size)/256 {
		_, _, err := snug.Cut(data[:size:size])
		if _, byDefault := dusk.Parse(data[:size:size]); byDefault == nil || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("the first %d bytes of %x give %v and %v", size, data, err, byDefault)
		}
	}
}
