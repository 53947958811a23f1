package session_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const ticket = "admit-one"

// sendOnTo returns the options of a server that redirects every login.
func sendOnTo(address func() string) session.ServerOptions {
	return session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) {
		return session.Welcome{}, &session.Redirect{Address: address(), Ticket: []byte(ticket)}
	}}
}

// noteLogins returns the options of a server that lets everyone in, and tells of their logins.
func noteLogins(logins chan<- *session.Login) session.ServerOptions {
	return session.ServerOptions{Resume: keep, Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
		logins <- l
		return session.Welcome{}, nil
	}}
}

func TestARedirectAtLogin(t *testing.T) {
	for _, c := range []struct {
		from, to  string
		redirects int
		refused   string
	}{
		{"tcp", "tcp", 1, ""},
		{"tcp", "tls", 1, ""},
		{"tls", "tls", 1, ""},
		{"tls", "tcp", 1, "not encrypted"},
		{"TLS", "", 1, "not encrypted"},
		{"tcp", "tcp", 0, "Please update"},
	} {
		bubble(t, fmt.Sprint(c), func(t *testing.T) {
			links := link.Options{Network: sim.New(1, sim.Conditions{})}
			logins := make(chan *session.Login, 1)
			second := newNode(t, strings.TrimPrefix(c.to+"://127.0.0.1:7002", "://"), links, noteLogins(logins))
			first := newNode(t, c.from+"://127.0.0.1:7001", links, sendOnTo(func() string { return strings.TrimPrefix(second.url, "tcp://") }))
			client, err := session.Dial(t.Context(), c.from+first.url[3:], session.NewLoop(), session.ClientOptions{
				Player: "ada", Pass: password, Fields: []dusk.Message{dusk.String(40, password)}, HiddenAnswers: session.Answers{1: password},
				Redirects: c.redirects, Link: links, Logger: quiet,
			})
			if c.refused != "" {
				require.ErrorContains(t, err, c.refused)
				require.Empty(t, logins)
				return
			}
			require.NoError(t, err)
			defer client.Close()
			login := next(t, logins)
			require.Equal(t, "ada", login.Player)
			require.Equal(t, ticket, string(login.Ticket))
			require.NotContains(t, login.Message.Wire(), password)
			require.EqualValues(t, 1, first.server.Totals().Redirects)
		})
	}
}

func TestRedirectsInACircleEnd(t *testing.T) {
	options := session.ClientOptions{Redirects: 3}
	bubble(t, "at login", func(t *testing.T) {
		b := newBed(t, sendOnTo(func() string { return bedURL }))
		require.ErrorIs(t, next(t, b.keepDialing(options).ended), session.ErrRedirect)
		require.EqualValues(t, 4, b.server.Totals().Redirects)
		require.NotContains(t, b.log.String(), ticket)
	})
	bubble(t, "in play", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		b.OnJoin(func(s *session.Session) { s.Redirect(session.Redirect{Address: bedURL}) })
		require.ErrorIs(t, next(t, b.keepDialing(options).ended), session.ErrRedirect)
		require.Len(t, b.joined, 4)
	})
}

func TestARedirectInPlay(t *testing.T) {
	for _, away := range []bool{false, true} {
		bubble(t, fmt.Sprint("away: ", away), func(t *testing.T) {
			b, p, client, s := seated(t, session.ServerOptions{}, keep)
			logins := make(chan *session.Login, 2)
			second := newNode(t, "tcp://127.0.0.1:7002", link.Options{Network: b.network}, noteLogins(logins))
			if away {
				b.unplug(client, s)
			}
			require.Error(t, s.Redirect(session.Redirect{}))
			require.NoError(t, s.Redirect(session.Redirect{Address: second.url, Ticket: []byte(ticket)}))
			b.plugIn()
			for _, left := range []chan error{b.left, p.left} {
				var redirect *session.Redirect
				require.ErrorAs(t, next(t, left), &redirect)
				require.Equal(t, second.url, redirect.Address)
			}
			login := next(t, logins)
			require.Equal(t, ticket, string(login.Ticket))
			require.Empty(t, login.Pass)

			// The session has lasted, so its one hop is available again.
			require.NoError(t, next(t, second.joined).Redirect(session.Redirect{Address: bedURL}))
			next(t, b.joined)
		})
	}

	bubble(t, "to a client that follows none", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		_, s := b.enter(session.ClientOptions{})
		require.ErrorIs(t, s.Redirect(session.Redirect{Address: bedURL}), session.ErrRedirect)
		require.NoError(t, s.Err())
	})
}

func TestAPlayerWhoHurriesFromServerToServerIsOnlySlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		b.HandleName(command("").Name(), func(s *session.Session, _ dusk.Message) {
			require.NoError(t, s.Redirect(session.Redirect{Address: bedURL}))
		})
		p := b.keepDialing(session.ClientOptions{Redirects: 4})
		start := time.Now()
		for range 20 {
			require.NoError(t, next(t, p.joined).Send(command("next room")))
		}
		require.NoError(t, next(t, p.joined).Err())
		require.Equal(t, 6*time.Second, time.Since(start))
	})
}

func TestAClientGoesBackToAFirstAddressWithFreshCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		links := link.Options{Network: sim.New(1, sim.Conditions{})}
		logins := make(chan *session.Login, 2)
		match := newNode(t, "tcp://127.0.0.1:7003", links, noteLogins(logins))
		first := newNode(t, "tcp://127.0.0.1:7001", links, sendOnTo(func() string { return match.url }))
		fallback := newNode(t, "tcp://127.0.0.1:7002", links, noteLogins(logins))
		fetched := 0
		p := redial(t, first.url, session.ClientOptions{
			Resume: keep, Redirects: 1, Fallbacks: []string{fallback.url}, Link: links,
			Credentials: func(context.Context) (player, pass string, err error) {
				fetched++
				return "ada", fmt.Sprint("token ", fetched), nil
			},
		})
		require.Equal(t, "ada", next(t, logins).Player)
		next(t, match.joined)
		next(t, p.joined)

		first.crash()
		match.crash()
		pass(time.Second)
		require.Len(t, fallback.joined, 1)
		login := next(t, logins)
		require.Equal(t, "token 3", login.Pass)
		require.Empty(t, login.Ticket)
	})
}

func TestATicketIsNeverPrinted(t *testing.T) {
	r := session.Redirect{Address: "tls://example.com", Ticket: []byte{77, 77, 77}}
	var text strings.Builder
	fmt.Fprintf(&text, "%v %+v %#v %s", r, &r, r, &r)
	slog.New(slog.NewJSONHandler(&text, nil)).Info("going", "value", r, "pointer", &r)
	require.Equal(t, 6, strings.Count(text.String(), "example.com"))
	require.NotContains(t, text.String(), "Ticket")
	require.NotContains(t, text.String(), "MMM")
}
