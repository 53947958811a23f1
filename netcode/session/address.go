package session

import (
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// maxIdleAddresses bounds the addresses that are remembered without a connection.
const maxIdleAddresses = 1 << 16

// An address is what a server remembers of one IPv4 address or IPv6 /64.
type address struct {
	connections        int
	failures, accounts *rate.Limiter
}

// An addressBook holds the addresses that are connected, or whose rate limits have yet to refill.
type addressBook struct {
	entries map[netip.Prefix]*address
	sweepAt int
}

// find returns the entry for ip, or nil if it is exempt.
func (b *addressBook) find(ip netip.Addr, limits *Limits) *address {
	ip = ip.Unmap()
	if !ip.IsValid() || ip.IsLoopback() {
		return nil
	}
	key, _ := ip.Prefix(min(ip.BitLen(), 64)) // the length is in range
	a := b.entries[key]
	if a == nil {
		if len(b.entries) >= b.sweepAt {
			b.sweep()
		}
		a = &address{failures: limits.FailedLogins.limiter(), accounts: limits.NewAccounts.limiter()}
		b.entries[key] = a
	}
	return a
}

// sweep runs when the book has doubled, so its cost for each entry is constant.
func (b *addressBook) sweep() {
	kept := make(map[netip.Prefix]*address)
	idle := 0
	for key, a := range b.entries {
		if a.connections == 0 {
			if isFull(a.failures) && isFull(a.accounts) || idle == maxIdleAddresses {
				continue
			}
			idle++
		}
		kept[key] = a
	}
	b.entries = kept
	b.sweepAt = max(2*len(kept), 64)
}

func isFull(l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) }

// untilAllowed returns how long it is until l allows an event, or 0 if it does now.
func untilAllowed(l *rate.Limiter) time.Duration {
	seconds := max(1-l.Tokens(), 0) / float64(l.Limit())
	return time.Duration(min(seconds, 24*60*60) * float64(time.Second))
}
