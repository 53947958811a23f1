package schema

import "math"

// A constraint limits the values of a type: range, step or max. This file reads,
// resolves and prints them. A message is held against them in validate.go and pass.go,
// and two versions of one are compared in compare_type.go.

// constraint reads a constraint for t, if one is next. A range or step on a
// collection is for its elements.
func (p *parser) constraint(t *Type) bool {
	element := t.innermost()
	switch {
	case p.accept("range"):
		low := p.take(number, "the lowest value")
		high := p.take(number, "the highest value")
		p.later(element, func() { p.resolveRange(element, low, high) })
	case p.accept("step"):
		step := p.take(number, "the size of a step")
		p.later(element, func() { p.resolveStep(element, step) })
	case p.accept("max"):
		length := p.take(number, "the greatest length")
		p.later(t, func() { p.resolveMax(t, length) })
	default:
		return false
	}
	return true
}

func (l *loader) resolveRange(t *Type, low, high token) {
	switch {
	case t.Kind.IsInteger():
		t.Min, t.Max = l.integer(low, t), l.integer(high, t)
	case t.Kind.IsFloat():
		t.Low, t.High = l.float(low, t.Kind), l.float(high, t.Kind)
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
	t.Step = l.float(step, KindDouble)
	if !t.Kind.IsFloat() || t.Step <= 0 {
		l.errorf(step.pos, "a step is above zero, and belongs to a float or double")
	}
}

func (l *loader) resolveMax(t *Type, length token) {
	switch {
	case t.Fixed:
		l.errorf(length.pos, "bytes[%d] has one length; remove max", t.MaxLen)
	case t.Kind == KindString || t.Kind == KindBytes || t.Kind == KindTransaction || t.Elem != nil:
		t.MaxLen = int(l.integer(length, &Type{Min: 1, Max: math.MaxInt32}))
	default:
		l.errorf(length.pos, "only something with a length has max; a number has range")
	}
}

// constraintText returns t's constraints as they follow its name.
func (t *Type) constraintText() string {
	return textIf(t.Ranged && t.Kind.IsInteger(), " range %s %s", t.Kind.integerText(t.Min), t.Kind.integerText(t.Max)) +
		textIf(t.Ranged && t.Kind.IsFloat(), " range %v %v", t.Low, t.High) +
		textIf(t.Step != 0, " step %v", t.Step) +
		textIf(t.MaxLen > 0 && !t.Fixed, " max %d", t.MaxLen)
}
