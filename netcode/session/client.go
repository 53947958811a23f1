package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxEarlyBytes bounds the messages that overtake the reply to a login, as those
// on another channel can. They are kept, and handled after the join.
const maxEarlyBytes = 4 << 20

// maxRounds bounds the MSG_AUTH of one login.
const maxRounds = 100

// ClientOptions configure a client's session. In a field that has a default, zero
// or less means that.
type ClientOptions struct {
	// Player and Pass are the credentials. Pass may as well be a token.
	Player, Pass string
	// Client names the program.
	Client string
	// Fields are the application's own, for MSG_AUTH, with names from 32 up.
	Fields []dusk.Message

	// Answers and HiddenAnswers go with the first MSG_AUTH, from a client that
	// knows what a new player will be asked.
	Answers, HiddenAnswers Answers
	// Answer is called with the questions of an incomplete login, and may wait for
	// the player. Without it, such a login fails with a [*Refusal] that has them.
	// An answer that is missing, or that [Question.Accepts] refuses, fails the login
	// with [ErrAnswer].
	Answer func(context.Context, []Question) (Answers, error)

	// Schema validates what the server sends, and marks secrets and unreliable messages.
	Schema *schema.Schema
	// Version is the application's. It defaults to the schema's, or 1.
	Version int
	// MinVersion refuses older servers, with [ErrVersion]. The original DuskZ is version 0.
	MinVersion int
	// Features are what the client can do: [Compression], or the application's own words.
	Features []string

	// Link configures the links of [Dial] and [Redial].
	Link link.Options
	// LoginTimeout bounds the wait for each reply to a login: 2 minutes.
	LoginTimeout time.Duration
	// PingAfter and PingTimeout are as in [Limits], for a server that falls silent.
	PingAfter, PingTimeout time.Duration
	// MinBackoff and MaxBackoff bound the waits of [Redial]: 250 ms and 30 seconds.
	MinBackoff, MaxBackoff time.Duration

	History HistoryLimits
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Format prints the player for every verb, and no secret.
func (o ClientOptions) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "options of %q", o.Player) }

// LogValue logs what Format prints.
func (o ClientOptions) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(o)) }

// Dial connects to a URL of [link.Dial] and logs in. The session's join, messages
// and leave go to loop. The context covers only the dialling and the login.
//
// If the server says no, the error is a [*Refusal].
func Dial(ctx context.Context, address string, loop *Loop, options ClientOptions) (*Session, error) {
	l, err := link.Dial(ctx, address, options.Link)
	if err != nil {
		return nil, err
	}
	return Open(ctx, l, loop, options)
}

// Open is [Dial] over a link that the caller has made. It owns the link, and ends it
// if the login fails.
func Open(ctx context.Context, l *link.Link, loop *Loop, options ClientOptions) (*Session, error) {
	e := &endpoint{
		loop: loop, schema: options.Schema, logger: options.Logger, keep: options.History,
		limits: Limits{PingAfter: options.PingAfter, PingTimeout: options.PingTimeout}.withDefaults(),
		offer:  newOffer(options.Schema, options.Version, options.MinVersion, loop.offered(options.Features)),
	}
	e.complete(schema.FromClient)
	setDefault(&options.LoginTimeout, 2*time.Minute)
	c := clientLogin{Session: e.newSession(l, 1), options: options, open: Answers{}, hidden: Answers{}}
	maps.Copy(c.open, options.Answers)
	maps.Copy(c.hidden, options.HiddenAnswers)

	s := c.Session
	if err := c.logIn(ctx); err != nil {
		s.end(err)
		return nil, err
	}
	s.join(nil)
	go func(early []dusk.Message) {
		for _, m := range early {
			s.receive(m, s.age())
		}
		s.read()
		s.finish()
		close(s.done)
	}(c.early)
	return s, nil
}

// A clientLogin is a client's side of a session until login.
type clientLogin struct {
	*Session
	options      ClientOptions
	open, hidden Answers // all that have been given, since the server keeps none
	early        []dusk.Message
	earlyBytes   int
}

func (c *clientLogin) logIn(ctx context.Context) error {
	if slices.Contains(c.offer.features, Compression) {
		c.link.SetCompression(link.CompressionAccept)
	}
	for range maxRounds {
		request := c.request()
		// A server that is full says so and closes, which may fail the send.
		if err := c.Send(request); err != nil && !errors.Is(err, link.ErrClosed) {
			return err
		}
		reply, err := c.awaitReply(ctx)
		if err != nil {
			return err
		}
		t := c.offer.agree(reply)
		refusal := parseRefusal(reply)
		failed := refusal != nil && refusal.Result != protocol.AUTH_LOGIN_INCOMPLETE
		if failed && t.version == 0 {
			refusal.Questions = nil // the original server sends them along, though no answer would help
		}
		switch {
		case refusal != nil && len(refusal.Questions) == 0:
			return refusal
		case t.version < c.offer.minVersion:
			return fmt.Errorf("%w: the server is version %d, and this client needs %d or later", ErrVersion, t.version, c.offer.minVersion)
		case refusal == nil:
			c.accept(reply, t)
			return nil
		case c.options.Answer == nil:
			return refusal
		}
		if err := c.answer(ctx, refusal.Questions); err != nil {
			return err
		}
		if failed && c.request().Wire() == request.Wire() {
			return refusal // the same login would fail again
		}
	}
	return fmt.Errorf("%w: the server has asked questions %d times", ErrLimit, maxRounds)
}

func (c *clientLogin) request() dusk.Message {
	fields := []dusk.Message{dusk.String(protocol.FIELD_AUTH_PLAYER, c.options.Player), dusk.String(protocol.FIELD_AUTH_PASS, c.options.Pass)}
	fields = c.open.appendTo(fields, protocol.FIELD_AUTH_NEWPLAYER)
	fields = c.hidden.appendTo(fields, protocol.FIELD_AUTH_SECRETS)
	if c.options.Client != "" {
		fields = append(fields, dusk.String(protocol.FIELD_AUTH_CLIENT, c.options.Client))
	}
	fields = c.offer.announce(fields, c.offer.features, true)
	return dusk.List(protocol.MSG_AUTH, appendFree(fields, c.options.Fields)...)
}

func (c *clientLogin) awaitReply(ctx context.Context) (dusk.Message, error) {
	limited, cancel := context.WithTimeout(ctx, c.options.LoginTimeout)
	defer cancel()
	for {
		m, err := c.link.Receive(limited)
		switch {
		case err != nil && ctx.Err() == nil && limited.Err() != nil:
			return m, fmt.Errorf("%w: no reply to the login within %v", ErrTimeout, c.options.LoginTimeout)
		case err != nil:
			return m, fmt.Errorf("session: no reply to the login: %w", err)
		case m.Name() == protocol.MSG_AUTH:
			c.rememberReceived(m, c.age())
			if err := c.validate(m); err != nil {
				return m, fmt.Errorf("session: the reply to the login: %w", err)
			}
			return m, nil
		case m.Name() == protocol.MSG_QUIT:
			return m, ErrQuit
		case m.Name() == protocol.MSG_PING:
			c.Send(dusk.Notify(protocol.MSG_PING))
		default:
			c.early = append(c.early, m)
			c.earlyBytes += len(m.Wire()) + 64
			if c.earlyBytes > maxEarlyBytes {
				return m, fmt.Errorf("%w: the server sends much, and no reply to the login", ErrLimit)
			}
		}
	}
}

func (c *clientLogin) answer(ctx context.Context, questions []Question) error {
	answers, err := c.options.Answer(ctx, questions)
	if err == nil {
		answers, err = answers.pick(questions)
	}
	if err == nil {
		answers.sortInto(c.open, c.hidden, questions)
	}
	return err
}

func (c *clientLogin) accept(reply dusk.Message, t terms) {
	id, _ := reply.Get(protocol.FIELD_AUTH_RESULT).EntityID()
	c.peer.Store(&peer{terms: t, loggedIn: true, player: c.options.Player, id: id, welcome: reply})
	if c.Has(Compression) {
		c.link.SetCompression(link.CompressionOn)
	} else {
		c.link.SetCompression(link.CompressionOff)
	}
}
