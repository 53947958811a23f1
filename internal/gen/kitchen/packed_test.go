package kitchen

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen/pantry"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// emptyPot returns the least Pot that comes back as it was sent.
func emptyPot() MsgPot {
	pot := NewPot()
	pot.Tilt.W = 1
	return MsgPot(pot)
}

func fullPot() MsgPot {
	pinch := Pinch{Spice: pantry.Spice{Taste: pantry.TASTE_SOUR, Heat: 8, Note: new("")}, Added: time.Unix(-5, 0).UTC(), Sizes: []int16{-2, 5}}
	return MsgPot{
		Spot: Spot{X: -8, Y: 0.25, Z: 8}, Lid: dusk.Vec2{X: 0.1, Y: -3}, Tilt: dusk.Quat{Y: 1}, Since: time.Unix(1e9, 1).UTC(),
		Stirs: math.MaxUint16, Drift: -1000, Seal: SEAL_TOP, Pinch: pinch, Spices: []pantry.Spice{pantry.NewSpice(), pinch.Spice},
		Cook: new(int64(math.MinInt64)), Label: []byte{}, Key: &[2]byte{1, 2}, Rank: new(Rank(RANK_CHEF)), Garnish: &pinch,
		Trail: slices.Repeat([]Spot{{Z: 1}}, 20), Words: []string{"", "jam"},
	}
}

func TestPackedTypesNest(t *testing.T) {
	present := emptyPot()
	present.Cook = new(int64(0))
	present.Trail = []Spot{}
	for _, pot := range []MsgPot{emptyPot(), present, fullPot()} {
		require.Equal(t, pot, decoded[MsgPot](t, pot.Encode()))

		merged := fullPot()
		before := merged
		require.NoError(t, merged.MergeDusk(pot.Encode()))
		require.Equal(t, pot, merged)
		require.Equal(t, fullPot(), before, "decoding wrote into a copy's memory")
	}
}

func TestAPayloadIsLaidOutAsByHand(t *testing.T) {
	pot := emptyPot()
	pot.Stirs = 300
	pot.Drift = -2
	pot.Spices = []pantry.Spice{{Taste: pantry.TASTE_SOUR, Heat: 3}}
	var c packed.Composer
	c.Bits(32, 7).Bits(32, 7).Bits(32, 7).Float32(0).Float32(0).Quat(pot.Tilt).Int64(math.MinInt64)
	c.Uvarint(300).Varint(-2).Uvarint(0)
	c.Bits(0, 1).Bits(0, 3).Bool(false).Varint(math.MinInt64).Bits(0, 2) // the pinch
	c.Bits(1, 3).Bits(1, 1).Bits(2, 3).Bool(false)                       // the spices

	// An older peer's payload ends here, before fields that are optional or repeated.
	require.Equal(t, pot, decoded[MsgPot](t, c.Message(MSG_POT, TypePot)))
	c.Bits(0, 6).Bits(0, 2)
	require.Equal(t, c.Message(MSG_POT, TypePot).Wire(), pot.Encode().Wire())
}

func TestBoundsHoldInsideAPayload(t *testing.T) {
	for name, breach := range map[string]func(*MsgPot){
		"component":      func(p *MsgPot) { p.Spot.Z = 8.5 },
		"rotation":       func(p *MsgPot) { p.Tilt.X = float32(math.NaN()) },
		"time":           func(p *MsgPot) { p.Since = time.Date(2500, 1, 1, 0, 0, 0, 0, time.UTC) },
		"varint":         func(p *MsgPot) { p.Drift = 1001 },
		"count":          func(p *MsgPot) { p.Spices = slices.Repeat(p.Spices[:1], SEATS+1) },
		"nested":         func(p *MsgPot) { p.Garnish.Spice.Heat = 0 },
		"nested element": func(p *MsgPot) { p.Pinch.Sizes[1] = 6 },
		"text":           func(p *MsgPot) { p.Words[0] = "plum" },
	} {
		pot := fullPot()
		breach(&pot)
		require.ErrorIs(t, pot.Encode().Err(), dusk.ErrRange, name)
	}
}

func TestADamagedPayloadIsJudgedAsValidateDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	refused := 0
	const trials = 5000
	for range trials {
		payload, err := pick(random, emptyPot(), fullPot()).Encode().Payload()
		require.NoError(t, err)
		payload = slices.Clone(payload[:len(payload)-random.IntN(3)])
		payload[random.IntN(len(payload))] = byte(random.Uint32())
		m := dusk.Custom(MSG_POT, TypePot, payload)

		var pot MsgPot
		_, invalid := Schema().Validate(m, schema.Either)
		err = pot.UnmarshalDusk(m)
		require.Equal(t, invalid == nil, err == nil, "%x: Validate gives %v, and the decoder %v", payload, invalid, err)
		if err != nil {
			refused++
		} else {
			require.NoError(t, pot.Encode().Err())
		}
	}
	require.InDelta(t, trials/2, refused, trials*0.45)
}
