package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
)

// unresolved marks a type whose name is unknown, so that it gives no second error.
const unresolved = KindKeyValue + 1

// resolve gives meaning to what was parsed, and checks it.
func (l *loader) resolve() {
	l.types = l.declaredTypes()
	for _, resolve := range l.postponed {
		resolve()
	}
	l.indexNumbers()
	s := &l.schema
	for _, m := range s.Messages {
		l.checkType(m.Type)
	}
	for _, list := range s.Lists {
		for _, f := range list.Fields {
			l.checkType(f.Type)
			l.resolveDefault(f)
		}
	}
	for _, p := range s.Packed {
		for _, f := range p.Fields {
			l.checkPackedType(f.Type)
			l.resolveDefault(f)
		}
	}
	l.checkKinds()
	l.checkContainment()
}

var typeWords = []string{"entity", "optional", "repeated", "indexed", "strings"}

func (l *loader) declaredTypes() map[string]Type {
	types := map[string]Type{}
	declare := func(d Decl, t Type) {
		if _, ok := builtIn(d.Name); ok || slices.Contains(typeWords, d.Name) {
			l.errorf(d.Pos, "%s is a word of the language; choose another name", d.Name)
		} else if first, ok := types[d.Name]; ok && d.Name != "" {
			l.errorf(d.Pos, "%s is declared at %v too; rename one", d.Name, first.pos)
		} else {
			t.pos = d.Pos
			types[d.Name] = t
		}
	}
	for _, e := range l.schema.Enums {
		declare(e.Decl, Type{Kind: e.Base, Enum: e, Min: kinds[e.Base].min, Max: kinds[e.Base].max})
	}
	for _, list := range l.schema.Lists {
		declare(list.Decl, Type{Kind: KindList, List: list})
	}
	for _, p := range l.schema.Packed {
		declare(p.Decl, Type{Kind: KindPacked, Packed: p})
	}
	return types
}

// foreignTypes gives our word for those that people bring from protobuf and Go.
var foreignTypes = map[string]string{
	"int8": "byte", "int16": "short", "int32": "int", "int64": "long", "sint32": "int", "sint64": "long",
	"uint8": "ubyte", "uint16": "ushort", "uint32": "uint", "uint64": "ulong", "fixed32": "uint", "fixed64": "ulong",
	"float32": "float", "float64": "double", "boolean": "bool", "uuid": "bytes[16]", "timestamp": "time",
}

// resolveName makes t the declared type of this name, or gives an indexed t its enum.
func (l *loader) resolveName(t *Type, name token) {
	found, ok := l.types[name.text]
	switch {
	case t.Kind == KindIndexed:
		t.Enum = found.Enum
		if found.Enum == nil || found.Kind != KindUbyte {
			l.errorf(name.pos, "the indexes of a list are from 0 to 255; declare enum %s : ubyte", name.text)
		}
	case ok:
		found.Entity = t.Entity
		found.pos = t.pos
		*t = found
	default:
		t.Kind = unresolved
		advice := "declare it as a list, enum or packed type"
		if ours, ok := foreignTypes[strings.ToLower(name.text)]; ok {
			advice = "write " + ours
		}
		l.errorf(name.pos, "unknown type %s; %s", name.text, advice)
	}
}

func (l *loader) resolveDefault(f *Field) {
	given, ok := l.defaults[f]
	if !ok || f.Type.Kind == unresolved {
		return
	}
	t := f.Type
	v := new(Value)
	f.Default = v
	switch {
	case f.Optional:
		l.errorf(given.pos, "an optional field has no default, since its absence shows; remove one of the two")
	case t.Entity:
		l.errorf(given.pos, "an entity variant has no default; remove it")
	case t.Kind.IsInteger() && t.Enum != nil && given.kind == word:
		i := slices.IndexFunc(t.Enum.Values, func(v *EnumValue) bool { return v.Name == given.text })
		if i < 0 {
			l.errorf(given.pos, "%s is not a value of %s", given.text, t.Enum.Name)
			return
		}
		given.text = t.Kind.integerText(t.Enum.Values[i].Number)
		fallthrough
	case t.Kind.IsInteger():
		v.Int = l.integer(given, t)
	case t.Kind.IsFloat():
		v.Float = l.float(given, t.Kind)
		if t.Ranged && (v.Float < t.Low || v.Float > t.High) {
			l.errorf(given.pos, "want a number from %v to %v", t.Low, t.High)
		}
	case t.Kind == KindBool:
		v.Int = int64(slices.Index([]string{"false", "true"}, given.text))
		if v.Int < 0 {
			l.errorf(given.pos, "want true or false")
		}
	case t.Kind == KindDuration:
		d, err := time.ParseDuration(given.text)
		v.Int = int64(d)
		if err != nil {
			l.errorf(given.pos, "want a duration, such as 250ms or 1h30m")
		}
	case t.Kind == KindString:
		var err error
		v.Text, err = strconv.Unquote(given.text)
		if m := dusk.String(0, v.Text); err != nil || m.Err() != nil || given.kind != quoted {
			l.errorf(given.pos, "want UTF-8 text in double quotes")
		} else if t.MaxLen > 0 && len(m.Wire())-len(dusk.String(0, "").Wire()) > t.MaxLen {
			l.errorf(given.pos, "the default is longer than max %d", t.MaxLen)
		}
	default:
		l.errorf(given.pos, "only a number, bool, enum, duration or string has a default; remove it")
	}
}

// integer reads a value of t.
func (l *loader) integer(given token, t *Type) int64 {
	v, ok := t.Kind.parseInteger(given.text)
	if values := t.values(); !ok || !values.holds(v) {
		l.errorf(given.pos, "want a whole number from %s to %s", t.Kind.integerText(values.First), t.Kind.integerText(values.Last))
		return t.nearest(v)
	}
	return v
}

// float reads a number that a float or double can come close to.
func (l *loader) float(given token, kind Kind) float64 {
	v, err := strconv.ParseFloat(given.text, 64)
	if err != nil || given.kind != number || kind == KindFloat && math.Abs(v) > math.MaxFloat32 {
		l.errorf(given.pos, "want a number that a %v holds", kind)
		return 0
	}
	if v == 0 {
		return 0 // Go has no constant for -0
	}
	return v
}
