package packed_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk/packed"
)

func TestPoseTakesSixBytesAndComesBackWithinHalfAStep(t *testing.T) {
	const tolerance = 0.005 + 1.0/(1<<16) // half a float32's spacing below 512
	random := rand.New(rand.NewPCG(1, 1))
	var c packed.Composer
	var p packed.Parser
	for range 20000 {
		sent := Pose{X: random.Float32()*1024 - 512, Y: float32(random.IntN(1025) - 512),
			Yaw: random.Int32N(360), Crouch: random.IntN(2) == 0}
		m := sent.Compose(c.Reset()).Message(MSG_POSE, TypePose)
		payload, err := m.Payload()
		require.NoError(t, err)
		require.Len(t, payload, 6)
		got, err := ParsePose(p.ResetMessage(m.For(7), TypePose))
		require.NoError(t, err)
		require.LessOrEqual(t, math.Abs(float64(got.X)-float64(sent.X)), tolerance)
		sent.X = got.X
		require.Equal(t, sent, got)
	}
}

func TestSmallMessageOnTheStackAllocatesNothing(t *testing.T) {
	wire, sent := make([]byte, 0, 9), Pose{X: 1, Y: 2, Yaw: 3}
	var got Pose
	require.Zero(t, testing.AllocsPerRun(10, func() {
		var c packed.Composer
		var p packed.Parser
		wire, _ = sent.Compose(&c).AppendMessage(wire[:0], MSG_POSE, TypePose)
		got, _ = ParsePose(p.Reset(wire[3:]))
	}))
	require.Equal(t, sent, got)
}
