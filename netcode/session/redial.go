package session

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link"
)

// settleTime is how long a session must last for a redirect to start a new count of hops.
const settleTime = time.Second

// Redial keeps a client logged in. It is [Dial], again each time that a session is
// lost, and each new session comes to the loop's join handlers. The waits between
// attempts double, with jitter, and start afresh after a session that lasted. It
// follows a redirect in play at once. After any other end it starts at a first address.
//
// It returns when another attempt would be unwelcome or useless: with nil after
// this end's [Session.Quit]; with ctx.Err(), having closed the session; or with the
// error if the first attempt can't connect, the server is too old, it refuses or
// quits without a [Refusal.RetryAfter], or a redirect is [ErrRedirect].
//
// Answers are for a new player, so they aren't sent again once a login has succeeded.
func Redial(ctx context.Context, address string, loop *Loop, options ClientOptions) error {
	d := newDialer(address, loop, options)
	logger := cmp.Or(options.Logger, slog.Default())
	waits := newBackoff(d.options.MinBackoff, d.options.MaxBackoff)
	for {
		s, err := d.dial(ctx)
		for err == nil {
			stay(ctx, s)
			if s.age() >= d.options.MaxBackoff {
				waits.reset()
			}
			d.settle(ctx, s)
			s, err = d.follow(ctx, s.Err())
		}

		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrClosed):
			return nil
		case isFinal(err) || !d.reached:
			return err
		}
		wait := waits.next() + retryAfter(err)
		logger.Info("reconnecting", "reason", err.Error(), "wait", wait)
		sleep(ctx, wait)
	}
}

// stay waits until s is done, and ends it if ctx ends.
func stay(ctx context.Context, s *Session) {
	stop := context.AfterFunc(ctx, func() { s.Quit("") })
	defer stop()
	<-s.Done()
}

// retryAfter returns the wait that a server asked for, or 0.
func retryAfter(err error) time.Duration {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.RetryAfter
	}
	return 0
}

// isFinal reports whether another login would be unwelcome or useless.
func isFinal(err error) bool {
	if _, refused := errors.AsType[*Refusal](err); refused {
		return retryAfter(err) <= 0
	}
	return isAny(err, ErrQuit, ErrVersion, ErrPanic, ErrAnswer, ErrRedirect)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// A dialer is what one client remembers from one login to the next.
type dialer struct {
	loop      *Loop
	options   ClientOptions
	addresses []string // the first addresses, starting with the one to try next
	instance  string   // empty unless it can resume: see claim
	route     route    // of the latest attempt
	reached   bool     // a server has been there, so it is worth trying again
}

func newDialer(address string, loop *Loop, options ClientOptions) *dialer {
	setDefault(&options.MinBackoff, 250*time.Millisecond)
	setDefault(&options.MaxBackoff, max(30*time.Second, options.MinBackoff))
	d := &dialer{loop: loop, options: options, addresses: append([]string{address}, options.Fallbacks...)}
	if options.Resume.Keep > 0 {
		d.instance = cryptorand.Text()
	}
	return d
}

// dial tries each first address in turn, until one leads to a session or says no for good.
func (d *dialer) dial(ctx context.Context) (s *Session, err error) {
	for range d.addresses {
		d.route = route{address: d.addresses[0]}
		s, err = d.logIn(ctx)
		if err != nil {
			s, err = d.follow(ctx, err)
		}
		if err == nil || isFinal(err) || ctx.Err() != nil {
			break
		}
		d.addresses = append(d.addresses[1:], d.addresses[0])
	}
	return s, err
}

// follow goes where err leads, if it is a redirect, and on from there. Otherwise it returns err.
func (d *dialer) follow(ctx context.Context, err error) (s *Session, _ error) {
	for {
		redirect, ok := errors.AsType[*Redirect](err)
		if !ok {
			return s, err
		}
		d.reached = true
		d.route, err = d.route.follow(redirect, d.options.Redirects)
		if err == nil {
			s, err = d.logIn(ctx)
		}
	}
}

// settle starts a new count of hops after a session that has lasted.
//
// A player who hurries from room to room has short sessions too, but speaks in each. Before
// the limit is near, such a one waits out the rest of settleTime, and so is never stopped.
func (d *dialer) settle(ctx context.Context, s *Session) {
	_, redirected := errors.AsType[*Redirect](s.Err())
	if redirected && d.route.hops > d.options.Redirects/2 && s.hasSpoken() {
		sleep(ctx, settleTime-s.age())
	}
	if s.age() >= settleTime {
		d.route.hops = 0
	}
}

// hasSpoken reports whether this end has sent more than a session does by itself.
func (s *Session) hasSpoken() bool {
	for name := range s.Link().Stats().Sent.ByName {
		if !isSessionName(name) {
			return true
		}
	}
	return false
}

// logIn makes one attempt, on the dialer's route.
func (d *dialer) logIn(ctx context.Context) (*Session, error) {
	options := d.options.withoutCredentials()
	if !d.route.redirected {
		if err := d.options.fetchCredentials(ctx); err != nil {
			return nil, err
		}
		options = d.options
	}
	l, err := link.Dial(ctx, d.route.address, options.Link)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, l, d.loop, options, d.route, d.instance)
	if err == nil {
		d.options.Answers = nil
		d.options.HiddenAnswers = nil
	}
	// A client that can resume also outlasts a cut in its very first login.
	outlastsCut := d.instance != "" && isAny(err, errNoReply, ErrTimeout)
	d.reached = d.reached || err == nil || retryAfter(err) > 0 || outlastsCut
	return s, err
}

// A backoff gives waits that double, each drawn from the upper half of its limit.
type backoff struct{ first, most, limit time.Duration }

func newBackoff(first, most time.Duration) *backoff {
	b := &backoff{first: min(first, most), most: most}
	b.reset()
	return b
}

func (b *backoff) reset() { b.limit = b.first }

func (b *backoff) next() time.Duration {
	wait := b.limit/2 + rand.N(b.limit/2+1)
	b.limit += min(b.limit, b.most-b.limit)
	return wait
}
