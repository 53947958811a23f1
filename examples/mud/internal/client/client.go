// Package client is a player's end of the game, without a user interface: it
// connects, logs in, and keeps a [View] of what the server has said.
package client

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// Options say who is playing.
type Options struct {
	Player, Pass string
	// Answer is called with the questions for a new player, and may wait for a person.
	// Without it, Dial fails with a [*session.Refusal] that has them.
	Answer func(context.Context, []session.Question) (session.Answers, error)
	// OnMessage, if it is set, sees each message just after the view has.
	OnMessage func(dusk.Message)
	// Network replaces the system's sockets.
	Network link.Network
}

// AsNew returns an [Options.Answer] that creates a player of this race.
func AsNew(race, pass string) func(context.Context, []session.Question) (session.Answers, error) {
	return func(_ context.Context, questions []session.Question) (session.Answers, error) {
		answers := session.Answers{}
		for _, q := range questions {
			switch q.Name {
			case dialect.LOGIN_QUESTION_RACE:
				answers[q.Name] = race
			case dialect.LOGIN_QUESTION_PASSWORD:
				answers[q.Name] = pass
			}
		}
		return answers, nil
	}
}

// A Client is a player who has logged in. It is for one goroutine, and its fields
// change only inside its methods, so that goroutine reads them with no lock.
type Client struct {
	View
	// Query is what the server is waiting to be told, or nil. Its text is as the
	// server sent it: print it through [dialect.Visible].
	Query *session.Query
	// Unanswered counts the commands that the server has yet to carry out.
	Unanswered int

	session  *session.Session
	loop     *session.Loop
	err      error
	nextStep time.Time
	answers  int // counts the messages that may be an answer to a command
}

// Transports are those that [Dial] knows besides TCP.
func Transports() []link.Transport {
	return []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})}
}

// A DialError says that no connection could be made.
type DialError struct{ Err error }

func (e *DialError) Error() string { return e.Err.Error() }
func (e *DialError) Unwrap() error { return e.Err }

// Dial connects to a host:port, or to a tcp://, ws:// or quic:// URL, and logs in.
// If the server can't be reached, the error is a [*DialError], and if it says no,
// a [*session.Refusal].
func Dial(ctx context.Context, address string, options Options) (*Client, error) {
	c := &Client{loop: session.NewLoop()}
	receive := func(s *session.Session, m dusk.Message) {
		if m.Name() == dialect.MSG_RECEIPT {
			c.Unanswered--
		}
		if mayAnswer(m, s.ID()) {
			c.answers++
		}
		if err := c.Apply(m); err != nil {
			c.err = err
			s.Quit("")
		} else if options.OnMessage != nil {
			options.OnMessage(m)
		}
	}
	c.loop.HandleOther(receive)
	c.loop.HandleName(dialect.MSG_ATOMIC, receive) // or the session would hand over its messages one by one
	c.loop.OnQuery(func(_ *session.Session, q session.Query) { c.Query = &q })
	c.loop.OnLeave(func(_ *session.Session, err error) {
		if c.err == nil {
			c.err = err
		}
	})

	l, err := link.Dial(ctx, address, link.Options{Transports: Transports(), Network: options.Network})
	if err != nil {
		return nil, &DialError{err}
	}
	c.session, err = session.Open(ctx, l, c.loop, session.ClientOptions{
		Player:     options.Player,
		Pass:       options.Pass,
		Answer:     options.Answer,
		Schema:     dialect.Schema(),
		Features:   []string{dialect.FEATURE_ATOMIC, dialect.FEATURE_RECEIPTS, session.Phrases},
		Dictionary: dialect.Dictionary,
		Logger:     slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// ID returns the player's key in Entities.
func (c *Client) ID() int64 { return c.session.ID() }

// Ready has a value when Poll may have something to do. Any goroutine may wait on it.
func (c *Client) Ready() <-chan struct{} { return c.loop.Ready() }

// Poll applies the messages that have arrived. Once the session is over it returns
// why: [session.ErrQuit] if the server ended it, with a [*session.Refusal] if it
// gave a reason, or [session.ErrClosed] if this end did.
func (c *Client) Poll() error {
	c.loop.Poll()
	return c.err
}

// Wait polls until done reports true.
func (c *Client) Wait(ctx context.Context, done func() bool) error {
	for {
		err := c.Poll()
		switch {
		case done():
			return nil
		case err != nil:
			return err
		}
		select {
		case <-c.Ready():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Send sends a command, such as "say hello". It never blocks.
func (c *Client) Send(command string) error {
	if err := session.Send(c.session, protocol.MsgCommand{Value: command}); err != nil {
		return err
	}
	if c.session.Has(dialect.FEATURE_RECEIPTS) {
		c.Unanswered++
	} else if strings.EqualFold(strings.TrimSpace(command), "quit") {
		c.session.Quit("") // the original server leaves it to the client to hang up
	}
	return nil
}

// Do sends commands, and waits for their receipts, by which time the view shows what
// came of them. A walk or a fight that one starts may still be going on. [Client.Finish]
// outlasts a walk, and copes with a server that sends no receipts.
func (c *Client) Do(ctx context.Context, commands ...string) error {
	for _, command := range commands {
		if err := c.Send(command); errors.Is(err, link.ErrClosed) {
			return c.Wait(ctx, func() bool { return false }) // returns why the connection ended
		} else if err != nil {
			return err
		}
	}
	return c.Wait(ctx, func() bool { return c.Unanswered == 0 })
}

// Step is Send for a key that may be held down: "n", "s", "e" or "w". It leaves out
// the steps that come faster than [dialect.STEP_EVERY].
func (c *Client) Step(heading string) error {
	now := time.Now()
	if now.Before(c.nextStep) {
		return nil
	}
	c.nextStep = now.Add(dialect.STEP_EVERY)
	return c.Send(heading)
}

// Answer answers Query, or with nil declines it. After [session.ErrAnswer] it is still open.
func (c *Client) Answer(answers session.Answers) (err error) {
	switch {
	case c.Query == nil:
		return errors.New("nobody has asked anything")
	case answers == nil:
		err = c.session.Decline(*c.Query)
	default:
		err = c.session.Answer(*c.Query, answers)
	}
	if !errors.Is(err, session.ErrAnswer) {
		c.Query = nil
	}
	return err
}

// Close leaves the game at once. The command "quit" does so after the commands before it.
func (c *Client) Close() error { return c.session.Close() }
