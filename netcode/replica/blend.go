package replica

import (
	"math"
	"reflect"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// blend sets the interpolated fields of x, which holds the state from, to a share of
// the way to another. An optional field moves only if it is there in both.
func blend[T any](k *kind, x *T, from, to state, share float64) {
	fields := reflect.ValueOf(x).Elem()
	for i := range replication.Fields(k.Differing(from, to)) {
		f := &k.Fields[i]
		first := f.First
		if f.Interpolation == schema.Stepped || f.Optional && from.N(first)&to.N(first) == 0 {
			continue
		}
		if f.Optional {
			first++
		}
		field := reflect.Indirect(fields.Field(i - 1))
		for cell := first; cell < f.End; cell++ {
			c := &k.Cells[cell]
			a, b := k.Get(from, cell), k.Get(to, cell)
			switch {
			case a == b:
			case c.Form == replication.Quat:
				setQuat(field, slerp(replication.QuatOf(a), replication.QuatOf(b), share))
			case f.Part.IsCell():
				setNumber(field, between(c, f.Interpolation, a, b, share))
			default:
				setNumber(field.Field(cell-first), between(c, f.Interpolation, a, b, share))
			}
		}
	}
}

// between returns the number that is a share of the way from one value to another.
func between(c *replication.Cell, how schema.Interpolation, from, to replication.Value, share float64) float64 {
	a, b := c.Float(from), c.Float(to)
	if how == schema.Linear {
		return a + (b-a)*share
	}
	low, turn := c.Type.Low, c.Type.High-c.Type.Low
	if c.Type.Kind.IsInteger() { // 359 is a step short of 0
		low, turn = c.Float(replication.Value{}), float64(c.Top())+1
	}
	v := a + math.Remainder(b-a, turn)*share
	if c.Type.Kind.IsInteger() {
		v = math.Round(v)
	}
	return low + math.Mod(v-low+turn, turn)
}

func setNumber(x reflect.Value, v float64) {
	switch {
	case x.CanFloat():
		x.SetFloat(v)
	case x.CanInt():
		x.SetInt(int64(math.Round(v)))
	default:
		x.SetUint(uint64(math.Round(v)))
	}
}

// slerp returns the rotation that is a share of the way from a to b, turning the short
// way round at an even speed. All three are of unit length.
func slerp(a, b dusk.Quat, share float64) dusk.Quat {
	arc, sign := arcBetween(a, b)
	ofA, ofB := 1-share, share
	if arc > 1e-6 {
		ofA = math.Sin(ofA*arc) / math.Sin(arc)
		ofB = math.Sin(ofB*arc) / math.Sin(arc)
	}
	mix := func(x, y float32) float32 { return float32(ofA*float64(x) + sign*ofB*float64(y)) }
	return dusk.Quat{X: mix(a.X, b.X), Y: mix(a.Y, b.Y), Z: mix(a.Z, b.Z), W: mix(a.W, b.W)}
}

// arcBetween returns the angle in radians between two unit quaternions, which is half
// that of the turn from one to the other. Since -b is the same rotation as b, it takes
// whichever is nearer to a, and returns that sign.
func arcBetween(a, b dusk.Quat) (arc, sign float64) {
	dot := float64(a.X)*float64(b.X) + float64(a.Y)*float64(b.Y) + float64(a.Z)*float64(b.Z) + float64(a.W)*float64(b.W)
	return math.Acos(min(math.Abs(dot), 1)), math.Copysign(1, dot)
}
