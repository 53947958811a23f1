package schema

// A constraint limits the values of a type, or says how they are packed: range, step,
// varint or max. This file reads, resolves and prints them. A message is held against
// them in validate.go and pass.go, and two versions of one are compared in compare_type.go.

// constraint reads a constraint for t, if one is next. On a collection, all but max
// are for its elements.
func (p *parser) constraint(t *Type) bool {
	// forElement puts resolve off until it is known what the elements of t are.
	forElement := func(resolve func(element *Type)) {
		p.later(t, func() {
			if element := t.innermost(); element.Kind != unresolved {
				resolve(element)
			}
		})
	}
	switch pos := p.peek().pos; {
	case p.accept("range"):
		p.refuseJoinedRange()
		low := p.value("the lowest value")
		high := p.value("the highest value")
		forElement(func(element *Type) { p.resolveRange(element, low, high) })
	case p.accept("step"):
		step := p.value("the size of a step")
		forElement(func(element *Type) { p.resolveStep(element, step) })
	case p.accept("varint"):
		forElement(func(element *Type) { p.resolveVarint(element, pos) })
	case p.accept("max"):
		p.laterValue(t, "the greatest length", func(length token) { p.resolveMax(t, length) })
	default:
		return false
	}
	return true
}

func (l *loader) resolveRange(t *Type, low, high token) {
	low, lowKnown := l.substitute(low)
	high, highKnown := l.substitute(high)
	switch {
	case !lowKnown || !highKnown:
		t.Kind = unresolved
		return
	case t.Kind.IsInteger():
		t.Min, t.Max = l.integer(low, t), l.integer(high, t)
	case t.Kind.IsFloat():
		t.Low, t.High = l.float(low, t.Kind), l.float(high, t.Kind)
	case t.Kind.isVector():
		t.Low, t.High = l.float(low, KindFloat), l.float(high, KindFloat)
	default:
		l.errorf(low.pos, "only a number has a range; a length has max")
		return
	}
	t.Ranged = !t.Kind.less(t.Max, t.Min) && t.Low <= t.High
	if !t.Ranged {
		l.errorf(low.pos, "the range is empty; put the lowest value first")
	}
}

func (l *loader) resolveStep(t *Type, step token) {
	step, known := l.substitute(step)
	if !known {
		t.Kind = unresolved
		return
	}
	t.Step = l.float(step, KindDouble)
	if !t.Kind.hasFloatRange() || t.Step <= 0 {
		l.errorf(step.pos, "a step is above zero, and belongs to a float, a double or a vector")
	}
}

func (l *loader) resolveVarint(t *Type, pos Position) {
	t.Varint = t.Kind.takesAnyInteger() && t.Kind != KindBool
	if !t.Varint {
		l.errorf(pos, "only an integer, an enum, a time or a duration is a varint; remove it")
	}
}

func (l *loader) resolveMax(t *Type, length token) {
	switch {
	case t.Fixed:
		l.errorf(length.pos, "bytes[%d] has one length; remove max", t.MaxLen)
	case t.Kind == KindString || t.Kind == KindBytes || t.Kind == KindTransaction || t.Kind == KindMessages || t.Elem != nil:
		t.MaxLen = l.count(length)
	default:
		l.errorf(length.pos, "only something with a length has max; a number has range")
	}
}

// constraintText returns t's constraints as they follow its name.
func (t *Type) constraintText() string {
	return textIf(t.Ranged && t.Kind.IsInteger(), " range %s %s", t.Kind.integerText(t.Min), t.Kind.integerText(t.Max)) +
		textIf(t.Ranged && t.Kind.hasFloatRange(), " range %v %v", t.Low, t.High) +
		textIf(t.Step != 0, " step %v", t.Step) +
		textIf(t.Varint, " varint") +
		textIf(t.MaxLen > 0 && !t.Fixed, " max %d", t.MaxLen)
}
