package quic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
)

const MSG_CHAT dusk.Name = 7

func Example() {
	ctx := context.Background()
	options := link.Options{Transports: []link.Transport{quic.Transport(quic.Options{})}}
	listener, err := link.Listen("quic://:0", options)
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()

	client, err := link.Dial(ctx, listener.URL(), options)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	client.SendWith(dusk.String(MSG_CHAT, "Behind you!"), link.Delivery{Channel: 2, Priority: link.Urgent})

	player, err := listener.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer player.Close()
	m, _ := player.Receive(ctx)
	fmt.Println(m.Text())
	// Output: Behind you! <nil>
}
