package kitchen

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

func TestVectorsAndKeysOfBytesAgreeWithMarshal(t *testing.T) {
	type plain Geometry
	agree(t, MSG_GEOMETRY, func(v Geometry) plain { return plain(v) }, func(v Geometry, m dusk.Message) {
		floats, err := dusk.Marshal(FIELD_GEOMETRY_SIZE, []float32{v.Size.X, v.Size.Y})
		require.NoError(t, err)
		require.True(t, floats.Equal(m.Get(FIELD_GEOMETRY_SIZE)))
	})
}

func TestAVectorHasItsLengthAndRange(t *testing.T) {
	spot := MsgSpot{Value: Spot{X: -8, Y: 0.1, Z: 8}}
	require.Equal(t, spot, decoded[MsgSpot](t, spot.Encode()))
	for _, bad := range []Spot{{X: 9}, {Y: -9}, {Z: float32(math.NaN())}} {
		require.ErrorIs(t, MsgSpot{Value: bad}.Encode().Err(), dusk.ErrRange)
		unchecked, _ := dusk.Marshal(MSG_SPOT, bad)
		refusedAlike[MsgSpot](t, dusk.ErrRange, unchecked)
	}
	for _, size := range []int{0, 8, 13} {
		refusedAlike[MsgSpot](t, dusk.ErrCount, dusk.Bytes(MSG_SPOT, make([]byte, size)))
	}
}

func TestKeysOfBytesRise(t *testing.T) {
	marks := func(first, second byte) dusk.Message {
		origin := dusk.Bytes(1, make([]byte, 8))
		return dusk.List(MSG_GEOMETRY, dusk.List(FIELD_GEOMETRY_MARKS, dusk.Bytes(0, []byte{first, 0}), origin, dusk.Bytes(0, []byte{second, 0}), origin))
	}
	require.Len(t, decoded[MsgGeometry](t, marks(0, 0x80)).Marks, 2)
	refusedAlike[MsgGeometry](t, dusk.ErrSyntax, marks(0x80, 0))
	refusedAlike[MsgGeometry](t, dusk.ErrSyntax, marks(1, 1))
}

func TestKeysOfBytesAreHexInJSON(t *testing.T) {
	text, err := json.Marshal(Geometry{Marks: map[[2]byte]dusk.Vec2{{0xAB, 1}: {X: 1}, {0, 0}: {}}, Counts: []map[[1]byte]int64{{{7}: 1}}})
	require.NoError(t, err)
	require.Contains(t, string(text), `"marks":{"0000":{"x":0,"y":0},"ab01":{"x":1,"y":0}}`)
	require.Contains(t, string(text), `"counts":[{"07":"1"}]`)
	for _, key := range []string{"", "ab", "ab0102", "zzzz"} {
		require.ErrorContains(t, json.Unmarshal([]byte(`{"marks":{"`+key+`":{}}}`), new(Geometry)), "want a key of 4 hex digits")
	}
}
