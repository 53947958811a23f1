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
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxEarlyBytes bounds the messages that overtake the reply to a login, as those
// on another channel can. They are kept, and handled after the join.
const maxEarlyBytes = 4 << 20

// maxRounds bounds the MSG_AUTH of one login.
const maxRounds = 100

// errNoReply is for a connection that ends during a login.
var errNoReply = errors.New("session: no reply to the login")

// ClientOptions configure a client's session. In a field that has a default, zero
// or less means that.
type ClientOptions struct {
	// Player and Pass are the credentials. Pass may as well be a token.
	Player, Pass string
	// Credentials, if it is set, gives the Player and Pass for each attempt at a first
	// address: a token that expires, say. Its error fails the attempt, and a [*Refusal]
	// counts as the server's would.
	Credentials func(context.Context) (player, pass string, err error)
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

	// Schema validates what the server sends, and has the secrets, calls, batches and deliveries.
	Schema *schema.Schema
	// Version is the application's. It defaults to the schema's, or 1.
	Version int
	// MinVersion refuses older servers, with [ErrVersion]. The original DuskZ is version 0.
	MinVersion int
	// Features are what the client can do: [Compression], [Phrases], or the application's own words.
	Features []string
	// Translations are shown in place of a server's [Phrases]. Each key is one of its
	// templates, whose holes the translation may move or leave out. A malformed one
	// fails the login.
	Translations map[string]string
	// Dictionary compresses short messages too, if the server has the same one. It adds
	// [Compression] to the Features.
	Dictionary *dictionary.Dictionary

	// Resume has a session of [Dial] or [Redial] get back to its seat by itself.
	Resume Resume
	// Redirects is how many of a server's [Redirect] are followed in a row. With 0 none
	// is. The next server gets the Player and the ticket, and no Pass, Fields or answers.
	Redirects int
	// Fallbacks are more first addresses, tried in turn when one leads to no session.
	Fallbacks []string

	// Link configures the links of [Dial] and [Redial].
	Link link.Options
	// LoginTimeout bounds the wait for each reply to a login: 2 minutes.
	LoginTimeout time.Duration
	// PingAfter and PingTimeout are as in [Limits], for a server that falls silent.
	PingAfter, PingTimeout time.Duration
	// MinBackoff and MaxBackoff bound the waits of [Redial]: 250 ms and 30 seconds.
	// Those between attempts to resume also stay within 2 seconds.
	MinBackoff, MaxBackoff time.Duration

	History HistoryLimits
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Format prints the player for every verb, and no secret.
func (o ClientOptions) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "options of %q", o.Player) }

// LogValue logs what Format prints.
func (o ClientOptions) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(o)) }

// withoutCredentials returns the options for a server that the caller didn't name.
func (o ClientOptions) withoutCredentials() ClientOptions {
	o.Pass = ""
	o.Fields = nil
	o.Answers = nil
	o.HiddenAnswers = nil
	o.Answer = nil
	return o
}

func (o *ClientOptions) fetchCredentials(ctx context.Context) error {
	if o.Credentials == nil {
		return nil
	}
	player, pass, err := o.Credentials(ctx)
	if err != nil {
		return fmt.Errorf("session: no credentials: %w", err)
	}
	o.Player = player
	o.Pass = pass
	return nil
}

// Dial connects to a URL of [link.Dial] and logs in. The session's join, messages
// and leave go to loop. The context covers only the dialling and the login.
//
// If the server says no, the error is a [*Refusal]. Dial follows redirects at login,
// and one in play ends its session: following that takes [Redial].
func Dial(ctx context.Context, address string, loop *Loop, options ClientOptions) (*Session, error) {
	return newDialer(address, loop, options).dial(ctx)
}

// Open is [Dial] over a link that the caller has made. It owns the link, and ends it
// if the login fails. With no way to make another, it neither resumes nor follows redirects.
func Open(ctx context.Context, l *link.Link, loop *Loop, options ClientOptions) (*Session, error) {
	if err := options.fetchCredentials(ctx); err != nil {
		l.End(err)
		return nil, err
	}
	options.Resume = Resume{}
	options.Redirects = 0
	return open(ctx, l, loop, options, route{}, "")
}

func open(ctx context.Context, l *link.Link, loop *Loop, options ClientOptions, by route, instance string) (*Session, error) {
	own := ownFeatures{echo: true, resume: options.Resume.Keep > 0, redirect: options.Redirects > 0}
	e := &endpoint{
		loop: loop, schema: options.Schema, logger: options.Logger, keep: options.History,
		limits: Limits{PingAfter: options.PingAfter, PingTimeout: options.PingTimeout}.withDefaults(),
		offer:  newOffer(options.Schema, options.Version, options.MinVersion, loop.offered(options.Features), own),
		resume: options.Resume,
	}
	e.offer.addDictionary(options.Dictionary)
	e.complete(schema.FromClient)
	setDefault(&options.LoginTimeout, 2*time.Minute)
	c := clientLogin{Session: e.newSession(l, 1), options: options, route: by, instance: instance, open: Answers{}, hidden: Answers{}}
	maps.Copy(c.open, options.Answers)
	maps.Copy(c.hidden, options.HiddenAnswers)

	s := c.Session
	if err := c.logIn(ctx); err != nil {
		s.end(err)
		return nil, err
	}
	s.join(nil)
	go func(early []dusk.Message) {
		s.run(early)
		s.finish()
		close(s.done)
	}(c.early)
	return s, nil
}

// A clientLogin is a client's side of a session until login.
type clientLogin struct {
	*Session
	options      ClientOptions
	route        route
	instance     string
	translations map[string]phrasebook.Template
	open, hidden Answers // all that have been given, since the server keeps none
	early        []dusk.Message
	earlyBytes   int
}

func (c *clientLogin) logIn(ctx context.Context) (err error) {
	c.translations, err = parseTranslations(c.options.Translations)
	if err != nil {
		return err
	}
	for range maxRounds {
		request := c.request()
		reply, err := c.exchange(ctx, request)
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
		case refusal != nil && refusal.redirect != nil && t.redirect:
			return refusal.redirect
		case refusal != nil && len(refusal.Questions) == 0:
			return refusal
		case t.version < c.offer.minVersion:
			return fmt.Errorf("%w: the server is version %d, and this client needs %d or later", ErrVersion, t.version, c.offer.minVersion)
		case refusal == nil:
			return c.accept(reply, t)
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
	if c.instance != "" {
		fields = append(fields, dusk.String(netwire.FieldAuthInstance, c.instance))
	}
	if len(c.route.ticket) > 0 {
		fields = append(fields, dusk.Bytes(netwire.FieldAuthTicket, c.route.ticket))
	}
	fields = nameDictionary(fields, c.offer.dictionary)
	fields = c.offer.announce(fields, c.offer.features, c.offer.ownFeatures)
	return dusk.List(protocol.MSG_AUTH, appendFree(fields, c.options.Fields)...)
}

// exchange sends a MSG_AUTH, and returns the reply.
func (c *clientLogin) exchange(ctx context.Context, request dusk.Message) (dusk.Message, error) {
	if slices.Contains(c.offer.features, Compression) {
		c.Link().SetDictionary(c.offer.dictionary)
		c.Link().SetCompression(link.CompressionAccept)
	}
	// A server that is full says so and closes, which may fail the send.
	if err := c.sendLogin(request); err != nil && !errors.Is(err, link.ErrClosed) {
		return dusk.Message{}, err
	}
	return c.awaitReply(ctx)
}

// sendLogin takes the server for the original DuskZ, unless a redirect has led to it.
func (c *clientLogin) sendLogin(request dusk.Message) error {
	if c.route.redirected {
		return c.transmit(request, c.delivery[protocol.MSG_AUTH])
	}
	return c.Send(request)
}

func (c *clientLogin) awaitReply(ctx context.Context) (dusk.Message, error) {
	limited, cancel := context.WithTimeout(ctx, c.options.LoginTimeout)
	defer cancel()
	for {
		m, err := c.Link().Receive(limited)
		_, isMalformed := errors.AsType[*dusk.Error](err)
		switch {
		case err != nil && ctx.Err() == nil && limited.Err() != nil:
			return m, fmt.Errorf("%w: no reply to the login within %v", ErrTimeout, c.options.LoginTimeout)
		case isMalformed:
			return m, fmt.Errorf("%w: %w; does the server expect another scheme in the URL, such as ws://?", errNoReply, err)
		case err != nil:
			return m, fmt.Errorf("%w: %w", errNoReply, err)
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

func (c *clientLogin) accept(reply dusk.Message, t terms) error {
	if slices.Contains(t.features, Phrases) {
		if err := c.learnPhrases(reply); err != nil {
			return err
		}
	}
	id, _ := reply.Get(protocol.FIELD_AUTH_RESULT).EntityID()
	p := &peer{terms: t, loggedIn: true, player: c.options.Player, id: id, welcome: reply}
	if t.resume {
		p.seat = c.parseGrant(reply)
		p.welcome = reply.Without(netwire.FieldAuthSeat)
	}
	c.peer.Store(p)
	c.setCompression()
	return nil
}
