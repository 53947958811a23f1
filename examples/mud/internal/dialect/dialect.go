// Package dialect is what this game's server and clients agree on, beyond package
// protocol. The original DuskZ client knows none of it, and needs none of it.
package dialect

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/duskmsg/duskmsg/dusk"
)

// Two messages that DuskZ doesn't have.
const (
	// MSG_ATOMIC is a list of ordinary messages, which a client applies together.
	MSG_ATOMIC dusk.Name = 24
	// MSG_RECEIPT is a notify that follows the answer to each command, in order.
	MSG_RECEIPT dusk.Name = 25
)

// A client is sent those only if it announced their features at login.
const (
	Atomic   = "atomic"
	Receipts = "receipts"
)

// The questions that a new player is asked.
const (
	QuestionRace     dusk.Name = 0
	QuestionPassword dusk.Name = 1
)

// ValidName matches what a player may be called.
var ValidName = regexp.MustCompile(`^[A-Za-z]{1,20}$`)

// StepEvery is the fastest pace at which a client may send steps, however fast a key repeats.
const StepEvery = 125 * time.Millisecond

// MaxCommand is the longest command that the server takes, in bytes of UTF-8.
const MaxCommand = 1000

// Two fields that DuskZ's MSG_INFO_PLAYER doesn't have, as [Figures] tags them.
const (
	FIELD_INFO_LEVEL     dusk.Name = 32
	FIELD_INFO_NEXTLEVEL dusk.Name = 33
)

// Figures are the fields of MSG_INFO_PLAYER that this game uses. The server sends
// the [dusk.Diff] of two of them, and a client applies that with [dusk.Merge].
type Figures struct {
	HP     int32 `dusk:"0"`
	MaxHP  int32 `dusk:"1"`
	Cash   int64 `dusk:"4"`
	Exp    int32 `dusk:"5"`
	Damage int32 `dusk:"16"`
	Armour int32 `dusk:"18"`

	// DuskZ has no such fields, so its client skips them.
	Level     int32 `dusk:"32"`
	NextLevel int32 `dusk:"33"` // the Exp at which Level rises
}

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
