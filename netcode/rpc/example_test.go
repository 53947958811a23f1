package rpc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// With rpc.Serve or rpc.Follow in the second line, the rest stays as it is.
func Example() {
	loop := session.NewLoop()
	node := rpc.Offline(loop, "ada", rpc.Options{Schema: game.Schema()})

	kill := rpc.Define(node, func(m game.MsgKill) { fmt.Println("unit", m.Value, "dies") })
	bomb := rpc.Define(node, func(m game.MsgBomb) {
		for _, victim := range m.Victims {
			kill.Run(game.MsgKill{Value: victim}) // runs once on each node, and isn't sent
		}
	})
	light := rpc.Accept(node, func(from rpc.Peer, _ game.MsgLight) error {
		bomb.Run(game.MsgBomb{Victims: []int32{7, 8}}) // only the authority gets here
		return nil
	})

	loop.Poll()
	light.Send(game.MsgLight{})
	// Output:
	// unit 7 dies
	// unit 8 dies
}

// The host counts to 41 and leaves, and its successor goes on from there.
func ExampleNewRelay() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	listener, err := link.Listen("tcp://:0", link.Options{})
	if err != nil {
		log.Fatal(err)
	}

	loop := session.NewLoop()
	relay := rpc.NewRelay(loop, rpc.RelayOptions{})
	go relay.Serve(listener)
	go loop.Run(ctx)
	defer relay.Shutdown(context.Background())

	join := func(player string) (*rpc.Node, *session.Loop, *session.Session) {
		loop := session.NewLoop()
		node := rpc.Follow(loop, rpc.Options{})
		s, err := session.Dial(ctx, listener.URL(), loop, session.ClientOptions{
			Player: player,
			Fields: []dusk.Message{rpc.Room("attic")},
		})
		if err != nil {
			log.Fatal(err)
		}
		return node, loop, s
	}
	until := func(loop *session.Loop, done func() bool) {
		for ; !done(); loop.Poll() {
			<-loop.Ready()
		}
	}

	ada, adaLoop, adaSession := join("ada")
	until(adaLoop, ada.Leads)
	bob, bobLoop, _ := join("bob")
	bob.OnLead(func(checkpoint []dusk.Message) {
		count, _ := checkpoint[0].Int()
		fmt.Println("bob goes on from", count)
	})

	ada.Checkpoint(dusk.Int(100, 41))
	adaSession.Close()
	until(bobLoop, bob.Leads)
	// Output: bob goes on from 41
}

// Ada whispers to Bob when he comes. The first words go through the relay, while the two are introduced.
func ExampleDefineDirect() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	features := []string{rpc.FeatureDirect}
	links := link.Options{Transports: []link.Transport{quic.Transport(quic.Options{Meet: true})}}
	listener, err := link.Listen("quic://:0", links)
	if err != nil {
		log.Fatal(err)
	}
	relayLoop := session.NewLoop()
	relay := rpc.NewRelay(relayLoop, rpc.RelayOptions{Server: session.ServerOptions{Features: features}})
	go relay.Serve(listener)
	go relayLoop.Run(ctx)
	defer relay.Shutdown(context.Background())

	heard := make(chan string)
	for _, player := range []string{"ada", "bob"} {
		loop := session.NewLoop()
		node := rpc.Follow(loop, rpc.Options{Schema: game.Schema()})
		whisper := rpc.DefineDirect(node, func(from rpc.Peer, m game.MsgSay) { heard <- m.Text })
		node.OnMember(func(p rpc.Player) {
			node.Consent(p.ID, true) // p learns this machine's address, if it consents too
			if p.Name == "bob" {
				whisper.Send(p.ID, game.MsgSay{Text: "psst"})
			}
		})
		options := session.ClientOptions{Player: player, Fields: []dusk.Message{rpc.Room("attic")}, Features: features, Link: links}
		if _, err := session.Dial(ctx, listener.URL(), loop, options); err != nil {
			log.Fatal(err)
		}
		go loop.Run(ctx)
	}
	fmt.Println(<-heard)
	// Output: psst
}

func ExampleTrail() {
	trail := rpc.NewTrail(30)
	for tick := range 10 {
		trail.Add(rpc.Position{X: float64(tick)})
	}
	fmt.Println(trail.Check(rpc.Position{X: 4.5, Y: 0.1}, 0.5))
	_, err := trail.Check(rpc.Position{X: 40}, 0.5)
	fmt.Println(err)
	// Output:
	// {4.5 0 0} <nil>
	// rpc: the player hasn't been there lately: it is 31 away, and 0.5 is allowed
}
