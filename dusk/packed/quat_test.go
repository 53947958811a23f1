package packed_test

import (
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

func quatCode(q dusk.Quat) (code uint32, err error) {
	var c packed.Composer
	var p packed.Parser
	payload, err := c.Quat(q).AppendPayload(make([]byte, 0, 8))
	if err != nil {
		return 0, err
	}
	err = p.Reset(payload).Uint32(&code).Close()
	return code, err
}

func quatOf(code uint32) (q dusk.Quat, err error) {
	var p packed.Parser
	err = p.Reset([]byte{byte(code >> 24), byte(code >> 16), byte(code >> 8), byte(code), 0x80}).Quat(&q).Close()
	return q, err
}

func dot(a, b dusk.Quat) float64 {
	return float64(a.X)*float64(b.X) + float64(a.Y)*float64(b.Y) + float64(a.Z)*float64(b.Z) + float64(a.W)*float64(b.W)
}

// degreesLost returns the angle between q and what a reader makes of it.
func degreesLost(t *testing.T, q dusk.Quat) float64 {
	code, err := quatCode(q)
	if err != nil {
		t.Fatal(q, err)
	}
	back, err := quatOf(code)
	if err != nil {
		t.Fatal(q, err)
	}
	cosine := math.Abs(dot(q, back)) / math.Sqrt(dot(q, q)*dot(back, back))
	return 2 * math.Acos(min(cosine, 1)) * 180 / math.Pi
}

func TestQuatBits(t *testing.T) {
	const identity = 3<<30 | 511<<20 | 511<<10 | 511
	for q, want := range map[dusk.Quat]uint32{
		{W: 1}:                             identity,
		{}:                                 identity,
		{W: -3e38}:                         identity,
		{W: 1e-45}:                         identity,
		{X: 1}:                             0<<30 | 511<<20 | 511<<10 | 511,
		{Y: -2, W: 2}:                      1<<30 | 511<<20 | 511<<10,
		{Y: -0.9999, W: 1}:                 1<<30 | 511<<20 | 511<<10,
		{X: 0.5, Y: -0.5, Z: 0.25, W: 1}:   3<<30 | 767<<20 | 256<<10 | 639, // halves go up
		{X: -0.5, Y: 0.5, Z: -0.25, W: -1}: 3<<30 | 767<<20 | 256<<10 | 639,
	} {
		code, err := quatCode(q)
		require.NoError(t, err)
		require.Equal(t, want, code, "%v", q)
	}
	q, err := quatOf(identity)
	require.NoError(t, err)
	require.Equal(t, dusk.Quat{W: 1}, q)
	require.EqualValues(t, packed.QuatBits, new(packed.Composer).Quat(q).Len())
}

// The worst places are the corners of the cells, most of all near the identity,
// where the cells are widest. Nothing can be further off than 2√3/1022 radians.
func TestQuatComesBackWithinAFifthOfADegree(t *testing.T) {
	var corners []float32
	for _, cell := range []float32{-511, -510, -256, -2, -1, 0, 1, 255, 509, 510} {
		corners = append(corners, (cell+0.4999)/511, (cell+0.5001)/511)
	}
	worst := 0.0
	for _, a := range corners {
		for _, b := range corners {
			for _, c := range corners {
				for _, q := range []dusk.Quat{{X: a, Y: b, Z: c, W: 1}, {X: a, Y: -1, Z: b, W: c}} {
					worst = max(worst, degreesLost(t, q))
				}
			}
		}
	}
	bound := 2 * math.Sqrt(3) / 1022 * 180 / math.Pi
	require.InDelta(t, bound, worst, 0.0001)
	require.Less(t, worst, 0.2)

	r := rand.New(rand.NewPCG(1, 2))
	normal := func() float32 { return float32(r.NormFloat64()) }
	for range 100_000 {
		q := dusk.Quat{X: normal(), Y: normal(), Z: normal(), W: normal()}
		if lost := degreesLost(t, q); lost > bound {
			t.Fatal(q, lost)
		}
	}
}

func TestAnyBitsAreAUnitQuatOrAnError(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	edges := []uint32{0, 1, 511, 1021, 1022, 1023}
	refused := 0
	for range 100_000 {
		code := r.Uint32N(4)
		for range 3 {
			ratio := r.Uint32N(1024)
			if r.IntN(2) == 0 {
				ratio = edges[r.IntN(len(edges))]
			}
			code = code<<10 | ratio
		}
		q, err := quatOf(code)
		if err != nil {
			refused++
			continue
		}
		again, err := quatCode(q)
		if err != nil || again != code || math.Abs(dot(q, q)-1) > 2e-7 {
			t.Fatalf("%#x is %v, which is %#x, %v", code, q, again, err)
		}
	}
	require.Less(t, refused, 50_000)
}

func TestQuatErrors(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		_, err := quatCode(dusk.Quat{Z: float32(bad), W: 1})
		require.ErrorIs(t, err, dusk.ErrRange)
	}
	_, err := quatOf(3<<30 | 1023<<20 | 511<<10 | 511)
	require.ErrorIs(t, err, dusk.ErrRange)
	_, err = quatOf(3<<30 | 1022<<20 | 511<<10 | 511)
	require.ErrorIs(t, err, dusk.ErrSyntax)

	var q dusk.Quat
	require.ErrorIs(t, new(packed.Parser).Reset([]byte{1, 2, 3, 0x80}).Quat(&q).Err(), io.ErrUnexpectedEOF)
}
