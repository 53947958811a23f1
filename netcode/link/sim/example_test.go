package sim_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

func Example() {
	ctx := context.Background()
	network := sim.New(1, sim.Conditions{Lag: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02})
	options := link.Options{Network: network}

	listener, err := link.Listen("tcp://10.0.0.1:7423", options)
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()
	client, err := link.Dial(ctx, listener.URL(), options)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	player, err := listener.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer player.Close()

	start := time.Now()
	client.Send(dusk.Notify(1))
	player.Receive(ctx)
	fmt.Println("lagged:", time.Since(start) >= 40*time.Millisecond)
	// Output: lagged: true
}
