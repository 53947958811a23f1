package packed_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

// BenchmarkPose sets the packed form beside the tagged one: a struct to bytes, and a Message to a struct.
func BenchmarkPose(b *testing.B) {
	var (
		poses          [256]Pose
		packed, tagged [256]dusk.Message
		builder        dusk.Builder
		wire           []byte
	)
	random := seeded()
	for i := range poses {
		poses[i] = Pose{X: random.Float32() * 500, Y: random.Float32() * -500, Yaw: random.Int32N(360), Crouch: random.IntN(2) == 0}
		packed[i] = poses[i].Compose(new(C)).Message(MSG_POSE, TypePose)
		tagged[i] = poses[i].tagged(builder.Reset()).Message()
	}
	run := func(name string, once func(i uint8) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var err error
			for i := uint8(0); b.Loop(); i++ {
				err = once(i)
			}
			require.NoError(b, err)
		})
	}
	run("write/packed", func(i uint8) (err error) {
		var c C
		wire, err = poses[i].Compose(&c).AppendMessage(wire[:0], MSG_POSE, TypePose)
		return err
	})
	run("write/tagged", func(i uint8) (err error) {
		wire, err = poses[i].tagged(builder.Reset()).AppendBinary(wire[:0])
		return err
	})
	run("read/packed", func(i uint8) (err error) {
		var p P
		poses[i], err = ParsePose(p.ResetMessage(packed[i], TypePose))
		return err
	})
	run("read/tagged", func(i uint8) error {
		m, v := tagged[i], &poses[i]
		v.X, _ = m.Get(0).Float()
		v.Y, _ = m.Get(1).Float()
		v.Yaw, _ = m.Get(2).Int()
		crouch, err := m.Get(3).Byte()
		v.Crouch = crouch == 1
		return err
	})
}
