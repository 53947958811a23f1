package schema

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

// indexNumbers indexes everything by its number and symbol, and refuses clashes.
func (l *loader) indexNumbers() {
	s := l.schema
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
	for _, c := range s.Constants {
		if first, taken := owners[c.Symbol]; taken {
			l.errorf(c.Pos, "%s comes from %v too; rename one", c.Symbol, first.Pos)
		}
		owners[c.Symbol] = c.Decl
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

// checkMessageType refuses what a message can't be.
func (l *loader) checkMessageType(t *Type) {
	switch {
	case t.Kind != KindMessages:
		l.checkType(t, false)
	case t.Entity:
		l.errorf(t.pos, "a batch of messages has no entity variant; remove entity")
	}
}

// checkType refuses what a message or the field of a list can't be. An alias may serve
// packed types too, so inside one a step or varint is dropped, and not refused.
func (l *loader) checkType(t *Type, inAlias bool) {
	inAlias = inAlias || t.Alias != nil
	if inAlias {
		t.Step = 0
		t.Varint = false
	}
	switch {
	case t.Entity && t.Kind == KindEntityUpdate:
		l.errorf(t.pos, "an entity-update always has an id; remove entity")
	case t.Entity && (t.Kind == KindTileMap || t.Kind == KindTransaction):
		l.errorf(t.pos, "a %v has no entity variant; remove entity", t.Kind)
	case t.Kind == KindMessages:
		l.errorf(t.pos, `only a whole message holds messages, as in "message batch = 8 messages"; send this field as one of them`)
	case t.Step != 0:
		l.errorf(t.pos, "only the field of a packed type or kind has a step; remove it")
	case t.Varint:
		l.errorf(t.pos, "only the field of a packed type or kind is a varint; remove it")
	case t.Key != nil && !t.Key.canBeKey():
		l.refuseKey(t.Key)
	case t.Key != nil:
		l.checkType(t.Key, inAlias)
	}
	if t.Elem != nil {
		l.checkType(t.Elem, inAlias)
	}
}

// checkKeys refuses the first map in t whose key can't be one.
func (l *loader) checkKeys(t *Type) (ok bool) {
	for ; t != nil; t = t.Elem {
		if t.Key != nil && !t.Key.canBeKey() {
			l.refuseKey(t.Key)
			return false
		}
	}
	return true
}

func (l *loader) refuseKey(key *Type) {
	l.errorf(key.pos, "the key of a map is an integer, an enum, a string or bytes[N]")
}

func (t *Type) canBeKey() bool {
	return t.Kind == unresolved || !t.Entity && (t.Kind.IsInteger() || t.Kind == KindString || t.Fixed)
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
