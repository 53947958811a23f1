package packed_test

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

const (
	MSG_POSE dusk.Name = 6
	TypePose dusk.Type = 128
)

var (
	coordinate = packed.NewFloatRange(-512, 512, 0.01) // 17 bits
	degrees    = packed.NewIntRange(0, 359)            // 9 bits
)

type Pose struct {
	X, Y   float32
	Yaw    int32
	Crouch bool
	newer  packed.Tail // fields that this program doesn't know
}

func (v Pose) Compose(c *packed.Composer) *packed.Composer {
	c.Float32In(v.X, coordinate).Float32In(v.Y, coordinate)
	return c.IntIn(int64(v.Yaw), degrees).Bool(v.Crouch).Tail(v.newer)
}

func ParsePose(p *packed.Parser) (v Pose, err error) {
	p.Float32In(&v.X, coordinate).Float32In(&v.Y, coordinate)
	packed.ParseIntIn(p, &v.Yaw, degrees)
	if !p.AtEnd() { // an older peer doesn't send it
		p.Bool(&v.Crouch)
	}
	v.newer = p.Rest()
	return v, p.Err()
}

func showPose(payload []byte) ([]dump.Field, error) {
	v, err := ParsePose(new(packed.Parser).Reset(payload))
	if err != nil {
		return nil, err
	}
	return []dump.Field{
		{Name: "at", Value: fmt.Sprint(v.X, v.Y)},
		{Name: "yaw", Value: fmt.Sprint(v.Yaw)},
		{Name: "crouch", Value: fmt.Sprint(v.Crouch)},
	}, nil
}

// A hand-written custom type is an ordinary message to package dusk, and package
// dump opens it with a function that it is handed. Nothing is registered.
func Example() {
	var c packed.Composer
	m := Pose{X: 12.345, Y: -7, Yaw: 90}.Compose(&c).Message(MSG_POSE, TypePose).For(195)

	var p packed.Parser
	pose, err := ParsePose(p.ResetMessage(m, TypePose))
	fmt.Println(pose.X, pose.Y, pose.Yaw, err)

	fmt.Println(dump.String(m, dump.Options{Decoders: map[dusk.Type]dump.Decoder{TypePose: showPose}}))
	// Output:
	// 12.35 -7 90 <nil>
	// 6 @195 custom 128 6669b1510b48
	//   # at = 12.35 -7
	//   # yaw = 90
	//   # crouch = false
}
