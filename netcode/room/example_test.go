package room_test

import (
	"context"
	"fmt"
	"time"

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
	ships := map[int64]*replica.Entity[game.Ship]{}
	for ship := range world.Ships.All() { // there are some if the room goes on from a checkpoint
		ships[ship.Owner()] = ship
	}
	r.OnJoin(func(p *room.Player) {
		if ships[p.ID()] == nil {
			ships[p.ID()] = must(world.Ships.Create(p.ID(), game.Ship{Name: fmt.Sprint("Ship ", p.ID())}))
		}
	})
	r.OnLeave(func(p *room.Player, _ error) {
		ships[p.ID()].Destroy()
		delete(ships, p.ID())
	})
	room.Handle(r, func(p *room.Player, m game.MsgThrust) { ships[p.ID()].Edit().X += float32(m.Value) })
	game.CallBoost.Handle(r.Loop(), func(s *session.Session, boost game.Boost, reply *session.Reply[game.Position, struct{}]) {
		ship := ships[s.ID()].Edit()
		ship.X += float32(boost.Distance)
		reply.Return(game.Position{X: ship.X})
	})
	r.OnTick(func() {
		for ship := range world.Ships.All() {
			if ship.Get().X >= 3 {
				r.Close(ship.Get().Name + " wins")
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
	mirror.Ships.OnEnter = func(ship *replica.Remote[game.Ship]) {
		fmt.Println(ship.Get().Name, "is at the start")
		game.CallBoost.Send(client.Session(), game.Boost{Distance: 2}, time.Minute, func(at game.Position, err error) {
			fmt.Println("boosted to", must(at, err).X)
			session.Send(client.Session(), game.MsgThrust{Value: 1})
		})
	}
	client.OnEnter(func(e room.Entry) {
		if e.Name == "" {
			fmt.Println(e.Reason, "- ships in the lobby:", mirror.Ships.Len())
			stop()
		}
	})
	go client.Redial(ctx, listener.URL(), session.ClientOptions{Player: "ada", Schema: game.Schema()})
	screen.Run(ctx)

	// Output:
	// Ship 1 is at the start
	// boosted to 2
	// Ship 1 wins - ships in the lobby: 0
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
