package replica

import (
	"math"
	"reflect"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/replication"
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
	k, t := l.Kinds[at], reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || t.NumField() != len(k.Decl.Fields) {
		return nil, fail(ErrSchema, "%v is not a struct of %d fields, as kind %s is", t, len(k.Decl.Fields), name)
	}
	for i, f := range k.Decl.Fields {
		have, want := t.Field(i), goKinds[f.Type.Kind]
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
func capture[T any](k *kind, x *T, old state) (_ state, err error) {
	fields, s := reflect.ValueOf(x).Elem(), slices.Clone(old)
	for i := 1; i < len(s); i++ {
		f, field, ok := &k.Fields[i], fields.Field(i-1), true
		switch {
		case field.CanFloat():
			if s[i], ok = f.FromFloat(field.Float()); !ok && math.IsNaN(field.Float()) {
				s[i] = old[i]
			}
		case field.CanInt():
			s[i], ok = f.FromInt(field.Int())
		case field.CanUint():
			s[i], ok = f.FromInt(int64(field.Uint()))
		case field.Kind() == reflect.Bool:
			if s[i].N = 0; field.Bool() {
				s[i].N = 1
			}
		default:
			text := old[i].Text
			if f.Form == replication.String {
				text = field.String()
			} else if string(field.Bytes()) != text {
				text = string(field.Bytes())
			}
			if ok = text == old[i].Text || f.Holds(text); ok {
				s[i].Text = text
			}
		}
		if !ok && err == nil {
			err = fail(dusk.ErrRange, "%s.%s is not a %v", k.Decl.Name, f.Name, f.Type)
		}
	}
	return s, err
}

// fill sets the fields of x that are in mask, from s.
func fill[T any](k *kind, x *T, s state, mask replication.Mask) {
	fields := reflect.ValueOf(x).Elem()
	for i := 1; i < len(s); i++ {
		switch f, field := &k.Fields[i], fields.Field(i-1); {
		case mask>>i&1 == 0:
		case field.CanFloat():
			field.SetFloat(f.Float(s[i]))
		case field.CanInt():
			field.SetInt(f.Int(s[i]))
		case field.CanUint():
			field.SetUint(uint64(f.Int(s[i])))
		case field.Kind() == reflect.Bool:
			field.SetBool(s[i].N != 0)
		case f.Form == replication.String:
			field.SetString(s[i].Text)
		case f.Form == replication.Fixed:
			copy(field.Bytes(), s[i].Text)
		default:
			field.SetBytes(append([]byte(nil), s[i].Text...))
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
	for i := range replication.Fields(from.Differing(to)) {
		f := &k.Fields[i]
		if f.Interpolation == schema.Stepped {
			continue
		}
		a, b := f.Float(from[i]), f.Float(to[i])
		v := a + (b-a)*share
		if f.Interpolation == schema.Angular {
			low, turn := f.Type.Low, f.Type.High-f.Type.Low
			if f.Type.Kind.IsInteger() { // 359 is a step short of 0
				low, turn = float64(f.Type.Min), float64(f.Top())+1
			}
			if v = a + math.Remainder(b-a, turn)*share; f.Type.Kind.IsInteger() {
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
