package nats

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
)

// maxQueued bounds the bytes of the messages that wait to be sent, each counted with queuedOverhead.
const (
	maxQueued      = 16 << 20
	queuedOverhead = 128
)

// An outbox is work for the connection, which is done in order.
type outbox struct {
	ready  chan struct{}
	queued atomic.Int64

	mu   sync.Mutex
	work []func()
}

func (o *outbox) add(f func()) {
	o.mu.Lock()
	o.work = append(o.work, f)
	o.mu.Unlock()
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

func (o *outbox) run(ctx context.Context) {
	for {
		select {
		case <-o.ready:
		case <-ctx.Done():
			return
		}
		o.mu.Lock()
		work := o.work
		o.work = nil
		o.mu.Unlock()
		for _, f := range work {
			f()
		}
	}
}

func (e *engine) subject(s string) string { return e.options.Name + "." + s }

func (e *engine) Publish(subject string, data []byte) error { return e.send(e.subject(subject), data) }

func (e *engine) send(subject string, data []byte) error {
	size := int64(len(data) + queuedOverhead)
	if !e.connected.Load() || e.outbox.queued.Load()+size > maxQueued {
		return directory.ErrUnavailable
	}
	e.outbox.queued.Add(size)
	e.outbox.add(func() {
		e.outbox.queued.Add(-size)
		e.conn.Publish(subject, data) // a failure is a loss, as one on the way would be
	})
	return nil
}

func (e *engine) Request(ctx context.Context, subject string, data []byte) ([]byte, error) {
	if !e.connected.Load() {
		return nil, directory.ErrUnavailable
	}
	ctx, cancel := context.WithTimeout(ctx, directory.Timeout)
	defer cancel()
	reply, err := e.conn.RequestWithContext(ctx, e.subject(subject), data)
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, directory.ErrNobody
	}
	if err != nil {
		return nil, unavailable(err)
	}
	return reply.Data, nil
}

func (e *engine) Subscribe(subject string, h directory.Handler) (stop func()) {
	return e.subscribe(subject, "", h)
}

func (e *engine) Share(subject string, h directory.Handler) (stop func()) {
	return e.subscribe(subject, "shared", h)
}

// subscribe works during an outage too: the library sends all subscriptions when it reconnects.
func (e *engine) subscribe(subject, queue string, h directory.Handler) (stop func()) {
	receive := func(m *nats.Msg) {
		if m.Reply == "" {
			h(m.Data, nil)
			return
		}
		h(m.Data, func(data []byte) { e.send(m.Reply, data) })
	}
	var subscription *nats.Subscription // only the outbox's goroutine uses it
	e.outbox.add(func() {
		var err error
		subscription, err = e.conn.QueueSubscribe(e.subject(subject), queue, receive)
		if err != nil && e.ctx.Err() == nil {
			e.options.Logger.Error("NATS refuses a subscription", "error", err)
		}
	})
	return func() {
		e.outbox.add(func() {
			if subscription != nil {
				subscription.Unsubscribe()
			}
		})
	}
}
