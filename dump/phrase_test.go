package dump_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestAPhraseIsShownAsItsText(t *testing.T) {
	var book phrase.Book
	hits := book.Add("{attacker} hits {target} for {damage}.")
	welcome := dusk.List(protocol.MSG_AUTH, dusk.Strings(netwire.FieldAuthPhrases, book.Templates()...))
	show := func(options dump.Options, conn int, attacker string) string {
		var out strings.Builder
		p := dump.NewPrinter(&out, options)
		p.Skip(welcome, dump.Origin{Conn: 1})
		m := hits.Message(protocol.MSG_CHAT, phrase.Text(attacker), phrase.Text("Bo"), phrase.Number(3))
		require.NoError(t, p.Print(m, dump.Origin{Conn: conn}))
		return out.String()
	}
	text := dump.Options{Schema: protocol.Schema()}
	page, err := os.ReadFile("../docs/phrases.md")
	require.NoError(t, err)
	require.Contains(t, string(page), "```\n"+show(text, 1, "Ada")+"```")
	require.Contains(t, show(text, 2, "Ada"), `# phrase 0, of a table that came earlier, with ["Ada" "Bo" "3"]`)
	require.Contains(t, show(text, 1, "\x1b\n"), `"\x1b\n hits Bo for 3."`)
	require.Contains(t, show(dump.Options{Schema: protocol.Schema(), Format: dump.Named}, 1, "Ada"), `"message":"chat","value":{"value":"Ada hits Bo for 3."}`)

	secret := schema.MustParse("p.dusk", "protocol p; message chat = 7 string secret")
	for _, format := range []dump.Format{dump.Text, dump.Hex, dump.Named} {
		require.NotContains(t, show(dump.Options{Schema: secret, Format: format}, 1, "Ada"), "Ada")
	}
}

func TestTheTableOfPhrasesFollowsAResume(t *testing.T) {
	var book phrase.Book
	hello := book.Add("Hello, {name}.").Message(protocol.MSG_CHAT, phrase.Text("Ada"))
	seat := func(token string) dusk.Message {
		return dusk.List(protocol.MSG_AUTH, dusk.List(netwire.FieldAuthSeat, dusk.String(netwire.FieldSeatToken, token)))
	}
	for token, want := range map[string]string{"ours": `"Hello, Ada."`, "another": "of a table that came earlier"} {
		var out strings.Builder
		p := dump.NewPrinter(&out, dump.Options{Schema: protocol.Schema()})
		p.Skip(seat("ours").With(dusk.Strings(netwire.FieldAuthPhrases, book.Templates()...)), dump.Origin{Conn: 1, From: schema.FromServer})
		p.Skip(seat(token), dump.Origin{Conn: 2, From: schema.FromClient})
		require.NoError(t, p.Print(hello, dump.Origin{Conn: 2, From: schema.FromServer}))
		require.Contains(t, out.String(), want)
	}
}
