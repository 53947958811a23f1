package quic

import (
	"time"

	quicgo "github.com/quic-go/quic-go"
)

const (
	// packetOverhead is the least that a packet holds beside its frames: a short
	// header and an authentication tag.
	packetOverhead = 2 + 16
	// stallTime is how long a datagram waits in quic-go before the path counts as blocked.
	stallTime = 20 * time.Millisecond
	// forgetTime is when datagrams that never left are taken to have been discarded,
	// as quic-go does with those that no longer fit the path.
	forgetTime = time.Second
)

// A backlog keeps datagrams out of quic-go while they can't leave. Its queue holds
// 32 for as long as it takes, where the link's own drops what has grown stale.
//
// quic-go doesn't show that queue, so a backlog estimates it. Datagrams go ahead of
// streams: what waits is what was handed over, less the bytes sent since then.
type backlog struct {
	bytes    int
	since    time.Time // when bytes last rose from zero, or fell
	handedAt time.Time // of the newest datagram
	stalled  bool      // nothing left for stallTime, and the peer hasn't been heard since
	last     quicgo.ConnectionStats
}

// hasRoom reports whether one more datagram would leave soon.
func (b *backlog) hasRoom(stats quicgo.ConnectionStats, now time.Time) bool {
	sent := int(stats.BytesSent-b.last.BytesSent) - packetOverhead*int(stats.PacketsSent-b.last.PacketsSent)
	heard := stats.PacketsReceived != b.last.PacketsReceived
	b.last = stats
	if sent > 0 {
		b.bytes = max(0, b.bytes-sent)
		b.since = now
	}
	if heard {
		b.stalled = false
		if now.Sub(b.handedAt) > forgetTime {
			b.bytes = 0
		}
	}
	// In an outage quic-go's rare probes empty its queue, but that makes no room.
	if b.bytes > 0 && now.Sub(b.since) > stallTime {
		b.stalled = true
	}
	// A quarter of the window leaves in about a quarter of a round trip.
	return !b.stalled && b.bytes <= int(stats.CongestionWindow/4)
}

// add notes a datagram that quic-go has taken.
func (b *backlog) add(size int, now time.Time) {
	if b.bytes == 0 {
		b.since = now
	}
	b.bytes += size
	b.handedAt = now
}
