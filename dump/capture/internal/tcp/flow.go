package tcp

import (
	"bytes"
	"container/heap"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
)

// A flow is one direction of a connection. Its positions are sequence numbers
// that don't wrap.
type flow struct {
	side     Side
	receiver Receiver

	heard    bool // the capture has a packet from this side
	anchored bool // a segment has said roughly where the numbers are
	started  bool // and where the bytes start is decided
	ended    bool
	first    int64
	next     int64 // the first byte not delivered
	acked    int64 // what the peer says that it has

	early     chunks // those that wait for earlier ones
	earlySize int
	waiting   moment // since when
	latest    Arrival
}

// A chunk is the content of a segment.
type chunk struct {
	position int64
	data     []byte
	cut      int
	fin      bool
	arrival  Arrival
}

// chunkOverhead is roughly what a waiting chunk costs beyond its data.
const chunkOverhead = 96

func (f *flow) position(seq uint32) int64 { return f.next + int64(int32(seq-uint32(f.next))) }

// covers reports whether seq is within margin of the bytes delivered.
func (f *flow) covers(seq uint32, margin int64) bool {
	at := f.position(seq)
	return f.anchored && f.first-margin <= at && at <= f.next+margin
}

// mayStartAt reports whether the flow's bytes may start at seq.
func (f *flow) mayStartAt(seq uint32) bool {
	const window = 1 << 20
	if f.started {
		return uint32(f.first) == seq
	}
	ahead := f.next - f.position(seq)
	return !f.anchored || 0 <= ahead && ahead < window
}

func (f *flow) anchor(seq uint32) {
	if !f.anchored {
		f.anchored = true
		f.first, f.next, f.acked = int64(seq), int64(seq), int64(seq)
	}
}

// open starts the flow where the handshake says.
func (f *flow) open(seq uint32, now moment) {
	f.anchor(seq)
	if !f.started {
		f.start(f.position(seq))
		f.drain(now)
	}
}

func (f *flow) start(position int64) {
	f.started = true
	f.first, f.next = position, position
}

func (f *flow) acknowledge(seq uint32) {
	if f.covers(seq, farAway) {
		f.acked = max(f.acked, f.position(seq))
	}
}

func (f *flow) add(seq uint32, s *packet.Segment, now moment) {
	if f.ended || len(s.Data) == 0 && s.Cut == 0 && !s.FIN {
		return
	}
	f.anchor(seq)
	c := chunk{f.position(seq), s.Data, s.Cut, s.FIN, Arrival{s.Time, now.packets}}
	if f.started && c.position <= f.next {
		f.deliver(c)
		f.drain(now)
		return
	}
	if len(f.early) == 0 {
		f.waiting = now
	}
	c.data = bytes.Clone(c.data)
	heap.Push(&f.early, c)
	f.earlySize += len(c.data) + chunkOverhead
}

// deliver passes on what is new in a chunk that starts no later than f.next.
func (f *flow) deliver(c chunk) {
	captured := c.position + int64(len(c.data))
	end := captured + int64(c.cut)
	if f.ended || end < f.next || end == f.next && !c.fin {
		return
	}
	f.latest.Packet = max(f.latest.Packet, c.arrival.Packet)
	if c.arrival.After(f.latest.Time) {
		f.latest.Time = c.arrival.Time
	}
	if captured > f.next {
		f.receiver.Data(f.side, c.data[f.next-c.position:], f.latest)
		f.next = captured
	}
	if end > f.next {
		f.receiver.Gap(f.side, end-f.next, Snapped)
		f.next = end
	}
	if c.fin {
		f.end()
	}
}

func (f *flow) end() {
	f.ended = true
	f.receiver.End(f.side)
}

func (f *flow) drain(now moment) {
	for len(f.early) > 0 && (f.ended || f.early[0].position <= f.next) {
		c := heap.Pop(&f.early).(chunk)
		f.earlySize -= len(c.data) + chunkOverhead
		f.waiting = now
		f.deliver(c)
	}
	if len(f.early) == 0 {
		f.early = nil
	}
}

// lostForGood reports whether no sender has a reason to repeat what f waits for.
func (f *flow) lostForGood() bool { return !f.started || f.acked >= f.early[0].position }

// skip gives up waiting for what comes before the first early chunk.
func (f *flow) skip() {
	if position := f.early[0].position; f.started {
		f.receiver.Gap(f.side, position-f.next, Dropped)
		f.next = position
	} else {
		f.start(position)
		f.receiver.Gap(f.side, 0, Joined)
	}
	f.drain(f.waiting)
}

func (f *flow) flush() {
	for len(f.early) > 0 {
		f.skip()
	}
}

func (f *flow) finish() {
	f.flush()
	if f.ended {
		return
	}
	// One more may be the number of a FIN.
	if !f.heard {
		f.receiver.Gap(f.side, 0, Unheard)
	} else if f.started && f.acked > f.next+1 {
		f.receiver.Gap(f.side, f.acked-f.next, Dropped)
	}
	f.end()
}

// chunks is a heap by position. Of two copies, the earlier comes first.
type chunks []chunk

func (h chunks) Len() int      { return len(h) }
func (h chunks) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *chunks) Push(c any)   { *h = append(*h, c.(chunk)) }

func (h chunks) Less(i, j int) bool {
	return h[i].position < h[j].position || h[i].position == h[j].position && h[i].arrival.Packet < h[j].arrival.Packet
}

func (h *chunks) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	(*h)[last] = chunk{}
	*h = (*h)[:last]
	return c
}
