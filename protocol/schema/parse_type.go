package schema

import "math"

// maxNesting bounds how many times repeated, indexed and map wrap one type.
const maxNesting = 8

// A use is a type and the words that qualify it, which mean nothing until every
// declaration has been read.
type use struct {
	typ        *Type
	name       token // of a declared type, or of the enum after "by"
	low, high  token
	step, size token
}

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
	switch t.Kind = kind; {
	case p.failed:
	case name.text == "strings":
		t.Kind, t.Elem = KindRepeated, &Type{Kind: KindString, pos: t.pos}
	case name.text == "repeated":
		t.Kind, t.Elem = KindRepeated, p.typ(nesting+1)
	case name.text == "indexed":
		if t.Kind, t.Elem = KindIndexed, p.typ(nesting+1); p.accept("by") {
			p.use(use{typ: t, name: p.take(word, "an enum")})
		}
	case kind == KindTileMap && p.accept("<"):
		t.Kind, t.Key = KindKeyValue, p.constrained(nesting+1)
		p.expect(",", " and the type of the values")
		t.Elem = p.constrained(nesting + 1)
		p.expect(">", "")
	case kind == KindBytes && p.accept("["):
		t.Fixed, t.MaxLen = true, int(p.integer("the length", 1, math.MaxUint16))
		p.expect("]", "")
	case known:
		t.Min, t.Max = kinds[kind].min, kinds[kind].max
	default:
		p.use(use{typ: t, name: name})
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

// constraint reads a range, step or max for t, if one is next. A range on a
// collection is for its elements.
func (p *parser) constraint(t *Type) bool {
	element := t
	for element.Elem != nil {
		element = element.Elem
	}
	switch {
	case p.accept("range"):
		p.use(use{typ: element, low: p.take(number, "the lowest value"), high: p.take(number, "the highest value")})
	case p.accept("step"):
		p.use(use{typ: element, step: p.take(number, "the size of a step")})
	case p.accept("max"):
		p.use(use{typ: t, size: p.take(number, "the greatest length")})
	default:
		return false
	}
	return true
}

func (p *parser) use(u use) {
	if !p.failed {
		p.uses = append(p.uses, u)
	}
}
