package main

import (
	"regexp"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/internal/tool/command"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// flagHints say which flag helps with a problem. The libraries know no flags, and
// their notes are plain text, so a problem is recognised by its words.
var flagHints = []struct {
	problem *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`the input was taken for [\w' ]+`), "; --input overrides that"},
	{regexp.MustCompile(`neither hex nor base64`), " (--input raw reads it as bytes)"},
	{regexp.MustCompile(`capture on one interface`), ", or choose with --conn"},
	{regexp.MustCompile(`the input is a dump already`), "; duskdump encode turns the text form and JSON Lines into bytes"},
	{regexp.MustCompile(`found no connection that speaks Dusk`), "; --port N takes those of one port for Dusk"},
	{regexp.MustCompile(`after the guess, which may be part of a secret`), "; --reveal shows them"},
	{regexp.MustCompile(`\*\* may be part of a secret`), "; --reveal shows it"},
	{regexp.MustCompile(`stay closed without it`), "; give it with --dictionary"},
	{regexp.MustCompile(`the value is hidden`), "; dump it again with --reveal, or write it in"},
	{regexp.MustCompile(`needs the dump's schema`), "; give it with --schema"},
	{regexp.MustCompile(`unknown key "(size|message)"`), "; the named format can't be read back, but --format json can"},
	{regexp.MustCompile(`as in MSG_CHAT=7`), ", or give --schema"},
}

// withFlagHints returns a library's error or note with a hint after each problem.
func withFlagHints(text string) string {
	for _, h := range flagHints {
		text = h.problem.ReplaceAllString(text, "${0}"+h.hint)
	}
	return text
}

// hintSample is how many messages it takes to judge what protocol a stream is.
const hintSample = 20

// A schemaHint says once that --schema exists, if half of the first messages
// don't fit the default protocol.
type schemaHint struct {
	session       *command.Session
	schema        *schema.Schema
	seen, misfits int
	settled       bool
}

// observe takes each message until h is settled.
func (h *schemaHint) observe(m dusk.Message) {
	if _, t := scoped.Enter(h.schema.Scope(schema.Either), m).Fit(); t == nil {
		h.misfits++
	}
	h.seen++
	if h.seen == hintSample {
		h.settle()
	}
}

func (h *schemaHint) settle() {
	if !h.settled && h.misfits > 0 && 2*h.misfits >= h.seen {
		h.session.Warn("this doesn't look like the DuskZ protocol; --schema FILE names another's messages and hides its secrets")
	}
	h.settled = true
}
