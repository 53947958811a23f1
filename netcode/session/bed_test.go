package session_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

const password = "thistle42"

var (
	quiet = slog.New(slog.DiscardHandler)

	race    = session.Question{Name: 0, Prompt: "Choose race", Options: []string{"troll", "human", "elf"}}
	confirm = session.Question{Name: 1, Prompt: "Password again", Hidden: true}

	ping = dusk.Notify(protocol.MSG_PING)
	quit = dusk.Notify(protocol.MSG_QUIT)
)

func chat(text string) dusk.Message    { return dusk.String(protocol.MSG_CHAT, text) }
func command(text string) dusk.Message { return dusk.String(protocol.MSG_COMMAND, text) }

// auth is the original client's login, with any further fields.
func auth(player, pass string, more ...dusk.Message) dusk.Message {
	return dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, player), dusk.String(protocol.FIELD_AUTH_PASS, pass)).With(more...)
}

func version(v int32) dusk.Message { return dusk.Int(protocol.FIELD_AUTH_VERSION, v) }

func checkPassword(_ context.Context, l *session.Login) (session.Welcome, error) {
	if l.Pass != password {
		return session.Welcome{}, session.Refuse("Wrong password.")
	}
	return session.Welcome{ID: 9}, nil
}

// bubble runs a subtest in which time is simulated.
func bubble(t *testing.T, name string, f func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

// pass lets simulated time go by, and everything happen that is due.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// A game is a running loop that tells of its joins, leaves and unhandled messages.
type game struct {
	*session.Loop
	joined   chan *session.Session
	left     chan error
	messages chan dusk.Message
}

func newGame(t *testing.T) *game {
	g := &game{session.NewLoop(), make(chan *session.Session, 1000), make(chan error, 1000), make(chan dusk.Message, 10000)}
	g.OnJoin(func(s *session.Session) { g.joined <- s })
	g.OnLeave(func(_ *session.Session, err error) { g.left <- err })
	g.HandleOther(func(_ *session.Session, m dusk.Message) { g.messages <- m })
	go g.Run(t.Context())
	return g
}

func next[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(5 * time.Minute):
		t.Fatal("nothing came")
	}
	return value
}

func requireSame(t *testing.T, want, got dusk.Message) {
	t.Helper()
	require.NoError(t, want.Err())
	require.Equal(t, want.Wire(), got.Wire(), "want %v, got %v", want, got)
}

// A journal is a log that can be read while it is written.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

// A bed is a server on a network in memory. It needs a bubble.
type bed struct {
	*game
	t       *testing.T
	server  *session.Server
	network *sim.Network
	log     *journal
}

const bedURL = "tcp://127.0.0.1:7423"

func newBed(t *testing.T, options session.ServerOptions) *bed {
	return newBedOn(t, sim.New(1, sim.Conditions{}), options)
}

func newBedOn(t *testing.T, network *sim.Network, options session.ServerOptions) *bed {
	b := &bed{game: newGame(t), t: t, network: network, log: new(journal)}
	options.Logger = slog.New(slog.NewTextHandler(b.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	b.server = session.NewServer(b.Loop, options)
	listener, err := link.Listen(bedURL, link.Options{Network: network})
	require.NoError(t, err)
	go b.server.Serve(listener)
	t.Cleanup(func() {
		require.NoError(t, b.server.Shutdown(context.Background()))
		pass(time.Minute) // for the clients to end
	})
	return b
}

func (b *bed) logged(event string) int { return strings.Count(b.log.String(), "msg="+event+" ") }

// A player is this package's client.
type player struct {
	*game
	client *session.Session
}

func (b *bed) try(options session.ClientOptions) (*player, error) {
	p := &player{game: newGame(b.t)}
	if options.Link.Network == nil {
		options.Link.Network = b.network
	}
	options.Logger = quiet
	var err error
	if p.client, err = session.Dial(b.t.Context(), bedURL, p.Loop, options); err == nil {
		b.t.Cleanup(func() { p.client.Close() })
	}
	return p, err
}

// enter logs a player in, and also returns the server's end of the session.
func (b *bed) enter(options session.ClientOptions) (*player, *session.Session) {
	b.t.Helper()
	p, err := b.try(options)
	require.NoError(b.t, err)
	return p, next(b.t, b.joined)
}

// from has a client come from an address on the network in memory.
func (b *bed) from(ip string) link.Options {
	return link.Options{Network: b.network.Host(netip.MustParseAddr(ip))}
}

// A raw is a peer that a test drives message by message.
type raw struct {
	*link.Link
	t *testing.T
}

func (b *bed) connect() raw { return b.connectFrom("127.0.0.1") }

func (b *bed) connectFrom(ip string) raw {
	l, err := link.Dial(b.t.Context(), bedURL, b.from(ip))
	require.NoError(b.t, err)
	b.t.Cleanup(func() { l.Abort(nil) })
	return raw{l, b.t}
}

// enterRaw logs in as the original client, or with a version among the fields as a newer one.
func (b *bed) enterRaw(more ...dusk.Message) (raw, *session.Session) {
	b.t.Helper()
	r := b.connect()
	r.send(auth("wren", password, more...))
	r.expectReply(protocol.AUTH_LOGIN_OK)
	return r, next(b.t, b.joined)
}

func (r raw) send(messages ...dusk.Message) {
	r.t.Helper()
	for _, m := range messages {
		require.NoError(r.t, r.Send(m))
	}
}

func (r raw) receive() dusk.Message {
	r.t.Helper()
	m, err := r.Receive(r.t.Context())
	require.NoError(r.t, err)
	return m
}

func (r raw) expect(want dusk.Message) {
	r.t.Helper()
	requireSame(r.t, want, r.receive())
}

func (r raw) expectReply(want protocol.AuthLogin) (reply protocol.MsgAuthFromServer) {
	r.t.Helper()
	m := r.receive()
	require.Equal(r.t, protocol.MSG_AUTH, m.Name())
	require.NoError(r.t, reply.UnmarshalDusk(m))
	require.Equal(r.t, want, reply.Result.Value, reply.Reason)
	return reply
}

// expectQuit reads MSG_QUIT, and then the end of the stream.
func (r raw) expectQuit() {
	r.t.Helper()
	r.expect(quit)
	_, err := r.Receive(r.t.Context())
	require.EqualError(r.t, err, "EOF")
}

func refusalIn(t *testing.T, err error) (r *session.Refusal) {
	t.Helper()
	require.ErrorAs(t, err, &r)
	return r
}
