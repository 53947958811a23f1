package session_test

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	shop "github.com/duskmsg/duskmsg/netcode/session/internal/game"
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
	session.Send(client, protocol.MsgCommand{Value: "bye"})
	screen.Run(ctx)

	// Output:
	// ada is here
	// ada: bye
	// session: the peer quit: "Come again."
}

// serve runs a server for one link in memory, and returns the client's end.
func serve(ctx context.Context, loop *session.Loop, options session.ServerOptions) *link.Link {
	client, server := link.Pipe(link.Options{})
	session.NewServer(loop, options).ServeLink(server)
	go loop.Run(ctx)
	return client
}

// A new player chooses a race, and types the password again.
func ExampleLogin_Ask() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	race := session.Question{Name: 0, Prompt: "Choose a race", Options: []string{"human", "elf"}}
	again := session.Question{Name: 1, Prompt: "Password again", Hidden: true}
	enrol := func(_ context.Context, login *session.Login) (session.Welcome, error) {
		answers, err := login.Ask(race, again)
		if err != nil {
			return session.Welcome{}, err // asks the client, which logs in anew
		}
		if answers[again.Name] != login.Pass {
			return session.Welcome{}, session.Refuse("The passwords differ.")
		}
		if err := login.NewAccount(); err != nil {
			return session.Welcome{}, err
		}
		return session.Welcome{ID: 195, Join: func(s *session.Session) {
			session.Send(s, protocol.MsgChat{Value: "You are an " + answers[race.Name]})
		}}, nil
	}

	screen := session.NewLoop()
	session.Handle(screen, func(s *session.Session, m protocol.MsgChat) { fmt.Println(s.ID(), m.Value); stop() })
	client, err := session.Open(ctx, serve(ctx, session.NewLoop(), session.ServerOptions{Login: enrol}), screen, session.ClientOptions{
		Player: "ada", Pass: "open sesame",
		Answer: func(_ context.Context, questions []session.Question) (session.Answers, error) {
			fmt.Println(questions[0].Prompt, questions[0].Options)
			return session.Answers{0: "elf", 1: "open sesame"}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	screen.Run(ctx)

	// Output:
	// Choose a race [human elf]
	// 195 You are an elf
}

func ExampleSession_Ask() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	loop := session.NewLoop()
	loop.OnJoin(func(s *session.Session) {
		toll := session.Question{Prompt: "Pay the toll?", Options: []string{"yes", "no"}}
		s.Ask(session.Query{Questions: []session.Question{toll}, Timeout: 10 * time.Minute}, func(answers session.Answers, err error) {
			fmt.Println(answers[toll.Name], err)
			stop()
		})
	})

	screen := session.NewLoop()
	screen.OnQuery(func(s *session.Session, q session.Query) {
		fmt.Println(q.Questions[0].Prompt, q.Timeout)
		s.Answer(q, session.Answers{0: "yes"})
	})
	client, err := session.Open(ctx, serve(ctx, loop, session.ServerOptions{}), screen, session.ClientOptions{Player: "ada"})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	screen.Run(ctx)

	// Output:
	// Pay the toll? 10m0s
	// yes <nil>
}

// A player with 50 gold buys two swords, at 40 each.
func ExampleCall() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	const price = 40
	gold := int32(50)
	loop := session.NewLoop()
	shop.CallBuy.Handle(loop, func(_ *session.Session, _ shop.Buy, reply *session.Reply[shop.Item, shop.Shortfall]) {
		if gold < price {
			reply.Fail(shop.Shortfall{Missing: price - gold})
			return
		}
		gold -= price
		reply.Return(shop.Item{Name: "sword"})
	})

	screen := session.NewLoop()
	toServer := serve(ctx, loop, session.ServerOptions{Schema: shop.Schema()})
	client, err := session.Open(ctx, toServer, screen, session.ClientOptions{Player: "ada", Schema: shop.Schema()})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	for range 2 {
		err := shop.CallBuy.Send(client, shop.Buy{Sku: 7}, 5*time.Second, func(item shop.Item, err error) {
			if err == nil {
				fmt.Println("bought a", item.Name)
				return
			}
			if shortfall, ok := shop.CallBuy.Failure(err); ok {
				fmt.Println(shortfall.Missing, "gold short")
			}
			stop()
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	screen.Run(ctx)

	// Output:
	// bought a sword
	// 30 gold short
}

// A message that is sent while the client is away reaches it when it is back.
func ExampleResume() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	loop := session.NewLoop()
	resume := session.Resume{Keep: 30 * time.Second}
	server := session.NewServer(loop, session.ServerOptions{Resume: resume, SecondLogin: session.ReplaceFirst})
	loop.OnAway(func(s *session.Session, _ error) {
		session.Send(s, protocol.MsgChat{Value: "You were missed, " + s.Player()})
	})
	listener, err := link.Listen("tcp://:0", link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve(listener)
	go loop.Run(ctx)
	defer server.Shutdown(context.Background())

	screen := session.NewLoop()
	screen.OnJoin(func(s *session.Session) { s.Link().Abort(errors.New("a tunnel")) })
	screen.OnBack(func(s *session.Session) { fmt.Println("resume", s.Resumes()) })
	session.Handle(screen, func(_ *session.Session, m protocol.MsgChat) { fmt.Println(m.Value); stop() })
	go session.Redial(ctx, listener.URL(), screen, session.ClientOptions{Player: "ada", Resume: resume})
	screen.Run(ctx)

	// Output:
	// resume 1
	// You were missed, ada
}

// A gate sends each player on to the world's server, with a ticket in place of the password.
func ExampleRedirect() {
	ctx := context.Background()
	serve := func(check func(context.Context, *session.Login) (session.Welcome, error)) (*session.Server, string) {
		listener, err := link.Listen("tcp://:0", link.Options{})
		if err != nil {
			log.Fatal(err)
		}
		loop := session.NewLoop()
		server := session.NewServer(loop, session.ServerOptions{Login: check})
		go server.Serve(listener)
		go loop.Run(ctx)
		return server, listener.URL()
	}

	ticket := []byte(rand.Text()) // a real one is for one player, and expires
	world, worldURL := serve(func(_ context.Context, login *session.Login) (session.Welcome, error) {
		if subtle.ConstantTimeCompare(login.Ticket, ticket) != 1 {
			return session.Welcome{}, session.Refuse("Come through the gate.")
		}
		fmt.Printf("%s arrives, with the password %q\n", login.Player, login.Pass)
		return session.Welcome{ID: 1}, nil
	})
	defer world.Shutdown(ctx)
	gate, gateURL := serve(func(context.Context, *session.Login) (session.Welcome, error) {
		return session.Welcome{}, &session.Redirect{Address: worldURL, Ticket: ticket}
	})
	defer gate.Shutdown(ctx)

	s, err := session.Dial(ctx, gateURL, session.NewLoop(), session.ClientOptions{Player: "ada", Pass: "sesame", Redirects: 1})
	if err != nil {
		log.Fatal(err)
	}
	s.Close()
	// Output: ada arrives, with the password ""
}

// A game with a clock runs its ticks and its events on one goroutine.
func ExampleLoop_Poll() {
	loop, ticks := session.NewLoop(), 0
	ticker := time.NewTicker(time.Second / 60)
	defer ticker.Stop()
	for ticks < 3 {
		select {
		case <-loop.Ready():
			loop.Poll()
		case <-ticker.C:
			ticks++
		}
	}
	fmt.Println(ticks)
	// Output: 3
}
