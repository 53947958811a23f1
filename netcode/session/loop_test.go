package session_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
)

// stall holds the loop until the function that it returns is called.
func (g *game) stall() (release func()) {
	gate := make(chan struct{})
	g.Do(func() { <-gate })
	synctest.Wait()
	return func() { close(gate); synctest.Wait() }
}

func TestHandlers(t *testing.T) {
	withSchema := session.ServerOptions{Schema: protocol.Schema()}
	bubble(t, "run between the join and the leave, even for a peer that has gone", func(t *testing.T) {
		b := newBed(t, withSchema)
		var events []string
		note := func(text string) {
			events = append(events, fmt.Sprint(text, len(slices.Collect(b.server.Sessions()))))
		}
		b.OnJoin(func(*session.Session) { note("join") })
		b.OnLeave(func(*session.Session, error) { note("leave") })
		session.Handle(b.Loop, func(_ *session.Session, m protocol.MsgCommand) { note(m.Value) })

		release := b.stall()
		r := b.connect()
		r.send(auth("wren", password), command("n"), command("e"))
		r.expectReply(protocol.AUTH_LOGIN_OK)
		r.Close()
		synctest.Wait()
		release()
		require.Equal(t, []string{"join1", "n1", "e1", "leave0"}, events)
		require.Equal(t, io.EOF, next(t, b.left))
	})
	bubble(t, "hear no more from a peer that was sent away", func(t *testing.T) {
		b := newBed(t, withSchema)
		r, _ := b.enterRaw()
		b.HandleName(30, func(s *session.Session, _ dusk.Message) { s.Quit("") })
		release := b.stall()
		r.send(dusk.Notify(30), command("steal"))
		synctest.Wait()
		release()
		require.ErrorIs(t, next(t, b.left), session.ErrClosed)
		require.Empty(t, b.messages)
	})
	bubble(t, "see no invalid message, and unknown names cost nothing", func(t *testing.T) {
		b := newBed(t, withSchema)
		b.HandleOther(nil)
		for _, name := range []dusk.Name{protocol.MSG_COMMAND, protocol.MSG_CHAT, 250} {
			b.HandleName(name, func(_ *session.Session, m dusk.Message) { b.messages <- m })
		}
		r, s := b.enterRaw(version(1))
		netcode := dusk.Custom(250, 128, []byte{1})
		r.send(dusk.Int(protocol.MSG_COMMAND, 1), chat("only servers chat"), dusk.Notify(77), dusk.Notify(242), netcode)
		requireSame(t, netcode, next(t, b.messages))
		require.Equal(t, session.Stats{Unknown: 2, Invalid: 2}, s.Stats())
		require.EqualValues(t, 30, s.Trust())
	})
	bubble(t, "that are typed need no schema to be safe", func(t *testing.T) {
		b := newBed(t, session.ServerOptions{})
		session.Handle(b.Loop, func(*session.Session, protocol.MsgCommand) { t.Error("called") })
		r, s := b.enterRaw()
		r.send(dusk.Int(protocol.MSG_COMMAND, 1))
		synctest.Wait()
		require.Equal(t, session.Stats{Invalid: 1}, s.Stats())
	})
	bubble(t, "need a login unless they say otherwise", func(t *testing.T) {
		b := newBed(t, withSchema)
		b.HandleName(30, func(s *session.Session, _ dusk.Message) { s.Send(chat(fmt.Sprint(s.LoggedIn(), s.ID(), s.Trust()))) })
		b.AllowBeforeLogin(30)
		r := b.connect()
		r.send(command("look"), dusk.Notify(30))
		r.expect(chat("false -1 45"))
		r.Close()
		synctest.Wait()
		require.Zero(t, len(b.messages)+len(b.joined)+len(b.left))
	})
	t.Run("can't take the session's own names", func(t *testing.T) {
		for _, name := range []dusk.Name{0, 3, 240, 243} {
			require.Panics(t, func() { session.NewLoop().HandleName(name, nil) })
		}
	})
}

func TestAPanicEndsOneSessionOnly(t *testing.T) {
	for name, provoke := range map[string]func(*bed){
		"handler": func(b *bed) {
			b.HandleName(30, func(*session.Session, dusk.Message) { panic("oops") })
			r, _ := b.enterRaw()
			r.send(dusk.Notify(30))
		},
		"join": func(b *bed) {
			b.OnJoin(func(*session.Session) { panic("oops") })
			b.enterRaw()
		},
		"answer": func(b *bed) {
			_, s := b.enter(session.ClientOptions{})
			s.Ask(session.Query{Questions: []session.Question{race}}, func(session.Answers, error) { panic("oops") })
		},
	} {
		bubble(t, name, func(t *testing.T) {
			b := newBed(t, session.ServerOptions{})
			other, _ := b.enterRaw()
			provoke(b)
			require.ErrorIs(t, next(t, b.left), session.ErrPanic)
			require.Contains(t, b.log.String(), "loop_test.go", "the stack is logged")
			other.send(command("still here"))
			requireSame(t, command("still here"), next(t, b.messages))
		})
	}
}

func TestASlowLoopSlowsItsPeersAndBlamesNone(t *testing.T) {
	for _, c := range []struct{ size, sent, read int }{{1, 400, 256}, {60000, 20, 5}} {
		bubble(t, fmt.Sprint(c), func(t *testing.T) {
			b := newBed(t, session.ServerOptions{})
			r, s := b.enterRaw()
			release := b.stall()
			for range c.sent {
				r.send(command(strings.Repeat("x", c.size)))
			}
			pass(time.Hour)
			require.EqualValues(t, c.read, s.Link().Stats().Received.ByName[protocol.MSG_COMMAND].Messages)
			release()
			require.Len(t, b.messages, c.sent)
			require.NoError(t, s.Err())
		})
	}
}

func TestAGameCanDriveTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loop := session.NewLoop()
		ran := 0
		loop.Do(func() { loop.Do(func() { ran++ }) })
		<-loop.Ready()
		require.Equal(t, 1, loop.Poll(), "what is added meanwhile waits, so a tick is never starved")
		<-loop.Ready()
		require.Equal(t, 1, loop.Poll())
		require.Equal(t, 1, ran)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, loop.Call(ctx, func() { ran++ }), context.DeadlineExceeded)
		loop.Poll()
		require.Equal(t, 1, ran, "a call that gave up never runs")
	})
}
