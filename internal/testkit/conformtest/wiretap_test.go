package conformtest

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen/pantry"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

var quiet = slog.New(slog.DiscardHandler)

// A wiretap stands between a real client and real servers, in a synctest bubble. It passes one
// message at a time, and writes down all that the client is given and does.
type wiretap struct {
	t     *testing.T
	links link.Options
	steps []step

	dials   chan *tapped
	current *tapped
	// While these are set, the client's messages or the server's go no further.
	losesSent, losesReceived bool

	answers chan []string

	mu             sync.Mutex
	events         []step // that the client's game has seen, and steps hasn't
	client, served *session.Session
}

// tapped is one connection: a link to each end, and what has come on it.
type tapped struct {
	address                string
	client, server         *link.Link
	fromClient, fromServer chan dusk.Message
}

func newWiretap(t *testing.T) *wiretap {
	return &wiretap{
		t:       t,
		links:   link.Options{Network: sim.New(1, sim.Conditions{}), Transports: []link.Transport{ws.Transport(ws.Options{})}},
		dials:   make(chan *tapped, 1),
		answers: make(chan []string),
	}
}

// serve starts a server, and returns its loop.
func (w *wiretap) serve(address string, options session.ServerOptions) *session.Loop {
	ctx := w.t.Context()
	loop := session.NewLoop()
	loop.OnJoin(func(s *session.Session) { w.set(&w.served, s) })
	go loop.Run(ctx)
	options.Schema = kitchen.Schema()
	options.Logger = quiet
	server := session.NewServer(loop, options)
	listener := must(link.Listen(address, w.links))
	go func() {
		for {
			client, err := listener.Accept(ctx)
			if err != nil {
				return
			}
			near, far := link.Pipe(link.Options{})
			server.ServeLink(far)
			w.dials <- &tapped{address, client, near, drain(ctx, client), drain(ctx, near)}
		}
	}()
	w.t.Cleanup(func() {
		listener.Close()
		require.NoError(w.t, server.Shutdown(context.Background()))
		time.Sleep(time.Minute) // for the links to end
	})
	return loop
}

func drain(ctx context.Context, l *link.Link) chan dusk.Message {
	messages := make(chan dusk.Message, 100)
	context.AfterFunc(ctx, func() { l.Abort(ctx.Err()) })
	go func() {
		for {
			m, err := l.Receive(ctx)
			if err != nil {
				return
			}
			messages <- m
		}
	}()
	return messages
}

func (w *wiretap) set(place **session.Session, s *session.Session) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*place = s
}

func (w *wiretap) saw(event step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, event)
}

// run passes messages until nothing more happens.
func (w *wiretap) run() {
	for {
		synctest.Wait()
		w.mu.Lock()
		w.steps = append(w.steps, w.events...)
		w.events = nil
		w.mu.Unlock()

		switch c := w.current; {
		case c != nil && len(c.fromClient) > 0:
			m := <-c.fromClient
			w.steps = append(w.steps, step{"step": "writes", "hex": hexOf(m), "json": m})
			if !w.losesSent {
				c.server.Send(withoutProbes(m))
			}
		case len(w.dials) > 0:
			w.current = <-w.dials
			w.steps = append(w.steps, step{"step": "dials", "address": w.current.address})
		case c != nil && len(c.fromServer) > 0:
			m := <-c.fromServer
			if !w.losesReceived {
				w.steps = append(w.steps, step{"step": "receive", "hex": hexOf(m), "json": m})
				c.client.Send(m)
			}
		default:
			return
		}
	}
}

// withoutProbes takes the feature echo out of a login. Each client probes when it likes, and
// every probe counts in a receipt.
func withoutProbes(m dusk.Message) dusk.Message {
	if m.Name() != protocol.MSG_AUTH {
		return m
	}
	features := must(m.Get(protocol.FIELD_AUTH_FEATURES).Strings())
	features = slices.DeleteFunc(features, func(word string) bool { return word == "echo" })
	return m.With(dusk.Strings(protocol.FIELD_AUTH_FEATURES, features...))
}

// do notes what the runner has to do, once the test has done it.
func (w *wiretap) do(s step, err error) {
	require.NoError(w.t, err)
	w.steps = append(w.steps, s)
	w.run()
}

// wait lets time pass, which a runner doesn't have to.
func (w *wiretap) wait(d time.Duration) {
	const stride = 10 * time.Millisecond
	for range d / stride {
		time.Sleep(stride)
		w.run()
	}
}

func (w *wiretap) connect(address, pass string) {
	ctx := w.t.Context()
	loop := session.NewLoop()
	loop.OnJoin(func(s *session.Session) {
		w.set(&w.client, s)
		w.saw(step{"step": "joins", "id": neutral(s.ID())})
	})
	loop.OnAway(func(*session.Session, error) { w.saw(step{"step": "away"}) })
	loop.OnBack(func(*session.Session) { w.saw(step{"step": "back"}) })
	loop.OnLeave(func(*session.Session, error) { w.saw(step{"step": "leaves"}) })
	session.Handle(loop, func(_ *session.Session, m kitchen.MsgChat) { w.saw(step{"step": "hears", "text": m.Value}) })
	loop.OnQuery(func(s *session.Session, q session.Query) {
		go func() {
			if answers, _ := w.askPlayer(ctx, q.Questions); len(answers) > 0 {
				s.Answer(q, answers)
			} else {
				s.Decline(q)
			}
		}()
	})
	go loop.Run(ctx)
	go func() {
		err := session.Redial(ctx, address, loop, session.ClientOptions{
			Player: "ada", Pass: pass, Answer: w.askPlayer, Schema: kitchen.Schema(), Features: []string{session.Phrases},
			Resume: keep, Redirects: 4, Link: w.links, Logger: quiet, PingAfter: time.Hour,
		})
		if refusal, ok := errors.AsType[*session.Refusal](err); ok {
			loop.Do(func() { w.saw(step{"step": "fails", "reason": refusal.Reason}) })
		}
	}()
	w.do(step{"step": "connect", "address": address, "player": "ada", "pass": pass}, nil)
}

func (w *wiretap) askPlayer(ctx context.Context, questions []session.Question) (session.Answers, error) {
	var shown []map[string]any
	for _, q := range questions {
		shown = append(shown, map[string]any{"prompt": q.Prompt, "options": neutral(q.Options), "hidden": q.Hidden})
	}
	w.saw(step{"step": "asks", "questions": shown})
	select {
	case given := <-w.answers:
		answers := session.Answers{}
		for i, answer := range given {
			answers[questions[i].Name] = answer
		}
		return answers, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (w *wiretap) answer(answers ...string) {
	w.answers <- answers
	w.do(step{"step": "answer", "answers": neutral(answers)}, nil)
}

func (w *wiretap) say(text string) {
	w.do(step{"step": "say", "text": text}, session.Send(w.client, kitchen.MsgChat{Value: text}))
}

func (w *wiretap) call(dish string) {
	request := kitchen.NewSample()
	request.Dish.Name = dish
	err := kitchen.CallSample.Send(w.client, request, 0, func(jar pantry.Jar, err error) {
		if failure, ok := kitchen.CallSample.Failure(err); ok {
			w.saw(step{"step": "ends", "dish": dish, "outcome": "failure " + failure.Why})
		} else if errors.Is(err, session.ErrRejected) {
			w.saw(step{"step": "ends", "dish": dish, "outcome": "rejected"})
		} else if err != nil {
			w.saw(step{"step": "ends", "dish": dish, "outcome": "unknown"})
		} else {
			w.saw(step{"step": "ends", "dish": dish, "outcome": "result " + jar.Recipe})
		}
	})
	w.do(step{"step": "call", "dish": dish}, err)
}

func (w *wiretap) quit() {
	w.client.Quit("")
	w.do(step{"step": "quit"}, nil)
}

// cut breaks the connection, and mends the network for the next.
func (w *wiretap) cut() {
	w.current.client.Abort(net.ErrClosed)
	w.current.server.Abort(net.ErrClosed)
	w.current = nil
	w.losesSent = false
	w.losesReceived = false
	w.steps = append(w.steps, step{"step": "cut"})
}

// send has the server send a message.
func (w *wiretap) send(m dusk.Message) {
	require.NoError(w.t, w.served.Send(m))
	w.run()
}

func (w *wiretap) waitUntilBack() {
	w.run()
	for w.client.Away() {
		w.wait(10 * time.Millisecond)
	}
}
