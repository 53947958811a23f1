package rpc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/rpc"
)

func TestTrail(t *testing.T) {
	trail := rpc.NewTrail(4)
	for _, p := range []rpc.Position{{X: -50}, {}, {X: 10}, {X: 10}, {X: 10, Y: 10}} {
		trail.Add(p)
	}
	for name, test := range map[string]struct {
		claimed rpc.Position
		want    *rpc.Position
	}{
		"the newest":           {rpc.Position{X: 10, Y: 10}, &rpc.Position{X: 10, Y: 10}},
		"between two ticks":    {rpc.Position{X: 5, Y: 1}, &rpc.Position{X: 5}},
		"a little ahead":       {rpc.Position{X: 10, Y: 11}, &rpc.Position{X: 10, Y: 10}},
		"too far ahead":        {rpc.Position{X: 10, Y: 11.1}, nil},
		"above":                {rpc.Position{X: 5, Z: 2}, nil},
		"too long ago":         {rpc.Position{X: -25}, nil},
		"from newest to first": {rpc.Position{X: 5, Y: 5}, nil},
		"not a number":         {rpc.Position{X: math.NaN()}, nil},
		"infinite":             {rpc.Position{Y: math.Inf(1)}, nil},
	} {
		got, err := trail.Check(test.claimed, 1)
		if test.want == nil {
			require.ErrorIs(t, err, rpc.ErrFar, name)
			continue
		}
		require.NoError(t, err, name)
		require.Equal(t, *test.want, got, name)
	}

	trail.Reset()
	_, err := trail.Check(rpc.Position{}, math.Inf(1))
	require.ErrorIs(t, err, rpc.ErrFar)
	trail.Add(rpc.Position{X: 100})
	_, err = trail.Check(rpc.Position{X: 50}, 1)
	require.EqualError(t, err, "rpc: the player hasn't been there lately: it is 50 away, and 1 is allowed")
}
