package phrase_test

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

var (
	book phrase.Book
	hits = book.Add("{attacker} hits {target} for {damage}.")
)

func Example() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	loop := session.NewLoop()
	quiet := slog.New(slog.DiscardHandler)

	server := session.NewServer(loop, session.ServerOptions{Phrases: &book, Logger: quiet})
	loop.OnJoin(func(s *session.Session) {
		s.Send(hits.Message(protocol.MSG_CHAT, phrase.Text("Ada"), phrase.Text("Bo"), phrase.Number(3)))
	})
	go loop.Run(ctx)
	near, far := link.Pipe(link.Options{})
	server.ServeLink(far)

	client := session.NewLoop()
	session.Handle(client, func(s *session.Session, chat protocol.MsgChat) {
		fmt.Println(chat.Value)
		cancel()
	})
	s, err := session.Open(ctx, near, client, session.ClientOptions{
		Features: []string{session.Phrases},
		Translations: map[string]string{
			"{attacker} hits {target} for {damage}.": "{target} verliert {damage} Punkte durch {attacker}.",
		},
		Logger: quiet,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer s.Close()
	client.Run(ctx)
	// Output: Bo verliert 3 Punkte durch Ada.
}
