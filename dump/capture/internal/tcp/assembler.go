// Package tcp puts captured segments back together as streams of bytes.
//
// It differs from gopacket's reassembly in what a dump needs: it tells a port
// that is used again from a repeated packet, a packet that the capture dropped
// from one that the network did, and has one bound on all memory.
package tcp

import (
	"container/list"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
)

// A Side is one end of a connection: 0 or 1.
type Side uint8

// A Cause says why bytes are missing.
type Cause uint8

// The causes.
const (
	Joined  Cause = iota // the capture began after the stream; how long after isn't known
	Dropped              // their packets are not in the capture
	Snapped              // they fell beyond the snap length
	Unheard              // the capture has no packet at all in their direction
)

// An Arrival says when bytes became readable.
type Arrival struct {
	time.Time
	Packet int64 // its place in the capture, from 1
}

// A Receiver takes the two streams of one connection.
type Receiver interface {
	// Data lends the next bytes that a side sent. Its times never go back.
	Data(from Side, data []byte, at Arrival)
	Gap(from Side, size int64, cause Cause)
	End(from Side)
	// Hangup tells of a FIN or a reset as it is seen. Data may still follow.
	Hangup(from Side, reset bool)

	// Held returns the memory that the receiver holds, and whether it is
	// putting off a decision until more arrives.
	Held() (size int, undecided bool)
	// Settle asks for that decision now.
	Settle()
	// Close is the last call. With evicted, the connection hasn't ended, but
	// has to make room for others.
	Close(evicted bool)
}

const (
	maxOpen   = 1 << 16
	maxClosed = 1 << 13 // kept so that a late repeat isn't taken for a new connection
	maxEarly  = 16 << 20

	// farAway is a distance in sequence numbers that means another connection.
	farAway = 1 << 26

	// A wait ends when both enough time and enough packets have passed.
	shortWait      = 2 * time.Second
	retransmitWait = 30 * time.Second
	waitInPackets  = 64
)

// A moment is a place in the capture, by a clock that never goes back.
type moment struct {
	clock   time.Duration
	packets int64
}

// A connection's sides are in the order of its ends.
type connection struct {
	ends     [2]netip.AddrPort
	flows    [2]flow
	receiver Receiver // nil once closed
	place    *list.Element
	size     int

	previous  *connection // the one before, between the same ends
	reset     bool
	undecided bool
	since     moment // of the reset, or else of being undecided
	watched   bool
}

// An Assembler sorts segments into connections.
type Assembler struct {
	accept func(ends [2]netip.AddrPort, handshake bool) Receiver
	budget int
	size   int

	connections  map[[2]netip.AddrPort]*connection
	open, closed list.List     // least recently used first
	watched      []*connection // those that wait for something
	now, swept   moment
	latest       time.Time
}

// NewAssembler returns an Assembler that calls accept for each new connection.
// With a handshake, side 0 is the client. Past budget bytes, it evicts the
// connections that have been silent longest.
func NewAssembler(budget int, accept func(ends [2]netip.AddrPort, handshake bool) Receiver) *Assembler {
	return &Assembler{accept: accept, budget: budget, connections: map[[2]netip.AddrPort]*connection{}}
}

func keyOf(a, b netip.AddrPort) [2]netip.AddrPort {
	if a.Compare(b) > 0 {
		a, b = b, a
	}
	return [2]netip.AddrPort{a, b}
}

// Add takes the next segment of the capture.
func (a *Assembler) Add(s *packet.Segment) {
	a.now.packets++
	if step := s.Time.Sub(a.latest); step > 0 || step < -time.Minute {
		a.now.clock += min(max(step, 0), time.Minute)
		a.latest = s.Time
	}
	if c := a.connectionOf(s); c != nil {
		a.apply(c, s)
		a.review(c)
	}
	for a.open.Len() > maxOpen {
		a.close(a.open.Front().Value.(*connection), true)
	}
	if a.size > a.budget {
		a.freeMemory()
	}
	if a.now.clock-a.swept.clock >= shortWait/4 && a.now.packets-a.swept.packets >= int64(len(a.watched)/4) {
		a.sweep(0, waitInPackets)
	}
}

func (c *connection) flowsOf(s *packet.Segment) (own, peer *flow) {
	if s.Source == c.ends[0] {
		return &c.flows[0], &c.flows[1]
	}
	return &c.flows[1], &c.flows[0]
}

// connectionOf returns the open connection of a segment, or nil if it tells nothing.
func (a *Assembler) connectionOf(s *packet.Segment) *connection {
	key := keyOf(s.Source, s.Destination)
	old := a.connections[key]
	if old != nil {
		own, peer := old.flowsOf(s)
		switch open := old.receiver != nil; {
		case s.SYN && !s.RST:
			if open && !old.reset && own.mayStartAt(s.Seq+1) && (!s.ACK || !peer.anchored || peer.covers(s.Ack, 1<<20)) {
				return old
			}
		case !open:
			if own.covers(s.Seq, 1) && own.position(s.Seq)+int64(len(s.Data)) <= own.next+1 {
				return nil
			}
		case old.previous != nil && !own.covers(s.Seq, 1) && old.previous.hasDelivered(s):
			return nil
		case !own.anchored || own.covers(s.Seq, farAway):
			return old
		}
	}
	// A bare ACK is a connection's first appearance, or an echo of an old one.
	if s.RST || old != nil && !s.SYN && len(s.Data) == 0 && s.Cut == 0 {
		return nil
	}

	c := &connection{ends: [2]netip.AddrPort{s.Source, s.Destination}, previous: old}
	if old != nil {
		a.close(old, false)
		old.previous = nil
	}
	if s.SYN && s.ACK {
		c.ends = [2]netip.AddrPort{s.Destination, s.Source}
	}
	c.receiver = a.accept(c.ends, s.SYN)
	c.flows = [2]flow{{side: 0, receiver: c.receiver}, {side: 1, receiver: c.receiver}}
	c.place = a.open.PushBack(c)
	a.connections[key] = c
	return c
}

func (c *connection) hasDelivered(s *packet.Segment) bool {
	own, _ := c.flowsOf(s)
	return own.covers(s.Seq, 1)
}

func (a *Assembler) apply(c *connection, s *packet.Segment) {
	a.open.MoveToBack(c.place)
	own, peer := c.flowsOf(s)
	own.heard = true
	if s.FIN || s.RST {
		c.receiver.Hangup(own.side, s.RST)
	}
	if s.RST {
		// Data may still be on its way, in either direction.
		c.reset = true
		c.since = a.now
		return
	}
	seq := s.Seq
	if s.SYN {
		seq++
		own.open(seq, a.now)
		if s.ACK && peer.mayStartAt(s.Ack) {
			peer.open(s.Ack, a.now)
		}
	}
	if s.ACK {
		peer.acknowledge(s.Ack)
	}
	if c.reset && len(s.Data) > 0 {
		c.since = a.now
	}
	own.add(seq, s, a.now)
	for own.earlySize > maxEarly {
		own.skip()
	}
}

// review follows any change to c: it closes c if that has ended, and otherwise
// counts its memory, and watches it if it waits for something.
func (a *Assembler) review(c *connection) {
	if c.flows[0].ended && c.flows[1].ended {
		a.close(c, false)
		return
	}
	size, undecided := c.receiver.Held()
	early := c.flows[0].earlySize + c.flows[1].earlySize
	a.size += size + early - c.size
	c.size = size + early
	if undecided && !c.undecided && !c.reset {
		c.since = a.now
	}
	c.undecided = undecided
	if !c.watched && (undecided || early > 0 || c.reset) {
		c.watched = true
		a.watched = append(a.watched, c)
	}
}

// sweep ends the waits that have lasted long enough, or will have after extra.
func (a *Assembler) sweep(extra time.Duration, packets int64) {
	over := func(since moment, limit time.Duration) bool {
		return a.now.clock+extra-since.clock >= limit && a.now.packets-since.packets >= packets
	}
	watched := a.watched
	a.watched = nil
	a.swept = a.now
	for _, c := range watched {
		c.watched = false
		if c.receiver == nil {
			continue
		}
		skipped := false
		for i := range c.flows {
			for f := &c.flows[i]; len(f.early) > 0 && (over(f.waiting, retransmitWait) || f.lostForGood() && over(f.waiting, shortWait)); {
				f.skip()
				skipped = true
			}
		}
		if due := over(c.since, shortWait); due && c.reset {
			a.close(c, false)
			continue
		} else if skipped || due && c.undecided {
			c.receiver.Settle()
		}
		a.review(c)
	}
}

// Open returns the number of connections that have not ended.
func (a *Assembler) Open() int { return a.open.Len() }

// Continues reports whether s, the first segment of another file, goes on from
// where the capture stands: in the bytes of its connection, or else in time.
func (a *Assembler) Continues(s *packet.Segment) bool {
	const jitter = time.Millisecond // between the clocks of two processors
	if c := a.connections[keyOf(s.Source, s.Destination)]; c != nil {
		own, _ := c.flowsOf(s)
		if own.started && s.SYN && own.mayStartAt(s.Seq+1) {
			return false // the same traffic again
		} else if own.started && own.position(s.Seq) == own.next {
			return true
		}
	}
	return a.latest.Sub(s.Time) <= jitter
}

// Silence says that a live capture has brought nothing for so long.
func (a *Assembler) Silence(length time.Duration) {
	if length >= shortWait/2 {
		a.sweep(length+shortWait/2, 0)
	}
}

// Hurry ends the waits that are not for a retransmission, unless they have just begun.
func (a *Assembler) Hurry() { a.sweep(shortWait, waitInPackets) }

// freeMemory frees a quarter of the budget.
func (a *Assembler) freeMemory() {
	for place := a.open.Front(); place != nil && a.size > a.budget-a.budget/4; {
		c := place.Value.(*connection)
		place = place.Next()
		if c.size == 0 {
			continue
		}
		c.flows[0].flush()
		c.flows[1].flush()
		c.receiver.Settle()
		a.review(c)
		if c.size > 0 {
			a.close(c, true)
		}
	}
}

func (a *Assembler) close(c *connection, evicted bool) {
	if c.receiver == nil {
		return
	}
	c.flows[0].flush()
	c.flows[1].flush()
	if !evicted {
		c.flows[0].finish()
		c.flows[1].finish()
	}
	c.receiver.Close(evicted)
	a.size -= c.size
	c.size = 0
	c.receiver, c.flows[0].receiver, c.flows[1].receiver = nil, nil, nil
	a.open.Remove(c.place)
	a.closed.PushBack(c)
	if a.closed.Len() > maxClosed {
		oldest := a.closed.Remove(a.closed.Front()).(*connection)
		if key := keyOf(oldest.ends[0], oldest.ends[1]); a.connections[key] == oldest {
			delete(a.connections, key)
		}
	}
}

// Close ends every connection.
func (a *Assembler) Close() {
	for a.open.Len() > 0 {
		a.close(a.open.Front().Value.(*connection), false)
	}
}
