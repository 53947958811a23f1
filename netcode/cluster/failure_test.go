package cluster_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/room"
)

func aDrainingNodeTakesNoNewRoom(b *bed) {
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], tally("last"))
	draining := b.hostOf("last")
	ended, cancel := context.WithCancel(b.Context())
	cancel()
	require.ErrorIs(b, draining.Drain(ended), context.Canceled)

	for i := range 4 {
		p := b.seat(fmt.Sprint("p", i), nodes[i%2], room.Request{Kind: "tally"})
		require.NotSame(b, draining, b.hostOf(p.roomName()))
	}
	require.Positive(b, b.logIn("cy", nodes[0]).join(draining.room("only there")).RetryAfter)
	bob := b.seat("bob", b.otherThan(draining), tally("last"))
	bob.add(1, 1)

	ada.session().Quit("")
	bob.session().Quit("")
	require.NoError(b, draining.Drain(b.Context()))
	require.Empty(b, draining.Rooms())
}

func aShutdownMovesRoomsAtOnce(b *bed) {
	b.options.CheckpointEvery = time.Hour
	b.options.Lease = time.Hour
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], tally("red"))
	ada.add(7, 7)
	require.NoError(b, b.hostOf("red").Shutdown(b.Context()))
	b.until("the room is open again", func() bool { return b.timesOpened("red") == 2 })
	ada.awaitScore("red", 7)
	ada.add(1, 8)
}

func aDeadNodesRoomsReopen(b *bed) {
	b.options.Lease = shortLease
	nodes := b.start(3)
	ada := b.seat("ada", nodes[0], room.Request{Name: "red", Kind: "tally", Password: "sesame"})
	dead := b.hostOf("red")
	dead.Find("red").SetLocked(true)
	ada.add(5, 5)
	b.awaitCheckpoint("red", "ada", 5)
	dead.line.isCut.Store(true)
	ada.add(100, 105)
	dead.die()

	ada.awaitScore("red", 5)
	require.NotSame(b, dead, b.hostOf("red"))
	stranger := b.logIn("bob", b.otherThan(dead))
	require.Equal(b, "That is not the room's password.", stranger.join(tally("red")).Reason)
	require.Equal(b, "The room is locked.", stranger.join(room.Request{Name: "red", Password: "sesame"}).Reason)
}

func (b *bed) awaitToken(n *node, name string) (token uint64) {
	b.until("the node holds "+name, func() (held bool) {
		token, held = n.Fence(n.Find(name))
		return held
	})
	return token
}

func aNodeThatIsCutOffStopsWriting(b *bed) {
	b.options.Lease = shortLease
	var overlap atomic.Bool
	var cutOff atomic.Pointer[node]
	b.adjust = func(o *room.Options) {
		o.Kinds["tally"] = room.Kind{Open: func(r *room.Room) error {
			if n := cutOff.Load(); n != nil && n.holds(r.Name()) {
				overlap.Store(true)
			}
			return b.tally(r)
		}}
	}
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], tally("red"))
	ada.add(5, 5)
	b.awaitCheckpoint("red", "ada", 5)
	old := b.hostOf("red")
	oldToken := b.awaitToken(old, "red")
	cutOff.Store(old)
	old.line.isCut.Store(true)

	other := b.otherThan(old)
	bob := b.seat("bob", other, tally("red"))
	require.False(b, overlap.Load(), "the room opened while the old node still counted on it")
	require.Greater(b, b.awaitToken(other, "red"), oldToken)
	ada.add(100, 105) // the match goes on, and none of it is written
	require.ErrorIs(b, cluster.Send(old.Node, cluster.Topic("news"), game.MsgWhisper{}), cluster.ErrUnavailable)
	bob.add(2, 2)

	old.line.isCut.Store(false)
	ada.awaitScore("red", 5)
	require.Same(b, other, b.hostOf("red"))
	b.awaitCheckpoint("red", "bob", 2)
	require.Nil(b, ada.join(old.room("blue")), "the node serves again")
}

// Another node ends the lease, for the sake of one room. The node's other room stays.
func aNodeClaimsItsOtherRoomsAgain(b *bed) {
	b.options.Lease = shortLease
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], tally("red"))
	old := b.hostOf("red")
	bob := b.seat("bob", old, old.room("blue"))
	old.line.isCut.Store(true)
	b.seat("cy", b.otherThan(old), tally("red"))
	require.False(b, old.holds("blue"))
	bob.add(3, 3)

	old.line.isCut.Store(false)
	b.awaitToken(old, "blue")
	b.awaitCheckpoint("blue", "bob", 3)
	require.Equal(b, 1, b.timesOpened("blue"))
	b.until("ada has followed", func() bool { return b.otherThan(old).sessionOf(ada.name) != nil })
}

func writesThatTimeOutMayHaveTakenEffect(b *bed) {
	b.options.Lease = shortLease
	nodes := b.start(2)
	host := nodes[1]
	isLost := host.line.loseAnswer("room")
	ada := b.seat("ada", nodes[0], host.room("red"))
	require.True(b, isLost(), "the answer to the claim")

	for i, class := range []string{"room", "lease"} {
		isLost = host.line.loseAnswer(class)
		ada.add(1, int32(2*i+1))
		b.until("an answer is lost", isLost)
		ada.add(1, int32(2*i+2))
		b.awaitCheckpoint("red", "ada", int32(2*i+2))
	}
	b.until("the lease is renewed", host.InTouch)
	require.Equal(b, 1, b.timesOpened("red"))
}

// fill starts three nodes with a room and a player on each.
func (b *bed) fill() (players []*player) {
	for _, n := range b.start(3) {
		p := b.seat("at "+n.own, n, n.room(n.own))
		p.add(1, 1)
		b.awaitCheckpoint(n.own, p.name, 1)
		players = append(players, p)
	}
	return players
}

// requireRecovery checks that the rooms of fill have stayed where they were, and all works again.
func (b *bed) requireRecovery(players []*player, points int32) {
	for i, n := range b.nodes {
		guest := b.logIn("guest of "+n.own, b.otherThan(n))
		b.until("the guest has a seat", func() bool {
			time.Sleep(500 * time.Millisecond)
			return guest.ask(n.room(n.own)) == nil
		})
		b.awaitCheckpoint(n.own, players[i].name, points)
		require.Equal(b, 1, b.timesOpened(n.own))
		require.Equal(b, 1, players[i].sessionCount())
	}
	b.awaitRooms(b.nodes[0], "own0", "own1", "own2")
	b.seat("late", b.nodes[0], tally("new")).add(1, 1)
}

func natsLosesItsLeader(b *bed) {
	b.options.Lease = 0 // the default, which is meant to outlast this
	players := b.fill()
	leader := b.nats.Leader(b.bucket)
	leader.Kill()
	for _, p := range players {
		p.add(1, 2)
	}
	b.requireRecovery(players, 2)
	require.NotSame(b, leader, b.nats.Leader(b.bucket))
}

func natsIsDown(b *bed) {
	b.options.Lease = shortLease
	players := b.fill()
	to := cluster.Player(players[1].name)
	for _, s := range b.nats {
		s.Kill()
	}
	b.until("every lease has lapsed", func() bool { return !slices.ContainsFunc(b.nodes, func(n *node) bool { return n.holds(n.own) }) })
	time.Sleep(shortLease)

	for _, p := range players {
		p.add(1, 2)
	}
	first := b.nodes[0]
	calls := first.line.reads.Load() + first.line.requests.Load()
	require.Positive(b, b.logIn("eager", first).ask(tally("new")).RetryAfter)
	require.Equal(b, calls, first.line.reads.Load()+first.line.requests.Load(), "the refusal waits for nothing")
	_, err := first.AllRooms(b.Context())
	require.ErrorIs(b, err, cluster.ErrUnavailable)
	require.ErrorIs(b, cluster.Send(first.Node, to, game.MsgWhisper{Text: "lost"}), cluster.ErrUnavailable)
	b.nodes[1].listen(to, players[1].name)

	for _, s := range b.nats {
		s.Restart()
	}
	b.requireRecovery(players, 2)
	b.awaitRoute(first, to, players[1])
	require.Empty(b, players[1].heard())
}

func natsComesBackEmpty(b *bed) {
	b.options.Lease = shortLease
	players := b.fill()
	b.nats[0].Kill()
	b.nats[0].Wipe()
	b.nats[0].Restart()
	for i, n := range b.nodes {
		b.awaitCheckpoint(n.own, players[i].name, 1)
	}
	b.requireRecovery(players, 1)
}
