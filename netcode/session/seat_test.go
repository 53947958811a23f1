package session_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

var keep = session.Resume{Keep: 30 * time.Second}

// A node is a server at an address of its own. It needs a bubble.
type node struct {
	*game
	server   *session.Server
	listener *link.Listener
	url      string
}

func newNode(t *testing.T, address string, links link.Options, options session.ServerOptions) *node {
	listener, err := link.Listen(address, links)
	require.NoError(t, err)
	n := &node{game: newGame(t), listener: listener, url: listener.URL()}
	options.Logger = quiet
	n.server = session.NewServer(n.Loop, options)
	go n.server.Serve(listener)
	t.Cleanup(func() {
		require.NoError(t, n.server.Shutdown(context.Background()))
		pass(time.Minute) // for the clients to end
	})
	return n
}

// crash is what its clients see when a node's process dies.
func (n *node) crash() {
	n.listener.Close()
	for s := range n.server.Sessions() {
		s.Link().Abort(errCut)
	}
}

// A regular is a client under Redial.
type regular struct {
	*game
	ended chan error
}

func redial(t *testing.T, address string, options session.ClientOptions) *regular {
	r := &regular{game: newGame(t), ended: make(chan error, 1)}
	options.Logger = quiet
	go func() { r.ended <- session.Redial(t.Context(), address, r.Loop, options) }()
	return r
}

func (b *bed) keepDialing(options session.ClientOptions) *regular {
	if options.Link.Network == nil {
		options.Link.Network = b.network
	}
	return redial(b.t, bedURL, options)
}

// unplug cuts the network, and has both ends know.
func (b *bed) unplug(client, s *session.Session) {
	b.network.Set(sim.Conditions{Loss: 1})
	client.Link().Abort(errCut)
	s.Link().Abort(errCut)
	synctest.Wait()
}

func (b *bed) plugIn() {
	b.network.Set(sim.Conditions{})
	pass(15 * time.Second)
}

// seated is a bed with one player who can resume.
func seated(t *testing.T, options session.ServerOptions, resume session.Resume) (b *bed, p *regular, client, s *session.Session) {
	options.Resume = resume
	b = newBed(t, options)
	p = b.keepDialing(session.ClientOptions{Player: "ada", Pass: password, Resume: resume, Redirects: 1})
	return b, p, next(t, p.joined), next(t, b.joined)
}

func TestAResumeIsTheSameSessionAtBothEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, p, client, s := seated(t, session.ServerOptions{Login: checkPassword}, keep)
		events := make(chan string, 10)
		b.OnAway(func(_ *session.Session, err error) { events <- "away" })
		b.OnBack(func(*session.Session) { events <- "back" })
		p.OnQuery(func(s *session.Session, q session.Query) { s.Answer(q, session.Answers{race.Name: "elf"}) })

		b.unplug(client, s)
		require.True(t, s.Away() && client.Away())
		require.Equal(t, 1, b.server.Totals().Away)
		require.NoError(t, s.SendWith(chat("stale"), link.Delivery{Mode: link.Unreliable}))
		require.NoError(t, session.Send(s, protocol.MsgChat{Value: "one"}))
		require.NoError(t, session.Send(s, protocol.MsgChat{Value: "two"}), "reuses the buffer of the first")
		require.NoError(t, b.server.Broadcast(chat("all")))
		require.ErrorIs(t, s.Send(dusk.Bytes(30, make([]byte, 2<<20))), dusk.ErrTooLarge)
		require.NoError(t, s.Ask(session.Query{Questions: []session.Question{race}}, func(a session.Answers, _ error) { events <- a[race.Name] }))
		b.plugIn()

		for _, want := range []string{"one", "two", "all"} {
			requireSame(t, chat(want), next(t, p.messages))
		}
		require.Empty(t, p.messages)
		for _, want := range []string{"away", "back", "elf"} {
			require.Equal(t, want, next(t, events))
		}
		require.False(t, s.Away() || client.Away())
		require.Equal(t, 1, client.Resumes())
		require.Zero(t, len(b.joined)+len(b.left)+len(p.joined)+len(p.left))
		require.Equal(t, 1, b.server.Totals().Connections)

		require.NoError(t, client.Close())
		require.ErrorIs(t, next(t, b.left), session.ErrQuit)
	})
}

func TestBothEndsAreToldOfAFreshStart(t *testing.T) {
	flood := func(s *session.Session) {
		for range 30 {
			s.Send(chat("missed"))
		}
	}
	for name, whileAway := range map[string]func(client, s *session.Session){
		"too long away":       func(_, _ *session.Session) { pass(31 * time.Second) },
		"the server's buffer": func(_, s *session.Session) { flood(s) },
		"the client's buffer": func(client, _ *session.Session) { flood(client) },
	} {
		for _, known := range []bool{true, false} {
			bubble(t, fmt.Sprintf("%s, the cut known: %v", name, known), func(t *testing.T) {
				small := session.Resume{Keep: 30 * time.Second, Buffer: 4 << 10}
				b, p, client, s := seated(t, session.ServerOptions{SecondLogin: session.RefuseSecond}, small)
				if !known {
					b.network.Set(sim.Conditions{Loss: 1})
					whileAway(client, s)
				}
				b.unplug(client, s)
				if known || name == "too long away" {
					whileAway(client, s)
				}
				b.plugIn()
				require.ErrorIs(t, next(t, p.left), session.ErrSeatLost)
				require.ErrorIs(t, next(t, b.left), session.ErrSeatLost)
				require.NotSame(t, client, next(t, p.joined))
				require.NotSame(t, s, next(t, b.joined))
				require.ErrorIs(t, s.Send(chat("late")), link.ErrClosed)
			})
		}
	}

	for name, restarted := range map[string]session.Resume{"a restart": keep, "a restart without resume": {}} {
		bubble(t, name, func(t *testing.T) {
			links := link.Options{Network: sim.New(1, sim.Conditions{})}
			first := newNode(t, bedURL, links, session.ServerOptions{Resume: keep})
			p := redial(t, bedURL, session.ClientOptions{Resume: keep, Link: links})
			next(t, p.joined)
			next(t, first.joined)
			first.crash()
			pass(3 * time.Second)
			second := newNode(t, bedURL, links, session.ServerOptions{Resume: restarted})
			pass(3 * time.Second)
			require.Len(t, p.joined, 1)
			require.ErrorIs(t, next(t, p.left), session.ErrSeatLost)
			require.Len(t, second.joined, 1)
		})
	}
}

func TestABurstBeyondTheBufferHarmsNothingOnceItHasArrived(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tight := session.Limits{Messages: session.Rate{PerSecond: 1, Burst: 5}}
		b, p, client, s := seated(t, session.ServerOptions{Limits: tight}, session.Resume{Keep: time.Minute, Buffer: 4 << 10})
		for n := range 500 {
			sendRound(t, s, n)
		}
		pass(2 * time.Second)
		require.Zero(t, s.Stats().Delayed, "receipts don't count against the rate")
		b.unplug(client, s)
		sendRound(t, s, 500)
		b.plugIn()
		requireRounds(t, p.game, 501)
		require.NoError(t, s.Err())
	})
}

func TestTheBurstAfterAResumeCostsNoTrust(t *testing.T) {
	for name, c := range map[string]struct {
		pause   time.Duration
		delayed bool
	}{"within the rate": {50 * time.Millisecond, false}, "all at once": {0, true}} {
		bubble(t, name, func(t *testing.T) {
			b, _, client, s := seated(t, session.ServerOptions{}, session.Resume{Keep: time.Minute})
			b.unplug(client, s)
			for n := range 700 {
				sendRound(t, client, n)
				time.Sleep(c.pause)
			}
			b.plugIn()
			requireRounds(t, b.game, 700)
			requireFullTrust(t, s)
			require.Equal(t, c.delayed, s.Stats().Delayed > 0)
		})
	}
}

func TestAClientThatWasAwayLearnsWhyItsSessionEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, p, client, s := seated(t, session.ServerOptions{}, keep)
		b.unplug(client, s)
		s.Quit("Kicked.")
		b.plugIn()
		require.Equal(t, "Kicked.", refusalIn(t, next(t, p.ended)).Reason)
		require.Empty(t, b.joined)
	})
}

func TestSecondLogin(t *testing.T) {
	ada := session.ClientOptions{Player: "ada", Resume: keep}
	bubble(t, "is allowed by default", func(t *testing.T) {
		b, _, _, first := seated(t, session.ServerOptions{}, keep)
		b.enter(ada)
		require.NoError(t, first.Err())
	})
	bubble(t, "replaces the first", func(t *testing.T) {
		b, p, _, _ := seated(t, session.ServerOptions{SecondLogin: session.ReplaceFirst}, keep)
		b.enter(session.ClientOptions{Player: "wren"})
		require.Empty(t, b.left)
		b.enter(ada)
		require.Len(t, b.left, 1, "the leave comes before the join")
		require.ErrorIs(t, next(t, b.left), session.ErrReplaced)
		require.Contains(t, refusalIn(t, next(t, p.ended)).Reason, "elsewhere")
	})
	bubble(t, "is refused", func(t *testing.T) {
		b, _, client, first := seated(t, session.ServerOptions{SecondLogin: session.RefuseSecond}, keep)
		_, err := b.try(ada)
		require.Positive(t, refusalIn(t, err).RetryAfter)
		require.NoError(t, first.Err())
		client.Close()
		next(t, b.left)
		b.enter(ada)
	})
}

func TestNoNewPlayerButThoseWhoReturn(t *testing.T) {
	comeBack := func(t *testing.T, b *bed, client, s *session.Session, reason string) {
		b.unplug(client, s)
		b.plugIn()
		require.Equal(t, 1, s.Resumes())
		_, err := b.try(session.ClientOptions{Resume: keep})
		require.Equal(t, reason, refusalIn(t, err).Reason)
		require.Positive(t, refusalIn(t, err).RetryAfter)
	}
	bubble(t, "in a drain", func(t *testing.T) {
		b, _, client, s := seated(t, session.ServerOptions{}, keep)
		drained := make(chan error, 1)
		go func() { drained <- b.server.Drain(t.Context()) }()
		comeBack(t, b, client, s, "The server is shutting down.")
		require.Empty(t, drained)
		client.Close()
		require.NoError(t, next(t, drained))
		_, err := link.Dial(t.Context(), bedURL, link.Options{Network: b.network})
		require.Error(t, err)
	})
	bubble(t, "on a full server", func(t *testing.T) {
		b, _, client, s := seated(t, session.ServerOptions{Limits: session.Limits{Connections: 1}}, keep)
		comeBack(t, b, client, s, "The server is full.")
	})
}

// resumeRequest is a client's MSG_AUTH for a seat whose first connection brought it nothing but the welcome.
func resumeRequest(token string, attempt int32) dusk.Message {
	return auth("", "", version(1), dusk.List(netwire.FieldAuthSeat,
		dusk.String(netwire.FieldSeatToken, token),
		dusk.List(netwire.FieldSeatReceived, dusk.Long(0, 1)),
		dusk.Int(netwire.FieldSeatConnection, 0),
		dusk.Int(netwire.FieldSeatAttempt, attempt),
	))
}

func TestTheToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Resume: keep, Schema: protocol.Schema()})
		first := b.connect()
		first.send(auth("wren", password, version(1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, "resume")))
		welcome := first.receive()
		s := next(t, b.joined)
		token, err := welcome.Get(netwire.FieldAuthSeat).Get(netwire.FieldSeatToken).Text()
		require.NoError(t, err)
		require.Len(t, token, 26, "130 bits, in base 32")

		try := func(request dusk.Message, want protocol.AuthLogin) {
			r := b.connect()
			r.send(request)
			r.expectReply(want)
		}
		try(resumeRequest("a guess", 1), protocol.AUTH_LOGIN_FAILED)
		onlyTheToken := dusk.List(netwire.FieldAuthSeat, dusk.String(netwire.FieldSeatToken, token))
		try(resumeRequest(token, 1).With(onlyTheToken), protocol.AUTH_LOGIN_FAILED)
		require.False(t, s.Away())
		try(resumeRequest(token, 2), protocol.AUTH_LOGIN_OK)
		try(resumeRequest(token, 1), protocol.AUTH_LOGIN_FAILED) // an attempt that was overtaken
		require.False(t, s.Away())
		require.Equal(t, 1, s.Resumes())

		text := fmt.Sprint(b.log, s.History(), dump.LogValue(welcome, protocol.Schema()).Resolve(),
			dump.LogValue(resumeRequest(token, 1), protocol.Schema()).Resolve())
		require.Contains(t, text, "FIELD_SEAT_TOKEN")
		require.NotContains(t, text, token[:8])
		require.NotContains(t, s.Welcome().Wire(), token)
		p, _ := b.enter(session.ClientOptions{Resume: keep})
		require.False(t, p.client.Welcome().Has(netwire.FieldAuthSeat))
	})
}

func TestWithoutResumeAtBothEndsALostConnectionIsTheEnd(t *testing.T) {
	for name, ends := range map[string][2]session.Resume{"only the server": {keep, {}}, "only the client": {{}, keep}} {
		bubble(t, name, func(t *testing.T) {
			b := newBed(t, session.ServerOptions{Resume: ends[0]})
			p, s := b.enter(session.ClientOptions{Resume: ends[1]})
			sendRound(t, s, 0)
			sendRound(t, p.client, 0)
			pass(5 * time.Second)
			traffic := s.Link().Stats()
			require.NotContains(t, traffic.Sent.ByName, netwire.MsgControl)
			require.NotContains(t, traffic.Received.ByName, netwire.MsgControl)
			b.unplug(p.client, s)
			require.Len(t, b.left, 1)
			require.ErrorIs(t, next(t, p.left), errCut)
			b.plugIn()
		})
	}
}
