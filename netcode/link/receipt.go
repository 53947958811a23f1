package link

import (
	"slices"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A Receipt counts the messages that a link has received, by lane. A byte stream has
// one lane, numbered 0. QUIC has one for each channel and priority, and its datagrams
// aren't counted.
//
// A lane keeps its order, so a Receipt tells the sender exactly which messages came
// through, though none carries a number. That is how a session resumes.
type Receipt []int64

// Receipt counts what [Link.Receive] has returned. It stays readable after the link has ended.
func (l *Link) Receipt() Receipt {
	l.in.mu.Lock()
	defer l.in.mu.Unlock()
	if l.in.final != nil {
		return slices.Clone(l.in.final)
	}
	return l.in.decoder.receipt()
}

func (d *decoder) receipt() Receipt {
	const reliableLanes = carrier.Channels * carrier.Priorities
	r := make(Receipt, min(len(d.lanes), reliableLanes))
	for i := range r {
		r[i] = d.lanes[i].count
	}
	return r
}

// A Mark stands for a message that a link has queued. The zero Mark is of one that it hasn't.
type Mark struct {
	place *place
	index int // in its batch
}

// A place is where a batch stands in its lane. A more urgent batch may overtake it
// in the queue, so that is known only when it is written.
type place struct {
	lane  uint8
	first atomic.Int64 // the number of its first message, from 1; until then 0
}

// SendMarked is [Link.SendPrepared] that returns a Mark, to look for in the peer's
// Receipt. A datagram has none.
func (l *Link) SendMarked(p *Prepared) (Mark, error) {
	var mark Mark
	err := l.send(p.message, p.delivery, p, &mark)
	return mark, err
}

// Has reports whether the marked message is among those that r counts. The Receipt
// must be from the other end of the link that gave the Mark.
func (r Receipt) Has(m Mark) bool {
	if m.place == nil || int(m.place.lane) >= len(r) {
		return false
	}
	first := m.place.first.Load()
	return first > 0 && first+int64(m.index) <= r[m.place.lane]
}

// markLast returns the Mark of the last message in a queued batch.
func (l *Link) markLast(b *batch) Mark {
	if b.place == nil {
		b.place = new(place)
		if l.traits.Multiplexed {
			b.place.lane = b.route.Lane()
		}
	}
	return Mark{place: b.place, index: b.messages - 1}
}

// number counts the messages of a batch that is about to be written.
func (o *outlet) number(b *batch) {
	if b.place != nil {
		b.place.first.Store(o.taken + 1)
	}
	o.taken += int64(b.messages)
}
