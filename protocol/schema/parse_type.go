package schema

import "math"

// maxNesting bounds how many times repeated, indexed and map wrap one type.
const maxNesting = 8

func builtIn(word string) (Kind, bool) {
	for k := range KindList {
		if kinds[k].word == word {
			return k, true
		}
	}
	return 0, false
}

func (p *parser) typ(nesting int) *Type {
	t := &Type{pos: p.peek().pos, Entity: p.accept("entity")}
	if nesting > maxNesting {
		p.fail(t.pos, "types nest more than %d deep; declare a list for the inner part", maxNesting)
	}
	if p.accept("(") {
		inner := p.constrained(nesting + 1)
		inner.Entity = inner.Entity || t.Entity
		p.expect(")", "")
		return inner
	}
	name := p.take(word, "a type")
	kind, known := builtIn(name.text)
	t.Kind = kind
	switch {
	case p.failed:
	case name.text == "strings":
		t.Kind = KindRepeated
		t.Elem = &Type{Kind: KindString, pos: t.pos}
	case name.text == "repeated":
		t.Kind = KindRepeated
		t.Elem = p.typ(nesting + 1)
	case name.text == "indexed":
		t.Kind = KindIndexed
		t.Elem = p.typ(nesting + 1)
		if p.accept("by") {
			enum := p.take(word, "an enum")
			p.later(t, func() { p.resolveName(t, enum) })
		}
	case kind == KindTileMap && p.accept("<"):
		t.Kind = KindKeyValue
		t.Key = p.constrained(nesting + 1)
		p.expect(",", " and the type of the values")
		t.Elem = p.constrained(nesting + 1)
		p.expect(">", "")
	case kind == KindBytes && p.accept("["):
		t.Fixed = true
		t.MaxLen = int(p.integer("the length", 1, math.MaxUint16))
		p.expect("]", "")
	case known:
		t.Min, t.Max = kinds[kind].min, kinds[kind].max
	default:
		p.later(t, func() { p.resolveName(t, name) })
	}
	return t
}

// constrained reads a type inside brackets, with its range or max.
func (p *parser) constrained(nesting int) *Type {
	t := p.typ(nesting)
	for p.constraint(t) {
	}
	return t
}

// later puts resolve off until every declaration has been read, since t may be a
// name that is declared further down. It is dropped if t turns out to be unknown.
func (p *parser) later(t *Type, resolve func()) {
	if p.failed {
		return
	}
	p.postponed = append(p.postponed, func() {
		if t.Kind != unresolved {
			resolve()
		}
	})
}
