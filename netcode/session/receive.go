package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// What one session may have waiting for the loop. Past either bound it is not
// read, so a slow loop slows its peers and memory stays flat.
const (
	backlogMessages = 256
	backlogBytes    = 256 << 10
)

// An inbox is the state of a session's reader: the one goroutine that it has.
type inbox struct {
	messages, bytes atomic.Int64  // waiting for the loop
	room            chan struct{} // signalled when the reader should go on

	allowance       allowance               // on a server
	allowanceByName map[dusk.Name]allowance // for those with a rate in the schema

	phrases receivedPhrases // on a client

	delayed    time.Duration // for the rate, since the last ping
	excused    int           // messages that may be delayed at no cost, after a resume
	trimmed    uint64        // messages that were past Limits.UnknownBytes
	gate       *gate         // on a server, until login
	quitReason *Refusal      // on a client, the server's reason for the MSG_QUIT to come
	quitErr    error         // the peer's MSG_QUIT, while its other lanes are read to their end
}

// read receives messages until the session or its link ends, and returns why. For an
// ordinary message it reads the clock only once, since that costs as much as checking it.
func (s *Session) read() error {
	now := s.age()
	for s.Err() == nil {
		s.startListening(now)
		m, err := s.Link().Receive(context.Background())
		if err != nil {
			return cmp.Or(s.inbox.quitErr, err)
		}
		s.stopListening()
		now = s.age()
		if s.server != nil && !s.isOwedReceipt(m) {
			now = s.throttle(1+len(m.Wire())/tokenBytes, now)
		}
		if prompt := s.receive(m, now); !prompt {
			now = s.age()
		}
	}
	return s.Err()
}

// receive checks m, and acts on it or passes it to the loop. It reports whether it
// did the latter with no wait.
func (s *Session) receive(m dusk.Message, now time.Duration) (prompt bool) {
	if s.Err() != nil {
		return false
	}
	m = s.unwrap(m)
	if s.inbox.phrases.original != nil && phrasebook.Holds(m) {
		m = s.expandPhrases(m)
		if err := m.Err(); err != nil {
			s.invalid(fmt.Errorf("session: %w", err))
			return false
		}
	}
	name := m.Name()
	s.rememberReceived(m, now)
	err := s.validate(m)
	switch {
	case name == protocol.MSG_AUTH && s.inbox.gate != nil:
		s.inbox.gate.attempt(m, err)
	case s.traits[name].call && s.server == nil:
		s.receiveReply(m, err)
	case err != nil:
		s.invalid(err)
		s.rejectCall(m, callInvalid)
	case name == protocol.MSG_QUIT:
		s.receiveQuit()
	case name == protocol.MSG_PING:
		if s.server == nil {
			s.Send(m)
		}
	case !s.LoggedIn():
		s.receiveEarly(m)
	case name == protocol.MSG_AUTH && s.server == nil:
		s.inbox.quitReason = parseRefusal(m)
	case name == protocol.MSG_AUTH:
		s.invalid(errors.New("session: a second login"))
	case name == netwire.MsgProbe, name == netwire.MsgEcho:
		s.receiveProbe(m)
	case name == netwire.MsgControl && s.seat() != nil:
		s.receiveControl(m)
	case name == protocol.MSG_QUERY && s.server != nil:
		s.receiveAnswers(m)
	default:
		s.probe(now, probeEvery)
		return s.accept(m)
	}
	return false
}

// accept passes a valid message of the game's to the loop, if its rate allows. It reports
// whether it did so with no wait.
func (s *Session) accept(m dusk.Message) (prompt bool) {
	if traits := s.traits[m.Name()]; s.server == nil || !traits.rated && !traits.batch {
		return s.enqueue(s.trimUnknown(m))
	}
	if s.enforceRates(m) {
		s.enqueue(s.trimUnknown(m))
	}
	return false
}

// receiveQuit ends the session, or leaves that to the peer's close if MSG_QUIT may
// have overtaken messages. A peer that then never closes is dropped for its silence.
func (s *Session) receiveQuit() {
	err := s.quitBecause(s.inbox.quitReason)
	if s.LoggedIn() && s.multiplexed() {
		s.inbox.quitErr = err
		return
	}
	s.end(err)
}

// quitBecause returns the error for a peer that has quit, perhaps with a reason.
func (s *Session) quitBecause(why *Refusal) error {
	switch {
	case why == nil || why.ended && why.Reason == "":
		return ErrQuit
	case why.redirect != nil && s.FollowsRedirects():
		return why.redirect
	}
	return quitError{why}
}

func (s *Session) validate(m dusk.Message) error {
	from := schema.FromClient
	by := s.schemaFor(m.Name())
	if by == nil || by.Message(m.Name(), schema.Either) == nil {
		return nil // Validate would only allocate, to say that the name is unknown
	}
	if s.server == nil {
		from = schema.FromServer
	}
	_, err := by.Validate(m, from)
	if err == nil && s.traits[m.Name()].batch {
		return s.validateBatch(m)
	}
	return err
}

// trimUnknown holds a valid message from a client to [Limits.UnknownBytes].
func (s *Session) trimUnknown(m dusk.Message) dusk.Message {
	if s.server == nil || len(m.Wire()) <= s.limits.UnknownBytes {
		return m
	}
	m, removed := scoped.TrimUnknown(s.schema, m, s.limits.UnknownBytes)
	if removed == 0 {
		return m
	}
	s.inbox.trimmed++
	if count := s.inbox.trimmed; worthLogging(count) {
		s.log(slog.LevelInfo, "unknown fields removed", slog.Int("name", int(m.Name())), slog.Int("bytes", removed), slog.Uint64("count", count))
	}
	return m
}

// receiveEarly takes a message from a client that hasn't logged in.
func (s *Session) receiveEarly(m dusk.Message) {
	if name := m.Name(); isSessionName(name) || s.loop.handler(name) == nil && !s.traits[name].batch {
		s.unknown(m)
		return
	}
	for part := range s.withMembers(m) {
		if !s.loop.public[part.Name()].Load() {
			s.reject(costEarly, fmt.Errorf("session: message %d needs a login", part.Name()))
			return
		}
	}
	s.accept(m)
}

// enqueue gives m to the loop, and waits until the session may have more there. It
// reports whether that was at once.
func (s *Session) enqueue(m dusk.Message) (prompt bool) {
	in := &s.inbox
	messages := in.messages.Add(1)
	bytes := in.bytes.Add(int64(len(m.Wire())))
	s.loop.post(event{session: s, message: m, stamp: s.place.incoming})
	if messages < backlogMessages && bytes < backlogBytes {
		return true
	}
	for in.messages.Load() >= backlogMessages || in.bytes.Load() >= backlogBytes {
		select {
		case <-in.room:
		case <-s.ctx.Done():
			return false
		}
	}
	return false
}

// shouldResume reports whether to wake a reader that stopped at a full backlog, now
// that this much of it is left.
//
// Waking it for each message is slow, so it normally sleeps until half is left, and
// then reads many at once. With a small burst the rate limit would take those for a
// flood from the peer, so in that case it is woken for each message.
func (s *Session) shouldResume(messages, bytes int64) bool {
	const backlogTokens = backlogMessages + backlogBytes/tokenBytes
	if s.limits.Messages.Burst < backlogTokens {
		return true
	}
	return messages <= backlogMessages/2 && bytes <= backlogBytes/2
}

// dispatch runs on the loop.
func (s *Session) dispatch(e *event) {
	m := e.message
	messages := s.inbox.messages.Add(-1)
	bytes := s.inbox.bytes.Add(-int64(len(m.Wire())))
	if s.shouldResume(messages, bytes) {
		signal(s.inbox.room)
	}

	switch {
	case s.discarding.Load():
	case m.Name() == protocol.MSG_QUERY:
		s.dispatchQuery(m)
	case s.server == nil || s.current().handler(m.Name()) == nil && !s.traits[m.Name()].batch:
		s.handle(e)
	default:
		start := s.age()
		s.handle(e)
		s.counts.handlerTimer(m.Name()).Observe(s.age() - start)
	}
}

func (s *Session) unknown(m dusk.Message) {
	if count := s.count(&s.stats.Unknown, &s.counts.unknown); worthLogging(count) {
		s.log(slog.LevelDebug, "unknown message", slog.Int("name", int(m.Name())), slog.Uint64("count", count))
	}
}

func (s *Session) invalid(err error) { s.reject(costInvalid, err) }

// reject counts a message as invalid. The error must quote no value.
func (s *Session) reject(cost float64, err error) {
	points, verdict := s.lowerTrust(cost, "invalid data")
	if count := s.count(&s.stats.Invalid, &s.counts.invalid); count <= 16 || worthLogging(count) {
		s.log(slog.LevelWarn, "invalid data", slog.String("error", err.Error()), slog.Uint64("count", count), slog.Float64("trust", points))
	}
	s.dropIfDistrusted(verdict)
}
