package session

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/protocol"
)

// probeEvery is how often the round trip is timed, while messages arrive.
const probeEvery = 2 * time.Second

// A pulse tells whether the peer is alive, and times the round trip. After PingAfter
// of silence the peer is pinged, and after PingTimeout more it is dropped. A message
// doesn't reset the timer: when that fires, it measures the silence and sets itself
// again. Times are ages of the session.
type pulse struct {
	timer *time.Timer // nil before login, while away, and after the end

	// Only time spent listening counts as silence: a peer is not to blame for
	// messages that this end is too busy to read.
	listening bool
	since     time.Duration
	pinged    bool

	probeOut   bool
	probeAt    time.Duration
	probeValue int32 // random, so that a peer can't echo ahead of time
}

func (s *Session) startListening(now time.Duration) {
	s.mu.Lock()
	s.pulse.listening = true
	s.pulse.since = now
	s.mu.Unlock()
}

func (s *Session) stopListening() {
	s.mu.Lock()
	s.pulse.listening, s.pulse.pinged = false, false
	s.mu.Unlock()
}

func (s *Session) startPulse() {
	if s.server == nil && !s.peer.Load().echo {
		return // such a server answers nothing, so its silence means nothing
	}
	s.mu.Lock()
	s.pulse = pulse{timer: time.AfterFunc(s.limits.PingAfter, s.onSilenceTimer)}
	s.mu.Unlock()
	s.probe(s.age(), 0)
}

func (s *Session) stopPulse() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pulse.timer != nil {
		s.pulse.timer.Stop()
		s.pulse.timer = nil
	}
}

// onSilenceTimer runs whenever the peer may have been silent for too long.
func (s *Session) onSilenceTimer() {
	switch ping, dead := s.checkSilence(); {
	case dead:
		s.dropLink(fmt.Errorf("%w: no answer to a ping within %v", ErrTimeout, s.limits.PingTimeout))
	case ping && s.server != nil:
		s.Send(dusk.Notify(protocol.MSG_PING))
	case ping:
		s.probe(s.age(), 0)
	}
}

func (s *Session) checkSilence() (ping, dead bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.pulse
	after := s.limits.PingAfter
	timeout := s.limits.PingTimeout
	switch silence := s.age() - p.since; {
	case p.timer == nil:
	case !p.listening:
		p.timer.Reset(after)
	case silence < after:
		p.timer.Reset(after - silence)
	case !p.pinged:
		// The silence is counted afresh, in case this timer ran late.
		p.pinged = true
		p.since = s.age() - after
		ping = true
		p.timer.Reset(min(after, timeout))
	case silence-after < timeout:
		p.timer.Reset(min(after, timeout-(silence-after)))
	default:
		dead = true
	}
	return ping, dead
}

// pingsToFail is how many pings it takes to find that a peer has closed. The first draws
// a reset, the write of the second fails, and the third is refused.
const pingsToFail = 3

// pingWhileDelaying runs on the reader, after it has held a message back for the rate.
//
// Such messages may have arrived minutes ago, so they are no sign of life, and both an
// answer and the end of the stream would wait behind them. What does show that the peer
// has gone is a failure to send. The pings also keep a live client, whose own probes go
// unanswered meanwhile, from giving up on its server.
func (s *Session) pingWhileDelaying(wait time.Duration) {
	s.inbox.delayed += wait
	if s.inbox.delayed < s.limits.PingAfter/pingsToFail || !s.LoggedIn() {
		return
	}
	s.inbox.delayed = 0
	if err := s.Send(dusk.Notify(protocol.MSG_PING)); errors.Is(err, link.ErrClosed) {
		s.dropLink(err)
	}
}

// probe starts to time a round trip, unless one is being timed or was within interval.
func (s *Session) probe(now, interval time.Duration) {
	if !s.peer.Load().echo {
		return
	}
	s.mu.Lock()
	p := &s.pulse
	due := !p.probeOut && now-p.probeAt >= interval
	if due {
		p.probeOut = true
		p.probeAt = now
		p.probeValue = rand.Int32()
	}
	value := p.probeValue
	s.mu.Unlock()
	if due {
		s.Link().Send(dusk.Int(netwire.MsgProbe, value))
	}
}

// receiveProbe takes a probe or an echo.
func (s *Session) receiveProbe(m dusk.Message) {
	value, err := m.Int()
	switch {
	case err != nil:
		s.invalid(err)
	case m.Name() == netwire.MsgProbe:
		s.Link().Send(dusk.Int(netwire.MsgEcho, value))
	default:
		s.mu.Lock()
		if p := &s.pulse; p.probeOut && p.probeValue == value {
			p.probeOut = false
			s.Link().ObserveRTT(s.age() - p.probeAt)
		}
		s.mu.Unlock()
	}
}
