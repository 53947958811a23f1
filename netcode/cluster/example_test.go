package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/cluster/nats"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func openRace(*room.Room) error { return nil }

// One node of many, on NATS.
func ExampleNewNode() {
	ctx := context.Background()
	rooms := room.Options{Kinds: map[string]room.Kind{"race": {Open: openRace}}}

	directory := must(nats.Connect(ctx, "nats://127.0.0.1:4222", nats.Options{}))
	defer directory.Close()

	lobby := session.NewLoop()
	node := cluster.NewNode(lobby, rooms, cluster.Options{Directory: directory})
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	if err := node.Start(ctx, listener.URL()); err != nil {
		log.Fatal(err)
	}
	defer node.Shutdown(context.Background())
	go node.Serve(listener)
	lobby.Run(ctx)
}

// startChat runs a node that passes each whisper to its player, wherever that is.
func startChat(ctx context.Context, directory *cluster.Directory) (*cluster.Node, string) {
	lobby := session.NewLoop()
	rooms := room.Options{Server: session.ServerOptions{Schema: game.Schema(), Logger: quiet}}
	node := cluster.NewNode(lobby, rooms, cluster.Options{Directory: directory})

	lobby.OnJoin(func(s *session.Session) {
		cluster.Listen(node, cluster.Player(s.Player()), s, func(m game.MsgWhisper) { session.Send(s, m) })
	})
	session.Handle(lobby, func(_ *session.Session, m game.MsgWhisper) {
		cluster.Send(node, cluster.Player(m.To), m)
	})

	lobby.OnJoin(func(s *session.Session) { session.Send(s, game.MsgScore{Player: s.Player()}) })
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	if err := node.Start(ctx, listener.URL()); err != nil {
		log.Fatal(err)
	}
	go node.Serve(listener)
	go lobby.Run(ctx)
	return node, listener.URL()
}

// A whisper between players on two nodes.
func ExampleListen() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	directory := cluster.InMemory()
	east, eastURL := startChat(ctx, directory)
	defer east.Shutdown(context.Background())
	west, westURL := startChat(ctx, directory)
	defer west.Shutdown(context.Background())

	screen := session.NewLoop()
	ada := must(session.Dial(ctx, eastURL, session.NewLoop(), session.ClientOptions{Player: "ada"}))
	defer ada.Close()
	session.Handle(screen, func(*session.Session, game.MsgScore) { session.Send(ada, game.MsgWhisper{To: "bob", Text: "psst"}) })
	session.Handle(screen, func(s *session.Session, m game.MsgWhisper) {
		fmt.Println(s.Player(), "hears", m.Text)
		stop()
	})
	bob := must(session.Dial(ctx, westURL, screen, session.ClientOptions{Player: "bob"}))
	defer bob.Close()
	screen.Run(ctx)

	// Output: bob hears psst
}

// Any node can tell where a player is.
func ExampleNode_FindPlayer() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	node, _ := startChat(ctx, cluster.InMemory())
	defer node.Shutdown(context.Background())

	switch at, err := node.FindPlayer(ctx, "ada"); {
	case errors.Is(err, cluster.ErrNotFound):
		fmt.Println("ada isn't playing")
	case err != nil:
		fmt.Println("try again later")
	default:
		fmt.Printf("ada is in room %q, at %s\n", at.Name, at.URL)
	}
	// Output: ada isn't playing
}

// A key is replaced in three rounds, so that no ticket on its way is refused.
func ExampleNode_SetKeys() {
	var nodes []*cluster.Node // all of the cluster's
	old := must(os.ReadFile("old.key"))
	fresh := must(os.ReadFile("fresh.key"))

	for _, keys := range [][][]byte{{old, fresh}, {fresh, old}, {fresh}} {
		for _, node := range nodes {
			if err := node.SetKeys(keys...); err != nil {
				log.Fatal(err)
			}
		}
		time.Sleep(10 * time.Second) // the TicketLife
	}
}

// One relay of many.
func ExampleNewRelay() {
	ctx := context.Background()
	directory := must(nats.Connect(ctx, "nats://127.0.0.1:4222", nats.Options{}))
	defer directory.Close()

	loop := session.NewLoop()
	relay := cluster.NewRelay(loop, rpc.RelayOptions{}, cluster.Options{Directory: directory})
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	if err := relay.Start(ctx, listener.URL()); err != nil {
		log.Fatal(err)
	}
	defer relay.Shutdown(context.Background())
	go relay.Serve(listener)
	loop.Run(ctx)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
