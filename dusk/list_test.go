package dusk_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

func repeated(m dusk.Message, n int) []dusk.Message { return slices.Repeat([]dusk.Message{m}, n) }

// ints returns fields from pairs of a name and a value.
func ints(pairs ...int32) (fields []dusk.Message) {
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, dusk.Int(dusk.Name(pair[0]), pair[1]))
	}
	return fields
}

func sheet(pairs ...int32) dusk.Message { return dusk.List(15, ints(pairs...)...).For(77) }

func TestGetAndIndexFindTheFirstOfAName(t *testing.T) {
	m := sheet(1, 10, 255, 20, 1, 30, 0, 40)
	index := m.Index()
	for _, get := range []func(dusk.Name) dusk.Message{m.Get, index.Get} {
		requireSame(t, dusk.Int(1, 10), get(1))
		requireSame(t, dusk.Int(255, 20), get(255))
		requireSame(t, dusk.Int(0, 40), get(0))
		requireFault(t, get(2).Get(3).Err(), dusk.ErrMissing, 15, 2)
		requireFault(t, get(1).Get(3).Err(), dusk.ErrType, 15, 1)
	}
	require.Equal(t, 4, m.Len())
	require.True(t, m.Has(255))
	require.False(t, m.Has(2))

	index = dusk.Int(4, 0).Index()
	requireFault(t, index.Get(0).Err(), dusk.ErrType, 4)
}

func TestAnAccessorsPathKeepsTheLastSevenNames(t *testing.T) {
	m := dusk.Notify(9)
	for name := range dusk.Name(9) {
		m = dusk.List(8-name, m)
	}
	for name := range dusk.Name(9) {
		m = m.Get(name + 1)
	}
	require.ErrorContains(t, requireFault(t, errorOnly(m.Int()), dusk.ErrType, 3, 4, 5, 6, 7, 8, 9), "lost its outer names")
}

func TestFields(t *testing.T) {
	fields := slices.Collect(everything().For(1).Fields())
	requireSame(t, everything(), dusk.List(1, fields...))
	requireFault(t, errorOnly(fields[2].Int()), dusk.ErrType, 1, 9)
	require.Empty(t, slices.Collect(dusk.List(1).For(2).Fields()))
	require.Empty(t, slices.Collect(dusk.List(1).Get(2).Fields()))

	for cause, m := range map[error]dusk.Message{dusk.ErrType: dusk.Int(3, 0), dusk.ErrString: dusk.String(3, "\xff")} {
		fields = slices.Collect(m.Fields())
		require.Len(t, fields, 1)
		requireFault(t, fields[0].Err(), cause, 3)
	}
}

func TestWalk(t *testing.T) {
	inner := dusk.List(2, dusk.List(3), dusk.Notify(4)).For(9)
	m := dusk.List(1, inner, dusk.List(5, dusk.Notify(6)), dusk.Notify(7))
	want := []string{"0:1", "1:2", "2:3", "2:4", "1:5", "2:6", "1:7"}
	for stop := range want {
		var got []string
		for depth, f := range m.Walk() {
			switch f.Name() {
			case 2:
				requireSame(t, inner, f)
			case 6:
				requireFault(t, errorOnly(f.Int()), dusk.ErrType, 1, 5, 6)
			}
			if got = append(got, fmt.Sprint(depth, ":", f.Name())); len(got) > stop {
				break
			}
		}
		require.Equal(t, want[:stop+1], got)
	}
	for range m.Get(8).Walk() {
		t.Fatal("a missing message has nothing to walk")
	}
}

func TestWith(t *testing.T) {
	m := sheet(1, 10, 2, 20, 1, 11, 3, 30)
	requireSame(t, m, m.With())
	requireSame(t, sheet(1, 10, 2, 0, 1, 11, 3, 30, 5, 50, 4, 40), m.With(ints(5, 50, 2, 0, 4, 40)...))
	requireSame(t, sheet(1, 0, 2, 20, 3, 30), m.With(ints(1, 0)...))
	requireSame(t, sheet(1, 10, 2, 7, 2, 8, 1, 11, 3, 30, 4, 1, 4, 2), m.With(ints(2, 7, 4, 1, 2, 8, 4, 2)...))
	requireFault(t, m.With(dusk.String(4, "\xff")).Err(), dusk.ErrString, 15, 4)
	requireFault(t, dusk.Int(1, 0).With().Err(), dusk.ErrType, 1)
	requireFault(t, dusk.List(1, repeated(dusk.Notify(0), 32767)...).With(dusk.Notify(1)).Err(), dusk.ErrCount, 1)
}

func TestWithout(t *testing.T) {
	m := sheet(1, 10, 2, 20, 1, 11)
	requireSame(t, sheet(2, 20), m.Without(1, 9))
	requireSame(t, sheet(), m.Without(2, 1))
	requireFault(t, dusk.Int(1, 0).Without().Err(), dusk.ErrType, 1)
}

func TestDiff(t *testing.T) {
	old := sheet(1, 10, 2, 20, 2, 21)
	for name, c := range map[string]struct{ new, want dusk.Message }{
		"same":               {old, sheet()},
		"reordered":          {sheet(2, 20, 1, 10, 2, 21), sheet()},
		"changed and added":  {sheet(1, 0, 2, 20, 2, 21, 3, 30), sheet(1, 0, 3, 30)},
		"one of two changed": {sheet(1, 10, 2, 20, 2, 22), sheet(2, 20, 2, 22)},
		"one of two dropped": {sheet(1, 10, 2, 20), sheet(2, 20)},
	} {
		t.Run(name, func(t *testing.T) {
			diff := dusk.Diff(old, c.new)
			requireSame(t, c.want, diff)
			requireSame(t, sheet(), dusk.Diff(old.With(slices.Collect(diff.Fields())...), c.new))
		})
	}
	requireFault(t, dusk.Diff(old, sheet(2, 20)).Err(), dusk.ErrMissing, 15, 1)
	requireFault(t, dusk.Diff(dusk.Int(3, 0), old).Err(), dusk.ErrType, 3)
}

func requireOr[T comparable](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestOr(t *testing.T) {
	type level uint8
	requireOr(t, 5)(dusk.Or(dusk.List(0).Get(1).Get(2), 5))
	requireOr(t, 0)(dusk.Or(dusk.Byte(1, 0), 5))
	requireOr(t, level(255))(dusk.Or(dusk.Short(1, 255), level(0)))
	requireOr(t, int16(-2))(dusk.Or(dusk.Long(1, -2), int16(0)))
	requireOr(t, uint32(math.MaxUint32))(dusk.Or(dusk.Long(1, math.MaxUint32), uint32(0)))
	requireOr(t, uint64(math.MaxUint64))(dusk.Or(dusk.Long(1, -1), uint64(0)))
	requireOr(t, true)(dusk.Or(dusk.Byte(1, 1), false))
	requireOr(t, float32(1.5))(dusk.Or(dusk.Float(1, 1.5), float32(0)))
	requireOr(t, 1.5)(dusk.Or(dusk.Double(1, 1.5), 0.0))
	requireOr(t, "a")(dusk.Or(dusk.String(1, "a"), "b"))
	texts, _ := dusk.Or(dusk.Strings(1, "a"), []string(nil))
	require.Equal(t, []string{"a"}, texts)
	content, _ := dusk.Or(dusk.Bytes(1, []byte{2}), []byte(nil))
	require.Equal(t, []byte{2}, content)

	kept, err := dusk.Or(dusk.Int(1, 256), level(3))
	requireFault(t, err, dusk.ErrRange, 1)
	require.Equal(t, level(3), kept)
	requireFault(t, errorOnly(dusk.Or(dusk.Byte(1, 2), false)), dusk.ErrRange, 1)
	requireFault(t, errorOnly(dusk.Or(dusk.Long(1, -1), uint(0))), dusk.ErrRange, 1)
	requireFault(t, errorOnly(dusk.Or(dusk.Int(1, -1), uint64(0))), dusk.ErrRange, 1)
	requireFault(t, errorOnly(dusk.Or(dusk.Notify(1), "")), dusk.ErrType, 1)
}
