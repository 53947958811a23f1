// Package dialect is what this game's server and clients agree on, beyond package
// protocol. The original DuskZ client knows none of it, and needs none of it.
// Its messages and constants are generated from mud.dusk.
package dialect

//go:generate go run github.com/duskmsg/duskmsg/cmd/duskgen mud.dusk

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// ValidName matches what a player may be called.
var ValidName = regexp.MustCompile(`^[A-Za-z]{1,20}$`)

// Heading returns how x and y change in a MSG_MOVE.
func Heading(letter byte) (dx, dy int) {
	switch letter {
	case 'n':
		return 0, -1
	case 's':
		return 0, 1
	case 'e':
		return 1, 0
	case 'w':
		return -1, 0
	}
	return 0, 0
}

// Visible spells out, as \x1b or \n, each character that could move a cursor, fake a
// line or turn text around. Everything else stays as it was typed.
func Visible(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
