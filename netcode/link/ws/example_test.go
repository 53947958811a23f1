package ws_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

func ExampleHandler() {
	ctx := context.Background()
	handler, listener, err := ws.Handler(ws.Options{Origins: []string{"game.example.com"}}, link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()
	mux := http.NewServeMux()
	mux.Handle("/play", handler)
	site := httptest.NewServer(mux)
	defer site.Close()

	options := link.Options{Transports: []link.Transport{ws.Transport(ws.Options{JSON: true})}}
	client, err := link.Dial(ctx, "ws://"+site.Listener.Addr().String()+"/play", options)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	client.Send(dusk.String(23, "look"))

	player, err := listener.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer player.Close()
	m, _ := player.Receive(ctx)
	fmt.Println(m.Text())
	// Output: look <nil>
}
