package dusk

import "github.com/duskmsg/duskmsg/dusk/wire"

// A Vec2 is a schema's vec2. In a message it is a bytes container of 8 bytes: X and Y,
// as big-endian floats.
type Vec2 struct {
	X float32 `json:"x"`
	Y float32 `json:"y"`
}

// A Vec3 is a schema's vec3. In a message it is a bytes container of 12 bytes: X, Y
// and Z, as big-endian floats.
type Vec3 struct {
	X float32 `json:"x"`
	Y float32 `json:"y"`
	Z float32 `json:"z"`
}

// A Quat is a schema's quat: a rotation, as a quaternion. The one that doesn't turn
// is Quat{W: 1}. In a message it is a bytes container of 16 bytes: X, Y, Z and W, as
// big-endian floats.
type Quat struct {
	X float32 `json:"x"`
	Y float32 `json:"y"`
	Z float32 `json:"z"`
	W float32 `json:"w"`
}

func appendVec2(b []byte, name Name, v Vec2) []byte {
	return wire.AppendFloats(b, name, v.X, v.Y)
}

func consumeVec2(c *wire.Cursor) (v Vec2) {
	c.ConsumeFloats(&v.X, &v.Y)
	return v
}

func appendVec3(b []byte, name Name, v Vec3) []byte {
	return wire.AppendFloats(b, name, v.X, v.Y, v.Z)
}

func consumeVec3(c *wire.Cursor) (v Vec3) {
	c.ConsumeFloats(&v.X, &v.Y, &v.Z)
	return v
}

func appendQuat(b []byte, name Name, v Quat) []byte {
	return wire.AppendFloats(b, name, v.X, v.Y, v.Z, v.W)
}

func consumeQuat(c *wire.Cursor) (v Quat) {
	c.ConsumeFloats(&v.X, &v.Y, &v.Z, &v.W)
	return v
}
