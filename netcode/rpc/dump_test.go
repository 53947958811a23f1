package rpc_test

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/relayed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var secretSay = game.MsgSay{Text: "hello", Token: "hunter2"}.Encode()

var directSay = dusk.List(relayed.MSG_RELAY_DIRECT, relayed.Wrap(1, secretSay, false)).For(2)

func TestRelayedMessagesAreDumpedByTheGamesSchema(t *testing.T) {
	var text strings.Builder
	printer := dump.NewPrinter(&text, dump.Options{Schema: game.Schema()})
	for _, sent := range []struct {
		from    schema.Direction
		message dusk.Message
	}{
		{schema.FromServer, relayed.MsgRelayHost{ID: 1, Term: 1, Members: []relayed.Member{{ID: 1, Name: "ada", Version: 2}}, Limit: 65536}.Encode()},
		{schema.FromServer, relayed.MsgRelayMember{ID: 2, Name: "bob", Version: 2}.Encode()},
		{schema.FromClient, relayed.MsgRelayVerdict{ID: 2, Admit: &struct{}{}}.Encode()},
		{schema.FromServer, relayed.Wrap(2, secretSay, false)},
		{schema.FromServer, relayed.Wrap(2, game.MsgLight{}.Encode(), false)},
		{schema.FromClient, relayed.Wrap(relayed.Everyone, game.MsgMark{X: 1.5}.Encode(), true)},
		{schema.FromClient, dusk.List(relayed.MSG_RELAY_CHECKPOINT, game.MsgKill{Value: 7}.Encode(), secretSay)},
		{schema.FromClient, relayed.MsgRelaySignal{Accuse: &relayed.Ballot{Accused: 1, Term: 1, Score: 40, Agrees: true, Why: "too fast"}}.Encode()},
		{schema.FromServer, relayed.MsgRelaySignal{Introduce: &relayed.Introduction{ID: 2, Address: "192.0.2.1:5000"}}.Encode()},
		{schema.FromServer, directSay},
	} {
		require.NoError(t, printer.Print(sent.message, dump.Origin{From: sent.from}))
	}
	golden.Require(t, "testdata/relayed.txt", text.String())
}

func TestAWrappedSecretShowsInNoFormat(t *testing.T) {
	once := relayed.Wrap(2, secretSay, false)
	for _, m := range []dusk.Message{once, directSay, relayed.Wrap(1, once, true), dusk.List(relayed.MSG_RELAY_FORWARD, secretSay), dusk.List(relayed.MSG_RELAY_CHECKPOINT, secretSay)} {
		options := dump.Options{Schema: game.Schema()}
		cut := []byte(m.Wire()[:strings.Index(m.Wire(), "hunter2")+len("hunter")])
		_, err := dusk.Parse(cut)
		shown := dump.Explain(err, dump.Fragment{Bytes: cut}, options) + dump.LogValue(m, options.Schema).Resolve().String()
		for _, options.Format = range []dump.Format{dump.Text, dump.Classic, dump.JSON, dump.Hex} {
			shown += dump.String(m, options)
		}
		require.Contains(t, shown, "hello")
		require.NotContains(t, shown, "hunt")
		require.NotContains(t, strings.ReplaceAll(shown, " ", ""), hex.EncodeToString([]byte("nte")))
	}
}

func TestTheManualsBytes(t *testing.T) {
	page, err := os.ReadFile("../../docs/wire/relay.md")
	require.NoError(t, err)
	for _, m := range []dusk.Message{
		relayed.Wrap(relayed.Everyone, game.MsgKill{Value: 7}.Encode(), false),
		relayed.MsgRelaySignal{Ask: new(int64(1))}.Encode(),
		dusk.List(relayed.MSG_RELAY_DIRECT, relayed.Wrap(1, game.MsgLight{}.Encode(), false)).For(3),
	} {
		require.Contains(t, strings.ReplaceAll(string(page), " ", ""), hex.EncodeToString([]byte(m.Wire())))
	}
}
