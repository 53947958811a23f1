package replica_test

import (
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
)

// must keeps the examples short.
func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	const ada replica.Peer = 1
	world := must(game.NewAuthority(replica.Options{Range: 50, Margin: 5}))
	ship := must(world.Ships.Create(ada, game.Ship{Name: "Ada", HP: 100}))
	raider := must(world.Ships.Create(replica.Nobody, game.Ship{Name: "Raider", X: 80}))
	viewer := must(world.Join(ada, replica.ViewerOptions{}))
	viewer.Follow(ship.ID())

	mirror := must(game.NewMirror(replica.MirrorOptions{}))
	mirror.Ships.OnEnter = func(e *replica.Remote[game.Ship]) { fmt.Println(e.Get().Name, "appears") }
	mirror.Ships.OnChange = func(e *replica.Remote[game.Ship], old game.Ship) {
		fmt.Println(old.Name, "moves from", old.X, "to", e.Get().X)
	}
	mirror.Ships.OnLeave = func(e *replica.Remote[game.Ship], destroyed bool) {
		fmt.Println(e.Get().Name, "is gone; destroyed:", destroyed)
	}

	// Offline, the network is two function calls.
	tick := func() {
		world.Tick(func(_ replica.Peer, update dusk.Message) { mirror.Receive(update) })
		if report, ok := mirror.Flush(); ok {
			viewer.Receive(report)
		}
	}
	for range 3 {
		raider.Edit().X -= 20
		tick()
	}
	raider.Destroy()
	tick()

	// Output:
	// Ada appears
	// Raider appears
	// Raider moves from 40 to 20
	// Raider is gone; destroyed: true
}

// A client shows its own ship where its inputs will put it, with no wait.
func ExampleMirror_Pending() {
	fly := func(ship *game.Ship, input dusk.Message) {
		var thrust game.MsgThrust
		if thrust.UnmarshalDusk(input) == nil {
			ship.X += float32(thrust.Value)
		}
	}
	world := must(game.NewAuthority(replica.Options{}))
	ship := must(world.Ships.Create(1, game.NewShip()))
	viewer := must(world.Join(1, replica.ViewerOptions{}))
	viewer.Follow(ship.ID())
	mirror := must(game.NewMirror(replica.MirrorOptions{}))
	deliver := func(_ replica.Peer, update dusk.Message) { mirror.Receive(update) }
	world.Tick(deliver)

	for range 3 {
		mirror.Input(game.MsgThrust{Value: 1}.Encode())
	}
	for range 3 {
		predicted := mirror.Ships.Get(ship.ID()).Get()
		for input := range mirror.Pending() {
			fly(&predicted, input)
		}
		fmt.Println("the authority has", ship.Get().X, "and the client shows", predicted.X)

		report, _ := mirror.Flush()
		viewer.Receive(report)
		for input := range viewer.Inputs() {
			fly(ship.Edit(), input)
			break // one input a tick, however many are sent
		}
		world.Tick(deliver)
	}
	// Output:
	// the authority has 0 and the client shows 3
	// the authority has 1 and the client shows 3
	// the authority has 2 and the client shows 3
}

// A successor goes on from a checkpoint, and the mirror stays as it is.
func ExampleAuthority_Restore() {
	mirror := must(game.NewMirror(replica.MirrorOptions{}))
	mirror.Scores.OnEnter = func(e *replica.Remote[game.Score]) { fmt.Println("entered:", e.Get()) }
	mirror.Scores.OnChange = func(e *replica.Remote[game.Score], _ game.Score) { fmt.Println("changed:", e.Get()) }
	deliver := func(_ replica.Peer, update dusk.Message) { mirror.Receive(update) }

	host := must(game.NewAuthority(replica.Options{Epoch: 1}))
	id := must(host.Scores.Create(replica.Nobody, game.Score{Red: 3})).ID()
	must(host.Join(7, replica.ViewerOptions{}))
	host.Tick(deliver)
	checkpoint := must(host.Save(64 << 10))

	successor := must(game.NewAuthority(replica.Options{Epoch: 2}))
	if err := successor.Restore(checkpoint); err != nil {
		log.Fatal(err)
	}
	must(successor.Join(7, replica.ViewerOptions{}))
	successor.Scores.Get(id).Edit().Blue++
	successor.Tick(deliver)

	// Output:
	// entered: {3 0}
	// changed: {3 1}
}
