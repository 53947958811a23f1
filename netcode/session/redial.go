package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"
)

// Redial keeps a client logged in. It is [Dial], again each time that a session is
// lost, and each new session comes to the loop's join handlers. The waits between
// attempts double, with jitter, and start afresh after a session that lasted.
//
// It returns when another attempt would be unwelcome or useless: with nil after
// this end's [Session.Quit]; with ctx.Err(), having closed the session; or with the
// error if the first attempt can't connect, the server is too old, or it refuses or
// quits without a [Refusal.RetryAfter].
//
// Answers are for a new player, so they aren't sent again once a login has succeeded.
func Redial(ctx context.Context, address string, loop *Loop, options ClientOptions) error {
	setDefault(&options.MinBackoff, 250*time.Millisecond)
	setDefault(&options.MaxBackoff, max(30*time.Second, options.MinBackoff))
	logger := cmp.Or(options.Logger, slog.Default())

	backoff := min(options.MinBackoff, options.MaxBackoff)
	reached := false
	for {
		s, err := Dial(ctx, address, loop, options)
		if err == nil {
			options.Answers, options.HiddenAnswers = nil, nil
			stop := context.AfterFunc(ctx, func() { s.Quit("") })
			<-s.Done()
			stop()
			err = s.Err()
			reached = true
			if s.age() >= options.MaxBackoff {
				backoff = min(options.MinBackoff, options.MaxBackoff)
			}
		}

		wait := backoff/2 + rand.N(backoff/2+1)
		switch refusal, refused := errors.AsType[*Refusal](err); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrClosed):
			return nil
		case refused && refusal.RetryAfter > 0:
			wait += refusal.RetryAfter
			reached = true
		case refused, !reached, errors.Is(err, ErrQuit), errors.Is(err, ErrVersion), errors.Is(err, ErrPanic), errors.Is(err, ErrAnswer):
			return err
		}
		logger.Info("reconnecting", "reason", err.Error(), "wait", wait)
		sleep(ctx, wait)
		backoff += min(backoff, options.MaxBackoff-backoff)
	}
}
