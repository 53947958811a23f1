package server_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func refusal(t *testing.T, err error) *session.Refusal {
	t.Helper()
	r, ok := errors.AsType[*session.Refusal](err)
	require.True(t, ok, "no refusal: %v", err)
	return r
}

func TestAnUnknownNameIsAskedQuestions(t *testing.T) {
	b := serve(t, setup{})
	_, err := b.dial(b.urls[0], client.Options{Player: "Ada", Pass: password})
	r := refusal(t, err)
	require.EqualValues(t, protocol.AUTH_LOGIN_INCOMPLETE, r.Result)
	require.Len(t, r.Questions, 2)
	require.Equal(t, []string{"human", "elf", "troll"}, r.Questions[0].Options)
	require.True(t, r.Questions[1].Hidden)
}

func TestLoginsThatFail(t *testing.T) {
	b := serve(t, setup{})
	ada := b.join("Ada")
	for _, c := range []struct {
		client.Options
		reason string
	}{
		{client.Options{Player: "ADA", Pass: "Swordfish"}, "Wrong password."},
		{client.Options{Player: "Ada"}, "Wrong password."},
		{client.Options{Player: "Bob"}, "needs a password"},
		{client.Options{Player: "Bob", Pass: password, Answer: client.AsNew("elf", "sardine")}, "differ"},
		{as(""), "letters"},
		{as("R2D2"), "letters"},
		{as("Ada\n"), "letters"},
		{as("Аda"), "letters"}, // a Cyrillic A
		{as(strings.Repeat("a", 21)), "letters"},
	} {
		_, err := b.dial(b.urls[0], c.Options)
		require.EqualValues(t, protocol.AUTH_LOGIN_FAILED, refusal(t, err).Result)
		require.ErrorContains(t, err, c.reason)
	}
	ada.do("who")
	require.True(t, ada.heard("Playing now: Ada."))
}

func TestTwoWhoCreateOneNameGetOnePlayer(t *testing.T) {
	b := serve(t, setup{})
	names := []string{"Ada", "ADA", "ada", "adA"}
	errs := make([]error, len(names))
	var asked, done sync.WaitGroup
	asked.Add(len(names))
	for i, name := range names {
		done.Go(func() {
			_, errs[i] = b.dial(b.urls[0], client.Options{Player: name, Pass: name,
				Answer: func(ctx context.Context, questions []session.Question) (session.Answers, error) {
					asked.Done()
					asked.Wait() // all have been told that the name is free
					return client.AsNew("elf", name)(ctx, questions)
				}})
		})
	}
	done.Wait()

	created := 0
	for i, name := range names {
		_, again := b.dial(b.urls[0], client.Options{Player: name, Pass: name})
		if errs[i] == nil {
			created++
			require.NoError(t, again)
		} else {
			require.EqualValues(t, protocol.AUTH_LOGIN_EXISTS, refusal(t, errs[i]).Result)
			require.ErrorContains(t, again, "Wrong password.")
		}
	}
	require.Equal(t, 1, created)
}

func TestASecondLoginTakesOver(t *testing.T) {
	b := serve(t, setup{})
	first := b.join("Ada")
	first.do("drop stick", "s")
	second := b.join("ada")
	require.Contains(t, refusal(t, first.end()).Reason, "somewhere else")
	require.Equal(t, first.Map, second.Map)
	require.Equal(t, first.Inventory, second.Inventory)
	second.do("who")
	require.True(t, second.heard("Playing now: Ada."))
}
