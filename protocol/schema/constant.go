package schema

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A Constant names a value. It may stand for one in a range, a max, a default and
// the other attributes, and generated code has it.
type Constant struct {
	Decl
	Symbol string // PARTY_SIZE

	// Kind is KindLong, KindUlong, KindDouble, KindDuration or KindString. Value is
	// in decimal, as [time.ParseDuration] takes it, or as [strconv.Quote] gives it.
	Kind  Kind
	Value string
}

func (p *parser) constant() {
	c := &Constant{Decl: p.decl("constant")}
	c.Symbol = symbolOf(c.Name)
	p.expect("=", " and a value")
	if p.peek().kind != number && p.peek().kind != quoted {
		p.unexpected("a number, a duration or text in quotes")
	}
	if p.failed {
		return
	}
	given := p.next()
	var ok bool
	c.Kind, c.Value, ok = plainValue(given.text)
	switch {
	case !ok:
		p.fail(given.pos, "want a number that a long or a double holds, a duration such as 250ms, or UTF-8 text in double quotes")
	case c.Name == "true" || c.Name == "false":
		p.fail(c.Pos, "%s is a word of the language; choose another name", c.Name)
	default:
		p.schema.Constants = append(p.schema.Constants, c)
		p.constants[c.Name] = c
	}
}

// plainValue returns the kind of a value, and its one spelling.
func plainValue(text string) (_ Kind, spelling string, ok bool) {
	for _, k := range []Kind{KindLong, KindUlong} {
		if v, ok := k.parseInteger(text); ok {
			return k, k.integerText(v), true
		}
	}
	if v, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		spelling = strconv.FormatFloat(v, 'g', -1, 64)
		return KindDouble, spelling + textIf(!strings.ContainsAny(spelling, ".e"), ".0"), true
	}
	if _, err := time.ParseDuration(text); err == nil {
		return KindDuration, text, true
	}
	unquoted, err := strconv.Unquote(text)
	return KindString, strconv.Quote(unquoted), err == nil && utf8.ValidString(unquoted)
}

// value takes a number, or the name of a constant, for [loader.substitute].
func (p *parser) value(want string) token {
	if p.at("-") && p.tokens[1].kind == word {
		minus := p.next()
		return token{word, "-" + p.next().text, minus.pos}
	}
	if !p.failed && p.peek().kind == word {
		return p.next()
	}
	return p.take(number, want)
}

// substitute returns the value of the constant that given names, at given's place. Any
// other token is returned as it is. For an unknown name it reports an error, and false.
func (l *loader) substitute(given token) (_ token, ok bool) {
	if given.kind != word {
		return given, true
	}
	name, negated := strings.CutPrefix(given.text, "-")
	c := l.constants[name]
	if c == nil {
		var names []string
		for _, known := range l.schema.Constants {
			names = append(names, known.Name)
		}
		l.errorf(given.pos, "unknown constant %s; %s", name, cmp.Or(didYouMean(name, names), `write a value, or declare it with "const"`))
		return given, false
	}
	l.checkVisible(token{word, name, given.pos}, c.Pos)
	switch {
	case negated:
		return token{number, strings.TrimPrefix("-"+c.Value, "--"), given.pos}, true
	case c.Kind == KindString:
		return token{quoted, c.Value, given.pos}, true
	}
	return token{number, c.Value, given.pos}, true
}

// laterValue takes a number or a constant, and calls resolve with the number once every
// declaration has been read.
func (p *parser) laterValue(t *Type, want string, resolve func(token)) {
	given := p.value(want)
	p.later(t, func() {
		if v, ok := p.substitute(given); ok {
			resolve(v)
		}
	})
}

// count reads a whole number from 1 up.
func (l *loader) count(given token) int {
	return int(l.integer(given, &Type{Min: 1, Max: math.MaxInt32}))
}
