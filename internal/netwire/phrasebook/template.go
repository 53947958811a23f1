package phrasebook

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"
)

// A Template is a text with holes, such as "{attacker} hits {target}".
type Template struct {
	Text  string
	Holes []string // their names, in the order in which they first appear

	pieces []piece
}

// A piece is some text, and then the argument of a hole, unless that is noHole.
type piece struct {
	text string
	hole int
}

const noHole = -1

// braces matches a doubled brace, a hole, or else a brace that is neither.
var braces = regexp.MustCompile(`\{\{|\}\}|\{[A-Za-z0-9_]+\}|[{}]`)

// ParseTemplate reads a template, in which {{ and }} stand for single braces.
func ParseTemplate(text string) (Template, error) {
	if len(text) > MaxTemplate || !utf8.ValidString(text) {
		return Template{}, fmt.Errorf("the template %.40q is not UTF-8 of up to %d bytes", text, MaxTemplate)
	}
	t := Template{Text: text}
	done := 0
	for _, match := range braces.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		switch end - start {
		case 1:
			return Template{}, fmt.Errorf("byte %d of the template %q: a brace that is not part of a {hole}; double it", start, text)
		case 2:
			t.pieces = append(t.pieces, piece{text[done : start+1], noHole})
		default:
			name := text[start+1 : end-1]
			if !slices.Contains(t.Holes, name) {
				t.Holes = append(t.Holes, name)
			}
			t.pieces = append(t.pieces, piece{text[done:start], slices.Index(t.Holes, name)})
		}
		done = end
	}
	t.pieces = append(t.pieces, piece{text[done:], noHole})
	return t, nil
}

// Translate returns a template that takes t's arguments, and has the words of translation.
// That may have t's holes in any order, and leave some out.
func (t Template) Translate(translation string) (Template, error) {
	translated, err := ParseTemplate(translation)
	if err != nil {
		return Template{}, err
	}
	for i, p := range translated.pieces {
		if p.hole == noHole {
			continue
		}
		name := translated.Holes[p.hole]
		translated.pieces[i].hole = slices.Index(t.Holes, name)
		if translated.pieces[i].hole < 0 {
			return Template{}, fmt.Errorf("the translation %q has the hole {%s}, which %q lacks", translation, name, t.Text)
		}
	}
	translated.Holes = t.Holes
	return translated, nil
}

// size returns the length of what fill would return.
func (t Template) size(arguments []string) (size int) {
	for _, p := range t.pieces {
		size += len(p.text)
		if p.hole != noHole {
			size += len(arguments[p.hole])
		}
	}
	return size
}

// fill puts one argument into each hole. An argument is never looked into.
func (t Template) fill(arguments []string) string {
	text := make([]byte, 0, t.size(arguments))
	for _, p := range t.pieces {
		text = append(text, p.text...)
		if p.hole != noHole {
			text = append(text, arguments[p.hole]...)
		}
	}
	return string(text)
}
