package session

import (
	"fmt"
	"log/slog"
	"time"
)

// Trust sets how a session's score moves. The peer is dropped when its score
// reaches zero, or falls too fast. In each field zero or less means the default.
type Trust struct {
	// Start is the score of a new session, 50, and Max the highest there is, 100.
	Start, Max float64
	// GainPerSecond is how the score rises with time: 0.1.
	GainPerSecond float64
	// Fall is the fastest loss that is borne: 40 points at once, then 2 a second.
	Fall Rate
}

// What the library's own findings cost.
const (
	costInvalid = 10  // a message that breaks the schema, or a bad answer
	costEarly   = 5   // a message that needs a login, before one
	costFlood   = 0.1 // a message past the rate
)

// A score is a session's trust, as it stood at some time.
type score struct {
	points float64
	fallen float64 // recent losses, which fade at Trust.Fall.PerSecond
	at     time.Duration
}

func (s *score) advance(now time.Duration, t *Trust) {
	if elapsed := (now - s.at).Seconds(); elapsed > 0 {
		s.points = min(s.points+elapsed*t.GainPerSecond, t.Max)
		s.fallen = max(s.fallen-elapsed*t.Fall.PerSecond, 0)
		s.at = now
	}
}

// Trust returns the peer's score just now.
func (s *Session) Trust() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.score.advance(s.age(), &s.limits.Trust)
	return s.score.points
}

// Suspect lowers the peer's trust by cost, and logs why. If that is too much for
// [Limits.Trust], the session ends with [ErrDistrusted]. For scale, a message that
// breaks the schema costs 10. A client keeps the score, but never drops its server.
func (s *Session) Suspect(cost float64, why string) {
	if !(cost > 0) || s.discarding.Load() {
		return
	}
	points, err := s.lowerTrust(cost, why)
	s.log(slog.LevelInfo, "trust lowered", slog.String("why", why), slog.Float64("cost", cost), slog.Float64("trust", points))
	s.dropIfDistrusted(err)
}

// ForgiveRate stops [Limits.Messages] from costing this peer trust. Its messages are
// still delayed. It is for a peer whose traffic others cause, such as a relay's host.
func (s *Session) ForgiveRate() { s.rateForgiven.Store(true) }

// lowerTrust returns the new score, and an error if the peer should be dropped.
func (s *Session) lowerTrust(cost float64, why string) (points float64, err error) {
	t := &s.limits.Trust
	s.mu.Lock()
	defer s.mu.Unlock()
	s.score.advance(s.age(), t)
	cost = min(cost, t.Max)
	s.score.points = max(s.score.points-cost, 0)
	s.score.fallen += cost
	switch {
	case s.server == nil:
	case s.score.points == 0:
		err = fmt.Errorf("%w: its score ran out: %s", ErrDistrusted, why)
	case s.score.fallen > float64(t.Fall.Burst) && !t.Fall.unlimited():
		err = fmt.Errorf("%w: its score fell too fast: %s", ErrDistrusted, why)
	}
	return s.score.points, err
}

// dropIfDistrusted ends the session if err isn't nil. The peer isn't told what gave it away.
func (s *Session) dropIfDistrusted(err error) {
	if err != nil {
		s.quit(err, &Refusal{Reason: "Too much suspicious input."})
	}
}
