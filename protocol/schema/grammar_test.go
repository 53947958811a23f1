package schema_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestTheEditorsGrammarHasEveryWord(t *testing.T) {
	grammar, err := os.ReadFile("../../editors/dusk.tmLanguage.json")
	require.NoError(t, err)
	require.True(t, json.Valid(grammar))

	var words []string
	for k := schema.KindNotify; k.String() != "invalid"; k++ {
		words = append(words, k.String())
	}
	// The errors for a wrong word list the right ones.
	for _, source := range []string{
		"x", "message m = 4 int x", "message m = 4 int priority x", "call c = 4 {} returns {} x",
		"packed P = 128 { a int x }", "kind K = 1 x", "kind K = 1 { a int x }",
	} {
		_, err := schema.Parse("p.dusk", []byte("protocol p\n"+source))
		require.Error(t, err)
		wanted := regexp.MustCompile(`want (.*) or (\w+,)?`).FindStringSubmatch(err.Error())
		require.NotNil(t, wanted, "%v", err)
		words = append(words, strings.Fields(strings.ReplaceAll(wanted[1]+" "+wanted[2], ",", ""))...)
	}
	for _, word := range words {
		require.Regexp(t, `[(:|]`+word+`[|)]`, string(grammar))
	}
}
