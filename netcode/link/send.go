package link

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/internal/borrow"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A sender is a link's outgoing half.
type sender struct {
	chain chain

	mu      sync.Mutex
	refusal error // what Send returns once the link takes no more
	failure error // why reliable messages were lost, if any were

	outlets     []*outlet // made on first use: see Link.outlet
	queued      int       // reliable bytes that no write has finished with
	unreliable  int       // likewise unreliable ones
	peak        int
	maxDatagram int
	empty       chan struct{} // made by Flush, and closed when nothing is queued
	writers     sync.WaitGroup

	names   tally
	encoded uint64
	dropped uint64
}

// Send queues m, to be delivered reliably on channel 0. It never blocks.
//
// If m is invalid or too large, Send returns that error and the link goes on. If
// the queue is full it drops the peer, with [ErrQueueFull]. That error, like any
// from a link that has ended, wraps [ErrClosed].
func (l *Link) Send(m dusk.Message) error { return l.send(m, Delivery{}, nil, nil) }

// Send is [Link.Send] for a value of a generated type. It allocates nothing for one
// of up to 16 KiB, unless that is compressed, recorded or sent as JSON. If v can't
// be encoded, it returns that error and the link goes on. For many links, call v's
// Encode once, and [Prepare] that.
func Send[T dusk.Encodable](l *Link, v T) error {
	buffer := borrow.NewBuffer()
	defer buffer.Release()
	return l.Send(borrow.Encode(buffer, v))
}

// SendWith is [Link.Send] with a choice of delivery. On QUIC an unreliable message
// must fit in [Link.MaxUnreliable] bytes, or the error wraps [dusk.ErrTooLarge].
func (l *Link) SendWith(m dusk.Message, d Delivery) error { return l.send(m, d, nil, nil) }

// SendPrepared is [Link.SendWith] for a message that goes to many links.
func (l *Link) SendPrepared(p *Prepared) error { return l.send(p.message, p.delivery, p, nil) }

// send keeps no reference to a message of up to [borrow.MaxSize]. It fills in
// mark, unless that is nil.
func (l *Link) send(m dusk.Message, d Delivery, p *Prepared, mark *Mark) error {
	plain := m.Wire()
	if plain == "" || plain[0] == byte(netwire.TypeCompressed) || len(plain) > l.settings.Limits.MaxSize || !d.valid() {
		return l.unsendable(m, d)
	}
	if dict := l.dictionary.Load(); dict != nil {
		return l.sendTrained(dict, m, d, p, mark)
	}
	return l.enqueue(m, l.encode(m, d, p), d, mark)
}

// enqueue queues data, which is the encoding of m.
func (l *Link) enqueue(m dusk.Message, data string, d Delivery, mark *Mark) error {
	out := &l.out
	out.mu.Lock()
	err := out.refusal
	if err == nil {
		if route := d.route(l.traits.Multiplexed); route.Datagram {
			err = l.queueUnreliable(route, data)
		} else {
			err = l.queueReliable(route, data, mark)
		}
	}
	if err == nil {
		out.names.add(m.Wire())
		out.encoded += uint64(len(data))
		out.peak = max(out.peak, out.queued+out.unreliable)
		if t := l.tap.Load(); t != nil {
			t.record(t.sent, m)
		}
	}
	out.mu.Unlock()
	return err
}

func (l *Link) unsendable(m dusk.Message, d Delivery) error {
	switch {
	case m.Err() != nil:
		return m.Err()
	case !d.valid():
		return fmt.Errorf("link: no such delivery: mode %d, channel %d, priority %d", d.Mode, d.Channel, d.Priority)
	case m.Wire()[0] == byte(netwire.TypeCompressed):
		return ownCode(netwire.TypeCompressed)
	}
	return tooLarge(len(m.Wire()), "the limit is", l.settings.Limits.MaxSize)
}

func tooLarge(size int, bound string, limit int) error {
	return fmt.Errorf("link: %w: a message of %d bytes, and %s %d", dusk.ErrTooLarge, size, bound, limit)
}

func (l *Link) queueReliable(route carrier.Route, data string, mark *Mark) error {
	out := &l.out
	limit := l.settings.QueueLimit
	if len(data) > limit {
		return tooLarge(len(data), "the queue holds", limit)
	}
	if len(data) > limit-out.queued {
		l.endLocked(fmt.Errorf("%w: %d bytes wait for the peer", ErrQueueFull, out.queued), true)
		return out.refusal
	}
	out.queued += len(data)
	o := l.outlet(route)
	o.addReliable(route, data)
	if mark != nil {
		*mark = l.markLast(o.queues[route.Rank].last)
	}
	return nil
}

// queueUnreliable makes room by dropping older messages, never the peer.
func (l *Link) queueUnreliable(route carrier.Route, data string) error {
	out := &l.out
	if len(data) > out.maxDatagram {
		out.maxDatagram = l.conn.MaxDatagram()
		if len(data) > out.maxDatagram {
			return tooLarge(len(data), "a datagram holds", out.maxDatagram)
		}
	}
	out.unreliable += len(data)
	o := l.outlet(route)
	o.addUnreliable(route, data, out.maxDatagram)
	for out.unreliable > max(l.settings.QueueLimit/4, 2*out.maxDatagram) {
		b := o.takeLeastUrgent()
		if b == nil {
			break
		}
		out.release(b, true)
	}
	return nil
}

// outlet returns the outlet of a route, with its writer running. Each reliable
// lane of QUIC has its own, so that one that is stalled holds up no other.
func (l *Link) outlet(route carrier.Route) *outlet {
	out := &l.out
	i := 0
	if l.traits.Multiplexed && !route.Datagram {
		i = 1 + int(route.Lane())
	}
	for len(out.outlets) <= i {
		out.outlets = append(out.outlets, nil)
	}
	o := out.outlets[i]
	if o == nil {
		o = l.newOutlet()
		out.outlets[i] = o
	}
	if !o.writing {
		o.writing = true
		out.writers.Add(1)
		go o.writer()
	}
	return o
}

func (l *Link) newOutlet() *outlet {
	o := new(outlet)
	o.writer = func() { l.write(o) }
	return o
}

// write runs for as long as o has something to write.
func (l *Link) write(o *outlet) {
	out := &l.out
	defer out.writers.Done()
	out.mu.Lock()
	defer out.mu.Unlock()
	for b := o.takeMostUrgent(); b != nil; b = o.takeMostUrgent() {
		if b.expired() {
			out.release(b, true)
			continue
		}
		o.number(b)
		out.mu.Unlock()
		err := l.writeBatch(b)
		out.mu.Lock()
		if _, shrunk := err.(carrier.TooLarge); shrunk {
			out.maxDatagram = 0
		} else if err != nil && err != carrier.ErrBusy {
			// The link doesn't end here: the peer's last messages may still be
			// on their way to Receive, which will meet the failure after them.
			out.discard(closedBy(err))
		}
		out.release(b, err != nil)
	}
	o.writing = false
}

// writeBatch offers a datagram again and again while the path is busy, until it expires.
func (l *Link) writeBatch(b *batch) error {
	const longestPause = 16 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := l.conn.Write(b.route, b.bytes())
		if err != carrier.ErrBusy {
			return err
		}
		time.Sleep(pause)
		if b.expired() {
			return err
		}
	}
}

// release stops counting a batch as queued, whether it was written or lost.
func (out *sender) release(b *batch, lost bool) {
	if b.route.Datagram {
		out.unreliable -= len(b.bytes())
	} else {
		out.queued -= len(b.bytes())
	}
	if lost {
		out.dropped += uint64(b.messages)
	}
	b.recycle()
	if out.queued+out.unreliable == 0 && out.empty != nil {
		close(out.empty)
		out.empty = nil
	}
}

// discard drops everything that is queued, and refuses anything more.
func (out *sender) discard(why error) {
	if out.refusal == nil {
		out.refusal = why
	}
	if out.queued > 0 && out.failure == nil {
		out.failure = why
	}
	for _, o := range out.outlets {
		for o != nil && !o.isEmpty() {
			out.release(o.takeMostUrgent(), true)
		}
	}
}

// Flush waits until the queue is empty: the transport has taken every message,
// though the peer may not have it yet. Send doesn't need it. It lets a sender of
// much data keep pace with the peer, where Send alone would fill the queue.
func (l *Link) Flush(ctx context.Context) error {
	out := &l.out
	out.mu.Lock()
	defer out.mu.Unlock()
	if out.queued+out.unreliable == 0 || out.failure != nil {
		return out.failure
	}
	if out.empty == nil {
		out.empty = make(chan struct{})
	}
	empty := out.empty
	out.mu.Unlock()
	var err error
	select {
	case <-empty:
	case <-ctx.Done():
		err = ctx.Err()
	}
	out.mu.Lock()
	if out.failure != nil {
		return out.failure
	}
	return err
}
