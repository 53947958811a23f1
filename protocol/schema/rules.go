package schema

import (
	"math"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

// Limits that let an entity's changes be one 64-bit mask, and fit a message.
const (
	maxKindFields = 63
	maxKindLength = math.MaxUint16
)

// indexNumbers indexes everything by its number and symbol, and refuses clashes.
func (l *loader) indexNumbers() {
	s := &l.schema
	s.symbols = map[string]int64{}
	owners := map[string]Decl{}
	// A shared symbol may be declared again under the same name: a message for its
	// other direction, or a field in another list of its group.
	define := func(d Decl, symbol string, value int64, shared bool) {
		first, taken := owners[symbol]
		switch {
		case !taken:
			owners[symbol] = d
			s.symbols[symbol] = value
		case s.symbols[symbol] != value:
			l.errorf(d.Pos, "%s is %d here, but %d at %v; rename one, or make them agree", symbol, value, s.symbols[symbol], first.Pos)
		case !shared || first.Name != d.Name:
			l.errorf(d.Pos, "%s comes from %v too; rename one", symbol, first.Pos)
		}
	}

	for _, m := range s.Messages {
		l.numberMessage(m)
		define(m.Decl, m.Symbol, int64(m.Number), true)
	}
	groups := map[string]map[dusk.Name]*Field{}
	for _, list := range s.Lists {
		group := groups[list.group]
		if group == nil {
			group = map[dusk.Name]*Field{}
			if list.group != "" {
				groups[list.group] = group
			}
		}
		for i, f := range list.Fields {
			if other := group[f.Number]; other != nil && (other.Name != f.Name || list.index[f.Number] > 0) {
				l.reportTaken(f.Decl, KindLong, int64(f.Number), other.Decl)
				continue
			}
			group[f.Number] = f
			list.index[f.Number] = uint16(i + 1)
			l.checkNotReserved(f.Decl, KindLong, int64(f.Number), list.Reserved)
			define(f.Decl, f.Symbol, int64(f.Number), list.group != "")
		}
	}
	for _, e := range s.Enums {
		e.byNumber = map[int64]*EnumValue{}
		for _, v := range e.Values {
			if other := e.byNumber[v.Number]; other != nil {
				l.reportTaken(v.Decl, e.Base, v.Number, other.Decl)
				continue
			}
			e.byNumber[v.Number] = v
			l.checkNotReserved(v.Decl, e.Base, v.Number, e.Reserved)
			define(v.Decl, v.Symbol, v.Number, false)
		}
	}
	l.numberPacked()
}

func (l *loader) numberMessage(m *Field) {
	l.checkNotReserved(m.Decl, KindLong, int64(m.Number), l.schema.Reserved)
	sides := &l.schema.byName[m.Number]
	for side, other := range sides {
		if other != nil && (other.Name != m.Name || m.From.includes(side)) {
			l.reportTaken(m.Decl, KindLong, int64(m.Number), other.Decl)
			return
		}
	}
	for side := range sides {
		if m.From.includes(side) {
			sides[side] = m
		}
	}
}

func (l *loader) numberPacked() {
	codes := map[dusk.Type]*Packed{}
	for _, p := range l.schema.Packed {
		if other := codes[p.Code]; other != nil && p.Code.IsCustom() {
			l.reportTaken(p.Decl, KindLong, int64(p.Code), other.Decl)
		}
		codes[p.Code] = p
		l.checkFieldNames(p.Name, p.Fields)
	}
}

// checkFieldNames refuses a name that a packed type or a kind has twice.
func (l *loader) checkFieldNames(owner string, fields []*Field) {
	names := map[string]bool{}
	for _, f := range fields {
		if names[f.Name] {
			l.errorf(f.Pos, "%s has a field %s already; rename one", owner, f.Name)
		}
		names[f.Name] = true
	}
}

func (l *loader) reportTaken(d Decl, k Kind, number int64, by Decl) {
	l.errorf(d.Pos, "number %s is taken by %s at %v; give %s another", k.integerText(number), by.Name, by.Pos, d.Name)
}

func (l *loader) checkNotReserved(d Decl, k Kind, number int64, reserved []Span) {
	if isReserved(reserved, number) {
		l.errorf(d.Pos, "number %s is reserved; give %s another", k.integerText(number), d.Name)
	}
}

func isReserved(spans []Span, number int64) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.holds(number) })
}

// checkType refuses what a message or the field of a list can't be.
func (l *loader) checkType(t *Type) {
	switch {
	case t.Entity && t.Kind == KindEntityUpdate:
		l.errorf(t.pos, "an entity-update always has an id; remove entity")
	case t.Entity && (t.Kind == KindTileMap || t.Kind == KindTransaction):
		l.errorf(t.pos, "a %v has no entity variant; remove entity", t.Kind)
	case t.Step != 0:
		l.errorf(t.pos, "only the field of a packed type or kind has a step; remove it")
	case t.Key != nil && t.Key.Kind != unresolved && (t.Key.Entity || !t.Key.Kind.IsInteger() && t.Key.Kind != KindString):
		l.errorf(t.Key.pos, "the key of a map is an integer, an enum or a string")
	}
	if t.Elem != nil {
		l.checkType(t.Elem)
	}
}

// checkContainment refuses a list that always holds itself, which has no end.
func (l *loader) checkContainment() {
	finished := map[*List]bool{}
	var visit func(*List)
	visit = func(list *List) {
		finished[list] = false
		for _, f := range list.Fields {
			if inner := f.Type.List; inner != nil && !f.Optional {
				if done, seen := finished[inner]; !seen {
					visit(inner)
				} else if !done {
					l.errorf(f.Pos, "%s would hold itself without end; make %s optional or repeated", inner.Name, f.Name)
				}
			}
		}
		finished[list] = true
	}
	for _, list := range l.schema.Lists {
		if _, seen := finished[list]; !seen {
			visit(list)
		}
	}
}

// checkPackedType refuses what the field of a packed type can't be.
func (l *loader) checkPackedType(t *Type) {
	switch k := t.Kind; {
	case k == unresolved:
	case !t.canBePacked():
		l.errorf(t.pos, "a packed field is a bool, number, enum, duration, string or bytes; put this one in a list")
	case k.IsFloat() && t.Ranged != (t.Step != 0):
		l.errorf(t.pos, "a packed %v has both a range and a step, or neither", k)
	case k.IsFloat() && t.Ranged && t.floatRange().Err() != nil:
		l.errorf(t.pos, "the step is too small for this range; make it larger, or remove both")
	}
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
		for _, f := range k.Fields {
			if f.Type.Kind != unresolved {
				l.checkKindField(f, slices.Index(k.At, f))
				l.resolveDefault(f)
			}
		}
	}
}

// checkKindField checks f. Its axis is 0 for x, 1 for y, 2 for the layer, and otherwise -1.
func (l *loader) checkKindField(f *Field, axis int) {
	t := f.Type
	isNumber := t.Kind.Bits() > 0 && t.Enum == nil
	switch k := t.Kind; {
	case !t.canBePacked():
		l.errorf(t.pos, "the field of a kind is a bool, number, enum, duration, string or bytes; make this one a kind of its own")
	case k.IsFloat() && t.Ranged != (t.Step != 0):
		l.errorf(t.pos, "a %v in a kind has both a range and a step, or neither", k)
	case (k == KindString || k == KindBytes) && (t.MaxLen == 0 || t.MaxLen > maxKindLength):
		l.errorf(t.pos, "an entity has to fit in an update; give %s a max of up to %d", f.Name, maxKindLength)
	case !isNumber && (f.Interpolation != Stepped || f.Threshold != 0):
		l.errorf(t.pos, "only a number has interpolate or threshold; remove it")
	case f.Interpolation == Angular && !t.Ranged:
		l.errorf(t.pos, "an angle wraps around its range; give %s one", f.Name)
	case f.Private && f.Write == ByAnyone:
		l.errorf(t.pos, `only those who read a field may write it; change "write anyone" to "write owner"`)
	case axis == 2 && !k.IsInteger():
		l.errorf(t.pos, "%s is the layer of a position, so it is an integer or an enum", f.Name)
	case (axis == 0 || axis == 1) && !isNumber:
		l.errorf(t.pos, "%s is part of a position, so it is a number", f.Name)
	default:
		l.checkPackedType(t)
	}
}
