package session

import (
	"math"
	"runtime"
	"time"

	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
)

// Limits are a server's defences. In each field zero or less means the default.
//
// An address is one IPv4 address, or one IPv6 /64. Loopback, and a link that has
// no IP address, are exempt from the limits by address.
type Limits struct {
	// Connections bounds the links that are open, logged in or not: 16,384.
	Connections int
	// ConnectionsPerAddress is 64.
	ConnectionsPerAddress int

	// LoginTimeout is how long a peer has to log in: 1 minute. The time that
	// its checks take is added, and QueryTimeout once if it is asked questions.
	LoginTimeout time.Duration
	// LoginSize bounds a message before login: 8 KiB.
	LoginSize int
	// LoginAttempts bounds the MSG_AUTH of one connection: 10.
	LoginAttempts int
	// FailedLogins is the rate for each address: a burst of 10, then one in 10 seconds.
	FailedLogins Rate
	// NewAccounts is the rate of [Login.NewAccount] for each address: a burst of 5,
	// then one in 10 minutes.
	NewAccounts Rate

	// Checks bounds the calls of [ServerOptions.Login] that run at once: half of
	// GOMAXPROCS, so that hashing leaves the game some cores, and at least 2. Raise
	// it for checks that wait on a network.
	Checks int
	// WaitingChecks bounds the logins that wait for their turn: 1,024.
	WaitingChecks int
	// CheckTimeout ends the context of a check, its wait included: 90 seconds.
	CheckTimeout time.Duration

	// Messages is the rate for each session: a burst of 500, then 100 a second. A
	// message counts once more for each 4 KiB, and for each message inside it. Past the rate
	// messages are delayed, and each costs a little trust: by default, small messages that stay past it get
	// the peer dropped in about 5 seconds. None is lost while the peer stays, but
	// those that still wait some 20 seconds after it has closed are never read.
	Messages Rate
	// UnknownBytes bounds what is kept of the parts of a client's message that the
	// schema doesn't know, and that a handler might send on: 1 KiB. Those are unknown
	// fields at any depth, repeats of a field, and unknown bits of packed types. A
	// message with more is handled without any of them, and costs no trust.
	UnknownBytes int

	// PingAfter is the silence after which a peer is pinged, and PingTimeout how
	// long it then has to send anything at all: 15 seconds each.
	PingAfter, PingTimeout time.Duration

	// Queries bounds the open queries of one session: 64.
	Queries int
	// QueryTimeout is for a [Query] that has no Timeout: 2 minutes.
	QueryTimeout time.Duration

	// Calls bounds the calls of one session that wait for their [Reply]: 64.
	Calls int
	// CallTimeout is how long a handler has to reply to a call: 1 minute.
	CallTimeout time.Duration

	// Trust says when a suspicious peer is dropped.
	Trust Trust
}

// A Rate allows Burst events at once, and PerSecond in the long run. A field that
// is zero or less takes its default, and an infinite PerSecond lifts the limit.
type Rate struct {
	PerSecond float64
	Burst     int
}

func (l Limits) withDefaults() Limits {
	setDefault(&l.Connections, 16384)
	setDefault(&l.ConnectionsPerAddress, 64)
	setDefault(&l.LoginTimeout, time.Minute)
	setDefault(&l.LoginSize, 8<<10)
	setDefault(&l.LoginAttempts, 10)
	l.FailedLogins.setDefault(1.0/10, 10)
	l.NewAccounts.setDefault(1.0/600, 5)
	setDefault(&l.Checks, max(2, runtime.GOMAXPROCS(0)/2))
	setDefault(&l.WaitingChecks, 1024)
	setDefault(&l.CheckTimeout, 90*time.Second)
	l.Messages.setDefault(100, 500)
	setDefault(&l.UnknownBytes, scoped.DefaultUnknownBytes)
	setDefault(&l.PingAfter, 15*time.Second)
	setDefault(&l.PingTimeout, 15*time.Second)
	setDefault(&l.Queries, 64)
	setDefault(&l.QueryTimeout, 2*time.Minute)
	setDefault(&l.Calls, 64)
	setDefault(&l.CallTimeout, time.Minute)
	setDefault(&l.Trust.Start, 50)
	setDefault(&l.Trust.Max, max(100, l.Trust.Start))
	setDefault(&l.Trust.GainPerSecond, 0.1)
	l.Trust.Fall.setDefault(2, 40)
	return l
}

func setDefault[T int | float64 | time.Duration](field *T, value T) {
	if !(*field > 0) {
		*field = value
	}
}

func (r *Rate) setDefault(perSecond float64, burst int) {
	setDefault(&r.PerSecond, perSecond)
	setDefault(&r.Burst, burst)
}

func (r Rate) unlimited() bool { return math.IsInf(r.PerSecond, 1) }

func (r Rate) limiter() *rate.Limiter {
	return rate.NewLimiter(min(rate.Limit(r.PerSecond), rate.Inf), r.Burst)
}

// An allowance is a token bucket for one goroutine, on a session's clock. It takes
// the place of a [rate.Limiter] for messages, where that one's lock and calendar
// arithmetic show in a profile. The zero allowance is full.
type allowance struct {
	spent  float64
	credit float64 // tokens beyond the burst, from creditSilence
	at     time.Duration
}

// creditSilence saves what r has earned since the last event, up to most tokens,
// although a burst may not hold that many.
func (a *allowance) creditSilence(now time.Duration, r Rate, most int) {
	if !r.unlimited() {
		a.credit = min(a.credit+(now-a.at).Seconds()*r.PerSecond, float64(most))
		a.at = now
	}
}

// spend takes some tokens, but no more than a burst, and returns how long it is
// until r has earned them.
func (a *allowance) spend(tokens int, now time.Duration, r Rate) time.Duration {
	if r.unlimited() {
		return 0
	}
	earned := float64(now-a.at) * r.PerSecond / float64(time.Second)
	a.spent = max(a.spent-earned, 0) + float64(min(tokens, r.Burst))
	a.at = now
	owed := a.spent - float64(r.Burst)
	if owed <= 0 {
		return 0
	}
	credited := min(owed, a.credit)
	a.credit -= credited
	a.spent -= credited
	owed -= credited
	const longest = 1 << 62 // so that a tiny rate can't overflow a Duration
	return time.Duration(min(owed/r.PerSecond*float64(time.Second), longest))
}
