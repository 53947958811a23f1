package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A parser reads one file, a line at a time. After an error it matches nothing
// until the line ends, so each line gives at most one, and the next starts afresh.
type parser struct {
	*loader
	owner    *Import // of this file; nil for the schema's own
	tokens   []token
	comments map[int]comment
	failed   bool
	depth    int // of blocks
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endOfFile {
		p.tokens = p.tokens[1:]
	}
	return t
}

// at reports whether this word or mark is next.
func (p *parser) at(text string) bool { return !p.failed && p.peek().text == text }

func (p *parser) accept(text string) bool {
	ok := p.at(text)
	if ok {
		p.next()
	}
	return ok
}

// keyword accepts a word, unless "=" follows: then it is the name of a field or value.
func (p *parser) keyword(text string) bool {
	return p.at(text) && p.tokens[1].text != "=" && p.accept(text)
}

func (p *parser) expect(text, why string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text) + why)
	}
}

// take returns the next token, which must be of this kind.
func (p *parser) take(kind tokenKind, want string) token {
	if p.failed || p.peek().kind != kind {
		p.unexpected(want)
		return token{pos: p.peek().pos}
	}
	return p.next()
}

// name takes a name that is being declared.
func (p *parser) name(want string) token {
	t := p.take(word, want)
	if strings.Contains(t.text, "-") {
		p.fail(t.pos, "a name is letters, digits and underscores; write %s", strings.ReplaceAll(t.text, "-", "_"))
	}
	return t
}

// decl is [parser.name], with the name's comments.
func (p *parser) decl(what string) Decl {
	t := p.name("a name for the " + what)
	var lines []string
	for line := t.pos.Line; line == t.pos.Line || p.comments[line].alone; line-- {
		if c, ok := p.comments[line]; ok {
			lines = append(lines, c.doc())
			delete(p.comments, line)
		}
	}
	slices.Reverse(lines)
	return Decl{Name: t.text, Doc: strings.Join(lines, "\n"), Pos: t.pos, Import: p.owner}
}

func (p *parser) integer(what string, lo, hi int64) int64 {
	return p.integerOf(KindLong, what, Span{lo, hi})
}

func (p *parser) integerOf(k Kind, what string, allowed Span) int64 {
	t := p.take(number, what)
	v, ok := k.parseInteger(t.text)
	if !ok || !allowed.holds(v) {
		p.fail(t.pos, "%s must be a whole number from %s to %s", what, k.integerText(allowed.First), k.integerText(allowed.Last))
	}
	return v
}

func (p *parser) unexpected(want string) {
	found := fmt.Sprintf("%+.40q", p.peek().text)
	switch t := p.peek(); {
	case t.kind == endOfFile:
		found = "the end of the file"
	case t.kind == endOfLine:
		found = "the end of the line"
	case t.text == "#" || t.text == "/":
		found += "; a comment starts with //"
	}
	p.fail(p.peek().pos, "want %s, found %s", want, found)
}

func (p *parser) fail(pos Position, format string, args ...any) {
	if !p.failed {
		p.errorf(pos, format, args...)
	}
	p.failed = true
}

// lines calls line for each line up to a closing brace or the end of the file.
func (p *parser) lines(line func()) {
	for {
		for p.peek().kind == endOfLine || p.at(";") || p.at(",") {
			p.next()
		}
		if p.peek().kind == endOfFile || p.at("}") {
			return
		}
		line()
		if !p.atLineEnd() && !p.at(",") {
			p.unexpected("the end of the line")
		}
		// After an error, skip the rest of the line, and any block that it opens.
		for open := 0; p.failed && p.peek().kind != endOfFile && (open > 0 || !p.atLineEnd()); {
			switch p.next().text {
			case "{":
				open++
			case "}":
				open--
			}
		}
		p.failed = false
	}
}

func (p *parser) atLineEnd() bool {
	t := p.peek()
	return t.kind == endOfFile || t.kind == endOfLine || t.text == ";" || t.text == "}"
}

// atBlock reports whether a brace opens a block here, or on the next line that isn't empty.
func (p *parser) atBlock() bool {
	next := slices.IndexFunc(p.tokens, func(t token) bool { return t.kind != endOfLine })
	return !p.failed && p.tokens[next].text == "{"
}

// block reads lines between braces.
func (p *parser) block(line func()) {
	if p.peek().kind == endOfLine && p.tokens[1].text == "{" {
		p.next()
	}
	open := p.peek().pos
	if p.depth >= maxNesting {
		p.fail(open, "blocks nest more than %d deep; declare a list for the inner part", maxNesting)
	}
	p.expect("{", "")
	if p.failed {
		return
	}
	p.depth++
	p.lines(line)
	p.depth--
	if !p.accept("}") {
		p.fail(open, `this "{" is never closed; add "}"`)
	}
}

// skipBlock passes over a block, whatever is in it.
func (p *parser) skipBlock() {
	p.block(func() { p.failed = true })
}
