package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Limits that let an entity's changes be one 64-bit mask, and fit a message.
const (
	maxKindFields = 63
	maxKindLength = math.MaxUint16
	maxKindValues = 4096
	maxKindBits   = 8*maxKindLength + maxVarintBits
)

// An axis is one part of a kind's position, as it is written: "x", or "place.x".
type axis struct{ field, component token }

func (p *parser) entityKind() {
	k := &EntityKind{Decl: p.decl("kind"), Priority: 1}
	p.expect("=", " and a number")
	k.Number = uint8(p.integer("the number", 0, math.MaxUint8))
	var position []axis
	p.distinctWords(func() {
		switch {
		case p.accept("at"):
			position = append(position, p.axis("the field that holds x"))
			p.expect(",", " and the field that holds y")
			position = append(position, p.axis("the field that holds y"))
			if p.accept(",") {
				position = append(position, p.axis("the field that holds the layer"))
			}
		case p.accept("create"):
			k.Create = p.access(ByAnyone)
		case p.accept("destroy"):
			k.Destroy = p.access(ByOwner, ByAnyone)
		case p.accept("priority"):
			k.Priority = int(p.integer("the priority", 1, 1000))
		case p.accept("plural"):
			k.Plural = p.name("a name for several of them").text
		default:
			p.unexpectedWord("at", "create", "destroy", "priority", "plural", `"{"`)
		}
	})
	if !p.failed {
		p.schema.Kinds = append(p.schema.Kinds, k)
	}
	errsBefore := len(p.errs)
	k.Fields = p.unnumberedFields("kind", inKind)
	if len(p.errs) > errsBefore { // a field of the position may be what is wrong
		return
	}
	for _, a := range position {
		p.addAxis(k, a)
	}
}

func (p *parser) axis(want string) axis {
	a := axis{field: p.take(word, want)}
	if p.accept(".") {
		a.component = p.take(word, "x, y or z")
	}
	return a
}

// addAxis adds a part to k's position, and checks it once its type is resolved.
func (p *parser) addAxis(k *EntityKind, a axis) {
	i := indexOfField(k.Fields, a.field.text)
	if i < 0 {
		var names []string
		for _, f := range k.Fields {
			names = append(names, f.Name)
		}
		p.fail(a.field.pos, "%s has no field %s; %s", k.Name, a.field.text, cmp.Or(didYouMean(a.field.text, names), "declare it"))
		return
	}
	f := k.Fields[i]
	t := f.Type
	isLayer := len(k.At) == 2
	component := slices.Index([]string{"x", "y", "z"}, a.component.text)
	k.At = append(k.At, f)
	k.AtComponent = append(k.AtComponent, max(component, 0))
	p.later(t, func() {
		switch {
		case f.Optional:
			p.errorf(t.pos, "%s is part of a position, so it can't be optional", f.Name)
		case isLayer && !t.Kind.IsInteger():
			p.errorf(t.pos, "%s is the layer of a position, so it is an integer or an enum", f.Name)
		case t.Kind.isVector() && (component < 0 || component >= t.Kind.Components()):
			p.errorf(a.field.pos, "%s is a %v; name one of its components, as in %[1]s.x", f.Name, t.Kind)
		case t.Kind.isVector():
		case a.component.text != "":
			p.errorf(a.component.pos, "only a vec2 or vec3 has components, and %s is neither", f.Name)
		case !isLayer && !t.isNumber():
			p.errorf(t.pos, "%s is part of a position, so it is a number", f.Name)
		}
	})
}

// access reads "authority" or one of others.
func (p *parser) access(others ...Access) Access {
	var words []string
	for _, a := range append(others, ByAuthority) {
		if p.accept(a.String()) {
			return a
		}
		words = append(words, a.String())
	}
	p.unexpected(strings.Join(words, " or "))
	return ByAuthority
}

// checkKinds refuses what a kind can't be, once types are resolved.
func (l *loader) checkKinds() {
	numbers := map[uint8]*EntityKind{}
	names := map[string]Position{}
	for _, k := range l.schema.Kinds {
		if other := numbers[k.Number]; other != nil {
			l.reportTaken(k.Decl, KindLong, int64(k.Number), other.Decl)
		}
		if t, ok := l.types[k.Name]; ok {
			names[k.Name] = t.pos
		}
		if first, ok := names[k.Name]; ok {
			l.errorf(k.Pos, "%s is declared at %v too; rename one", k.Name, first)
		}
		numbers[k.Number] = k
		names[k.Name] = k.Pos
		if len(k.Fields) > maxKindFields {
			l.errorf(k.Fields[maxKindFields].Pos, "a kind has at most %d fields; split %s in two", maxKindFields, k.Name)
			continue
		}
		l.checkFieldNames(k.Name, k.Fields)
		var values int64
		for _, f := range k.Fields {
			if f.Type.Kind != unresolved {
				l.checkKindField(f)
				l.resolveDefault(f)
				values += f.extent().values
			}
		}
		if values > maxKindValues {
			l.errorf(k.Pos, "%s can hold more than %d values; lower a max", k.Name, maxKindValues)
		}
	}
}

// isNumber reports whether t is a number or a duration, and no enum.
func (t *Type) isNumber() bool { return t.Kind.Bits() > 0 && t.Enum == nil }

// checkKindField refuses what the field of a kind can't be, beyond that of a packed type.
func (l *loader) checkKindField(f *Field) {
	t := f.Type
	moves := t.isNumber() || t.Kind.Components() > 0
	switch k := t.Kind; {
	case !l.checkPackedType(t, "kind"):
	case (k == KindString || k == KindBytes) && (t.MaxLen == 0 || t.MaxLen > maxKindLength):
		l.errorf(t.pos, "an entity has to fit in an update; give %s a max of up to %d", f.Name, maxKindLength)
	case t.extent().maxBits > maxKindBits:
		l.errorf(t.pos, "an entity has to fit in an update; give each length inside %s a max, so that it stays within 64 KiB", f.Name)
	case t.extent().secret:
		l.errorf(t.pos, `%s holds a secret, which the field of a kind can't; "read owner" keeps it from other players`, f.Name)
	case !moves && (f.Interpolation != Stepped || f.Threshold != 0):
		l.errorf(t.pos, "only a number, a vector or a quat has interpolate or threshold; remove it")
	case f.Interpolation == Angular && k == KindQuat:
		l.errorf(t.pos, "a quat always turns the short way round; remove angle")
	case f.Interpolation == Angular && !t.Ranged:
		l.errorf(t.pos, "an angle wraps around its range; give %s one", f.Name)
	case f.Private && f.Write == ByAnyone:
		l.errorf(t.pos, `only those who read a field may write it; change "write anyone" to "write owner"`)
	}
}
