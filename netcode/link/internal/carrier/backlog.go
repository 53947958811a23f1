package carrier

import (
	"context"
	"errors"
	"net"
	"sync"
)

// backlogSize is how many connections may wait for Accept.
const backlogSize = 1024

// A Backlog holds connections between their handshake and Accept.
type Backlog struct {
	conns    chan Conn
	ctx      context.Context
	cancel   context.CancelCauseFunc
	offering sync.RWMutex // held for writing to know that nothing more will be added
}

// NewBacklog returns an empty Backlog.
func NewBacklog() *Backlog {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Backlog{conns: make(chan Conn, backlogSize), ctx: ctx, cancel: cancel}
}

// Offer waits until there is room for c. If ctx or the Backlog ends first, it
// drops c.
func (b *Backlog) Offer(ctx context.Context, c Conn) {
	b.offering.RLock()
	defer b.offering.RUnlock()
	if b.Err() == nil {
		select {
		case b.conns <- c:
			return
		case <-ctx.Done():
		case <-b.ctx.Done():
		}
	}
	c.Abort()
	c.Close()
}

// Accept implements [Listener.Accept].
func (b *Backlog) Accept(ctx context.Context) (Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case c := <-b.conns:
		return c, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-b.ctx.Done():
		return nil, b.Err()
	}
}

// Err returns why the Backlog has ended, or nil.
func (b *Backlog) Err() error { return context.Cause(b.ctx) }

// Fail drops the connections that wait, and has Accept return err. The first
// error stays.
func (b *Backlog) Fail(err error) {
	if errors.Is(err, net.ErrClosed) {
		err = net.ErrClosed
	}
	b.cancel(err)
	b.offering.Lock()
	defer b.offering.Unlock()
	for {
		select {
		case c := <-b.conns:
			c.Abort()
			c.Close()
		default:
			return
		}
	}
}
