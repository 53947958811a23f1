package cluster_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const probe = "probe"

// heard returns a player's whispers, without the probes.
func (p *player) heard() (texts []string) {
	p.do(func() {
		texts = slices.DeleteFunc(slices.Clone(p.whispers), func(text string) bool { return text == probe })
	})
	return texts
}

// awaitRoute sends probes until each player has had one, since a subscription takes a moment to spread.
func (b *bed) awaitRoute(from *node, to cluster.Address, players ...*player) {
	for _, p := range players {
		b.until("a probe reaches "+p.name, func() (isSo bool) {
			cluster.Send(from.Node, to, game.MsgWhisper{Text: probe})
			p.do(func() { isSo = slices.Contains(p.whispers, probe) })
			return isSo
		})
	}
}

// listen passes the whispers for an address on to a player's client.
func (n *node) listen(at cluster.Address, player string) (stop func()) {
	s := n.sessionOf(player)
	return cluster.Listen(n.Node, at, s, func(m game.MsgWhisper) { session.Send(s, m) })
}

func messagesReachTheirAddress(b *bed) {
	nodes := b.start(2)
	near := nodes[0]
	far := nodes[1]
	ada := b.seat("ada", far, far.room("red"))
	bob := b.seat("bob", far, far.room("blue"))
	cy := b.seat("cy", far, far.room("green"))
	dan := b.seat("dan", near, near.room("grey"))

	// The same name for each, and one that NATS would take for a wildcard.
	far.listen(cluster.Player("blue"), "ada")
	blue := far.Find("blue")
	cluster.Listen(far.Node, cluster.Room("blue"), blue, func(m game.MsgWhisper) {
		session.SendAll(blue.Sessions(), m.Encode(), link.Delivery{})
	})
	far.listen(cluster.Topic(">"), "cy")
	stop := near.listen(cluster.Topic(">"), "dan")

	var counted []string
	for i := range 50 {
		counted = append(counted, fmt.Sprint(i))
	}
	for to, players := range map[cluster.Address][]*player{cluster.Player("blue"): {ada}, cluster.Room("blue"): {bob}, cluster.Topic(">"): {cy, dan}} {
		b.awaitRoute(near, to, players...)
		require.NoError(b, cluster.Send(near.Node, cluster.Topic("blue"), game.MsgWhisper{Text: "for nobody"}))
		for _, text := range counted {
			require.NoError(b, cluster.Send(near.Node, to, game.MsgWhisper{Text: text}))
		}
	}
	for _, p := range []*player{ada, bob, cy, dan} {
		b.until(p.name+" has heard all", func() bool { return len(p.heard()) >= len(counted) })
		require.Equal(b, counted, p.heard())
	}

	stop()
	blue.Close("Over.")
	ada.session().Quit("")
	b.until("only cy listens", func() bool { return near.Mailboxes() == 0 && far.Mailboxes() == 1 })
}

// A raw message is one that no generated type would encode.
type raw struct{ dusk.Message }

func (r raw) DuskName() dusk.Name { return r.Name() }

func (r raw) AppendDusk(b []byte, _ dusk.Name) ([]byte, error) { return append(b, r.Wire()...), nil }

func messagesAreValidated(b *bed) {
	nodes := b.start(2)
	ada := b.seat("ada", nodes[1], nodes[1].room("red"))
	to := cluster.Player("ada")
	nodes[1].listen(to, "ada")
	b.awaitRoute(nodes[0], to, ada)

	tooLong := dusk.List(game.MSG_WHISPER, dusk.String(game.FIELD_WHISPER_TEXT, strings.Repeat("a", 101)))
	require.ErrorContains(b, cluster.Send(nodes[0].Node, to, raw{tooLong}), "101")
	require.ErrorIs(b, cluster.Send(nodes[0].Node, to, raw{dusk.Bytes(99, make([]byte, 70_000))}), dusk.ErrTooLarge)
	require.ErrorContains(b, cluster.Send(nodes[0].Node, cluster.Address{}, game.MsgWhisper{}), "empty")

	misnamed := dusk.List(99, dusk.String(game.FIELD_WHISPER_TEXT, "bad"))
	for _, data := range []string{tooLong.Wire(), misnamed.Wire(), "", "\xff\xff\xff"} {
		require.NoError(b, nodes[0].line.Publish(cluster.Subject(to, game.MSG_WHISPER), []byte(data)))
	}
	require.NoError(b, cluster.Send(nodes[0].Node, to, game.MsgWhisper{Text: "good"}))
	b.until("a whisper has come", func() bool { return len(ada.heard()) > 0 })
	require.Equal(b, []string{"good"}, ada.heard())
}

func aSlowLoopLosesMessages(b *bed) {
	n := b.start(1)[0]
	ada := b.seat("ada", n, tally("red"))
	news := cluster.Topic("news")
	stuck := session.NewLoop()
	handled := 0
	cluster.Listen(n.Node, news, stuck, func(game.MsgScore) { handled++ })
	n.listen(news, "ada")
	b.awaitRoute(n, news, ada)

	const sent = 100
	for range sent {
		require.NoError(b, cluster.Send(n.Node, news, game.MsgScore{Player: strings.Repeat("a", 30_000)}))
	}
	require.NoError(b, cluster.Send(n.Node, news, game.MsgWhisper{Text: "others go on"}))
	b.until("the whisper has come", func() bool { return len(ada.heard()) > 0 })
	require.Zero(b, handled, "a handler runs only on its loop")
	stuck.Poll()
	require.LessOrEqual(b, handled*30_000, 1<<20)
	b.until("some have come", func() bool { return stuck.Poll() > 0 || handled > 0 })
}
