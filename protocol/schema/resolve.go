package schema

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
)

// unresolved marks a type whose name is unknown, so that it gives no second error.
const unresolved = KindMessages + 1

// resolve gives meaning to what was parsed, and checks it.
func (l *loader) resolve() {
	l.types = l.declaredTypes()
	s := l.schema
	for _, a := range s.Aliases {
		l.resolveAlias(a, a.Pos)
	}
	for _, resolve := range l.postponed {
		resolve()
	}
	l.indexNumbers()
	for _, m := range s.Messages {
		l.checkMessageType(m.Type)
	}
	for _, list := range s.Lists {
		for _, f := range list.Fields {
			l.checkType(f.Type, false)
			l.resolveDefault(f)
		}
	}
	for _, p := range s.Packed {
		l.measure(p, 0)
	}
	for _, p := range s.Packed {
		for _, f := range p.Fields {
			l.checkPackedType(f.Type, "packed type")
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
			named := t.List.isNamedByPlace() || first.List.isNamedByPlace()
			l.errorf(d.Pos, "%s is declared at %v too%s; rename one", d.Name, first.pos, textIf(named, ", since fields in place and replies are named after their message"))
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
	for _, a := range l.schema.Aliases {
		if _, ok := laterKind(a.Name); ok {
			l.errorf(a.Pos, "%s is a word of the language; choose another name", a.Name)
		}
		declare(a.Decl, Type{Alias: a})
	}
	return types
}

func (l *List) isNamedByPlace() bool { return l != nil && (l.inPlace || l.isReply) }

// laterKind returns the kind of a word that the first release didn't have. A type that
// a schema declares under such a name comes first.
func laterKind(word string) (Kind, bool) {
	for k := KindVec2; k <= KindMessages; k++ {
		if kinds[k].word == word {
			return k, true
		}
	}
	return 0, false
}

// resolveName makes t the declared type of this name, or gives an indexed t its enum.
func (l *loader) resolveName(t *Type, name token) {
	found, ok := l.types[name.text]
	if ok {
		l.checkVisible(name, found.pos)
	}
	if found.Alias != nil {
		found = *l.resolveAlias(found.Alias, name.pos)
	}
	if !ok {
		found.Kind, ok = laterKind(name.text)
	}
	switch {
	case t.Kind == KindIndexed:
		t.Enum = found.Enum
		if found.Enum == nil || found.Kind != KindUbyte {
			l.errorf(name.pos, "the indexes of a list are from 0 to 255; declare enum %s : ubyte", name.text)
		}
	case ok:
		found.Entity = found.Entity || t.Entity
		found.pos = t.pos
		*t = found
	default:
		t.Kind = unresolved
		l.errorf(name.pos, "unknown type %s; %s", name.text, l.typeAdvice(name.text))
	}
}

// typeAdvice says what to do about an unknown type.
func (l *loader) typeAdvice(name string) string {
	if ours, ok := foreignTypes[strings.ToLower(name)]; ok {
		return "write " + ours
	}
	if len(l.errs) >= maxErrors {
		return "" // nobody will read it, and the search takes time
	}
	names := append(slices.Sorted(maps.Keys(l.types)), typeWords...)
	for k := range unresolved {
		names = append(names, k.String())
	}
	return cmp.Or(didYouMean(name, names), "declare it as a list, enum or packed type")
}

func (l *loader) resolveDefault(f *Field) {
	given, ok := l.defaults[f]
	if !ok || f.Type.Kind == unresolved {
		return
	}
	t := f.Type
	given, ok = l.defaultValue(t, given)
	if !ok {
		return
	}
	v := new(Value)
	f.Default = v
	switch {
	case f.Optional:
		l.errorf(given.pos, "an optional field has no default, since its absence shows; remove one of the two")
	case t.Entity:
		l.errorf(given.pos, "an entity variant has no default; remove it")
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

// defaultValue turns a default that names a value of t's enum, or a constant, into that value.
func (l *loader) defaultValue(t *Type, given token) (_ token, ok bool) {
	var names []string
	isEnum := t.Kind.IsInteger() && t.Enum != nil && given.kind == word
	for i := 0; isEnum && i < len(t.Enum.Values); i++ {
		v := t.Enum.Values[i]
		if v.Name == given.text {
			l.checkVisible(given, v.Pos)
			return token{number, t.Kind.integerText(v.Number), given.pos}, true
		}
		names = append(names, v.Name)
	}
	switch isConstant := l.constants[strings.TrimPrefix(given.text, "-")] != nil; {
	case isEnum && !isConstant:
		advice := didYouMean(given.text, names)
		l.errorf(given.pos, "%s is not a value of %s%s", given.text, t.Enum.Name, textIf(advice != "", "; %s", advice))
		return given, false
	case isConstant || t.Kind.Bits() > 0:
		return l.substitute(given)
	}
	return given, true
}

// positive reads a number above zero.
func (l *loader) positive(given token, what string) float64 {
	errsBefore := len(l.errs)
	v := l.float(given, KindDouble)
	if v <= 0 && len(l.errs) == errsBefore {
		l.errorf(given.pos, "%s is above zero", what)
	}
	return v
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
