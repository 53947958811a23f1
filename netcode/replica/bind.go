package replica

import (
	"math"
	"reflect"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var goKinds = map[schema.Kind]reflect.Kind{
	schema.KindBool: reflect.Bool, schema.KindString: reflect.String, schema.KindBytes: reflect.Slice,
	schema.KindByte: reflect.Int8, schema.KindShort: reflect.Int16, schema.KindInt: reflect.Int32, schema.KindLong: reflect.Int64,
	schema.KindUbyte: reflect.Uint8, schema.KindUshort: reflect.Uint16, schema.KindUint: reflect.Uint32, schema.KindUlong: reflect.Uint64,
	schema.KindFloat: reflect.Float32, schema.KindDouble: reflect.Float64, schema.KindDuration: reflect.Int64,
}

// bind returns the kind of this name, having checked that T is a struct with a
// field of the right type for each of the kind's, in order.
func bind[T any](l *replication.Layout, name string) (*kind, error) {
	at := slices.IndexFunc(l.Kinds, func(k *kind) bool { return k.Decl.Name == name })
	if at < 0 {
		return nil, fail(ErrSchema, "the schema has no kind %s", name)
	}
	k := l.Kinds[at]
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || t.NumField() != len(k.Decl.Fields) {
		return nil, fail(ErrSchema, "%v is not a struct of %d fields, as kind %s is", t, len(k.Decl.Fields), name)
	}
	for i, f := range k.Decl.Fields {
		have := t.Field(i)
		want := goKinds[f.Type.Kind]
		if f.Type.Fixed {
			want = reflect.Array
		}
		if !have.IsExported() || have.Type.Kind() != want ||
			f.Type.Kind == schema.KindBytes && have.Type.Elem() != reflect.TypeFor[byte]() ||
			f.Type.Fixed && have.Type.Len() != f.Type.MaxLen {
			return nil, fail(ErrSchema, "%v.%s can't hold %s.%s, which is %v", t, have.Name, name, f.Name, f.Type)
		}
	}
	return k, nil
}

// capture returns the state of x, which had been old. A number beyond its range
// gives the nearest in it, and any other bad value the old one. The error is
// about the first such.
func capture[T any](k *kind, x *T, owner Peer, old state) (s state, err error) {
	fields := reflect.ValueOf(x).Elem()
	s = k.Build(func(i int) replication.Value {
		if i == replication.OwnerField {
			return replication.Value{N: uint64(owner)}
		}
		f := &k.Fields[i]
		v, ok := captureField(f, fields.Field(i-1), k.Get(old, i))
		if !ok && err == nil {
			err = fail(dusk.ErrRange, "%s.%s is outside %v", k.Decl.Name, f.Name, f.Type)
		}
		return v
	})
	return s, err
}

func captureField(f *replication.Field, field reflect.Value, old replication.Value) (v replication.Value, ok bool) {
	switch {
	case field.CanFloat():
		if v, ok = f.FromFloat(field.Float()); !ok && math.IsNaN(field.Float()) {
			return old, false
		}
		return v, ok
	case field.CanInt():
		return f.FromInt(field.Int())
	case field.CanUint():
		return f.FromInt(int64(field.Uint()))
	case field.Kind() == reflect.Bool:
		return replication.Value{N: wire.Bit(field.Bool())}, true
	case f.Form == replication.String:
		v.Text = field.String()
	default:
		v.Text = view.String(field.Bytes()) // Build copies it
	}
	if !f.Holds(v.Text) {
		return old, false
	}
	return v, true
}

// fill sets the fields of x that are in mask, from s.
func fill[T any](k *kind, x *T, s state, mask replication.Mask) {
	fields := reflect.ValueOf(x).Elem()
	for i := 1; i < len(k.Fields); i++ {
		f := &k.Fields[i]
		field := fields.Field(i - 1)
		switch v := k.Get(s, i); {
		case mask>>i&1 == 0:
		case field.CanFloat():
			field.SetFloat(f.Float(v))
		case field.CanInt():
			field.SetInt(f.Int(v))
		case field.CanUint():
			field.SetUint(uint64(f.Int(v)))
		case field.Kind() == reflect.Bool:
			field.SetBool(v.N != 0)
		case f.Form == replication.String:
			field.SetString(v.Text)
		case f.Form == replication.Fixed:
			copy(field.Bytes(), v.Text)
		default:
			field.SetBytes(append([]byte(nil), v.Text...))
		}
	}
}

func valueOf[T any](k *kind, s state) (x T) {
	fill(k, &x, s, math.MaxUint64)
	return x
}

// blend sets the interpolated fields of x to a share of the way between two states.
func blend[T any](k *kind, x *T, from, to state, share float64) {
	fields := reflect.ValueOf(x).Elem()
	for i := range replication.Fields(k.Differing(from, to)) {
		f := &k.Fields[i]
		if f.Interpolation == schema.Stepped {
			continue
		}
		a, b := k.Float(from, i), k.Float(to, i)
		v := a + (b-a)*share
		if f.Interpolation == schema.Angular {
			low, turn := f.Type.Low, f.Type.High-f.Type.Low
			if f.Type.Kind.IsInteger() { // 359 is a step short of 0
				low, turn = f.Float(replication.Value{}), float64(f.Top())+1
			}
			v = a + math.Remainder(b-a, turn)*share
			if f.Type.Kind.IsInteger() {
				v = math.Round(v)
			}
			v = low + math.Mod(v-low+turn, turn)
		}
		switch field := fields.Field(i - 1); {
		case field.CanFloat():
			field.SetFloat(v)
		case field.CanInt():
			field.SetInt(int64(math.Round(v)))
		default:
			field.SetUint(uint64(math.Round(v)))
		}
	}
}
