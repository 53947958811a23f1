package schema

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	endOfLine
	word
	number
	quoted
	mark // any other character
)

type token struct {
	kind tokenKind
	text string
	pos  Position
}

// A lexer cuts source into tokens. It keeps comments aside, by line.
type lexer struct {
	rest     string
	pos      Position
	comments map[int]comment
}

type comment struct {
	text  string // as it was written, from its slashes on
	alone bool   // nothing else is on its line
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// lex returns the tokens of a file, the last of which is its end.
func lex(file, source string) ([]token, map[int]comment) {
	l := lexer{rest: lineEnds.Replace(source), pos: Position{file, 1, 1}, comments: map[int]comment{}}
	var tokens []token
	for {
		l.take(len(l.rest) - len(strings.TrimLeftFunc(l.rest, isBlank)))
		if strings.HasPrefix(l.rest, "//") {
			text, _, _ := strings.Cut(l.rest, "\n")
			alone := len(tokens) == 0 || tokens[len(tokens)-1].pos.Line != l.pos.Line
			l.comments[l.pos.Line] = comment{text, alone}
			l.take(len(text))
		}
		kind, size := l.measure()
		pos := l.pos
		tokens = append(tokens, token{kind, l.take(size), pos})
		if kind == endOfFile {
			return tokens, l.comments
		}
	}
}

// measure returns the kind and size of the next token.
func (l *lexer) measure() (tokenKind, int) {
	s := l.rest
	while := func(ok func(i int) bool) (n int) {
		for n = 1; n < len(s) && ok(n); n++ {
		}
		return n
	}
	switch {
	case s == "":
		return endOfFile, 0
	case s[0] == '\n':
		return endOfLine, 1
	case isLetter(s[0]):
		return word, while(func(i int) bool { return isLetter(s[i]) || isDigit(s[i]) || s[i] == '_' || s[i] == '-' })
	case isDigit(s[0]) || s[0] == '-' && len(s) > 1 && isDigit(s[1]):
		return number, while(func(i int) bool { return isLetter(s[i]) || isDigit(s[i]) || strings.IndexByte(".+-_", s[i]) >= 0 })
	case s[0] == '"':
		escaped := false
		n := while(func(i int) bool {
			inside := s[i] != '\n' && (escaped || s[i] != '"')
			escaped = !escaped && s[i] == '\\'
			return inside
		})
		if n < len(s) && s[n] == '"' {
			n++
		}
		return quoted, n
	}
	_, size := utf8.DecodeRuneInString(s)
	return mark, size
}

func (l *lexer) take(n int) (text string) {
	text, l.rest = l.rest[:n], l.rest[n:]
	l.pos.Column += utf8.RuneCountInString(text)
	if text == "\n" {
		l.pos.Line++
		l.pos.Column = 1
	}
	return text
}

// doc returns a comment without its slashes, and without what Go source can't hold.
func (c comment) doc() string {
	text := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, c.text[len("//"):])
	return strings.TrimRight(strings.TrimPrefix(text, " "), " ")
}

func isBlank(r rune) bool  { return r != '\n' && unicode.IsSpace(r) }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// symbolOf joins names into a constant: "field", "PetShop", "name" give FIELD_PET_SHOP_NAME.
func symbolOf(names ...string) string {
	s := strings.Join(names, "_")
	var symbol []byte
	for i := range len(s) {
		lower := func(i int) bool { return i < len(s) && 'a' <= s[i] && s[i] <= 'z' }
		if i > 0 && isLetter(s[i]) && !lower(i) && s[i-1] != '_' && (lower(i-1) || lower(i+1)) {
			symbol = append(symbol, '_')
		}
		symbol = append(symbol, s[i])
	}
	return strings.ToUpper(string(symbol))
}
