package schema

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
)

// number indexes everything by its number and symbol, and refuses clashes.
func (l *loader) number() {
	s := &l.schema
	s.symbols = map[string]int64{}
	owners := map[string]Decl{}
	define := func(d Decl, symbol string, value int64, shared bool) {
		first, taken := owners[symbol]
		switch {
		case !taken:
			owners[symbol], s.symbols[symbol] = d, value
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
			if group = map[dusk.Name]*Field{}; list.group != "" {
				groups[list.group] = group
			}
		}
		for i, f := range list.Fields {
			if other := group[f.Number]; other != nil && (other.Name != f.Name || list.index[f.Number] > 0) {
				l.taken(f.Decl, int64(f.Number), other.Decl)
				continue
			}
			group[f.Number], list.index[f.Number] = f, uint16(i+1)
			l.notReserved(f.Decl, int64(f.Number), list.Reserved)
			define(f.Decl, f.Symbol, int64(f.Number), list.group != "")
		}
	}
	for _, e := range s.Enums {
		e.byNumber = map[int64]*EnumValue{}
		for _, v := range e.Values {
			if other := e.byNumber[v.Number]; other != nil {
				l.taken(v.Decl, v.Number, other.Decl)
				continue
			}
			e.byNumber[v.Number] = v
			l.notReserved(v.Decl, v.Number, e.Reserved)
			define(v.Decl, v.Symbol, v.Number, false)
		}
	}
	l.numberPacked()
}

func (l *loader) numberMessage(m *Field) {
	l.notReserved(m.Decl, int64(m.Number), l.schema.Reserved)
	sides := &l.schema.byName[m.Number]
	for side, other := range sides {
		if other != nil && (other.Name != m.Name || m.From.includes(side)) {
			l.taken(m.Decl, int64(m.Number), other.Decl)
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
			l.taken(p.Decl, int64(p.Code), other.Decl)
		}
		codes[p.Code] = p
		names := map[string]bool{}
		for _, f := range p.Fields {
			if names[f.Name] {
				l.errorf(f.Pos, "%s has a field %s already; rename one", p.Name, f.Name)
			}
			names[f.Name] = true
		}
	}
}

func (l *loader) taken(d Decl, number int64, by Decl) {
	l.errorf(d.Pos, "number %d is taken by %s at %v; give %s another", number, by.Name, by.Pos, d.Name)
}

func (l *loader) notReserved(d Decl, number int64, reserved []Span) {
	if holds(reserved, number) {
		l.errorf(d.Pos, "number %d is reserved; give %s another", number, d.Name)
	}
}

func holds(spans []Span, number int64) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.First <= number && number <= s.Last })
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
