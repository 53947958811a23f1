package session

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
)

var errReplied = errors.New("session: the call has had its reply")

// Handle makes f the call's handler on a server's loop, or a room's. It replies once,
// before it returns or later, within [Limits.CallTimeout]. A call that reaches no
// handler is rejected, and [Loop.HandleOther] never gets one.
func (c Call[Request, Result, Failure]) Handle(l *Loop, f func(*Session, Request, *Reply[Result, Failure])) {
	l.HandleName(c.Name, func(s *Session, m dusk.Message) {
		var request Request
		if err := dusk.Unmarshal(m, &request); err != nil {
			s.invalid(err)
			s.rejectCall(m, callInvalid)
			return
		}
		reply := new(Reply[Result, Failure])
		if !s.openCall(&reply.call, m) {
			s.rejectCall(m, callLimit)
			return
		}
		panicked := true
		defer func() {
			if panicked {
				reply.call.abandon(callInternal)
			}
		}()
		f(s, request, reply)
		panicked = false
		reply.call.startTimer()
	})
}

// A Reply answers one call. Its methods never wait, and are safe to call from any goroutine.
//
// An error from them means that the client won't get this reply: the call has had one, it
// has timed out, the session has moved ([ErrMoved]) or ended, or the value can't be sent.
type Reply[Result, Failure any] struct{ call openCall }

// Return gives the call its result.
func (r *Reply[Result, Failure]) Return(result Result) error {
	return r.call.answer(dusk.Marshal(netwire.FieldReplyResult, &result))
}

// Fail gives the call its failure, which the client finds with [Call.Failure].
func (r *Reply[Result, Failure]) Fail(failure Failure) error {
	return r.call.answer(dusk.Marshal(netwire.FieldReplyFailure, &failure))
}

// An openCall is one that a server's handler has been given.
type openCall struct {
	session *Session
	name    dusk.Name
	id      int64

	// These are guarded by the session's lock.
	timer  *time.Timer // nil unless the handler returned without a reply
	closed error       // why it takes no reply any more
}

// openCall fills in c for a request, and reports whether the session may have one more.
func (s *Session) openCall(c *openCall, request dusk.Message) bool {
	c.session = s
	c.name = request.Name()
	c.id, _ = request.EntityID()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.openCalls) >= s.limits.Calls {
		return false
	}
	s.openCalls = append(s.openCalls, c)
	return true
}

func (c *openCall) startTimer() {
	s := c.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.closed == nil {
		c.timer = time.AfterFunc(s.limits.CallTimeout, func() {
			s.log(slog.LevelWarn, "call timed out", slog.Int("name", int(c.name)))
			c.abandon(callTimeout)
		})
	}
}

// close wins the right to reply, and records what later replies are told. If
// another has won it, close returns what that one recorded.
func (c *openCall) close(why error) error {
	s := c.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.closed != nil {
		return c.closed
	}
	c.closed = why
	if c.timer != nil {
		c.timer.Stop()
	}
	s.openCalls = slices.DeleteFunc(s.openCalls, func(other *openCall) bool { return other == c })
	return nil
}

// answer sends the handler's outcome, unless fault says that it couldn't be encoded.
func (c *openCall) answer(outcome dusk.Message, fault error) error {
	if err := c.close(errReplied); err != nil {
		return err
	}
	s := c.session
	if fault == nil {
		fault = s.Send(dusk.List(c.name, outcome).For(c.id))
	}
	if fault == nil || errors.Is(fault, link.ErrClosed) {
		return fault
	}
	s.log(slog.LevelError, "reply not sent", slog.Int("name", int(c.name)), slog.String("error", fault.Error()))
	s.sendCallError(c.name, c.id, callInternal)
	return fmt.Errorf("session: the reply to a call can't be sent: %w", fault)
}

// abandon replies in the handler's place, unless that has.
func (c *openCall) abandon(word callError) {
	if c.close(word.err()) == nil {
		c.session.sendCallError(c.name, c.id, word)
	}
}

func (s *Session) listOpenCalls() []*openCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.openCalls)
}

// abandonOpenCalls runs on the loop that the session leaves, for another or for good.
func (s *Session) abandonOpenCalls() {
	for _, c := range s.listOpenCalls() {
		if err := s.Err(); err != nil {
			c.close(err)
		} else {
			c.abandon(callMoved)
		}
	}
}

// rejectCall answers m, if it is a client's call, to say that no handler will see it.
func (s *Session) rejectCall(m dusk.Message, word callError) {
	if s.server == nil || !s.traits[m.Name()].call {
		return
	}
	if id, ok := m.EntityID(); ok {
		s.sendCallError(m.Name(), id, word)
	}
}

func (s *Session) sendCallError(name dusk.Name, id int64, word callError) {
	s.Send(dusk.List(name, dusk.String(netwire.FieldReplyError, string(word))).For(id))
}

// deliverCall gives a request to its wrappers and its handler, and rejects it if a
// wrapper keeps it back or panics.
func (s *Session) deliverCall(request dusk.Message) {
	s.place.delivered = false
	defer func() {
		if !s.place.delivered {
			s.rejectCall(request, callUnhandled)
		}
	}()
	s.loop.wrapAndDeliver(s, request)
}
