package server_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestPlayersOnEveryTransportSeeEachOther(t *testing.T) {
	t.Parallel()
	b := serve(t, setup{schemes: []string{"tcp", "ws", "quic"}})
	names := []string{"Tess", "Webb", "Quin"}
	var all []player
	for i, name := range names {
		all = append(all, b.joinAt(b.urls[i], as(name)))
	}
	for i, p := range all {
		p.do("north", "say <script>%s\x1b[2J from "+b.schemes[i])
		for _, other := range all {
			other.hears(names[i] + ` says: <script>%s\x1b[2J from ` + b.schemes[i])
			require.EqualValues(t, 9, other.Entities[p.ID()].Y)
		}
	}

	for i, p := range all {
		b.joinAt(b.urls[(i+1)%len(all)], as("Rival"+names[i]))
		p.do("attack rival" + names[i])
		for _, other := range all {
			other.until(func() bool { return other.Entities[p.ID()].MaxHP > 0 }) // known from a blow alone
		}
	}

	require.NoError(t, all[2].Send("quit"))
	require.ErrorIs(t, all[2].end(), session.ErrQuit)
	require.True(t, all[2].heard("Good night."))
	all[0].until(func() bool { return all[0].Entities[all[2].ID()] == nil })
}

func TestAPlayerComesBackAfterARestartAsTheyLeft(t *testing.T) {
	t.Parallel()
	first := serve(t, setup{})
	before := first.join("Ada")
	before.do("talk tallow", "answer light", "goto 12 10", "buy cap", "wear cap", "sell pebble", "n", "e")
	require.NoError(t, first.stop())
	require.ErrorIs(t, before.end(), session.ErrQuit)
	require.Equal(t, "cap", before.Equipment[protocol.WEAR_SLOT_SKULL])

	after := serve(t, setup{dir: first.dir}).join("aDA")
	require.Equal(t, "Ada", after.Entities[after.ID()].Name)
	require.Equal(t, before.Map, after.Map)
	require.Equal(t, before.Figures, after.Figures)
	require.Equal(t, before.Inventory, after.Inventory)
	require.Equal(t, before.Equipment, after.Equipment)
	after.do("talk tallow")
	after.hears("needs a wick")
}

func TestTheStartOfABattleIsOneList(t *testing.T) {
	t.Parallel()
	b := serve(t, setup{})
	var parts []dusk.Name
	options := as("Ada")
	options.OnMessage = func(m dusk.Message) {
		require.NotEqual(t, protocol.MSG_BATTLE_START, m.Name())
		if m.Name() == dialect.MSG_ATOMIC {
			for part := range m.Fields() {
				parts = append(parts, part.Name())
			}
		}
	}
	b.join("Bob")
	b.joinAt(b.urls[0], options).do("attack bob")
	require.Equal(t, []dusk.Name{
		protocol.MSG_BATTLE_START, protocol.MSG_UPDATE_ENTITY, protocol.MSG_UPDATE_ENTITY, protocol.MSG_UPDATE_ACTIONS, protocol.MSG_CHAT,
	}, parts)
}

func TestACharacterAsksThroughAQuery(t *testing.T) {
	t.Parallel()
	ada := serve(t, setup{}).join("Ada")
	ask := func() {
		ada.do("talk tallow")
		ada.until(func() bool { return ada.Query != nil })
	}
	ask()
	require.Contains(t, ada.Query.Questions[0].Prompt, "What does a moth love best?")
	require.NoError(t, ada.Answer(nil))

	ask()
	require.ErrorIs(t, ada.Answer(session.Answers{0: "jam"}), session.ErrAnswer)
	require.NoError(t, ada.Answer(session.Answers{0: "cheese"}))
	ada.hears("Have a think")

	// The question can be answered in two ways, and pays once.
	ask()
	require.NoError(t, ada.Send("answer light"))
	require.NoError(t, ada.Answer(session.Answers{0: "light"}))
	ada.hears("Yes, you said.")
	require.EqualValues(t, 60, ada.Figures.Cash)
	require.True(t, slices.ContainsFunc(ada.Inventory, func(item dusk.Item) bool { return item.Name == "bun" && item.Count == 1 }))
}
