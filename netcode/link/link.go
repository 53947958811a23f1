package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// Reasons for a link to end, for [errors.Is]. Others are [io.EOF], when the peer
// closed it; a [*dusk.Error], when the peer sent a broken or oversized message;
// an error of the network; and whatever was given to [Link.End] or [Link.Abort].
var (
	// ErrClosed is the reason after [Link.Close]. Sending on a link that has
	// ended gives an error that wraps both ErrClosed and the reason.
	ErrClosed = errors.New("link: closed")
	// ErrQueueFull means that the peer took messages too slowly.
	ErrQueueFull = errors.New("link: the send queue is full")
	// ErrOverBudget means that [Options.ReceiveBudget] ran out.
	ErrOverBudget = errors.New("link: too many bytes of unfinished messages")
	// ErrTimeout means that a started message wasn't finished, that the peer
	// vanished, or from Close that the peer didn't take what was queued.
	ErrTimeout = carrier.ErrTimeout
	// ErrCompressed means a compressed message that is broken, too large, or not allowed.
	ErrCompressed = compressed.ErrBroken
)

// A Link is a connection that carries messages. All its methods are safe to call
// from any goroutine, and only Receive, Flush and Close wait.
type Link struct {
	conn     carrier.Conn
	traits   carrier.Traits
	settings *settings
	server   bool

	reason       atomic.Pointer[error]
	receiveLimit atomic.Int32
	compression  atomic.Uint32
	dictionary   atomic.Pointer[trained.Dictionary]
	observedRTT  atomic.Int64
	tap          atomic.Pointer[tap]

	done        chan struct{}
	cancelClose context.CancelFunc // cuts the ending short; guarded by out.mu
	closeErr    error              // set before done is closed

	out sender
	_   [64]byte // keeps the two directions out of each other's cache lines
	in  receiver
}

// Client returns a link over a connection that the caller dialled. The link owns
// conn, whose deadlines must work, and sends plain Dusk bytes on it.
func Client(conn net.Conn, options Options) *Link { return wrap(conn, options, false) }

// Server is [Client] for a connection that the caller accepted. The two differ
// only in what a recording says of them.
func Server(conn net.Conn, options Options) *Link { return wrap(conn, options, true) }

// Pipe returns the two ends of a link in memory. It works under testing/synctest.
func Pipe(options Options) (client, server *Link) {
	a, b := net.Pipe()
	return Client(a, options), Server(b, options)
}

func wrap(conn net.Conn, options Options, server bool) *Link {
	s := newSettings(options)
	conn = carrier.Tune(conn, s.PeerTimeout)
	return newLink(carrier.NewStream(conn), s, server)
}

func newLink(conn carrier.Conn, s *settings, server bool) *Link {
	l := &Link{conn: conn, traits: conn.Traits(), settings: s, server: server, done: make(chan struct{})}
	l.in.turn = make(chan struct{}, 1)
	l.SetReceiveLimit(0)
	l.Record(s.Recorder)
	return l
}

// RemoteAddr returns the peer's address, as a trusted proxy gave it if there is
// one. It is zero for a connection that has no IP address, such as a [Pipe].
func (l *Link) RemoteAddr() netip.AddrPort {
	_, remote := l.conn.Addrs()
	return remote
}

// LocalAddr returns this end's address.
func (l *Link) LocalAddr() netip.AddrPort {
	local, _ := l.conn.Addrs()
	return local
}

// String names the link by its peer, and shows nothing that it holds.
func (l *Link) String() string {
	if remote := l.RemoteAddr(); remote.IsValid() {
		return "link to " + remote.String()
	}
	return "link"
}

// Err returns why the link ended, or nil if it hasn't.
func (l *Link) Err() error {
	if reason := l.reason.Load(); reason != nil {
		return *reason
	}
	return nil
}

// Done is closed when the link has ended, and its socket and goroutines are gone.
func (l *Link) Done() <-chan struct{} { return l.done }

// End ends the link without waiting. Send and Receive fail from now on, and what
// is queued is delivered in the background, within [Options.CloseTimeout]. The
// reason is for [Link.Err], not for the peer; nil means [ErrClosed].
func (l *Link) End(reason error) { l.end(reason, false) }

// Abort is [Link.End] that drops what is queued and breaks the connection. It
// also cuts short an ending that has begun.
func (l *Link) Abort(reason error) { l.end(reason, true) }

// Close is [Link.End] and then a wait for [Link.Done]. It returns an error if
// messages were left undelivered, as far as this end can tell.
func (l *Link) Close() error {
	l.End(nil)
	<-l.done
	return l.closeErr
}

func (l *Link) end(reason error, abort bool) {
	l.out.mu.Lock()
	defer l.out.mu.Unlock()
	l.endLocked(cmp.Or(reason, ErrClosed), abort)
}

func (l *Link) endLocked(reason error, abort bool) {
	if l.reason.CompareAndSwap(nil, &reason) {
		l.out.refusal = closedBy(reason)
		var ctx context.Context
		ctx, l.cancelClose = context.WithTimeout(context.Background(), l.settings.CloseTimeout)
		defer func() { go l.finish(ctx) }() // deferred, so that an abort below comes first
	}
	if abort {
		l.out.discard(closedBy(reason))
		l.cancelClose()
	}
}

func closedBy(reason error) error {
	if errors.Is(reason, ErrClosed) {
		return reason
	}
	return fmt.Errorf("%w: %w", ErrClosed, reason)
}

// finish delivers what it can before ctx ends, and releases everything.
func (l *Link) finish(ctx context.Context) {
	l.interrupt()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		l.drain()
	}()

	stop := context.AfterFunc(ctx, l.conn.Abort)
	err := l.Flush(ctx)
	if err == nil && ctx.Err() == nil {
		err = l.conn.Shutdown(ctx, drained)
	}
	if err != nil && ctx.Err() == context.DeadlineExceeded {
		err = fmt.Errorf("%w: the peer didn't take the last messages within %v", ErrTimeout, l.settings.CloseTimeout)
	}
	if !stop() || err != nil || ctx.Err() != nil {
		l.conn.Abort()
	}
	l.conn.Close()
	l.Abort(nil)
	l.out.writers.Wait()
	<-drained
	l.closeErr = err
	close(l.done)
}

// interrupt makes a read of the connection return, if one is waiting.
func (l *Link) interrupt() { l.conn.SetReadDeadline(time.Unix(1, 0)) }
