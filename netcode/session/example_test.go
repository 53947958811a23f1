package session_test

import (
	"context"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// A chat server with a login, and a client that says one line.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{
		Schema: protocol.Schema(),
		Login: func(_ context.Context, login *session.Login) (session.Welcome, error) {
			if login.Pass != "open sesame" {
				return session.Welcome{}, session.Refuse("Wrong password.")
			}
			return session.Welcome{}, nil
		},
	})
	say := func(line string) { server.Broadcast(protocol.MsgChat{Value: line}.Encode()) }
	loop.OnJoin(func(s *session.Session) { say(s.Player() + " is here") })
	session.Handle(loop, func(s *session.Session, m protocol.MsgCommand) {
		say(s.Player() + ": " + m.Value)
		if m.Value == "bye" {
			s.Quit("Come again.")
		}
	})
	listener, err := link.Listen("tcp://:0", link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve(listener)
	go loop.Run(ctx)
	defer server.Shutdown(context.Background())

	screen := session.NewLoop()
	session.Handle(screen, func(_ *session.Session, m protocol.MsgChat) { fmt.Println(m.Value) })
	screen.OnLeave(func(_ *session.Session, err error) { fmt.Println(err); stop() })
	client, err := session.Dial(ctx, listener.URL(), screen, session.ClientOptions{Player: "ada", Pass: "open sesame"})
	if err != nil {
		log.Fatal(err)
	}
	client.Send(protocol.MsgCommand{Value: "bye"}.Encode())
	screen.Run(ctx)

	// Output:
	// ada is here
	// ada: bye
	// session: the peer quit: "Come again."
}
