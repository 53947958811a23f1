package rules_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestAnEveningInTown(t *testing.T) {
	table := newTable(t)
	ada, _ := table.join("Ada"), table.join("Bob")
	var transcript strings.Builder
	for command := range strings.SplitSeq("help|look|look 7|look bob|look stick|look unicorn|dance|NORTH|w|w|s|"+
		"buy cap|goto 12 10|look cap|buy 1 cap|buy cap|buy -1 bun|buy 0 bun|buy 99999999999999999999 bun|buy 1 castle|buy|buy 2 bun|"+
		"sell 2 pebble|sell 1 pebble|sell pebble|wear cap|wear bun|wield stick|score|inventory|unwear skull|unwear cap|use cap|eat bun|"+
		"drop bun|get|get|get bob|goto|goto 1 1|goto 9999999 -4|answer light|talk bob|talk to tallow|answer cheese|answer  The Light! |answer light|talk tallow|"+
		"attack tallow|attack ada|attack dragon|flee|wake|sleep|wake|say|say 100%s <b>\x1b[2J\n!|tell bob psst|tell eve psst|gossip hi|who|"+
		"say "+strings.Repeat("a", 1000)+"|quit", "|") {
		fmt.Fprintf(&transcript, "> %.40q\n", command)
		if answer := ada.do(command); answer != "" {
			fmt.Fprintln(&transcript, answer)
		}
	}
	golden.Require(t, "testdata/evening.txt", transcript.String())
	require.True(t, ada.quit)
	require.Equal(t, ada.player.Character(), ada.saved)
}

func TestWallsStopAStep(t *testing.T) {
	ada := newTable(t).join("Ada", at(2, 10))
	require.Equal(t, "The wall is in the way.", ada.do("w"))
	require.Equal(t, world.Point{X: 2, Y: 10}, ada.at())
	require.Equal(t, "wall", ada.Tile(1, 10).Name)
}

func TestStopEndsAWalkAndWhatWaitsForIt(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada")
	ada.send("goto 40 10")
	ada.send("sleep")
	table.pass(time.Second)
	require.Equal(t, "You stop.", ada.do("stop"))
	stopped := ada.at()
	table.pass(10 * time.Second)
	require.Equal(t, stopped, ada.at())
	require.Equal(t, []string{"sleep"}, ada.Actions)
}

func TestWaitOutlastsAWalk(t *testing.T) {
	ada := newTable(t).join("Ada")
	require.Contains(t, ada.do("goto 24 10", "wait", "look"), "at 24 10,")
}

func TestOnlyChangedFiguresAreSent(t *testing.T) {
	ada := newTable(t).join("Ada", at(12, 10))
	require.NotEmpty(t, ada.Shop)
	ada.messages = nil
	ada.do("buy cap", "e", "look")
	require.Equal(t, 1, ada.count(protocol.MSG_INFO_PLAYER))
	require.True(t, slices.ContainsFunc(ada.messages, dusk.List(protocol.MSG_INFO_PLAYER, dusk.Long(protocol.FIELD_INFO_CASH, 20)).Equal))
	require.EqualValues(t, 20, ada.saved.Cash)
	require.Nil(t, ada.Shop)
}

func TestAMonsterFallsAndReturns(t *testing.T) {
	table := newTable(t)
	ada, bob := table.join("Ada", at(15, 14)), table.join("Bob", at(15, 14))
	ada.do("attack rat")
	bob.do("attack rat")
	require.Equal(t, "rat", ada.Opponent)
	require.Len(t, ada.atomic, 1)
	require.Equal(t, protocol.MSG_BATTLE_START, ada.atomic[0][0].Name())
	rat, _ := ada.atomic[0][2].EntityID()
	require.EqualValues(t, protocol.ENTITY_FLAG_ENEMY, bob.Entities[rat].Flags)

	ada.await("You have beaten the rat.")
	for _, winner := range []*guest{ada, bob} {
		require.Nil(t, winner.Entities[rat])
		require.Empty(t, winner.Opponent)
		require.EqualValues(t, 8, winner.saved.Exp)
		require.EqualValues(t, 56, winner.Figures.Cash)
	}
	died := table.now
	table.until(func() bool { return ada.Entities[rat] != nil })
	require.Equal(t, 15*time.Second, table.now-died)
	lair := *ada.Entities[rat]
	table.until(func() bool { return ada.Entities[rat].X != lair.X })
}

func TestLosingAFight(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada", at(137, 83))
	ada.await("The Moth Queen attacks Ada!")
	ada.await("wheelbarrow")
	require.Equal(t, table.world.Start, ada.at())
	require.Equal(t, ada.Figures.Maxhp, ada.Figures.HP)
	require.EqualValues(t, 45, ada.saved.Cash)
	require.Empty(t, ada.Opponent)
}

func TestFleeingAndSleeping(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada", at(137, 82), func(c *rules.Character) {
		c.Exp, c.HP, c.Pack = 20_000, 100, []rules.Stack{{Item: "homing candle", Count: 1}}
	})
	ada.await("attacks Ada")
	require.Equal(t, "Not with the Moth Queen here.", ada.do("sleep"))
	ada.do("flee")
	table.pass(3 * time.Second)
	require.Empty(t, ada.Opponent)
	ada.do("use candle", "sleep")
	require.Equal(t, table.world.Start, ada.at())
	require.Less(t, ada.Figures.HP, ada.Figures.Maxhp)
	table.pass(10 * time.Second)
	require.Equal(t, ada.Figures.Maxhp, ada.Figures.HP)
}

func TestABoutCostsNothing(t *testing.T) {
	table := newTable(t)
	ada, bob := table.join("Ada"), table.join("Bob")
	ada.do("attack bob")
	require.Equal(t, "Ada", bob.Opponent)
	bob.await("wins the bout")
	require.InDelta(t, 20.5, min(ada.Figures.HP, bob.Figures.HP), 0.5, "half, and perhaps a moment's healing")
	require.EqualValues(t, 100, ada.Figures.Cash+bob.Figures.Cash)
	bob.do("sleep")
	require.Contains(t, ada.do("attack bob"), "two who are awake")
}

func TestTheQueenCanBeBeatenAndTheLampLit(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada", at(137, 83), func(c *rules.Character) {
		c.Exp, c.HP, c.Done = 4000, 1000, []string{"volunteer", "new wick"}
		c.Worn = map[dusk.Name]string{0: "snuffer", 2: "waders", 3: "crabmail", 5: "mothball", 6: "saucepan"}
		c.Pack = []rules.Stack{{Item: "eel pie", Count: 12}, {Item: "homing candle", Count: 1}}
	})
	require.EqualValues(t, 9, ada.Figures.Level)
	ada.do("attack queen")
	for ada.Opponent != "" {
		table.pass(time.Second)
		if ada.Figures.HP < 70 {
			require.Contains(t, ada.do("eat pie"), "restores")
		}
	}
	require.EqualValues(t, 10, ada.Figures.Level)
	require.Contains(t, ada.do("get flame", "use candle", "talk tallow", "sleep"), "You are the hero of Lanternwick.")
	require.Contains(t, ada.saved.Pack, rules.Stack{Item: "sunrise sash", Count: 1})
}

func TestOneOfTwoGetsAnItemAndLitterIsSwept(t *testing.T) {
	table := newTable(t)
	ada, bob, eve := table.join("Ada"), table.join("Bob", at(13, 10)), table.join("Eve", at(13, 10))
	ada.do("drop pebble", "drop stick")
	bob.send("get pebble")
	eve.send("get pebble")
	table.pass(5 * time.Second)
	require.EqualValues(t, 3, bob.saved.Pack[1].Count+eve.saved.Pack[1].Count)
	table.pass(2 * time.Minute)
	require.Contains(t, ada.do("get"), "nothing like that")
}

func TestACharacterOutlivesChangesToTheWorld(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada", at(1, 1), func(c *rules.Character) {
		c.Race, c.HP, c.Pack = "gnome", 9999, []rules.Stack{{Item: "kazoo", Count: 2}}
	})
	require.Equal(t, table.world.Start, ada.at())
	require.EqualValues(t, 40, ada.Figures.HP)
	require.Contains(t, ada.do("look kazoo", "wear kazoo", "quit"), "relic")
	require.Equal(t, "gnome", ada.saved.Race)
	require.Equal(t, []rules.Stack{{Item: "kazoo", Count: 2}}, ada.saved.Pack)
}

func TestNobodyOutrunsThePace(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada")
	for i := range 400 {
		ada.send([]string{"n", "s"}[i%2])
	}
	steps := func() int { return ada.count(protocol.MSG_UPDATE_MAP) - 1 }
	require.Equal(t, 20, steps())
	require.Equal(t, 80, ada.suspected)
	table.pass(10 * time.Second)
	require.Equal(t, 120, steps())
}

// Whatever a crowd types, each view must agree with the others and hold all that is in range.
func TestViewsStayTrue(t *testing.T) {
	commands := strings.Split("n|s|e|w|n|s|e|w|attack|attack rat|attack P|flee|sleep|wake|get|drop stick|drop bun|wear stick|"+
		"unwear wield|goto 12 10|goto 16 14|goto 30 10|buy homing|use homing|sell pebble|talk|stop|look", "|")
	table, dice := newTable(t), rand.New(rand.NewPCG(1, 2))
	guests := make([]*guest, 8)
	for turn := range 4000 {
		i := dice.IntN(len(guests))
		switch g := guests[i]; {
		case g == nil:
			guests[i] = table.join(fmt.Sprint("P", i), func(c *rules.Character) { c.HP = 1 + dice.Int32N(40) })
		case dice.IntN(100) == 0:
			table.game.Leave(g.player)
			guests[i] = nil
		default:
			g.send(commands[dice.IntN(len(commands))])
		}
		table.pass(rules.TickEvery)

		present := slices.DeleteFunc(slices.Clone(guests), func(g *guest) bool { return g == nil })
		for _, a := range present {
			require.Equal(t, a.saved.Cash, a.Figures.Cash, "turn %d: a change that wasn't saved", turn)
			require.True(t, slices.Equal(a.saved.Pack, a.player.Character().Pack))
			require.Equal(t, a.at(), world.Point{X: int(a.Entities[a.id].X), Y: int(a.Entities[a.id].Y)})
			for _, b := range present {
				for id, e := range a.Entities {
					inRange := b.at().Distance(world.Point{X: int(e.X), Y: int(e.Y)}) <= table.world.View/2
					if seen := b.Entities[id]; inRange != (seen != nil) || inRange && (seen.Entity != e.Entity || seen.Flags != e.Flags) {
						require.Failf(t, "views differ", "turn %d: %+v and %+v", turn, e, seen)
					}
				}
			}
		}
	}
}

func TestArgumentsMayBeQuoted(t *testing.T) {
	table := newTable(t)
	ada := table.join("Ada")
	table.join("Bob")
	for _, c := range []struct{ command, answer string }{
		{`goto "12" "10"`, ""},
		{`buy "1" "cap"`, "You buy 1 cap"},
		{`sell 1 "pebble"`, "You sell 1 pebble"},
		{`wear "cap"`, "You equip the cap."},
		{`unwear "skull"`, "You put away the cap."},
		{`drop "cap"`, "You drop the cap."},
		{`get "cap"`, "You pick up the cap."},
		{`look "Bob"`, "Bob, a level 1 human"},
		{`tell "Bob" a "cap"`, `You tell Bob: a "cap"`},
		{`say "hello"`, `Ada says: "hello"`},
		{`gossip "hello"`, `Ada gossips: "hello"`},
	} {
		require.Contains(t, ada.do(c.command), c.answer, c.command)
	}

	owner := table.join("Cy", func(c *rules.Character) { c.Pack = []rules.Stack{{Item: `12" steel rule`, Count: 1}} })
	require.Equal(t, `You drop the 12" steel rule.`, owner.do(`drop "12" steel rule"`))
}
