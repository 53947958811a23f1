package cluster_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/game"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A player is a client of the bed's game.
type player struct {
	*room.Client
	bed     *bed
	name    string
	loop    *session.Loop
	answers chan *session.Refusal // to its joins: nil for a seat

	// These belong to the loop.
	points   int32 // -1 until the room that it is in has said
	sessions int
	whispers []string
}

func (b *bed) newPlayer(name string) *player {
	p := &player{bed: b, name: name, loop: session.NewLoop(), answers: make(chan *session.Refusal, 100), points: -1}
	p.Client = room.NewClient(p.loop, room.ClientOptions{})
	p.OnEnter(func(e room.Entry) {
		p.points = -1
		if e.Name != "" {
			p.answers <- nil
		}
	})
	p.OnRefused(func(_ room.Request, why *session.Refusal) { p.answers <- why })
	p.loop.OnJoin(func(*session.Session) { p.sessions++ })
	session.Handle(p.loop, func(_ *session.Session, m game.MsgScore) { p.points = m.Points })
	session.Handle(p.loop, func(_ *session.Session, m game.MsgWhisper) { p.whispers = append(p.whispers, m.Text) })
	go p.loop.Run(b.Context())
	return p
}

func clientOptions(name string) session.ClientOptions {
	return session.ClientOptions{Player: name, Pass: "secret", Schema: game.Schema(), Logger: quiet, MaxBackoff: time.Second, Redirects: 20}
}

// logIn returns a player in a node's lobby, who tries the other nodes if that one fails.
func (b *bed) logIn(name string, at *node) *player {
	options := clientOptions(name)
	for _, n := range b.nodes {
		options.Fallbacks = append(options.Fallbacks, n.url)
	}
	return b.logInWith(at.url, options)
}

func (b *bed) logInWith(url string, options session.ClientOptions) *player {
	p := b.newPlayer(options.Player)
	var dialling sync.WaitGroup
	dialling.Go(func() { p.Redial(b.Context(), url, options) })
	b.Cleanup(dialling.Wait)
	b.until(p.name+" is logged in", func() bool { return p.session() != nil })
	return p
}

// seat returns a player who is in a room.
func (b *bed) seat(name string, at *node, request room.Request) *player {
	b.Helper()
	p := b.logIn(name, at)
	require.Nil(b, p.join(request))
	return p
}

func (p *player) do(f func()) { require.NoError(p.bed, p.loop.Call(p.bed.Context(), f)) }

func (p *player) session() (s *session.Session) {
	p.do(func() { s = p.Session() })
	return s
}

// ask returns the answer to one join.
func (p *player) ask(request room.Request) *session.Refusal {
	p.do(func() {
		for len(p.answers) > 0 {
			<-p.answers
		}
		p.Join(request)
	})
	select {
	case answer := <-p.answers:
		return answer
	case <-time.After(patience):
		return &session.Refusal{Reason: "The test got no answer."}
	}
}

// isPassing reports a refusal that a busy machine can cause.
func isPassing(why *session.Refusal) bool {
	return why != nil && strings.HasSuffix(why.Reason, "Try again soon.")
}

// join asks until the answer is no passing one.
func (p *player) join(request room.Request) (answer *session.Refusal) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(500 * time.Millisecond) {
		answer = p.ask(request)
		if !isPassing(answer) {
			break
		}
	}
	return answer
}

func (p *player) roomName() (name string) {
	p.do(func() { name = p.Room().Name })
	return name
}

func (p *player) sessionCount() (count int) {
	p.do(func() { count = p.sessions })
	return count
}

func (p *player) awaitScore(name string, points int32) {
	p.bed.Helper()
	p.bed.until(p.name+" has its score in "+name, func() (isSo bool) {
		p.do(func() { isSo = p.Session() != nil && p.Room().Name == name && p.points == points })
		return isSo
	})
}

// add scores points, and waits for the room to say that this is the sum.
func (p *player) add(points, sum int32) {
	p.bed.Helper()
	require.NoError(p.bed, session.Send(p.session(), game.MsgAdd{Value: points}))
	p.awaitScore(p.roomName(), sum)
}

// move has a node move a player with some points, and returns the refusal, or nil once it has left.
func (b *bed) move(n *node, player string, request room.Request, points int32) *session.Refusal {
	s := n.sessionOf(player)
	request.State = []dusk.Message{game.MsgScore{Player: player, Points: points}.Encode()}
	for {
		refused := make(chan *session.Refusal, 1)
		n.Move(s, request, func(why *session.Refusal) { refused <- why })
		select {
		case <-s.Done():
			return nil
		case why := <-refused:
			if !isPassing(why) {
				return why
			}
		case <-time.After(patience):
			b.Fatal("the move has had no outcome")
		}
	}
}

// logInOnce returns a player who is told of redirects, and doesn't go on by itself.
func (b *bed) logInOnce(name string, at *node) *player {
	p := b.newPlayer(name)
	options := clientOptions(name)
	options.Redirects = 1
	s, err := session.Dial(b.Context(), at.url, p.loop, options)
	require.NoError(b, err)
	b.Cleanup(func() { s.Close() })
	b.until(name+" is in the lobby", func() bool { return p.session() != nil && at.sessionOf(name) != nil })
	return p
}

// ticketFor returns the redirect that a player gets for a room on another node.
func (b *bed) ticketFor(name string, at *node, request room.Request) *session.Redirect {
	p := b.logInOnce(name, at)
	s := p.session()
	for {
		p.do(func() { p.Join(request) })
		select {
		case why := <-p.answers:
			require.True(b, isPassing(why), "%v", why)
		case <-s.Done():
			redirect, ok := errors.AsType[*session.Redirect](s.Err())
			require.True(b, ok, "%v", s.Err())
			return redirect
		}
	}
}

// present logs in with a ticket.
func (b *bed) present(url, name string, ticket []byte) error {
	options := clientOptions(name)
	options.Redirects = 1
	door := b.door(&session.Redirect{Address: url, Ticket: ticket})
	s, err := session.Dial(b.Context(), door, session.NewLoop(), options)
	if err == nil {
		s.Close()
	}
	return err
}

// door returns the URL of a server that gives every client one redirect.
func (b *bed) door(redirect *session.Redirect) string {
	server := session.NewServer(session.NewLoop(), session.ServerOptions{
		Logger: quiet,
		Login:  func(context.Context, *session.Login) (session.Welcome, error) { return session.Welcome{}, redirect },
	})
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	go server.Serve(listener)
	b.Cleanup(func() { server.Shutdown(context.Background()) })
	return listener.URL()
}
