package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// How a call works
//
// A request is an ordinary reliable message with an id, and its reply carries the same
// id back. So a seat brings each of them once, and a call needs nothing more to take
// effect once across a resume.
//
// This file has the client's side, where calls are pending. The server's is in reply.go.

const (
	// defaultCallTimeout is how long a client waits for a reply, unless it is told.
	defaultCallTimeout = 30 * time.Second
	// maxPendingCalls keeps a client's memory bounded, however large the server's Limits.Calls.
	maxPendingCalls = 1024
)

// A Call is a request that a client sends, and the server answers with a result or a
// failure. For each call of a schema duskgen writes one, such as CallBuy for
//
//	call buy = 9 { sku = 0 uint } returns Item fails Failure
//
// Both ends need the schema in their options.
type Call[Request, Result, Failure any] struct {
	// Name is that of the request's message, and of the reply's.
	Name dusk.Name
}

// Send makes the call, and returns at once. Unless it returns an error, the loop calls
// done exactly once, before the session's leave: with the result, or with an error.
//
//   - If the handler failed the call, [Call.Failure] finds that in the error.
//   - After [ErrRejected] the call has had no effect.
//   - After any other it may have had one: [ErrTimeout], [ErrMoved] or [Session.Err], say.
//
// A timeout of zero means 30 seconds, and it runs on while the session is away. Send
// fails with [ErrLimit] if 1,024 calls are pending.
func (c Call[Request, Result, Failure]) Send(s *Session, request Request, timeout time.Duration, done func(Result, error)) error {
	m, err := dusk.Marshal(c.Name, &request)
	if err != nil {
		return err
	}
	setDefault(&timeout, defaultCallTimeout)
	return s.sendCall(m, timeout, func(reply dusk.Message, err error) {
		var result Result
		if err == nil {
			result, err = c.parseReply(reply)
		}
		done(result, err)
	})
}

// Failure returns what the handler gave to [Reply.Fail], if that is why a call ended with err.
func (Call[Request, Result, Failure]) Failure(err error) (failure Failure, ok bool) {
	if failed, ok := errors.AsType[*failedError[Failure]](err); ok {
		return failed.failure, true
	}
	return failure, false
}

// A failedError is the error of a call that its handler failed.
type failedError[Failure any] struct{ failure Failure }

// Error leaves the failure out, since the schema may have made it secret.
func (*failedError[Failure]) Error() string { return "session: the call failed" }

func (Call[Request, Result, Failure]) parseReply(reply dusk.Message) (Result, error) {
	var none Result
	switch {
	case reply.Has(netwire.FieldReplyResult):
		var result Result
		if err := dusk.Unmarshal(reply.Get(netwire.FieldReplyResult), &result); err != nil {
			return none, fmt.Errorf("session: the result of a call: %w", err)
		}
		return result, nil
	case reply.Has(netwire.FieldReplyFailure):
		failed := new(failedError[Failure])
		if err := dusk.Unmarshal(reply.Get(netwire.FieldReplyFailure), &failed.failure); err != nil {
			return none, fmt.Errorf("session: the failure of a call: %w", err)
		}
		return none, failed
	}
	word, _ := reply.Get(netwire.FieldReplyError).Text()
	return none, callError(word).err()
}

// A callError is the word that a reply has in place of a result or a failure.
type callError string

const (
	callUnhandled callError = "unhandled"
	callInvalid   callError = "invalid"
	callLimit     callError = "limit"
	callStale     callError = "stale"
	callMoved     callError = "moved"
	callTimeout   callError = "timeout"
	callInternal  callError = "internal"
)

func (word callError) err() error {
	switch word {
	case callUnhandled:
		return fmt.Errorf("%w: no handler took it", ErrRejected)
	case callInvalid:
		return fmt.Errorf("%w: it doesn't fit the server's schema", ErrRejected)
	case callLimit:
		return fmt.Errorf("%w: %w", ErrRejected, ErrLimit)
	case callStale:
		return fmt.Errorf("%w: %w", ErrRejected, ErrMoved)
	case callMoved:
		return ErrMoved
	case callTimeout:
		return fmt.Errorf("%w: the call's handler gave no reply within Limits.CallTimeout", ErrTimeout)
	}
	return fmt.Errorf("session: the server couldn't answer the call: %q", string(word))
}

// pendingCalls are those that a client's session has sent, and that have no outcome yet.
type pendingCalls struct {
	last int64
	byID map[int64]*pendingCall
}

type pendingCall struct {
	name  dusk.Name
	timer *time.Timer
	done  func(reply dusk.Message, err error)
}

func (p *pendingCalls) take(id int64) *pendingCall {
	call := p.byID[id]
	if call != nil {
		call.timer.Stop()
		delete(p.byID, id)
	}
	return call
}

func (s *Session) sendCall(request dusk.Message, timeout time.Duration, done func(dusk.Message, error)) error {
	switch {
	case s.server != nil:
		return errors.New("session: only a client makes a call; a server has Session.Ask")
	case !s.traits[request.Name()].call:
		return fmt.Errorf("session: ClientOptions.Schema has no call %d", request.Name())
	}
	id, err := s.addPendingCall(&pendingCall{name: request.Name(), done: done}, timeout)
	if err != nil {
		return err
	}
	if err := s.Send(request.For(id)); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.pending.take(id) != nil { // otherwise done is on its way
			return err
		}
	}
	return nil
}

func (s *Session) addPendingCall(call *pendingCall, timeout time.Duration) (id int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.Err(); err != nil {
		return 0, err
	}
	p := &s.pending
	if len(p.byID) >= maxPendingCalls {
		return 0, fmt.Errorf("%w: %d calls are pending", ErrLimit, len(p.byID))
	}
	if p.byID == nil {
		p.byID = make(map[int64]*pendingCall)
	}
	p.last++
	id = p.last
	p.byID[id] = call
	call.timer = time.AfterFunc(timeout, func() {
		s.finishCall(id, dusk.Message{}, fmt.Errorf("%w: no reply to a call within %v", ErrTimeout, timeout))
	})
	return id, nil
}

// finishCall gives a call's outcome to the loop, if it is still pending.
func (s *Session) finishCall(id int64, reply dusk.Message, err error) {
	s.mu.Lock()
	defer s.mu.Unlock() // held over the post, which must come before the leave
	if call := s.pending.take(id); call != nil {
		s.Do(func() { call.done(reply, err) })
	}
}

func (s *Session) failPendingCalls(err error) {
	s.mu.Lock()
	ids := slices.Sorted(maps.Keys(s.pending.byID))
	s.mu.Unlock()
	for _, id := range ids {
		s.finishCall(id, dusk.Message{}, err)
	}
}

// receiveReply runs on a client's reader. The reply breaks the schema if fault isn't nil.
// One that matches no pending call is skipped, since an honest reply may cross its deadline.
func (s *Session) receiveReply(reply dusk.Message, fault error) {
	if fault != nil {
		s.invalid(fault)
		fault = fmt.Errorf("session: the reply to a call: %w", fault)
	}
	id, _ := reply.EntityID()
	s.mu.Lock()
	call := s.pending.byID[id]
	s.mu.Unlock()
	if call != nil && call.name == reply.Name() {
		s.finishCall(id, reply, fault)
	}
}
