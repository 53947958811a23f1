package room_test

import (
	"context"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// openRace gives a new room its rules: the first ship to fly 3 units wins.
func openRace(r *room.Room) error {
	world, err := room.Replicate(r, game.NewAuthority, replica.Options{})
	if err != nil {
		return err
	}
	ships := map[*room.Player]*replica.Entity[game.Ship]{}
	r.OnJoin(func(p *room.Player) { ships[p] = must(world.Ships.Create(p.ID(), game.Ship{Name: p.Player()})) })
	r.OnLeave(func(p *room.Player, _ error) {
		ships[p].Destroy()
		delete(ships, p)
	})
	room.Handle(r, func(p *room.Player, m game.MsgThrust) { ships[p].Edit().X += float32(m.Value) })
	r.OnTick(func() {
		for p, ship := range ships {
			if ship.Get().X >= 3 {
				r.Close(p.Player() + " wins")
			}
		}
	})
	return nil
}

// A lobby with races, and a client that runs one.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	lobby := session.NewLoop()
	server := room.NewServer(lobby, room.Options{
		Server: session.ServerOptions{Schema: game.Schema()},
		Kinds:  map[string]room.Kind{"race": {Open: openRace, Capacity: 4}},
	})
	listener := must(link.Listen("tcp://:0", link.Options{}))
	go server.Serve(listener)
	go lobby.Run(ctx)
	defer server.Shutdown(context.Background())

	screen := session.NewLoop()
	mirror := must(game.NewMirror(replica.MirrorOptions{}))
	client := room.NewClient(screen, room.ClientOptions{Mirror: mirror.Mirror})
	client.Join(room.Request{Kind: "race"})
	s := must(session.Dial(ctx, listener.URL(), screen, session.ClientOptions{Player: "ada", Schema: game.Schema()}))
	defer s.Close()

	fly := func(ship *replica.Remote[game.Ship]) {
		fmt.Println(ship.Get().Name, "is at", ship.Get().X)
		session.Send(s, game.MsgThrust{Value: 1})
	}
	mirror.Ships.OnEnter = fly
	mirror.Ships.OnChange = func(ship *replica.Remote[game.Ship], _ game.Ship) { fly(ship) }
	client.OnEnter(func(e room.Entry) {
		if e.Name == "" {
			fmt.Println(e.Reason, "- ships in the lobby:", mirror.Ships.Len())
			stop()
		}
	})
	screen.Run(ctx)

	// Output:
	// ada is at 0
	// ada is at 1
	// ada is at 2
	// ada wins - ships in the lobby: 0
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
