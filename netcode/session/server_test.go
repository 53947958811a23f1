package session_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestDrainLetsPlayersFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		p, _ := b.enter(session.ClientOptions{})
		stranger := b.connect()
		synctest.Wait()

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		require.ErrorIs(t, b.server.Drain(ctx), context.DeadlineExceeded)
		require.Contains(t, stranger.expectReply(protocol.AUTH_LOGIN_FAILED).Reason, "shutting down")
		_, err := b.try(session.ClientOptions{})
		require.ErrorContains(t, err, "refused")
		near, far := link.Pipe(link.Options{})
		b.server.ServeLink(far)
		_, err = session.Open(t.Context(), near, session.NewLoop(), session.ClientOptions{})
		require.Contains(t, refusalIn(t, err).Reason, "shutting down")

		require.NoError(t, p.client.Send(command("still playing")))
		requireSame(t, command("still playing"), next(t, b.messages))
		time.AfterFunc(time.Minute, func() { p.client.Quit("") })
		require.NoError(t, b.server.Drain(t.Context()))
		require.ErrorIs(t, next(t, b.left), session.ErrQuit)
	})
}

func TestShutdown(t *testing.T) {
	bubble(t, "says goodbye, and needs no loop", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		p, _ := b.enter(session.ClientOptions{})
		original, _ := b.enterRaw()
		release := b.stall()
		for range 300 {
			original.send(command("n"))
		}
		synctest.Wait()
		require.NoError(t, b.server.Broadcast(chat("last words")))
		require.NoError(t, b.server.Shutdown(t.Context()))

		original.expect(chat("last words"))
		original.expectQuit()
		requireSame(t, chat("last words"), next(t, p.messages))
		err := next(t, p.left)
		require.ErrorIs(t, err, session.ErrQuit)
		require.Positive(t, refusalIn(t, err).RetryAfter)

		release()
		require.Equal(t, []error{session.ErrShutdown, session.ErrShutdown}, []error{next(t, b.left), next(t, b.left)})
		require.Empty(t, slices.Collect(b.server.Sessions()))
	})
	bubble(t, "ends the context of a check", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(ctx context.Context, _ *session.Login) (session.Welcome, error) {
			<-ctx.Done()
			return session.Welcome{}, ctx.Err()
		}})
		r := b.connect()
		r.send(auth("wren", password))
		synctest.Wait()
		start := time.Now()
		go b.server.Shutdown(t.Context())
		r.expectReply(protocol.AUTH_LOGIN_FAILED)
		r.expectQuit()
		require.NoError(t, b.server.Shutdown(t.Context()))
		require.Zero(t, time.Since(start))
	})
	bubble(t, "breaks the link of a peer that doesn't read, when its context ends", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		_, s := b.enterRaw()
		for range 50 {
			require.NoError(t, s.Send(chat(strings.Repeat("x", 60000))))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		require.ErrorIs(t, b.server.Shutdown(ctx), context.DeadlineExceeded)
		<-s.Done()
		require.Equal(t, time.Second, time.Since(start))
	})
}

func TestSessionsMayLeaveWhileTheyAreWalked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		for range 4 {
			b.enter(session.ClientOptions{})
		}
		var ids []int64
		for s := range b.server.Sessions() {
			ids = append(ids, s.ID())
			s.Quit("")
			next(t, b.left)
		}
		require.Equal(t, []int64{1, 2, 3, 4}, ids)
	})
}

// redial runs Redial against the bed, and returns the game and a channel for the result.
func (b *bed) redial(ctx context.Context, options session.ClientOptions) (*game, <-chan error) {
	g := newGame(b.t)
	result := make(chan error, 1)
	options.Link.Network = b.network
	options.Logger = quiet
	go func() { result <- session.Redial(ctx, bedURL, g.Loop, options) }()
	return g, result
}

func TestRedial(t *testing.T) {
	bubble(t, "outlives a restart, gets the whole state again, and answers only once", func(t *testing.T) {
		hadAnswers := make(chan bool, 2)
		options := session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			hadAnswers <- l.HasAnswers
			return session.Welcome{Join: func(s *session.Session) { s.Send(chat("the state")) }}, nil
		}}
		first := newBed(t, options)
		ctx, cancel := context.WithCancel(t.Context())
		g, result := first.redial(ctx, session.ClientOptions{Answers: session.Answers{0: "elf"}})
		requireSame(t, chat("the state"), next(t, g.messages))
		require.NoError(t, first.server.Shutdown(ctx))
		time.Sleep(time.Hour)

		second := newBedOn(t, first.network, options)
		start := time.Now()
		requireSame(t, chat("the state"), next(t, g.messages))
		require.LessOrEqual(t, time.Since(start), 30*time.Second)
		require.Equal(t, []bool{true, false}, []bool{<-hadAnswers, <-hadAnswers})

		cancel()
		require.ErrorIs(t, next(t, result), context.Canceled)
		require.ErrorIs(t, next(t, second.left), session.ErrQuit)
	})
	bubble(t, "doubles its waits, with jitter, and starts afresh after a session that lasted", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		b.redial(t.Context(), session.ClientOptions{MinBackoff: time.Second, MaxBackoff: 8 * time.Second})
		s := next(t, b.joined)
		reconnect := func(most time.Duration) time.Duration {
			synctest.Wait()
			start := time.Now()
			s.Link().Abort(errors.New("cable cut"))
			s = next(t, b.joined)
			require.WithinRange(t, time.Now(), start.Add(most/2), start.Add(most))
			return time.Since(start)
		}
		for _, seconds := range []time.Duration{1, 2, 4} {
			reconnect(seconds * time.Second)
		}
		require.NotEqual(t, reconnect(8*time.Second), reconnect(8*time.Second))
		time.Sleep(time.Minute)
		reconnect(time.Second)
	})
	bubble(t, "waits as long as it is told", func(t *testing.T) {
		start := time.Now()
		b := newBed(t, session.ServerOptions{Login: func(context.Context, *session.Login) (session.Welcome, error) {
			if time.Since(start) == 0 {
				return session.Welcome{}, &session.Refusal{Reason: "Maintenance.", RetryAfter: time.Minute}
			}
			return session.Welcome{}, nil
		}})
		b.redial(t.Context(), session.ClientOptions{})
		next(t, b.joined)
		require.InDelta(t, 60.2, time.Since(start).Seconds(), 0.1)
	})
	bubble(t, "stops where another attempt would be unwelcome", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: checkPassword})
		_, result := b.redial(t.Context(), session.ClientOptions{Pass: "guess"})
		require.Equal(t, "Wrong password.", refusalIn(t, next(t, result)).Reason)

		_, result = b.redial(t.Context(), session.ClientOptions{Pass: password})
		next(t, b.joined).Quit("You logged in elsewhere.")
		require.Equal(t, "You logged in elsewhere.", refusalIn(t, next(t, result)).Reason)

		g, result := b.redial(t.Context(), session.ClientOptions{Pass: password})
		next(t, g.joined).Quit("")
		require.NoError(t, next(t, result))

		require.NoError(t, b.server.Shutdown(t.Context()))
		_, result = b.redial(t.Context(), session.ClientOptions{Pass: password})
		require.ErrorContains(t, next(t, result), "refused")
	})
	bubble(t, "stops at a fault of its own in the first login, though it can resume", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Login: func(_ context.Context, l *session.Login) (session.Welcome, error) {
			_, err := l.Ask(session.Question{Prompt: "Which race?"})
			return session.Welcome{}, err
		}})
		resume := session.Resume{Keep: time.Minute}
		_, result := b.redial(t.Context(), session.ClientOptions{Resume: resume, Translations: map[string]string{"{a}": "{b}"}})
		require.ErrorContains(t, next(t, result), "has the hole {b}")

		gaveUp := errors.New("the player has closed the dialog")
		answer := func(context.Context, []session.Question) (session.Answers, error) { return nil, gaveUp }
		_, result = b.redial(t.Context(), session.ClientOptions{Resume: resume, Answer: answer})
		require.ErrorIs(t, next(t, result), gaveUp)
	})
}
