package link

import (
	"time"

	"github.com/duskmsg/duskmsg/dusk"
)

// Stats are a link's counts since it began.
type Stats struct {
	Sent, Received Traffic

	// Queued is the bytes that wait to be sent, and PeakQueued the most there have been.
	Queued, PeakQueued int
	// Dropped counts messages that Send took and the link didn't send: unreliable
	// ones that waited too long, and any that were queued when it broke.
	Dropped uint64
	// Discarded counts datagrams that arrived stale, or faster than Receive took them.
	Discarded uint64

	// RTT is [Link.RTT].
	RTT time.Duration
	// PacketsSent and PacketsLost come from QUIC, or on Linux from TCP. Elsewhere they are 0.
	PacketsSent, PacketsLost uint64
}

// Traffic is the messages of one direction: those that Send took, or that Receive returned.
type Traffic struct {
	Count
	ByName map[dusk.Name]Count
	// Encoded is the bytes as the transport has them: compressed, or in JSON.
	Encoded uint64
}

// A Count is some messages, and their size in the plain wire format.
type Count struct{ Messages, Bytes uint64 }

// Stats returns the link's counts. They stay readable after it has ended.
func (l *Link) Stats() Stats {
	path := l.conn.Path()
	s := Stats{RTT: l.RTT(), PacketsSent: path.PacketsSent, PacketsLost: path.PacketsLost, Discarded: path.Discarded}

	l.out.mu.Lock()
	s.Sent = l.out.names.traffic(l.out.encoded)
	s.Queued = l.out.queued + l.out.unreliable
	s.PeakQueued = l.out.peak
	s.Dropped = l.out.dropped
	l.out.mu.Unlock()

	l.in.mu.Lock()
	s.Received = l.in.names.traffic(l.in.encoded)
	l.in.mu.Unlock()
	return s
}

// RTT returns the smoothed round-trip time, or 0 if it isn't known. It comes from
// [Link.ObserveRTT] once that has been called, and until then from QUIC, or on
// Linux from TCP, which sees only as far as the nearest proxy.
func (l *Link) RTT() time.Duration {
	if rtt := l.observedRTT.Load(); rtt > 0 {
		return time.Duration(rtt)
	}
	return l.conn.Path().RTT
}

// ObserveRTT feeds in a round trip that the layer above has timed. Each moves
// [Link.RTT] an eighth of the way towards itself.
func (l *Link) ObserveRTT(sample time.Duration) {
	for sample > 0 {
		old := l.observedRTT.Load()
		smoothed := int64(sample)
		if old > 0 {
			smoothed = old + (smoothed-old)/8
		}
		if l.observedRTT.CompareAndSwap(old, smoothed) {
			return
		}
	}
}

// A tally counts messages by name. It has a count only for the names that it
// has seen, since 256 of them would be most of an idle link.
type tally struct {
	index  [256]uint8
	counts []namedCount
}

type namedCount struct {
	Count
	name byte
}

func (t *tally) add(message string) {
	name := message[1]
	i := int(t.index[name])
	if i >= len(t.counts) || t.counts[i].name != name {
		i = len(t.counts)
		t.index[name] = uint8(i)
		t.counts = append(t.counts, namedCount{name: name})
	}
	c := &t.counts[i]
	c.Messages++
	c.Bytes += uint64(len(message))
}

func (t *tally) traffic(encoded uint64) Traffic {
	all := Traffic{ByName: make(map[dusk.Name]Count, len(t.counts)), Encoded: encoded}
	for _, c := range t.counts {
		all.ByName[dusk.Name(c.name)] = c.Count
		all.Messages += c.Messages
		all.Bytes += c.Bytes
	}
	return all
}
