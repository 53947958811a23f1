// Guess is a game in which players race to find a number.
package main

import (
	"context"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

// links adds WebSocket to the transports, and lets in the pages of this machine.
var links = link.Options{Transports: []link.Transport{
	ws.Transport(ws.Options{Origins: []string{"127.0.0.1:*", "localhost:*"}}),
}}

func main() {
	url := flag.String("url", "tcp://:7423", "where the server is")
	player := flag.String("play", "", "play under this name, and don't serve")
	pass := flag.String("pass", "sesame", "the game's password")
	flag.Parse()
	if err := run(*url, *player, *pass); err != nil {
		log.Fatal(err)
	}
}

func run(url, player, pass string) error {
	if player != "" {
		return play(context.Background(), url, player, pass, os.Stdin, os.Stdout)
	}
	listener, err := link.Listen(url, links)
	if err != nil {
		return err
	}
	log.Println("listening on", listener.URL())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return serve(ctx, listener, pass, func() int16 { return 1 + rand.N(int16(100)) })
}
