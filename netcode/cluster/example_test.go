package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/cluster/nats"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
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

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
