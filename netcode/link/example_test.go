package link_test

import (
	"context"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
)

const MSG_CHAT, MSG_MOVE dusk.Name = 7, 11

func Example() {
	ctx := context.Background()
	listener, err := link.Listen("tls://:0", link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if peer, err := listener.Accept(ctx); err == nil {
			peer.Send(dusk.String(MSG_CHAT, "The server is full."))
			peer.Close()
		}
	}()

	// The URL is tls://127.0.0.1:PORT#pin=SHA256.
	server, err := link.Dial(ctx, listener.URL(), link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	for {
		m, err := server.Receive(ctx)
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(m.Text())
	}
	// Output:
	// The server is full. <nil>
	// EOF
}

func ExamplePrepare() {
	client, server := link.Pipe(link.Options{})
	defer server.Close()
	defer client.Close()
	players := []*link.Link{server}

	move := link.Prepare(dusk.Byte(MSG_MOVE, 'n').For(195), link.Delivery{Mode: link.Latest, Channel: 1})
	for _, player := range players {
		player.SendPrepared(move) // a player who is too slow is dropped, and Receive says so
	}

	m, _ := client.Receive(context.Background())
	fmt.Println(m.EntityID())
	// Output: 195 true
}
