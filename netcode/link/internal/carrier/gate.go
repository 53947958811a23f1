package carrier

import (
	"container/list"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

// maxHandshakes bounds the connections that a Gate is preparing. One more
// displaces the oldest, so that silent peers can't keep others out.
const maxHandshakes = 4096

// A Gate is a listener whose connections are past their PROXY header and TLS
// handshake. Each does those in a goroutine of its own, so none holds up another.
type Gate struct {
	net.Listener
	config *Config
	ready  chan net.Conn
	ctx    context.Context
	cancel context.CancelCauseFunc
	tasks  sync.WaitGroup

	mu      sync.Mutex
	pending list.List // of net.Conn, oldest first
}

// NewGate starts to accept from inner.
func NewGate(inner net.Listener, config *Config) *Gate {
	g := &Gate{Listener: inner, config: config, ready: make(chan net.Conn)}
	g.ctx, g.cancel = context.WithCancelCause(context.Background())
	g.tasks.Go(g.run)
	return g
}

// Accept returns the next connection that is ready.
func (g *Gate) Accept() (net.Conn, error) { return g.accept(context.Background()) }

func (g *Gate) accept(ctx context.Context) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case conn := <-g.ready:
		return conn, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-g.ctx.Done():
		return nil, context.Cause(g.ctx)
	}
}

// Close closes the listener, and the connections that Accept hasn't returned.
func (g *Gate) Close() error {
	g.cancel(net.ErrClosed)
	err := g.Listener.Close()
	g.tasks.Wait()
	return err
}

func (g *Gate) run() {
	for pause := time.Duration(0); g.ctx.Err() == nil; {
		conn, err := g.Listener.Accept()
		if err != nil {
			pause = min(2*pause+5*time.Millisecond, time.Second)
			g.recover(err, pause)
			continue
		}
		pause = 0
		conn = Tune(conn, g.config.PeerTimeout)
		if g.config.TLS == nil && !g.config.ProxyProtocol {
			g.pass(conn)
			continue
		}
		place := g.enter(conn)
		g.tasks.Go(func() {
			defer g.leave(place)
			if prepared, err := g.prepare(conn); err != nil {
				conn.Close()
			} else {
				g.pass(prepared)
			}
		})
	}
}

// recover waits out an error that passes, such as a lack of descriptors.
func (g *Gate) recover(err error, pause time.Duration) {
	var passing interface{ Temporary() bool }
	if !errors.As(err, &passing) || !passing.Temporary() {
		g.cancel(err)
	}
	select {
	case <-time.After(pause):
	case <-g.ctx.Done():
	}
}

func (g *Gate) pass(conn net.Conn) {
	select {
	case g.ready <- conn:
	case <-g.ctx.Done():
		Socket(conn).Close()
	}
}

func (g *Gate) enter(conn net.Conn) *list.Element {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pending.Len() == maxHandshakes {
		Socket(g.pending.Remove(g.pending.Front()).(net.Conn)).Close()
	}
	return g.pending.PushBack(conn)
}

func (g *Gate) leave(place *list.Element) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pending.Remove(place)
}

func (g *Gate) prepare(raw net.Conn) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(g.ctx, g.config.HandshakeTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { raw.Close() })
	defer func() {
		if !stop() {
			err = ctx.Err()
		}
	}()
	conn = raw
	if g.config.ProxyProtocol && g.config.trusts(AddrPort(raw.RemoteAddr()).Addr()) {
		if conn, err = readProxyHeader(raw); err != nil {
			return nil, err
		}
	}
	if g.config.TLS == nil {
		return conn, nil
	}
	secure := tls.Server(conn, g.config.TLS)
	return secure, secure.Handshake()
}

// Connect opens a byte stream, and does its TLS handshake if it has one.
func Connect(ctx context.Context, address string, config *Config) (net.Conn, error) {
	conn, err := config.Network.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn = Tune(conn, config.PeerTimeout)
	if config.TLS == nil {
		return conn, nil
	}
	secure := tls.Client(conn, config.TLS)
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, fmt.Errorf("TLS handshake: %w", err)
	}
	return secure, nil
}
