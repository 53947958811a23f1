package conformtest

// The tests of this package write the conformance suite, which docs/vectors/README.md describes.

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
)

const suiteDir = "../../../docs/vectors/"

// requireFile holds a file of the suite to one line of JSON for each value.
func requireFile[T any](t *testing.T, file string, lines []T) {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, line := range lines {
		require.NoError(t, encoder.Encode(line))
	}
	golden.Require(t, suiteDir+file, text.String())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromText(text string) dusk.Message {
	return must(dump.NewReader(strings.NewReader(text), nil).Read())
}

func hexOf(m dusk.Message) string { return hex.EncodeToString([]byte(m.Wire())) }

// packedErrorWord names the fault of a packed payload.
func packedErrorWord(t *testing.T, err error) string {
	words := map[error]string{
		io.ErrUnexpectedEOF: "truncated",
		dusk.ErrCount:       "bad-count",
		dusk.ErrMissing:     "missing",
		dusk.ErrRange:       "out-of-range",
		dusk.ErrString:      "bad-string",
		dusk.ErrSyntax:      "syntax",
		dusk.ErrTooLarge:    "too-large",
	}
	for cause, word := range words {
		if errors.Is(err, cause) {
			return word
		}
	}
	t.Fatalf("want a fault that has a word, got %v", err)
	return ""
}
