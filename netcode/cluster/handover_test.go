package cluster_test

import (
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func (b *bed) awaitNoHandover(player string) {
	b.Helper()
	b.until("the hand-over is erased", func() bool { return b.stored("handover", player) == "" })
}

func aPlayerIsHandedOver(b *bed) {
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], nodes[0].room("zone 0"))
	for i := range int32(6) {
		from := nodes[i%2]
		to := nodes[(i+1)%2]
		name := "zone " + to.own
		require.Nil(b, b.move(from, "ada", to.room(name), 10*i))
		ada.awaitScore(name, 10*i)
		ada.add(1, 10*i+1)
	}
	b.awaitNoHandover("ada")
	b.mu.Lock()
	defer b.mu.Unlock()
	require.Empty(b, b.inTwo)
}

func aRefusedHandoverLeavesThePlayer(b *bed) {
	nodes := b.start(2)
	b.seat("p1", nodes[1], nodes[1].room("full"))
	b.seat("p2", nodes[1], nodes[1].room("full"))
	ada := b.seat("ada", nodes[0], nodes[0].room("home"))
	ada.add(4, 4)
	require.Equal(b, "The room is full.", b.move(nodes[0], "ada", nodes[1].room("full"), 4).Reason)
	ada.add(1, 5)
	require.Empty(b, b.stored("handover", "ada"))
}

// strand returns once a player has left a room on one node, and hasn't arrived on the other.
func (b *bed) strand(name string, from *node, to room.Request, points int32) {
	p := b.logInOnce(name, from)
	require.Nil(b, p.join(from.room("home")))
	require.Nil(b, b.move(from, name, to, points))
	b.until("the hand-over is stored", func() bool { return b.stored("handover", name) != "" })
}

func aPlayerWhoNeverArrivesKeepsItsState(b *bed) {
	nodes := b.start(2)
	b.strand("ada", nodes[0], nodes[1].room("cave"), 42)
	ada := b.seat("ada", nodes[0], nodes[0].room("home"))
	ada.awaitScore("cave", 42)

	b.awaitNoHandover("ada")
	ada.session().Quit("")
	b.seat("ada", nodes[0], nodes[0].room("home")).awaitScore("home", 0)
}

func aHandoverOutlivesItsNewNode(b *bed) {
	b.options.Lease = shortLease
	nodes := b.start(2)
	b.seat("bob", nodes[0], tally("cave"))
	doomed := b.hostOf("cave")
	safe := b.otherThan(doomed)
	b.strand("ada", safe, tally("cave"), 42)
	doomed.die()
	b.seat("ada", safe, safe.room("home")).awaitScore("cave", 42)
}

func aFailedHandoverIsErased(b *bed) {
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], nodes[0].room("home"))
	isLost := nodes[0].line.loseAnswer("handover")
	request := nodes[1].room("cave")
	request.State = []dusk.Message{game.MsgScore{Player: "ada", Points: 42}.Encode()}
	for !isLost() {
		refused := make(chan *session.Refusal)
		nodes[0].Move(nodes[0].sessionOf("ada"), request, func(why *session.Refusal) { refused <- why })
		require.Positive(b, (<-refused).RetryAfter)
	}
	ada.add(1, 1)
	b.until("the write has been undone", func() bool {
		entry, err := nodes[0].line.Get(b.Context(), directory.Name("handover", "ada"))
		return err == nil && entry.Revision > 0 && len(entry.Value) == 0
	})
}
