package dictionary_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A server and a client that hold the same dictionary agree on it at login.
func Example() {
	file, err := os.ReadFile("../../examples/mud/internal/dialect/mud.dict")
	if err != nil {
		log.Fatal(err)
	}
	trained, err := dictionary.Parse(file)
	if err != nil {
		log.Fatal(err)
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{Dictionary: trained})
	go loop.Run(ctx)
	near, far := link.Pipe(link.Options{})
	server.ServeLink(far)

	s, err := session.Open(ctx, near, session.NewLoop(), session.ClientOptions{Player: "ada", Dictionary: trained})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	fmt.Println("agreed:", s.Dictionary() != nil)
	// Output: agreed: true
}
