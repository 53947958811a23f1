package schema

// An Alias is another name for a type and its constraints.
type Alias struct {
	Decl
	Type *Type

	postponed []func() // what is left to do before Type is resolved
	resolving bool
}

// alias reads NAME = TYPE. An alias may be used above its declaration, even by another
// alias, so what its type puts off is kept apart, and done at the first use.
func (p *parser) alias() {
	a := &Alias{Decl: p.decl("type")}
	if p.at("{") || p.at("struct") {
		p.fail(p.peek().pos, `"type" gives another name to a type; to declare fields, write "list %s {"`, a.Name)
	}
	p.expect("=", " and a type")
	if p.at("{") {
		p.fail(p.peek().pos, `to declare fields, write "list %s {"`, a.Name)
	}
	others := p.postponed
	p.postponed = nil
	a.Type = p.constrained(0, "")
	a.postponed = p.postponed
	p.postponed = others
	if p.failed {
		a.Type = &Type{Kind: unresolved}
		a.postponed = nil
	}
	if a.Name != "" {
		p.schema.Aliases = append(p.schema.Aliases, a)
	}
}

// resolveAlias returns a copy of a's type, for a use of it at pos.
func (l *loader) resolveAlias(a *Alias, pos Position) *Type {
	if a.resolving {
		l.errorf(pos, "%s is defined by itself; declare a list, which may hold itself", a.Name)
		return &Type{Kind: unresolved, pos: pos}
	}
	a.resolving = true
	for _, resolve := range a.postponed {
		resolve()
	}
	a.postponed = nil
	a.resolving = false
	if a.Type.depth() > maxNesting {
		l.errorf(a.Type.pos, "types nest more than %d deep; declare a list for the inner part", maxNesting)
		a.Type = &Type{Kind: unresolved}
	}
	if !l.checkKeys(a.Type) {
		a.Type = &Type{Kind: unresolved}
	}
	t := a.Type.copyAt(pos)
	t.Alias = a
	return t
}

// copyAt returns a copy of t that a use at pos can constrain further.
func (t *Type) copyAt(pos Position) *Type {
	if t == nil {
		return nil
	}
	copied := *t
	copied.pos = pos
	copied.Key = t.Key.copyAt(pos)
	copied.Elem = t.Elem.copyAt(pos)
	return &copied
}

// depth counts the collections around the innermost part of t.
func (t *Type) depth() int {
	switch {
	case t.Key != nil:
		return 1 + max(t.Key.depth(), t.Elem.depth())
	case t.Elem != nil:
		return 1 + t.Elem.depth()
	}
	return 0
}
