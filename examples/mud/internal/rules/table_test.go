package rules_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A table is a game of Lanternwick whose clock the test turns.
type table struct {
	*testing.T
	world *world.World
	game  *rules.Game
	now   time.Duration
}

func newTable(t *testing.T) *table {
	w, err := world.Builtin()
	require.NoError(t, err)
	game, err := rules.New(w, 1)
	require.NoError(t, err)
	return &table{T: t, world: w, game: game}
}

func (t *table) pass(d time.Duration) {
	for end := t.now + d; t.now < end; {
		t.now += rules.TickEvery
		t.game.Tick(t.now)
	}
}

func (t *table) until(done func() bool) {
	t.Helper()
	for end := t.now + 5*time.Minute; !done(); t.pass(rules.TickEvery) {
		require.Less(t, t.now, end, "it never happened")
	}
}

// A guest is a [rules.Client] that checks each message, and keeps a view.
type guest struct {
	client.View
	table    *table
	id       int64
	player   *rules.Player
	messages []dusk.Message
	chat     []dusk.Message // as it was sent, with its phrases
	atomic   [][]dusk.Message
	saved    rules.Character

	sent, receipts, suspected int
	quit                      bool
}

// join adds a human beginner, after any changes.
func (t *table) join(name string, changes ...func(*rules.Character)) *guest {
	c := rules.NewCharacter(t.world, name, "human")
	for _, change := range changes {
		change(&c)
	}
	g := &guest{table: t, id: t.game.NewID(), saved: c}
	g.player = t.game.Join(g.id, c, g)
	return g
}

func at(x, y int32) func(*rules.Character) { return func(c *rules.Character) { c.X, c.Y = x, y } }

func (g *guest) Send(m dusk.Message) {
	if m.Name() == protocol.MSG_CHAT {
		g.chat = append(g.chat, m)
	}
	m = rules.Phrases.Expand(m)
	_, err := dialect.Schema().Validate(m, schema.FromServer)
	require.NoError(g.table, err)
	switch id, _ := m.EntityID(); m.Name() {
	case protocol.MSG_ADD_ENTITY:
		require.Nil(g.table, g.Entities[id], "added twice")
	case protocol.MSG_MOVE, protocol.MSG_UPDATE_ENTITY, protocol.MSG_REMOVE_ENTITY:
		require.NotNil(g.table, g.Entities[id], "message %d about something unseen", m.Name())
	}
	require.NoError(g.table, g.Apply(m))
	g.messages = append(g.messages, m)
}

func (g *guest) SendAtomic(messages ...dusk.Message) {
	g.atomic = append(g.atomic, messages)
	for _, m := range messages {
		g.Send(m)
	}
}

func (g *guest) Ask(string, []string, func(string)) bool { return false }
func (g *guest) Save(c rules.Character)                  { g.saved = c }
func (g *guest) Receipt()                                { g.receipts++ }
func (g *guest) Suspect(string)                          { g.suspected++ }
func (g *guest) Quit()                                   { g.quit = true }

func (g *guest) send(command string) {
	g.sent++
	g.table.game.Command(g.player, command)
}

// do returns what was said until the commands had been carried out.
func (g *guest) do(commands ...string) string {
	g.table.Helper()
	heard := g.Heard
	for _, command := range commands {
		g.send(command)
	}
	g.table.until(func() bool { return g.receipts == g.sent })
	return strings.Join(g.ChatSince(heard), "\n")
}

// await lets time pass until a new line has this text.
func (g *guest) await(text string) {
	g.table.Helper()
	heard := g.Heard
	g.table.until(func() bool {
		return slices.ContainsFunc(g.ChatSince(heard), func(line string) bool { return strings.Contains(line, text) })
	})
}

func (g *guest) at() world.Point { return world.Point{X: int(g.Map.X), Y: int(g.Map.Y)} }

func (g *guest) count(name dusk.Name) (n int) {
	for _, m := range g.messages {
		if m.Name() == name {
			n++
		}
	}
	return n
}
