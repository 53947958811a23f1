package model

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Source is a file that is being printed, in a language that has braces and no formatter
// to run afterwards.
type Source struct {
	Language string // as errors name it
	Indent   string // one level

	out   bytes.Buffer
	depth int // of the next line, in brackets
	errs  []error
}

// Line prints one or more lines, and indents them by the brackets that start and end lines.
func (s *Source) Line(format string, args ...any) {
	for text := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if text == "" {
			s.out.WriteByte('\n')
			continue
		}
		if strings.ContainsAny(text[:1], "}])") {
			s.depth--
			if bytes.HasSuffix(s.out.Bytes(), []byte("\n\n")) {
				s.out.Truncate(s.out.Len() - 1) // a block doesn't end with a blank line
			}
		}
		s.Comment(text)
		if strings.ContainsAny(text[len(text)-1:], "{[(") {
			s.depth++
		}
	}
}

// Comment prints a line whose brackets don't count.
func (s *Source) Comment(text string) {
	s.out.WriteString(strings.Repeat(s.Indent, s.depth) + text + "\n")
}

// A Scope is the names taken in one namespace, and what took each.
type Scope map[string]schema.Decl

// Claim takes a name for d, and returns it. If it is taken, [Source.File] has an error.
func (s *Source) Claim(scope Scope, name string, d schema.Decl) string {
	if first, taken := scope[name]; taken {
		text := fmt.Sprintf("%s becomes %s in %s, and so does %s at %v; rename one", d.Name, name, s.Language, first.Name, first.Pos)
		s.errs = append(s.errs, &schema.Error{Pos: d.Pos, Text: text})
		return name
	}
	scope[name] = d
	return name
}

// File returns what has been printed. The errors are names that clash.
func (s *Source) File(name string) (File, error) {
	return File{Name: name, Content: append(bytes.TrimSpace(s.out.Bytes()), '\n')}, errors.Join(s.errs...)
}

// PascalCase turns pet_shop into PetShop.
func PascalCase(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

// CallOf returns a call of function with those of args that aren't empty.
func CallOf(function string, args ...string) string {
	return function + "(" + strings.Join(slices.DeleteFunc(args, func(arg string) bool { return arg == "" }), ", ") + ")"
}

// TextIf returns text if the condition holds, and otherwise nothing.
func TextIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
