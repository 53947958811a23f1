package room

import (
	"maps"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/netcode/session"
)

// An address is an IPv4 address or an IPv6 /64, or else one session that has neither or is on loopback.
type address struct {
	prefix netip.Prefix
	id     int64
}

// addressLimits outlast a session, so that logging in again gains nothing.
type addressLimits struct{ opens, guesses *rate.Limiter }

// An addressBook holds the limits that have yet to refill.
type addressBook struct {
	entries map[address]addressLimits
	sweepAt int
}

func addressOf(id int64, ip netip.Addr) address {
	ip = ip.Unmap()
	if !ip.IsValid() || ip.IsLoopback() {
		return address{id: id}
	}
	prefix, _ := ip.Prefix(min(ip.BitLen(), 64)) // the length is in range
	return address{prefix: prefix}
}

// limitsOf runs with the lock held.
func (srv *Server) limitsOf(key address) addressLimits {
	book := &srv.addresses
	limits, found := book.entries[key]
	if !found {
		if len(book.entries) >= book.sweepAt {
			book.sweep()
		}
		limits = addressLimits{opens: newLimiter(srv.options.Opens), guesses: newLimiter(srv.options.Guesses)}
		book.entries[key] = limits
	}
	return limits
}

// sweep runs when the book has doubled, so its cost for each entry is constant.
func (b *addressBook) sweep() {
	if b.entries == nil {
		b.entries = make(map[address]addressLimits)
	}
	maps.DeleteFunc(b.entries, func(_ address, l addressLimits) bool { return isFull(l.opens) && isFull(l.guesses) })
	b.sweepAt = max(2*len(b.entries), 64)
}

func newLimiter(r session.Rate) *rate.Limiter {
	return rate.NewLimiter(min(rate.Limit(r.PerSecond), rate.Inf), r.Burst)
}

func isFull(l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) }

// untilAllowed returns how long it is until l allows an event, or 0 if it does now.
func untilAllowed(l *rate.Limiter) time.Duration {
	const day = 24 * 60 * 60
	seconds := max(1-l.Tokens(), 0) / float64(l.Limit())
	return time.Duration(min(seconds, day) * float64(time.Second))
}
