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
	types := l.declaredTypes()
	for _, u := range l.uses {
		switch {
		case u.typ.Kind == unresolved:
		case u.name.text != "":
			l.resolveName(u, types)
		case u.low.text != "":
			l.resolveRange(u)
		case u.step.text != "":
			u.typ.Step = l.float(u.step, KindDouble)
			if !u.typ.Kind.IsFloat() || u.typ.Step <= 0 {
				l.errorf(u.step.pos, "a step is above zero, and belongs to a float or double")
			}
		default:
			l.resolveMax(u)
		}
	}
	l.number()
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
	l.checkKinds(types)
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

func (l *loader) resolveName(u use, types map[string]Type) {
	found, ok := types[u.name.text]
	switch {
	case u.typ.Kind == KindIndexed:
		if u.typ.Enum = found.Enum; found.Enum == nil || found.Kind != KindUbyte {
			l.errorf(u.name.pos, "the indexes of a list are from 0 to 255; declare enum %s : ubyte", u.name.text)
		}
	case ok:
		found.Entity, found.pos = u.typ.Entity, u.typ.pos
		*u.typ = found
	default:
		u.typ.Kind = unresolved
		advice := "declare it as a list, enum or packed type"
		if ours, ok := foreignTypes[strings.ToLower(u.name.text)]; ok {
			advice = "write " + ours
		}
		l.errorf(u.name.pos, "unknown type %s; %s", u.name.text, advice)
	}
}

func (l *loader) resolveRange(u use) {
	t := u.typ
	switch {
	case t.Kind.IsInteger():
		t.Min, t.Max = l.integer(u.low, t), l.integer(u.high, t)
	case t.Kind.IsFloat():
		t.Low, t.High = l.float(u.low, t.Kind), l.float(u.high, t.Kind)
	default:
		l.errorf(u.low.pos, "only a number has a range; a length has max")
		return
	}
	if t.Ranged = t.Min <= t.Max && t.Low <= t.High; !t.Ranged {
		l.errorf(u.low.pos, "the range is empty; put the lowest value first")
	}
}

func (l *loader) resolveMax(u use) {
	switch t := u.typ; {
	case t.Fixed:
		l.errorf(u.size.pos, "bytes[%d] has one length; remove max", t.MaxLen)
	case t.Kind == KindString || t.Kind == KindBytes || t.Kind == KindTransaction || t.Elem != nil:
		t.MaxLen = int(l.integer(u.size, &Type{Min: 1, Max: math.MaxInt32}))
	default:
		l.errorf(u.size.pos, "only something with a length has max; a number has range")
	}
}

func (l *loader) resolveDefault(f *Field) {
	given, ok := l.defaults[f]
	if !ok || f.Type.Kind == unresolved {
		return
	}
	v, t := new(Value), f.Type
	switch f.Default = v; {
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
		given.text = strconv.FormatInt(t.Enum.Values[i].Number, 10)
		fallthrough
	case t.Kind.IsInteger():
		v.Int = l.integer(given, t)
	case t.Kind.IsFloat():
		if v.Float = l.float(given, t.Kind); t.Ranged && (v.Float < t.Low || v.Float > t.High) {
			l.errorf(given.pos, "want a number from %v to %v", t.Low, t.High)
		}
	case t.Kind == KindBool:
		if v.Int = int64(slices.Index([]string{"false", "true"}, given.text)); v.Int < 0 {
			l.errorf(given.pos, "want true or false")
		}
	case t.Kind == KindDuration:
		d, err := time.ParseDuration(given.text)
		if v.Int = int64(d); err != nil {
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
	v, ok := parseInteger(given.text)
	if !ok || v < t.Min || v > t.Max {
		l.errorf(given.pos, "want a whole number from %d to %d", t.Min, t.Max)
		return min(max(v, t.Min), t.Max)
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
