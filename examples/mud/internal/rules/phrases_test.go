package rules_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
)

func TestTheBytesThatPhrasesSave(t *testing.T) {
	game := newTable(t)
	ada := game.join("Ada")
	for game.now < 30*time.Minute {
		ada.do("goto 16 13", "wait", "look", "attack rat")
		game.pass(20 * time.Second)
		ada.do("get", "score", "sleep")
		game.pass(10 * time.Second)
		ada.do("wake")
	}
	asPhrases, asText := 0, 0
	for _, m := range ada.chat {
		asPhrases += len(m.Wire())
		asText += len(rules.Phrases.Expand(m).Wire())
	}
	table := len(dusk.Strings(0, rules.Phrases.Templates()...).Wire())
	page, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	figures := fmt.Sprintf("%d lines take %d bytes, and %d as plain text. The table takes %d bytes", len(ada.chat), asPhrases, asText, table)
	require.True(t, strings.Contains(string(page), figures), "the README should say: %s", figures)
}
