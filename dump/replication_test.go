package dump_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// replicated returns the messages of a short game, one update of which is lost.
func replicated(t *testing.T) (messages []dusk.Message) {
	world, err := game.NewAuthority(replica.Options{Range: 50})
	require.NoError(t, err)
	mirror, _ := game.NewMirror(replica.MirrorOptions{})
	own, _ := world.Ships.Create(7, game.Ship{Name: "Ada", HP: 100, Ammo: 30})
	raider, _ := world.Ships.Create(replica.Nobody, game.Ship{Name: "Raider\x1b[2J", X: 12.5, HP: 100, Team: game.TEAM_BLUE})
	viewer, _ := world.Join(7, replica.ViewerOptions{})
	viewer.Follow(own.ID())
	tick := func(arrives bool) {
		require.NoError(t, world.Tick(func(_ replica.Peer, update dusk.Message) {
			messages = append(messages, update)
			if arrives {
				require.NoError(t, mirror.Receive(update))
			}
		}))
		if report, ok := mirror.Flush(); ok {
			messages = append(messages, report)
			require.NoError(t, viewer.Receive(report))
		}
		for range viewer.Inputs() {
			own.Edit().Y++
		}
	}
	tick(true)

	raider.Edit().X -= 0.07
	raider.Edit().HP = 90
	mirror.Input(game.MsgThrust{Value: 1}.Encode())
	tick(true)

	world.SetSeed(0xC0FFEE, 40)
	raider.Edit().X = 99
	tick(false)

	crate := game.NewCrate()
	crate.Label, crate.Cargo, crate.Fuse, crate.Weight = "Ada", []byte{1, 2}, 0, 0.1
	id, _ := mirror.Crates.Create(crate)
	mirror.Crates.Write(id, func(c *game.Crate) { c.Open = true })
	tick(true)
	tick(true)

	checkpoint, err := world.Save(1000)
	require.NoError(t, err)
	return append(messages, checkpoint)
}

func dumped(t *testing.T, s *schema.Schema, messages ...dusk.Message) string {
	var text strings.Builder
	printer := dump.NewPrinter(&text, dump.Options{Schema: s})
	for _, m := range messages {
		require.NoError(t, printer.Print(m, dump.Origin{}))
	}
	return text.String()
}

func TestReplicationIsShownInWords(t *testing.T) {
	messages := replicated(t)
	text := dumped(t, game.Schema(), messages...)
	golden.Require(t, "testdata/replication.txt", text)

	page, err := os.ReadFile("../docs/replica.md")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(page), "seen them arrive.\n\n```\n")
	quoted, _, ok := strings.Cut(rest, "```")
	require.True(t, ok)
	require.Contains(t, text, quoted)
}

func TestReplicationFromTheMiddleOfAStream(t *testing.T) {
	text := dumped(t, game.Schema(), replicated(t)[2:]...)
	require.Contains(t, text, "slot 1: change Ship: x -= 0.07, hp = 90\n")
	require.Contains(t, text, "label = <a string that was sent earlier>")
}

func TestReplicationFollowsAResume(t *testing.T) {
	login := func(token string) dusk.Message {
		return dusk.List(0, dusk.List(netwire.FieldAuthSeat, dusk.String(netwire.FieldSeatToken, token)))
	}
	messages := replicated(t)
	for tokens, want := range map[string]string{"ours": "x = 12.43", "another": "x -= 0.07", "ours another": "x -= 0.07"} {
		var out strings.Builder
		p := dump.NewPrinter(&out, dump.Options{Schema: game.Schema()})
		p.Skip(login("ours"), dump.Origin{Conn: 1, From: schema.FromServer})
		p.Skip(messages[0], dump.Origin{Conn: 1, From: schema.FromServer})
		for token := range strings.FieldsSeq(tokens) {
			p.Skip(login(token), dump.Origin{Conn: 2, From: schema.FromClient})
		}
		require.NoError(t, p.Print(messages[2], dump.Origin{Conn: 2, From: schema.FromServer}))
		require.Contains(t, out.String(), want, tokens)
	}
}

func TestReplicationOfAnotherSchema(t *testing.T) {
	text := dumped(t, schema.MustParse("p.dusk", "protocol p\nkind Dot = 9 {}"), replicated(t)[0])
	require.Contains(t, text, "its kinds are not those of this schema")
	require.Contains(t, text, "the schema has no kind 1")
}
