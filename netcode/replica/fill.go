package replica

import (
	"math"
	"reflect"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func valueOf[T any](k *kind, s state) (x T) {
	fill(k, &x, s, math.MaxUint64)
	return x
}

// fill sets the fields of x that are in mask, from s. Their slices and pointers get new
// memory, since x may be a copy that shares the old.
func fill[T any](k *kind, x *T, s state, mask replication.Mask) {
	fields := reflect.ValueOf(x).Elem()
	for i := 1; i < len(k.Fields); i++ {
		if f := &k.Fields[i]; mask>>i&1 != 0 {
			fillPart(k, s, &f.Part, f.First, fields.Field(i-1))
		}
	}
}

// fillPart sets x from the cells of p, which start at this one.
func fillPart(k *kind, s state, p *part, cell int, x reflect.Value) {
	if p.Optional {
		x.SetZero()
		if s.N(cell) == 0 {
			return
		}
		cell++
		if !isSlice(p) {
			pointAtNew(x)
			x = x.Elem()
		}
	}
	switch {
	case p.IsCell():
		fillCell(&k.Cells[cell], k.Get(s, cell), x)
	case p.Type.Kind == schema.KindRepeated:
		count := int(s.N(cell))
		x.SetZero()
		x.Grow(count)
		x.SetLen(count)
		element := &p.Parts[0]
		for i := range count {
			fillPart(k, s, element, cell+1+i*element.Size, x.Index(i))
		}
	default:
		for i := range p.Parts {
			fillPart(k, s, &p.Parts[i], cell, x.Field(i))
			cell += p.Parts[i].Size
		}
	}
	if p.Optional && isSlice(p) && x.IsNil() {
		x.Grow(1) // it is there, though empty
	}
}

func fillCell(c *replication.Cell, v replication.Value, x reflect.Value) {
	switch {
	case x.CanFloat():
		x.SetFloat(c.Float(v))
	case x.CanInt():
		x.SetInt(c.Int(v))
	case x.CanUint():
		x.SetUint(uint64(c.Int(v)))
	case x.Kind() == reflect.Bool:
		x.SetBool(v.N != 0)
	case c.Form == replication.String:
		x.SetString(v.Text)
	case c.Form == replication.Fixed:
		copy(x.Bytes(), v.Text)
	case c.Form == replication.Time:
		*timeIn(x) = wire.TimeAt(c.Int(v))
	case c.Form == replication.Quat:
		setQuat(x, replication.QuatOf(v))
	default:
		x.SetBytes(append([]byte(nil), v.Text...))
	}
}

// reflect's Set and Interface would move the whole entity to the heap, whatever its kind,
// each time that it is read. The next two functions do without them.

// pointAtNew sets x, which is a pointer, to the address of a new zero value.
func pointAtNew(x reflect.Value) {
	target := reflect.New(x.Type().Elem())
	*(**byte)(x.Addr().UnsafePointer()) = (*byte)(target.UnsafePointer())
}

// timeIn returns the address of x, which is a time.Time.
func timeIn(x reflect.Value) *time.Time { return (*time.Time)(x.Addr().UnsafePointer()) }

func setQuat(x reflect.Value, q dusk.Quat) {
	for i, component := range [...]float32{q.X, q.Y, q.Z, q.W} {
		x.Field(i).SetFloat(float64(component))
	}
}
