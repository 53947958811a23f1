package replica

import (
	"reflect"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire/replication"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var goKinds = map[schema.Kind]reflect.Kind{
	schema.KindBool: reflect.Bool, schema.KindString: reflect.String,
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
	for i := range k.Decl.Fields {
		f := &k.Fields[1+i]
		have := t.Field(i)
		if have.IsExported() && holds(have.Type, &f.Part) {
			continue
		}
		want := f.Type.String()
		if f.Optional {
			want = "optional " + want
		}
		return nil, fail(ErrSchema, "%v.%s can't hold %s.%s, which is %s", t, have.Name, name, f.Name, want)
	}
	return k, nil
}

// isSlice reports whether a part is a slice in Go, which needs no pointer to be optional.
func isSlice(p *part) bool {
	return p.Type.Kind == schema.KindRepeated || p.Type.Kind == schema.KindBytes && !p.Type.Fixed
}

// holds reports whether t is a Go type for p.
func holds(t reflect.Type, p *part) bool {
	if p.Optional && !isSlice(p) {
		if t.Kind() != reflect.Pointer {
			return false
		}
		t = t.Elem()
	}
	switch k := p.Type.Kind; {
	case p.Type.Fixed:
		return t.Kind() == reflect.Array && t.Len() == p.Type.MaxLen && t.Elem() == reflect.TypeFor[byte]()
	case k == schema.KindBytes:
		return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
	case k == schema.KindRepeated:
		return t.Kind() == reflect.Slice && holds(t.Elem(), &p.Parts[0])
	case k == schema.KindTime:
		return t == reflect.TypeFor[time.Time]()
	case k == schema.KindQuat:
		component := part{Type: &schema.Type{Kind: schema.KindFloat}}
		return holdsEach(t, []part{component, component, component, component})
	case !p.IsCell():
		return holdsEach(t, p.Parts)
	}
	return t.Kind() == goKinds[p.Type.Kind]
}

// holdsEach reports whether t is a struct with a field for each part. After those it
// may have the unknown bits of a generated packed type, which a kind leaves alone.
func holdsEach(t reflect.Type, parts []part) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	fields := t.NumField()
	if fields > 0 && t.Field(fields-1).Type == reflect.TypeFor[packed.Tail]() {
		fields--
	}
	if fields != len(parts) {
		return false
	}
	for i := range parts {
		if f := t.Field(i); !f.IsExported() || !holds(f.Type, &parts[i]) {
			return false
		}
	}
	return true
}
