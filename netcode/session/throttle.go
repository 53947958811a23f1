package session

import (
	"context"
	"log/slog"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// How a server holds a client to its rates
//
// Every message is paid for from the session's allowance, under Limits.Messages. One that
// has a rate in the schema is also paid for from an allowance of its name. When either runs
// out, the reader sleeps until it has been earned, so nothing is lost and the order is kept.
// Two kinds don't wait for their name's rate: an unreliable message is dropped, and a call
// is rejected.

// tokenBytes is the size for which a message counts once more against the rate.
const tokenBytes = 4 << 10

// throttle waits until Limits.Messages allows so many tokens, and returns the session's age by then.
func (s *Session) throttle(tokens int, now time.Duration) time.Duration {
	wait := s.inbox.allowance.spend(tokens, now, s.limits.Messages)
	if wait == 0 {
		return now
	}
	s.chargeForDelay()
	s.delay(wait)
	return s.age()
}

// chargeForDelay counts a message that is past Limits.Messages.
func (s *Session) chargeForDelay() {
	delayed := s.count(&s.stats.Delayed, &s.counts.delayed)
	excused := s.inbox.excused > 0
	if excused {
		s.inbox.excused--
	}
	if excused || s.rateForgiven.Load() {
		s.logDelays(delayed)
		return
	}
	const why = "too many messages"
	points, err := s.lowerTrust(costFlood, why)
	if worthLogging(delayed) {
		s.log(slog.LevelInfo, "trust lowered", slog.String("why", why), slog.Uint64("delayed", delayed), slog.Float64("trust", points))
	}
	s.dropIfDistrusted(err)
}

func (s *Session) logDelays(delayed uint64) {
	if worthLogging(delayed) {
		s.log(slog.LevelInfo, "messages delayed", slog.Uint64("delayed", delayed))
	}
}

// delay holds the reader back. It sleeps in steps, to ping the peer during a long wait.
func (s *Session) delay(wait time.Duration) {
	for wait > 0 && s.Err() == nil {
		step := min(wait, max(s.limits.PingAfter/pingsToFail, time.Millisecond))
		sleep(s.ctx, step)
		s.pingWhileDelaying(step)
		wait -= step
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// rateOf returns the schema's rate for a name that has one.
func (e *endpoint) rateOf(name dusk.Name) Rate {
	m := e.schema.Message(name, schema.FromClient)
	return Rate{PerSecond: m.Rate, Burst: m.Burst}
}

// enforceRates holds a valid message from a client to the schema's rates, and has the members
// of a batch pay as if they had come alone. It waits if it must, and reports whether to go on with m.
func (s *Session) enforceRates(m dusk.Message) (keep bool) {
	members := -1 // m itself has paid Limits.Messages already
	tokens := make(map[dusk.Name]int)
	for part := range s.withMembers(m) {
		members++
		if s.traits[part.Name()].rated {
			tokens[part.Name()]++
		}
	}
	now := s.age()
	if members > 0 {
		now = s.throttle(members, now)
	}

	var wait time.Duration
	for name, count := range tokens {
		trial := s.inbox.allowanceByName[name] // a copy, so that what is dropped costs nothing
		wait = max(wait, trial.spend(count, now, s.rateOf(name)))
	}
	if wait > 0 && (s.traits[m.Name()].call || s.schema.Message(m.Name(), schema.FromClient).Unreliable) {
		s.count(&s.stats.Dropped, &s.counts.dropped)
		s.rejectCall(m, callLimit)
		return false
	}
	if wait > 0 {
		s.logDelays(s.count(&s.stats.Delayed, &s.counts.delayed))
		s.delay(wait)
	}
	for name, count := range tokens {
		s.spendByName(name, count, now+wait)
	}
	return true
}

func (s *Session) spendByName(name dusk.Name, tokens int, now time.Duration) {
	in := &s.inbox
	if in.allowanceByName == nil {
		in.allowanceByName = make(map[dusk.Name]allowance)
	}
	a := in.allowanceByName[name]
	a.spend(tokens, now, s.rateOf(name))
	in.allowanceByName[name] = a
}

// allowCatchingUp readies the rates for what a client sent while it was away, which now
// comes all at once. The time since its last message is credited, so that an honest
// backlog isn't delayed. A larger one is, but as much as a buffer holds costs no trust.
//
// The schema's rates get no credit: their bursts are a promise to the game.
func (s *Session) allowCatchingUp() {
	backlog := s.resume.Buffer / keptCost
	s.inbox.allowance.creditSilence(s.age(), s.limits.Messages, backlog)
	s.inbox.excused = backlog
}
