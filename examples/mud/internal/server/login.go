package server

import (
	"context"
	"errors"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/rules"
	"github.com/duskmsg/duskmsg/examples/mud/internal/store"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

var errTaken = &session.Refusal{Result: protocol.AUTH_LOGIN_EXISTS, Reason: "That name is taken."}

// login checks one MSG_AUTH. It runs off the loop, so it may hash and wait for the disk.
func (srv *Server) login(_ context.Context, login *session.Login) (session.Welcome, error) {
	if !dialect.ValidName.MatchString(login.Player) {
		return session.Welcome{}, session.Refuse("A name is 1 to 20 letters, from a to z.")
	}
	account, err := srv.options.Store.Load(login.Player)
	switch {
	case errors.Is(err, store.ErrUnknown):
		account, err = srv.enrol(login)
	case err != nil:
	case login.HasAnswers:
		err = errTaken // by someone else, while this client was answering
	case !account.Password.Matches(login.Pass):
		err = session.Refuse("Wrong password.")
	}
	if err != nil {
		return session.Welcome{}, err
	}
	return session.Welcome{
		ID:     srv.game.NewID(),
		Player: account.Character.Name,
		Join:   func(s *session.Session) { srv.join(s, account) },
	}, nil
}

// enrol creates a player. It is called twice: the first time Ask has no answers,
// and its error takes the questions to the client.
func (srv *Server) enrol(login *session.Login) (store.Account, error) {
	if login.Pass == "" {
		return store.Account{}, session.Refuse("A new player needs a password.")
	}
	answers, err := login.Ask(srv.questions(login)...)
	if err != nil {
		return store.Account{}, err
	}
	if again, asked := answers[dialect.LOGIN_QUESTION_PASSWORD]; asked && again != login.Pass {
		return store.Account{}, session.Refuse("The two passwords differ.")
	}
	if err := login.NewAccount(); err != nil {
		return store.Account{}, err
	}

	account := store.Account{
		Password:  store.NewPassword(login.Pass, srv.options.HashCost),
		Character: rules.NewCharacter(srv.options.World, login.Player, answers[dialect.LOGIN_QUESTION_RACE]),
	}
	if err = srv.options.Store.Create(account); errors.Is(err, store.ErrExists) {
		err = errTaken
	}
	return account, err
}

func (srv *Server) questions(login *session.Login) []session.Question {
	race := session.Question{Name: dialect.LOGIN_QUESTION_RACE, Prompt: "Choose your race"}
	for _, r := range srv.options.World.Races {
		race.Options = append(race.Options, r.Name)
	}
	if login.Version == 0 { // the original client can only choose among options
		return []session.Question{race}
	}
	return []session.Question{race, {Name: dialect.LOGIN_QUESTION_PASSWORD, Prompt: "Your password again", Hidden: true}}
}
