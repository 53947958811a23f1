package dusk_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

// nest returns the encoding of depth lists, one inside the other, each with a
// field after the next so that none can be measured from its parent's end.
func nest(depth int) []byte {
	return unhex(strings.Repeat("0001 0002", depth) + strings.Repeat("0102", depth+1))
}

func TestBadInputNamesItsPlaceAndCause(t *testing.T) {
	for name, c := range map[string]struct {
		hex    string
		cause  error
		offset int64
		path   dusk.Path
	}{
		"cut in a field":        {"000f 0002 0101 0316 0000", io.ErrUnexpectedEOF, 10, dusk.Path{15, 22}},
		"cut before the id":     {"080f 0000 00000000", io.ErrUnexpectedEOF, 8, dusk.Path{15}},
		"unknown code":          {"000f 0001 1316", dusk.ErrUnknownType, 4, dusk.Path{15}},
		"raw NUL":               {"000f 0001 0616 0002 6100", dusk.ErrString, 9, dusk.Path{15, 22}},
		"4-byte form":           {"0601 0004 f09f9880", dusk.ErrString, 4, dusk.Path{1}},
		"overlong":              {"0701 0002 0000 0002 c181", dusk.ErrString, 8, dusk.Path{1}},
		"stray in units":        {"1201 0001 0000 0000000000000000 0001 80", dusk.ErrString, 16, dusk.Path{1}},
		"32,768 fields":         {"0001 8000", dusk.ErrCount, 0, dusk.Path{1}},
		"32,768 fields, all in": {"0001 8000" + strings.Repeat("0100", 32768), dusk.ErrCount, 0, dusk.Path{1}},
		"32,768 items":          {"1201 8000", dusk.ErrCount, 0, dusk.Path{1}},
		"negative map":          {"1001 0000 0000 ffff ffff 0000 0000", dusk.ErrCount, 0, dusk.Path{1}},
		"17 empty layers":       {"1001 0000 0000 0000 0005 0000 0011", dusk.ErrCount, 0, dusk.Path{1}},
		"padded length":         {"2201 8000", dusk.ErrCount, 0, dusk.Path{1}},
		"length of 2^31":        {"2201 8080808008", dusk.ErrTooLarge, 0, dusk.Path{1}},
		"endless length":        {"8001 8080808080", dusk.ErrTooLarge, 0, dusk.Path{1}},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := dusk.Parse(unhex(c.hex))
			require.Equal(t, c.offset, requireFault(t, err, c.cause, c.path...).Offset)
			require.Equal(t, err, m.Err())

			r := dusk.NewReader(iotest.OneByteReader(bytes.NewReader(unhex("0100" + c.hex))))
			require.NoError(t, errorOnly(r.Read()))
			for range 2 {
				require.Equal(t, 2+c.offset, requireFault(t, errorOnly(r.Read()), c.cause, c.path...).Offset)
			}
		})
	}
}

func TestWhichCodesExist(t *testing.T) {
	for code := range 256 {
		_, err := dusk.Parse([]byte{byte(code)})
		known := code <= 18 || code >= 64 || slices.Contains([]int{32, 33, 34, 40, 41, 42}, code)
		require.Equal(t, !known, errors.Is(err, dusk.ErrUnknownType), "code %d", code)
	}
}

func TestErrorText(t *testing.T) {
	require.EqualError(t, parsed("000f 0001 0616 0002 6100").Err(), "dusk: byte 9, in 15/22: invalid string: not modified UTF-8")
	require.EqualError(t, errorOnly(sheet(1, 0).Get(1).Text()), "dusk: in 15/1: wrong type: want string, found int")
	require.Less(t, len(errorOnly(dusk.Parse(nest(65))).Error()), 120)
}

func TestCut(t *testing.T) {
	m, rest, err := dusk.Cut(unhex("0101 0202"))
	require.NoError(t, err)
	requireSame(t, dusk.Notify(1), m)
	_, rest, err = dusk.Cut(rest)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Equal(t, unhex("0202"), rest)
}

func TestSizeLimitIsExact(t *testing.T) {
	for m := range everything().Fields() {
		for _, m := range []dusk.Message{m, dusk.List(1, m, dusk.Int(2, 3)).For(4)} {
			b := []byte(m.Wire())
			require.NoError(t, errorOnly(dusk.Limits{MaxSize: len(b)}.Parse(b)))
			require.ErrorIs(t, errorOnly(dusk.Limits{MaxSize: len(b) - 1}.Parse(b)), dusk.ErrTooLarge)
		}
	}
	largest := []byte(dusk.Bytes(0, make([]byte, 16<<20-6)).Wire())
	require.NoError(t, errorOnly(dusk.Parse(largest)))
	largest[2]++
	require.ErrorIs(t, errorOnly(dusk.Parse(largest[:6])), dusk.ErrTooLarge)
}

func TestDepthLimitIsExact(t *testing.T) {
	for setting, limit := range map[int]int{-1: 64, 0: 64, 1: 1, 65: 65, 1000: 1000, math.MaxInt: 1000} {
		limits := dusk.Limits{MaxDepth: setting}
		require.NoError(t, errorOnly(limits.Parse(nest(limit))))
		e := requireFault(t, errorOnly(limits.Parse(nest(limit+1))), dusk.ErrTooDeep, slices.Repeat(dusk.Path{1}, limit+1)...)
		require.EqualValues(t, 4*limit, e.Offset)
	}
}

func TestNothingDeeperThanAThousandCanBeBuilt(t *testing.T) {
	deepest, err := dusk.Limits{MaxDepth: 1000}.Parse(nest(1000))
	require.NoError(t, err)
	require.NoError(t, dusk.List(0, deepest.Get(1)).Err())
	require.ErrorIs(t, dusk.List(0, deepest).Err(), dusk.ErrTooDeep)
	require.ErrorIs(t, dusk.List(0).With(deepest).Err(), dusk.ErrTooDeep)
	var b dusk.Builder
	require.NoError(t, b.Add(deepest).Err())
	require.ErrorIs(t, b.List(0).Add(deepest).End().Err(), dusk.ErrTooDeep)
	b.Reset()
	for range 1001 {
		b.List(0)
	}
	require.ErrorIs(t, b.Err(), dusk.ErrTooDeep)
}

// Whatever one byte of a message becomes, every way of reading agrees.
func TestDamageGetsOneVerdict(t *testing.T) {
	flat := dusk.List(1, dusk.Int(1, 2), dusk.String(2, "abc"), dusk.Long(3, 4), dusk.String(4, "de"))
	for _, good := range []dusk.Message{everything(), flat} {
		for at := range len(good.Wire()) {
			for _, damage := range []byte{0, 1, 3, 6, 0x7F, 0x80, 0xFF} {
				b := []byte(good.Wire())
				b[at] = damage
				m, rest, err := dusk.Cut(b)
				read, readErr := dusk.NewReader(iotest.OneByteReader(bytes.NewReader(b))).Read()
				require.Equal(t, err, readErr)
				require.Equal(t, m.Wire(), read.Wire())
				require.Equal(t, err == nil && len(rest) == 0, errorOnly(dusk.Parse(b)) == nil)
				if err == nil {
					requireSame(t, m, viaJSON(t, m))
				}
			}
		}
	}
}
