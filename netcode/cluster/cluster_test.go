package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/natstest"
	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// suite is what holds with any directory.
var suite = [][]func(*bed){
	{
		aPlayerIsSentToItsRoom, roomsGoToTheLeastLoaded, aHundredPlayersRaceToOpenOneRoom, anyRoomIsOneWithAFreeSeat,
		aRefusalLeavesThePlayerWhereItWas, roomsAreListedAndPlayersFound, aFinishedRoomStartsAfresh, aRoomThatTheGameOpensIsClaimed,
		aClientThatCannotFollowStays, aCheckCannotBeAvoided,
	},
	{aTicketIsGoodOnce, aTicketIsBoundAndSigned, aTicketExpires, keysAreRotated},
	{relaysShareTheirRooms, aRelaysRoomKeepsItsPassword, messagesReachTheirAddress, messagesAreValidated, aSlowLoopLosesMessages},
	{aPlayerIsHandedOver, aRefusedHandoverLeavesThePlayer, aPlayerWhoNeverArrivesKeepsItsState, aFailedHandoverIsErased},
	{
		aDrainingNodeTakesNoNewRoom, aShutdownMovesRoomsAtOnce, aDeadNodesRoomsReopen, aNodeThatIsCutOffStopsWriting,
		aNodeClaimsItsOtherRoomsAgain, writesThatTimeOutMayHaveTakenEffect, aHandoverOutlivesItsNewNode,
	},
}

func runSuite(t *testing.T, servers natstest.Cluster) {
	for _, group := range suite {
		tests := map[string]func(*testing.T){}
		for _, test := range group {
			name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
			tests[name[strings.LastIndex(name, ".")+1:]] = func(t *testing.T) { test(newBed(t, servers)) }
		}
		together(t, tests)
	}
}

func TestCluster(t *testing.T) {
	together(t, map[string]func(*testing.T){
		"memory":  func(t *testing.T) { runSuite(t, nil) },
		"nats":    func(t *testing.T) { runSuite(t, natstest.Start(t, 3)) },
		"leader":  func(t *testing.T) { natsLosesItsLeader(newBed(t, natstest.Start(t, 3))) },
		"outage":  func(t *testing.T) { natsIsDown(newBed(t, natstest.Start(t, 3))) },
		"amnesia": func(t *testing.T) { natsComesBackEmpty(newBed(t, natstest.Start(t, 1))) },
		"frozen":  func(t *testing.T) { aFrozenNodeWakesAfterItsLease(newBed(t, natstest.Start(t, 3))) },
	})
}

func tally(name string) room.Request { return room.Request{Name: name, Kind: "tally"} }

func (n *node) room(name string) room.Request { return room.Request{Name: name, Kind: n.own} }

func aPlayerIsSentToItsRoom(b *bed) {
	var arrivals atomic.Int32
	b.options.Arrive = func(_ context.Context, w *session.Welcome) error {
		w.Join = func(*session.Session) { arrivals.Add(1) }
		return nil
	}
	nodes := b.start(2)
	const name = "café *.> \n" // no key or subject could hold it
	ada := b.logIn("ada", nodes[0])
	id := ada.session().ID()
	require.Nil(b, ada.join(nodes[1].room(name)))
	ada.add(3, 3)

	require.Same(b, nodes[1], b.hostOf(name))
	require.Equal(b, id, ada.session().ID())
	require.Equal(b, "rank 7", must(ada.session().Welcome().Get(32).Text()))
	require.EqualValues(b, 1, arrivals.Load())

	bob := b.seat("bob", nodes[0], room.Request{Name: name})
	bob.add(1, 1)
	require.Equal(b, 1, b.timesOpened(name))
}

func roomsGoToTheLeastLoaded(b *bed) {
	nodes := b.start(3)
	for i := range 9 {
		b.seat(fmt.Sprint("p", i), nodes[0], tally(fmt.Sprint("r", i)))
	}
	for _, n := range nodes {
		require.InDelta(b, 3, len(n.Rooms()), 1)
	}
}

func aHundredPlayersRaceToOpenOneRoom(b *bed) {
	nodes := b.start(3)
	var players []*player
	for i := range 100 {
		players = append(players, b.logIn(fmt.Sprint("p", i), nodes[i%3]))
	}
	answers := make([]*session.Refusal, len(players))
	var racing sync.WaitGroup
	for i, p := range players {
		racing.Go(func() { answers[i] = p.join(tally("final")) })
	}
	racing.Wait()

	require.Equal(b, make([]*session.Refusal, len(players)), answers)
	require.Equal(b, 1, b.timesOpened("final"))
	require.Equal(b, 100, b.hostOf("final").Find("final").Info().Players)
}

func anyRoomIsOneWithAFreeSeat(b *bed) {
	nodes := b.start(2)
	anyDuel := room.Request{Kind: "duel"}
	ada := b.seat("ada", nodes[0], anyDuel)
	far := b.otherThan(b.hostOf(ada.roomName()))
	b.awaitFreeSeat(far, "duel")
	require.Equal(b, ada.roomName(), b.seat("bob", far, anyDuel).roomName())
	require.NotEqual(b, ada.roomName(), b.seat("cy", far, anyDuel).roomName())
}

func aRefusalLeavesThePlayerWhereItWas(b *bed) {
	b.adjust = func(o *room.Options) {
		o.Kinds["guarded"] = room.Kind{Check: func(_ context.Context, s *session.Session, _ room.Request) error {
			if s.Player() == "ada" {
				return session.Refuse("Not you.")
			}
			return nil
		}}
	}
	nodes := b.start(2)
	near := nodes[0]
	far := nodes[1]
	b.seat("p1", far, room.Request{Name: "private", Kind: far.own, Password: "sesame"})
	b.seat("p2", far, far.room("full"))
	b.seat("p3", far, far.room("full"))
	b.seat("p4", far, room.Request{Name: "club", Kind: "guarded"})
	ada := b.seat("ada", near, near.room("home"))

	for reason, request := range map[string]room.Request{
		"That is not the room's password.": {Name: "private", Password: "barley"},
		"The room is full.":                {Name: "full"},
		"That room is of another kind.":    {Name: "full", Kind: "duel"},
		"There is no such room.":           {Name: "nowhere"},
		"There is no such kind of room.":   {Name: "new", Kind: "chess"},
		"You are in that room already.":    {Name: "home"},
		"Not you.":                         {Name: "club"},
	} {
		why := ada.join(request)
		require.NotNil(b, why, reason)
		require.Equal(b, reason, why.Reason)
	}
	ada.add(1, 1)
	require.Equal(b, 1, ada.sessionCount())
	require.Nil(b, ada.join(room.Request{Name: "private", Password: "sesame"}))
}

func aCheckCannotBeAvoided(b *bed) {
	gateway := b.start(1)[0]
	b.adjust = func(o *room.Options) {
		o.Kinds["guarded"] = room.Kind{Check: func(context.Context, *session.Session, room.Request) error { return nil }}
	}
	b.seat("ada", b.start(1)[0], room.Request{Name: "club", Kind: "guarded"})
	bob := b.logIn("bob", gateway)
	for _, request := range []room.Request{{Name: "club"}, {Kind: "guarded"}, {Name: "new", Kind: "guarded"}} {
		require.ErrorContains(b, bob.join(request), "can't let you")
	}
}

func (b *bed) awaitRooms(n *node, want ...string) (all []cluster.Location) {
	b.Helper()
	b.until(fmt.Sprint("the rooms are ", want), func() bool {
		var err error
		all, err = n.AllRooms(b.Context())
		var names []string
		for _, r := range all {
			names = append(names, r.Name)
		}
		return err == nil && reflect.DeepEqual(names, want)
	})
	return all
}

func roomsAreListedAndPlayersFound(b *bed) {
	nodes := b.start(3)
	ada := b.seat("ada", nodes[0], room.Request{Name: "red", Kind: nodes[1].own, Password: "sesame"})
	b.seat("bob", nodes[0], nodes[2].room("blue"))
	b.logIn("cy", nodes[2])
	red := cluster.Location{URL: nodes[1].url, Info: room.Info{Name: "red", Kind: "own1", Players: 1, Capacity: 2, HasPassword: true}}
	require.Equal(b, red, b.awaitRooms(nodes[0], "blue", "red")[1])

	for name, want := range map[string]cluster.Location{"ada": red, "cy": {URL: nodes[2].url}} {
		b.until(name+" is found", func() bool {
			found, _ := nodes[0].FindPlayer(b.Context(), name)
			return found == want
		})
	}
	ada.session().Quit("")
	b.until("ada is gone", func() bool {
		_, err := nodes[0].FindPlayer(b.Context(), "ada")
		return errors.Is(err, cluster.ErrNotFound)
	})
	nodes[2].die()
	b.awaitRooms(nodes[0])
}

func aFinishedRoomStartsAfresh(b *bed) {
	nodes := b.start(2)
	ada := b.seat("ada", nodes[0], tally("red"))
	ada.add(5, 5)
	b.awaitCheckpoint("red", "ada", 5)

	b.hostOf("red").Find("red").Interrupt("A moment.", time.Millisecond)
	b.until("the room is open again", func() bool { return b.timesOpened("red") == 2 })
	ada.awaitScore("red", 5)

	b.hostOf("red").Find("red").Close("Over.")
	b.until("ada is in the lobby", func() bool { return ada.roomName() == "" })
	require.Nil(b, ada.join(tally("red")))
	ada.awaitScore("red", 0)
}

func aRoomThatTheGameOpensIsClaimed(b *bed) {
	nodes := b.start(2)
	b.until("the first node has the room", func() bool {
		must(nodes[0].Open(tally("town")))
		return nodes[0].holds("town")
	})
	second := must(nodes[1].Open(tally("town")))
	<-second.Done()
	require.Error(b, second.Err())
	require.Equal(b, 1, b.timesOpened("town"))
	b.seat("ada", nodes[1], room.Request{Name: "town"})
	require.Same(b, nodes[0], b.hostOf("town"))
}

func aClientThatCannotFollowStays(b *bed) {
	nodes := b.start(2)
	b.seat("ada", nodes[0], nodes[0].room("busy"))
	b.seat("bob", nodes[0], nodes[0].room("busier"))
	b.seat("cy", nodes[1], nodes[1].room("far"))
	options := clientOptions("old")
	options.Redirects = -1
	old := b.logInWith(nodes[0].url, options)
	require.Contains(b, old.join(room.Request{Name: "far"}).Reason, "follows no redirects")
	require.Nil(b, old.join(tally("new")))
	require.Same(b, nodes[0], b.hostOf("new"))
}

// awaitFreeSeat waits until a node's order for any room of a kind would reach one that has a seat.
func (b *bed) awaitFreeSeat(n *node, kind string) {
	b.awaitSubscriber(n, directory.Name("vacant", kind))
}

// awaitSubscriber waits until NATS has told a node's server of a subscription on another.
func (b *bed) awaitSubscriber(n *node, subject string) {
	b.until("a subscription has spread", func() bool {
		brief, cancel := context.WithTimeout(b.Context(), time.Second)
		defer cancel()
		_, err := n.line.Engine.Request(brief, subject, nil)
		return !errors.Is(err, directory.ErrNobody)
	})
}

func TestANodeNeedsNoOptions(t *testing.T) {
	b := newBed(t, nil)
	lobby := session.NewLoop()
	go lobby.Run(t.Context())
	rooms := room.Options{Server: session.ServerOptions{Logger: quiet}, Kinds: map[string]room.Kind{"tally": {Open: b.tally}}}
	n := cluster.NewNode(lobby, rooms, cluster.Options{})
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	go n.Serve(listener)
	ada := b.logInWith(listener.URL(), clientOptions("ada"))
	require.True(t, isPassing(ada.ask(tally("red"))), "before the start")

	for fault, options := range map[string]cluster.Options{"too short": {Lease: time.Millisecond}, "key 1 has 0": {Keys: [][]byte{nil}}} {
		require.ErrorContains(t, cluster.NewNode(session.NewLoop(), rooms, options).Start(t.Context(), listener.URL()), fault)
	}
	require.ErrorContains(t, n.Start(t.Context(), ""), "needs the URL")
	require.NoError(t, n.Start(t.Context(), listener.URL()))
	require.ErrorContains(t, n.Start(t.Context(), listener.URL()), "started before")
	require.Nil(t, ada.join(tally("red")))
	ada.add(1, 1)
	require.NoError(t, n.Shutdown(t.Context()))
}
