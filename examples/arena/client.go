package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/arena/internal/game"
	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

const (
	// maxBackoff is short, since a player is looking at the page meanwhile.
	maxBackoff = 2 * time.Second
	// reopenWait is the pause before a player asks again for a room that has closed.
	reopenWait = time.Second
)

// A client is one player's way into a game, and back into it after a break. It belongs to
// the goroutine that drives its loop.
type client struct {
	game    *game.Game
	loop    *session.Loop
	rooms   *room.Client
	log     *slog.Logger
	request room.Request
	options session.ClientOptions

	// ctx ends, with the cause, when there is no way back.
	ctx  context.Context
	stop context.CancelCauseFunc

	hasAsked bool // so that the room's client repeats the request by itself
}

// newClient returns a client that will ask for a room, of a server or a relay.
func (p *program) newClient(f botFlags, request room.Request, options session.ClientOptions) *client {
	c := &client{log: options.Logger, request: request, options: options}
	c.ctx, c.stop = context.WithCancelCause(p.ctx)
	c.game, c.loop = p.newGame(f, rpc.Follow)
	c.rooms = room.NewClient(c.loop, room.ClientOptions{})

	c.request.Kind = roomKind
	if request.Name == openRoom {
		c.request.Password = ""
	}
	// A relay takes the room and its password from the login.
	c.options.Pass = request.Password
	c.options.Fields = []dusk.Message{rpc.Room(request.Name), dusk.String(protocol.FIELD_AUTH_KEY, rand.Text())}
	c.options.Features = []string{game.Cues, rpc.FeatureVotes, rpc.FeatureDirect}
	c.options.Schema = protocol.Schema()
	c.options.MaxBackoff = maxBackoff

	c.loop.OnJoin(c.begin)
	c.loop.OnAway(func(_ *session.Session, err error) { c.game.Pause(explain(err)) })
	c.loop.OnBack(func(*session.Session) { c.game.Resume() })
	c.loop.OnLeave(func(_ *session.Session, err error) {
		c.game.Pause(explain(err))
		c.game.Reset()
	})
	c.rooms.OnEnter(c.enter)
	c.rooms.OnRefused(c.refused)
	return c
}

// connect keeps the client logged in until its context ends. The function that it returns
// ends that, and waits until the server has been told.
func (c *client) connect(url string) (disconnect func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.stop(c.rooms.Redial(c.ctx, url, c.options))
	}()
	return func() {
		c.stop(nil)
		<-done
	}
}

// begin runs at each login. A relay, or a server with one game, has no rooms to ask for.
func (c *client) begin(s *session.Session) {
	c.game.Watch(s, c.options.PingAfter)
	switch {
	case !s.Has(room.Feature):
		c.hasAsked = false
		c.game.Resume()
	case !c.hasAsked:
		c.hasAsked = true
		c.rooms.Join(c.request)
	}
}

func (c *client) enter(e room.Entry) {
	c.game.Reset()
	switch {
	case e.Name != "":
		c.game.Resume()
	case e.Rejoining:
		c.game.Pause(e.Reason)
	default:
		c.askAgain(e.Reason, reopenWait)
	}
}

func (c *client) refused(_ room.Request, why *session.Refusal) {
	switch {
	case !c.hasAsked:
	case why.RetryAfter > 0:
		c.askAgain(why.Reason, why.RetryAfter)
	default:
		c.stop(fmt.Errorf("room %q: %w", c.request.Name, why))
	}
}

func (c *client) askAgain(reason string, wait time.Duration) {
	c.log.Info("waiting for the room", "reason", reason)
	c.game.Pause(reason)
	time.AfterFunc(wait, func() {
		c.loop.Do(func() {
			if c.hasAsked && c.rooms.Room().Name == "" {
				c.rooms.Join(c.request)
			}
		})
	})
}

// explain puts the end of a connection in a player's words. The terminal gets the error itself.
func explain(cause error) string {
	var (
		refusal  *session.Refusal
		redirect *session.Redirect
	)
	switch {
	case errors.As(cause, &redirect):
		return "The room is on another server."
	case errors.As(cause, &refusal):
		return refusal.Reason
	case errors.Is(cause, session.ErrTimeout):
		return "The server stopped answering."
	case errors.Is(cause, session.ErrQuit):
		return "The server closed the connection."
	}
	return "The connection was lost."
}
