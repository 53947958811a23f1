package main

import (
	"context"
	"crypto/subtle"
	"errors"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
)

var team = session.Question{Prompt: "Which team?", Options: []string{"red", "blue"}}

// serve runs the game until ctx ends. It calls pick for each number to find.
func serve(ctx context.Context, listener *link.Listener, pass string, pick func() int16) error {
	check := func(_ context.Context, login *session.Login) (session.Welcome, error) {
		if subtle.ConstantTimeCompare([]byte(login.Pass), []byte(pass)) != 1 {
			return session.Welcome{}, session.Refuse("Wrong password.")
		}
		answers, err := login.Ask(team)
		if err != nil {
			return session.Welcome{}, err // asks the client, which logs in anew
		}
		return session.Welcome{Player: login.Player + " of " + answers[team.Name]}, nil
	}
	loop := session.NewLoop()
	server := session.NewServer(loop, session.ServerOptions{Schema: Schema(), Login: check})

	number := pick()
	session.Handle(loop, func(s *session.Session, guess MsgGuess) {
		verdict := MsgVerdict{Player: s.Player(), Number: guess.Value}
		switch {
		case guess.Value < number:
			verdict.Hint = HINT_HIGHER
		case guess.Value > number:
			verdict.Hint = HINT_LOWER
		default:
			verdict.Hint = HINT_RIGHT
			number = pick()
		}
		server.Broadcast(verdict.Encode())
	})

	ctx, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := server.Serve(listener)
		stop()
		served <- err
	}()
	loop.Run(ctx)
	return errors.Join(server.Shutdown(context.Background()), <-served)
}
