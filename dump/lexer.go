package dump

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dusk"
)

// A SyntaxError says where text is not a message, and why. It quotes no value.
type SyntaxError struct {
	Line, Column int // from 1; columns count characters
	Path         dusk.Path
	Err          error // one of package dusk's sentinels, or io.ErrUnexpectedEOF
	Detail       string
}

func (e *SyntaxError) Error() string {
	cause := &dusk.Error{Offset: -1, Path: e.Path, Err: e.Err, Detail: e.Detail}
	return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, strings.TrimPrefix(cause.Error(), "dusk: "))
}

// Unwrap returns e.Err.
func (e *SyntaxError) Unwrap() error { return e.Err }

// A position is a line and column.
type position struct {
	line, column int
	afterReturn  bool // so that CR LF ends one line
}

func (p *position) pass(b byte) {
	switch {
	case b == '\r' || b == '\n' && !p.afterReturn:
		p.line++
		p.column = 1
	case b != '\n' && utf8.RuneStart(b):
		p.column++
	}
	p.afterReturn = b == '\r'
}

func (p position) after(text []byte) position {
	for _, b := range text {
		p.pass(b)
	}
	return p
}

const (
	endOfText = -1
	marks     = `{}[],=@"#<>`
)

// A lexer reads text a token at a time, and never waits for more than the
// current token needs. After its first error it sees only the end of the text.
type lexer struct {
	source *bufio.Reader
	here   position
	start  position // of the latest token
	token  []byte
	path   dusk.Path
	budget int64 // how many more bytes this message may take
	limit  int64 // the budget that each message starts with
	ended  bool
	err    error
}

func (l *lexer) peekByte() int {
	if l.err != nil || l.ended {
		return endOfText
	}
	b, err := l.source.Peek(1)
	if err != nil {
		l.ended = true
		if err != io.EOF {
			l.err = err
		}
		return endOfText
	}
	return int(b[0])
}

// takeByte takes the byte that peekByte has returned.
func (l *lexer) takeByte() byte {
	b, _ := l.source.ReadByte()
	l.here.pass(b)
	l.budget--
	if l.budget < 0 {
		l.failAt(l.here, dusk.ErrTooLarge, "the limit for the text of a message is %d bytes", l.limit)
	}
	return b
}

// blankSize returns the size of the white space character that is next, or 0.
func (l *lexer) blankSize() int {
	switch c := l.peekByte(); {
	case c == ' ' || '\t' <= c && c <= '\r':
		return 1
	case c < utf8.RuneSelf:
		return 0
	}
	r, size, _ := l.source.ReadRune()
	_ = l.source.UnreadRune() // can't fail after ReadRune
	if unicode.IsSpace(r) || r == '\uFEFF' {
		return size
	}
	return 0
}

// peek passes white space and comments, and returns the next token's first byte.
func (l *lexer) peek() int {
	for {
		if size := l.blankSize(); size > 0 {
			for range size {
				l.takeByte()
			}
		} else if c := l.peekByte(); c == '#' {
			for ; c != endOfText && c != '\n' && c != '\r'; c = l.peekByte() {
				l.takeByte()
			}
		} else {
			l.start = l.here
			return c
		}
	}
}

func (l *lexer) accept(mark byte) bool {
	ok := l.peek() == int(mark)
	if ok {
		l.takeByte()
	}
	return ok
}

// acceptWord takes the next token if it starts with word.
func (l *lexer) acceptWord(word string) bool {
	if l.peek() != int(word[0]) {
		return false
	}
	next, _ := l.source.Peek(len(word))
	if string(next) != word {
		return false
	}
	for range len(word) {
		l.takeByte()
	}
	return true
}

// opensBlock reports whether a brace follows on the same line, and starts no JSON object.
// It looks no further than that line, since the next may be slow to come.
func (l *lexer) opensBlock() bool {
	for l.peekByte() == ' ' || l.peekByte() == '\t' {
		l.takeByte()
	}
	if l.peekByte() != '{' {
		return false
	}
	next, _ := l.source.Peek(len(`{"`))
	return string(next) != `{"`
}

func (l *lexer) expect(mark byte) {
	if !l.accept(mark) {
		l.want("%q", string(mark))
	}
}

// more reports whether a block goes on, and takes its closing mark if not.
func (l *lexer) more(closing byte) bool {
	if l.peek() == endOfText {
		l.want("%q", string(closing))
	}
	return l.err == nil && !l.accept(closing)
}

// word returns the next run of at most limit ordinary characters, which may be
// empty. It is valid until the next token.
func (l *lexer) word(limit int) []byte {
	l.token = l.token[:0]
	for c := l.peek(); c != endOfText && strings.IndexByte(marks, byte(c)) < 0 && l.blankSize() == 0; c = l.peekByte() {
		l.keep(limit)
	}
	return l.token
}

// quoted returns the text between the next quotes, with its escapes as they are.
func (l *lexer) quoted(limit int) []byte {
	l.token = l.token[:0]
	if !l.accept('"') {
		l.want("a string in straight double quotes")
	}
	escaped := false
	for {
		switch c := l.peekByte(); {
		case c == endOfText || c == '\n' || c == '\r':
			l.fail(dusk.ErrSyntax, "the string has no closing quote on its line")
			return nil
		case c == '"' && !escaped:
			l.takeByte()
			return l.token
		default:
			escaped = c == '\\' && !escaped
			l.keep(limit)
		}
	}
}

// wordOrString returns a word, or the content of a string.
func (l *lexer) wordOrString(limit int) []byte {
	if l.peek() == '"' {
		return l.quoted(limit)
	}
	if len(l.word(limit)) == 0 {
		l.want("a value")
	}
	return l.token
}

// object returns the text of a JSON object, whose end it finds by counting brackets.
// It stops early where the object is plainly broken, and leaves the error to the parser.
func (l *lexer) object(limit int) []byte {
	l.token = l.token[:0]
	depth := 0
	var inString, escaped bool
	for c := l.peek(); c != endOfText; c = l.peekByte() {
		l.keep(limit)
		switch {
		case inString && c < ' ':
			return l.token
		case inString:
			inString = c != '"' || escaped
			escaped = c == '\\' && !escaped
		case c == '"':
			inString = true
		case c == '{' && bytes.HasSuffix(bytes.TrimRight(l.token[:len(l.token)-1], " \t\r\n"), []byte("}")):
			return l.token // the next line has begun, and this one lacks a bracket
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return l.token
			}
		}
	}
	return l.token
}

// keep adds the next byte to the token, which may have at most limit.
func (l *lexer) keep(limit int) {
	l.token = append(l.token, l.takeByte())
	if len(l.token) > limit {
		l.fail(dusk.ErrTooLarge, "this is longer than %d bytes", limit)
	}
}

// want fails because the latest token is not what was wanted.
func (l *lexer) want(format string, args ...any) {
	if l.start == l.here && l.peekByte() == endOfText {
		l.fail(io.ErrUnexpectedEOF, "the text ends; want "+format, args...)
	}
	l.fail(dusk.ErrSyntax, "want "+format, args...)
}

func (l *lexer) fail(why error, format string, args ...any) { l.failAt(l.start, why, format, args...) }

func (l *lexer) failAt(at position, why error, format string, args ...any) {
	if l.err == nil {
		l.err = &SyntaxError{at.line, at.column, append(dusk.Path(nil), l.path...), why, fmt.Sprintf(format, args...)}
	}
}
