// Package servertest runs a real server, with rooms, for the tests of clients in other
// languages. Those drive it through its own protocol, [track], so all they need is its URL.
package servertest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/servertest/track"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	// A silent client is soon pinged, but even on a busy machine it isn't dropped.
	pingAfter   = 100 * time.Millisecond
	pingTimeout = 2 * time.Minute

	retryAfter = 20 * time.Millisecond

	// fieldNote is the application's own field, of a login and of its welcome.
	fieldNote = 32
)

var (
	book  phrase.Book
	greet = book.Add("{player} has {count} coins.")

	questions = []session.Question{
		{Name: 0, Prompt: "Which team?", Options: []string{"red", "blue"}},
		{Name: 1, Prompt: "Your motto", Hidden: true},
	}
)

type server struct {
	*room.Server
	url string
}

// Start serves at an address such as ws://:0 until the test ends, and returns the URL.
func Start(t testing.TB, address string) (url string) {
	t.Helper()
	listener, err := link.Listen(address, link.Options{Transports: []link.Transport{ws.Transport(ws.Options{})}})
	require.NoError(t, err)

	srv := &server{url: listener.URL()}
	lobby := session.NewLoop()
	srv.Server = room.NewServer(lobby, room.Options{
		Server: session.ServerOptions{
			Login:      srv.logIn,
			Schema:     track.Schema(),
			MinVersion: 2,
			Features:   []string{"hats"},
			Phrases:    &book,
			Limits:     session.Limits{PingAfter: pingAfter, PingTimeout: pingTimeout},
			Logger:     slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		},
		Kinds: map[string]room.Kind{"race": {Open: srv.openRace, Tick: 20 * time.Millisecond}},
	})
	srv.handle(lobby)

	go srv.Serve(listener)
	go lobby.Run(t.Context())
	t.Cleanup(func() { require.NoError(t, srv.Shutdown(context.Background())) })
	return srv.url
}

// logIn goes by the ticket or else the password. The welcome's note says how the player got in.
func (srv *server) logIn(_ context.Context, login *session.Login) (session.Welcome, error) {
	note, _ := login.Message.Get(fieldNote).Text()
	word := login.Pass
	if len(login.Ticket) > 0 {
		word = string(login.Ticket)
	}
	switch word {
	case "sesame":
	case "ticket":
		note += "by ticket"
	case "questions":
		answers, err := login.Ask(questions...)
		if err != nil {
			return session.Welcome{}, err
		}
		note += answers[0] + ", " + answers[1]
	case "later":
		return session.Welcome{}, &session.Refusal{Reason: "Not yet.", RetryAfter: retryAfter}
	case "elsewhere":
		return session.Welcome{}, &session.Redirect{Address: srv.url, Ticket: []byte("ticket")}
	case "circle":
		return session.Welcome{}, &session.Redirect{Address: srv.url, Ticket: []byte("circle")}
	default:
		return session.Welcome{}, session.Refuse("Wrong password.")
	}
	return session.Welcome{Fields: []dusk.Message{dusk.String(fieldNote, note)}}, nil
}

// handle adds the handlers that the lobby and the rooms share.
func (srv *server) handle(loop *session.Loop) {
	session.Handle(loop, srv.obey)
	session.Handle(loop, func(s *session.Session, count track.MsgCount) { session.Send(s, count) })
	track.CallBuy.Handle(loop, func(_ *session.Session, buy track.Buy, reply *session.Reply[track.Item, track.Shortfall]) {
		const gold = 10
		if buy.Price > gold {
			reply.Fail(track.Shortfall{Missing: buy.Price - gold})
		} else if buy.Price > 0 {
			reply.Return(track.Item{Name: "sword"})
		}
	})
}

func say(s *session.Session, text string) { session.Send(s, track.MsgSay{Value: text}) }

func (srv *server) obey(s *session.Session, order track.MsgOrder) {
	switch order.Verb {
	case "report":
		say(s, fmt.Sprintf("%s: %d resumes, %d invalid", s.Player(), s.Resumes(), s.Stats().Invalid))
	case "ask":
		s.Ask(session.Query{Questions: questions}, func(answers session.Answers, err error) {
			if errors.Is(err, session.ErrDeclined) {
				say(s, "declined")
				return
			}
			say(s, answers[0]+", "+answers[1])
		})
	case "batch":
		s.Send(dusk.List(track.MSG_BATCH, track.MsgCount{Value: 1}.Encode(), track.MsgSay{Value: order.Text}.Encode()))
	case "phrase":
		s.Send(greet.Message(track.MSG_SAY, phrase.Text(order.Text), phrase.Number(3)))
	case "aside":
		session.Send(s, track.MsgAside{Value: order.Text})
	case "invalid":
		s.Link().Send(dusk.Int(track.MSG_COUNT, -1))
	case "quit":
		s.Quit(order.Text)
	case "redirect":
		s.Redirect(session.Redirect{Address: order.Text, Ticket: []byte("ticket")})
	case "close":
		srv.RoomOf(s).Close(order.Text)
	case "interrupt":
		srv.RoomOf(s).Interrupt(order.Text, retryAfter)
	}
}
