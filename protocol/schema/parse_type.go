package schema

import (
	"math"
	"strings"
)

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

// typ reads a type. Fields that are declared in place make a list of the name listName,
// or are refused if that is empty.
func (p *parser) typ(nesting int, listName string) *Type {
	t := &Type{pos: p.peek().pos, Entity: p.accept("entity")}
	if nesting > maxNesting {
		p.fail(t.pos, "types nest more than %d deep; declare a list for the inner part", maxNesting)
	}
	if p.accept("(") {
		inner := p.constrained(nesting+1, listName)
		inner.Entity = inner.Entity || t.Entity
		p.expect(")", "")
		return inner
	}
	if p.at("{") {
		p.listInPlace(t, listName)
		return t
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
		t.Elem = p.typ(nesting+1, listName)
	case name.text == "indexed":
		t.Kind = KindIndexed
		t.Elem = p.typ(nesting+1, listName)
		if p.accept("by") {
			enum := p.take(word, "an enum")
			p.later(t, func() { p.resolveName(t, enum) })
		}
	case kind == KindTileMap && p.accept("<"):
		t.Kind = KindKeyValue
		t.Key = p.constrained(nesting+1, "")
		p.expect(",", " and the type of the values")
		t.Elem = p.constrained(nesting+1, listName)
		p.expect(">", "")
	case kind == KindBytes && p.accept("["):
		t.Fixed = true
		p.laterValue(t, "the length", func(length token) { t.MaxLen = int(p.loader.integer(length, &Type{Min: 1, Max: math.MaxUint16})) })
		p.expect("]", "")
	case known:
		t.Min, t.Max = kinds[kind].min, kinds[kind].max
	default:
		p.later(t, func() { p.resolveName(t, name) })
	}
	return t
}

// listInPlace reads a block of fields, and makes t the list of them.
func (p *parser) listInPlace(t *Type, name string) {
	if name == "" {
		p.fail(t.pos, "fields can't be declared in place here; declare a type, and write its name")
		return
	}
	t.Kind = KindList
	t.List = &List{Decl: Decl{Name: name, Pos: t.pos, Import: p.owner}, inPlace: true}
	p.schema.Lists = append(p.schema.Lists, t.List)
	p.listBlock(t.List)
}

// camelCase turns the name of a field into that of a type: "add_item" gives AddItem.
func camelCase(name string) string {
	var b strings.Builder
	for part := range strings.SplitSeq(name, "_") {
		if part != "" {
			b.WriteString(strings.ToUpper(part[:1]) + part[1:])
		}
	}
	return b.String()
}

// constrained reads a type inside brackets, with its range or max.
func (p *parser) constrained(nesting int, listName string) *Type {
	t := p.typ(nesting, listName)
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
