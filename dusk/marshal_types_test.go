package dusk_test

import (
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

type stamp time.Time

// halves has keys that no map on the wire can have, but a binary form.
type halves map[float64]bool

var errNotHalf = errors.New("not a multiple of a half")

func (h halves) MarshalBinary() (doubled []byte, err error) {
	for v := range h {
		if float64(byte(2*v)) != 2*v {
			return nil, errNotHalf
		}
		doubled = append(doubled, byte(2*v))
	}
	return doubled, nil
}

// UnmarshalBinary adds to what h holds, and spoils its argument.
func (h *halves) UnmarshalBinary(doubled []byte) error {
	if *h == nil {
		*h = halves{}
	}
	for _, v := range doubled {
		(*h)[float64(v)/2] = true
	}
	clear(doubled)
	return nil
}

// These have a container, and a MarshalBinary too.
type (
	binaryNumber int32
	binaryID     [2]byte
	binaryNames  []string
	binaryEmpty  struct{}
	binaryTagged struct {
		netip.Addr
		Port int32 `dusk:"0"`
	}
)

func (binaryNumber) MarshalBinary() ([]byte, error) { return []byte("binary"), nil }
func (binaryID) MarshalBinary() ([]byte, error)     { return []byte("binary"), nil }
func (binaryNames) MarshalBinary() ([]byte, error)  { return []byte("binary"), nil }
func (binaryEmpty) MarshalBinary() ([]byte, error)  { return []byte("binary"), nil }

type writeOnly complex64

func (writeOnly) MarshalBinary() ([]byte, error) { return nil, nil }

func requireMarshals(t *testing.T, want dusk.Message, v any) {
	t.Helper()
	m, err := dusk.Marshal(want.Name(), v)
	require.NoError(t, err)
	requireSame(t, want, m)
}

func TestMarshalBinaryChangesNoTypeThatHasAContainer(t *testing.T) {
	requireMarshals(t, dusk.Int(9, 7), binaryNumber(7))
	requireMarshals(t, dusk.Bytes(9, []byte{1, 2}), binaryID{1, 2})
	requireMarshals(t, dusk.Strings(9, "a"), binaryNames{"a"})
	requireMarshals(t, dusk.Notify(9), binaryEmpty{})
	requireMarshals(t, dusk.List(9, dusk.Int(0, 7)), binaryTagged{Port: 7})
}

func TestErrorsOfABinaryFormHaveThePath(t *testing.T) {
	_, err := dusk.Marshal(9, []halves{{0.3: true}})
	requireFault(t, err, errNotHalf, 9, 0)
	requireFault(t, dusk.Unmarshal(dusk.List(9, dusk.Int(0, 1)), new([]netip.Addr)), dusk.ErrType, 9, 0)
	requireFault(t, dusk.Unmarshal(dusk.Bytes(9, nil), new(writeOnly)), dusk.ErrType, 9)
	require.ErrorContains(t, dusk.Unmarshal(dusk.List(9, dusk.Bytes(0, []byte{1})), new([]netip.Addr)), "in 9/0")
}

func TestUnmarshalBinaryReachesNeitherTheMessageNorTheOldValue(t *testing.T) {
	m := dusk.Bytes(9, []byte{3})
	before := halves{0.5: true}
	after := before
	require.NoError(t, dusk.Merge(m, &after))
	require.Equal(t, halves{1.5: true}, after)
	require.Equal(t, halves{0.5: true}, before)
	requireSame(t, dusk.Bytes(9, []byte{3}), m)
}

func TestAnArrayTakesOnlyItsOwnLength(t *testing.T) {
	for _, length := range []int{0, 1, 3} {
		for _, c := range []struct{ slice, array any }{
			{make([]float32, length), new([2]float32)},
			{make([]string, length), new([2]string)},
			{make([]pet, length), new([2]pet)},
		} {
			m, err := dusk.Marshal(9, c.slice)
			require.NoError(t, err)
			requireFault(t, dusk.Unmarshal(m, c.array), dusk.ErrCount, 9)
		}
	}
}

func TestArrayKeysMustAscend(t *testing.T) {
	for _, second := range [][]byte{{1, 9}, {2, 0}} {
		m := dusk.List(9, dusk.Bytes(0, []byte{2, 0}), dusk.Byte(1, 0), dusk.Bytes(0, second), dusk.Byte(1, 0))
		require.ErrorIs(t, dusk.Unmarshal(m, new(map[[2]byte]bool)), dusk.ErrSyntax)
	}
}

// A slot is unset at -1, so Go's zero is a value like any other.
type slot int8

func (s *slot) IsZero() bool { return *s == -1 }

type blanks []string

func (b blanks) IsZero() bool { return len(b) == 0 || b[0] == "" }

type omitting[T any] struct {
	Value T `dusk:"0,omitzero"`
}

func TestOmitzeroAsksIsZero(t *testing.T) {
	never := time.Time{}.Local()
	requireMarshals(t, dusk.List(9), omitting[time.Time]{never})
	requireMarshals(t, dusk.List(9), omitting[stamp]{stamp(never)})
	requireMarshals(t, dusk.List(9), omitting[slot]{-1})
	requireMarshals(t, dusk.List(9, dusk.Byte(0, 0)), omitting[slot]{0})
	requireMarshals(t, dusk.List(9, dusk.Byte(0, -1)), omitting[*slot]{new(slot(-1))})

	type choice struct {
		At   time.Time `dusk:"0,oneof=choice"`
		Slot slot      `dusk:"1,oneof=choice"`
		Gold int8      `dusk:"2,oneof=choice"`
	}
	requireMarshals(t, dusk.List(9, dusk.Byte(2, 5)), choice{At: never, Gold: 5})

	// The IsZero of the embedded time knows nothing of Gold.
	type dated struct {
		time.Time
		Gold int8 `dusk:"1"`
	}
	requireMarshals(t, dusk.List(9, dusk.List(0, dusk.Byte(1, 5))), omitting[dated]{dated{Gold: 5}})

	var got omitting[blanks]
	require.NoError(t, dusk.Unmarshal(dusk.List(9, dusk.Strings(0, "", "a")), &got))
	require.Equal(t, blanks{"", "a"}, got.Value, "what arrives is kept, whatever IsZero says")
}
