package sim

import (
	"math/rand/v2"
	"sync"
	"time"
)

const (
	packetSize = 1400                   // of a byte stream
	queueTime  = 200 * time.Millisecond // what datagrams may wait for bandwidth
	queueSize  = 8 << 10
	retryCut   = 200 * time.Millisecond // how often a stream tries a network that is cut
)

// A path is one direction between two sockets.
type path struct {
	random     *rand.Rand
	busyUntil  time.Time // when the bandwidth is free again
	last       time.Time // the latest arrival of a packet that kept its order
	spikeStart time.Time // of the spike that is on or next
}

func newPath(seed, serial uint64) *path {
	return &path{random: rand.New(rand.NewPCG(seed, serial))}
}

func (p *path) chance(share float64) bool { return share > 0 && p.random.Float64() < share }

func transmission(c Conditions, size int) time.Duration {
	if c.Bandwidth <= 0 {
		return 0
	}
	return time.Duration(size) * time.Second / time.Duration(c.Bandwidth)
}

// carry returns when a packet that is sent now arrives, in order.
func (p *path) carry(c Conditions, now time.Time, size int, delay time.Duration) time.Time {
	p.busyUntil = later(p.busyUntil, now).Add(transmission(c, size))
	arrival := p.afterSpike(c, p.busyUntil).Add(c.Lag + delay)
	if c.Jitter > 0 {
		arrival = arrival.Add(time.Duration(p.random.Int64N(int64(c.Jitter) + 1)))
	}
	p.last = later(p.last, arrival)
	return p.last
}

func (p *path) afterSpike(c Conditions, t time.Time) time.Time {
	if c.Spike <= 0 || c.SpikeEvery <= 0 {
		return t
	}
	if !t.Before(p.spikeStart.Add(c.Spike)) {
		calm := time.Duration(p.random.ExpFloat64() * float64(c.SpikeEvery))
		// After a long silence, start afresh and don't replay every spike in it.
		p.spikeStart = p.spikeStart.Add(c.Spike + calm)
		if !t.Before(p.spikeStart.Add(c.Spike)) {
			p.spikeStart = t.Add(time.Duration(p.random.ExpFloat64() * float64(c.SpikeEvery)))
		}
	}
	if t.Before(p.spikeStart) {
		return t
	}
	return p.spikeStart.Add(c.Spike)
}

// datagram returns when one arrives, or false if it is lost.
func (p *path) datagram(c Conditions, now time.Time, size int) (time.Time, bool) {
	if p.busyUntil.Sub(now) > max(queueTime, transmission(c, queueSize)) {
		return now, false
	}
	arrival := p.carry(c, now, size, 0)
	if p.chance(c.Reorder) {
		arrival = arrival.Add(max(c.Lag/2, 10*time.Millisecond))
	}
	return arrival, !p.chance(c.Loss)
}

// segment returns when a packet of a byte stream arrives.
func (p *path) segment(c Conditions, now time.Time, size int) time.Time {
	var delay time.Duration
	for tries := 0; c.Loss < 1 && tries < 100 && p.chance(c.Loss); tries++ {
		delay += max(2*c.Lag, 10*time.Millisecond)
	}
	return p.carry(c, now, size, delay)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// A monitor is a lock whose holder can wait for a change or for a time.
type monitor struct {
	sync.Mutex
	changed sync.Cond
}

func (m *monitor) init() { m.changed.L = m }

// wait returns after a change, or at the earliest of the times that aren't zero.
func (m *monitor) wait(times ...time.Time) {
	var first time.Time
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	if !first.IsZero() {
		defer time.AfterFunc(time.Until(first), func() { m.change(func() {}) }).Stop()
	}
	m.changed.Wait()
}

// change calls f with the lock, and wakes those who wait.
func (m *monitor) change(f func()) {
	m.Lock()
	defer m.Unlock()
	f()
	m.changed.Broadcast()
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }
