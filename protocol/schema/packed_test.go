package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const nestedPacked = `
	packed Pose = 128 {
		place  vec2 range 0 3 step 1
		target optional long varint
		buffs  repeated Buff max 2
	}
	packed Buff = 129 { effect ubyte range 0 7 }`

func TestParseAndComposeOfNestedFields(t *testing.T) {
	pose := parse(t, nestedPacked).Packed[0]
	buff := func(effect int64) schema.Datum {
		return schema.Datum{Parts: []schema.Datum{{Value: schema.Value{Int: effect}}}}
	}
	place := schema.Datum{Parts: []schema.Datum{{Value: schema.Value{Float: 1}}, {Value: schema.Value{Float: 2}}}}
	fields := []schema.Datum{place, {Value: schema.Value{Int: -2}}, {Parts: []schema.Datum{buff(5), buff(7)}}}

	var c packed.Composer
	want, err := c.Bits(1, 2).Bits(2, 2).Bool(true).Varint(-2).Bits(2, 2).Bits(5, 3).Bits(7, 3).AppendPayload(nil)
	require.NoError(t, err)
	payload, err := pose.Compose(fields, packed.Tail{})
	require.NoError(t, err)
	require.Equal(t, want, payload)
	parsed, unknown, err := pose.Parse(payload)
	require.NoError(t, err)
	require.Equal(t, fields, parsed)
	require.Zero(t, unknown.Len())

	// An older peer's payload ends early.
	payload, err = pose.Compose(fields[:1], packed.Tail{})
	require.NoError(t, err)
	parsed, _, err = pose.Parse(payload)
	require.NoError(t, err)
	require.Equal(t, fields[:1], parsed)

	for what, wrong := range map[string][]schema.Datum{
		"no place":       {},
		"an absent one":  {{Absent: true}},
		"half of one":    {{Parts: place.Parts[:1]}},
		"too many buffs": {place, {Absent: true}, {Parts: []schema.Datum{buff(1), buff(1), buff(1)}}},
		"a wild effect":  {place, {Absent: true}, {Parts: []schema.Datum{buff(8)}}},
	} {
		_, err := pose.Compose(wrong, packed.Tail{})
		require.Error(t, err, what)
	}
}

func TestACountAboveItsMaxIsRefused(t *testing.T) {
	var c packed.Composer
	payload, err := c.Bits(0, 4).Bool(false).Bits(3, 2).Bits(0, 9).AppendPayload(nil)
	require.NoError(t, err)
	s := parse(t, nestedPacked+"\nmessage pose = 4 Pose")
	_, _, err = s.Packed[0].Parse(payload)
	require.ErrorIs(t, err, dusk.ErrRange)
	_, err = s.Validate(dusk.Custom(4, 128, payload), schema.Either)
	require.ErrorIs(t, err, dusk.ErrRange)
}
