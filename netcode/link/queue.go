package link

import (
	"sync"
	"time"

	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/netcode/internal/borrow"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

const (
	// batchSize bounds the messages that are gathered into one write, and so
	// what an urgent message may have to wait behind. A larger message is not
	// copied: the links that it is broadcast to all share it. So a borrowed
	// message must be no larger.
	batchSize = borrow.MaxSize

	// datagramLife is how long an unreliable message is worth sending.
	datagramLife = time.Second
)

// A batch is the messages of one write.
type batch struct {
	route    carrier.Route
	gathered []byte
	shared   string // in place of gathered
	messages int
	queuedAt time.Time // of a datagram
	place    *place    // if it has a message with a Mark
	next     *batch
}

// An idle link holds no batch.
var batches = sync.Pool{New: func() any { return new(batch) }}

func (b *batch) bytes() []byte {
	if b.shared != "" {
		return view.Bytes(b.shared)
	}
	return b.gathered
}

func (b *batch) expired() bool { return b.route.Datagram && time.Since(b.queuedAt) > datagramLife }

func (b *batch) recycle() {
	*b = batch{gathered: b.gathered[:0]}
	batches.Put(b)
}

// An outlet is the batches that one writer takes, in a queue for each priority.
type outlet struct {
	queues  [carrier.Priorities]struct{ first, last *batch }
	open    map[carrier.Route]*batch // the newest queued datagram of each route
	taken   int64                    // how many messages the writer has taken
	writing bool
	writer  func() // made once, so that starting it allocates nothing
}

func (o *outlet) addReliable(route carrier.Route, data string) {
	b := o.queues[route.Rank].last
	if len(data) > batchSize {
		o.push(&batch{route: route, shared: data, messages: 1})
		return
	}
	if b == nil || b.shared != "" || len(b.gathered)+len(data) > batchSize {
		busy := b != nil
		b = batches.Get().(*batch)
		b.route = route
		if busy && cap(b.gathered) < batchSize {
			b.gathered = make([]byte, 0, batchSize) // it is likely to fill too
		}
		o.push(b)
	}
	b.gathered = append(b.gathered, data...)
	b.messages++
}

func (o *outlet) addUnreliable(route carrier.Route, data string, maxSize int) {
	b := o.open[route]
	if b == nil || len(b.gathered)+len(data) > maxSize {
		// A batch from the pool could hold many times the memory that is counted.
		b = &batch{route: route, queuedAt: time.Now()}
		o.push(b)
		if o.open == nil {
			o.open = map[carrier.Route]*batch{}
		}
		o.open[route] = b
	}
	b.gathered = append(b.gathered, data...)
	b.messages++
}

func (o *outlet) push(b *batch) {
	q := &o.queues[b.route.Rank]
	if q.last == nil {
		q.first = b
	} else {
		q.last.next = b
	}
	q.last = b
}

func (o *outlet) isEmpty() bool { return o.queues == outlet{}.queues }

func (o *outlet) takeMostUrgent() *batch  { return o.take(0, 1) }
func (o *outlet) takeLeastUrgent() *batch { return o.take(carrier.Priorities-1, -1) }

// take removes the oldest batch of the first queue that has one, or returns nil.
func (o *outlet) take(rank, step int) *batch {
	for ; 0 <= rank && rank < len(o.queues); rank += step {
		q := &o.queues[rank]
		if b := q.first; b != nil {
			if q.first = b.next; q.first == nil {
				q.last = nil
			}
			if o.open[b.route] == b {
				delete(o.open, b.route)
			}
			return b
		}
	}
	return nil
}
