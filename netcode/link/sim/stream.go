package sim

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"
	"time"
)

// window bounds the bytes of a stream that are on their way or unread.
const window = 256 << 10

// A flow is one direction of a byte stream.
type flow struct {
	monitor
	world *world
	path  *path

	segments     []segment
	size         int
	ended        bool // the last segment has been sent
	readerClosed bool
	writerClosed bool

	readDeadline, writeDeadline time.Time
	keepAliveLimit              time.Duration // how long keep-alive bears a cut; 0 is for ever
	timedOut                    bool
}

type segment struct {
	data    []byte
	end     error // in place of data
	arrival time.Time
	cut     bool // it was sent into a network that was cut
}

// A conn is one end of a byte stream.
type conn struct {
	in, out       *flow
	local, remote net.Addr
	writing       chan struct{} // full during a Write, which is never interleaved
	reset         bool          // guarded by out
}

func (w *world) newFlow() *flow {
	f := &flow{world: w, path: newPath(w.seed, w.serials.Add(1))}
	f.init()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flows[f] = true
	return f
}

func (w *world) pair(a, b net.Addr) (*conn, *conn) {
	there, back := w.newFlow(), w.newFlow()
	return &conn{in: back, out: there, local: a, remote: b, writing: make(chan struct{}, 1)},
		&conn{in: there, out: back, local: b, remote: a, writing: make(chan struct{}, 1)}
}

func (c *conn) Read(p []byte) (int, error) {
	f := c.in
	f.Lock()
	defer f.Unlock()
	for {
		switch since, cut := f.world.cut(); {
		case f.readerClosed:
			return 0, net.ErrClosed
		case passed(f.readDeadline):
			return 0, os.ErrDeadlineExceeded
		case f.timedOut:
			return 0, syscall.ETIMEDOUT
		case len(f.segments) > 0 && f.segments[0].cut && !cut:
			f.resend()
		case len(f.segments) > 0 && !f.segments[0].cut && passed(f.segments[0].arrival):
			return f.take(p)
		case len(f.segments) > 0 && !f.segments[0].cut:
			f.wait(f.readDeadline, f.segments[0].arrival)
		case cut && f.keepAliveLimit > 0 && passed(since.Add(f.keepAliveLimit)):
			f.timedOut = true
		case cut && f.keepAliveLimit > 0:
			f.wait(f.readDeadline, since.Add(f.keepAliveLimit))
		default:
			f.wait(f.readDeadline)
		}
	}
}

// resend sends again what met a cut, now that it is mended.
func (f *flow) resend() {
	c := f.world.current()
	now := time.Now()
	for i := range f.segments {
		s := &f.segments[i]
		s.cut = false
		s.arrival = f.path.segment(c, now, len(s.data))
	}
}

func (f *flow) take(p []byte) (n int, err error) {
	if end := f.segments[0].end; end != nil {
		return 0, end
	}
	for n < len(p) && len(f.segments) > 0 {
		s := &f.segments[0]
		if s.end != nil || s.cut || !passed(s.arrival) {
			break
		}
		copied := copy(p[n:], s.data)
		n += copied
		s.data = s.data[copied:]
		if len(s.data) == 0 {
			s.data = nil
			f.segments = f.segments[1:]
		}
	}
	f.size -= n
	f.changed.Broadcast()
	return n, nil
}

func (c *conn) Write(p []byte) (n int, err error) {
	c.writing <- struct{}{}
	defer func() { <-c.writing }()
	f := c.out
	f.Lock()
	defer f.Unlock()
	for n < len(p) {
		// Like a socket with little unsent, it takes bytes as the bandwidth does.
		switch free := f.path.busyUntil.Add(-queueTime); {
		case f.writerClosed:
			return n, net.ErrClosed
		case f.readerClosed || f.ended:
			return n, syscall.EPIPE
		case passed(f.writeDeadline):
			return n, os.ErrDeadlineExceeded
		case f.size >= window:
			f.wait(f.writeDeadline)
		case time.Now().Before(free):
			f.wait(f.writeDeadline, free)
		default:
			data := bytes.Clone(p[n:min(n+packetSize, len(p))])
			f.send(segment{data: data})
			n += len(data)
		}
	}
	return n, nil
}

func (f *flow) send(s segment) {
	c := f.world.current()
	s.cut = c.Loss >= 1
	if !s.cut {
		s.arrival = f.path.segment(c, time.Now(), len(s.data))
	}
	f.segments = append(f.segments, s)
	f.size += len(s.data)
	f.changed.Broadcast()
}

func (f *flow) end(how error) {
	if !f.ended && !f.readerClosed {
		f.send(segment{end: how})
	}
	f.ended = true
}

// CloseWrite ends the stream in one direction, as a TCP socket's does.
func (c *conn) CloseWrite() error {
	c.out.change(func() { c.out.end(io.EOF) })
	return nil
}

func (c *conn) Close() error {
	c.out.change(func() {
		c.out.writerClosed = true
		if c.reset {
			c.out.end(syscall.ECONNRESET)
		}
		c.out.end(io.EOF)
	})
	c.in.change(func() {
		c.in.readerClosed = true
		c.in.segments = nil
	})
	c.in.world.forget(c.in)
	return nil
}

// SetLinger with 0 has the peer see Close as a reset, as a TCP socket's does.
func (c *conn) SetLinger(seconds int) error {
	c.out.change(func() { c.reset = seconds == 0 })
	return nil
}

// SetKeepAliveConfig has Read fail once the network has been cut for as long as a
// TCP socket's probes would take to find that.
func (c *conn) SetKeepAliveConfig(k net.KeepAliveConfig) error {
	c.in.change(func() {
		c.in.keepAliveLimit = 0
		if k.Enable {
			c.in.keepAliveLimit = k.Idle + time.Duration(k.Count)*k.Interval
		}
	})
	return nil
}

func (c *conn) SetDeadline(t time.Time) error {
	c.SetReadDeadline(t)
	return c.SetWriteDeadline(t)
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.in.change(func() { c.in.readDeadline = t })
	return nil
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.out.change(func() { c.out.writeDeadline = t })
	return nil
}

func (c *conn) LocalAddr() net.Addr  { return c.local }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

type listener struct {
	world   *world
	address netip.AddrPort

	mu      sync.Mutex
	arrived sync.Cond
	waiting []*conn
	closed  bool
}

func (l *listener) add(c *conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		l.waiting = append(l.waiting, c)
		l.arrived.Signal()
	}
	return !l.closed
}

func (l *listener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.waiting) == 0 {
		if l.closed {
			return nil, net.ErrClosed
		}
		l.arrived.Wait()
	}
	c := l.waiting[0]
	l.waiting = l.waiting[1:]
	return c, nil
}

func (l *listener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return net.ErrClosed
	}
	l.world.mu.Lock()
	delete(l.world.listeners, l.address)
	l.world.mu.Unlock()
	for _, c := range l.waiting {
		c.SetLinger(0)
		c.Close()
	}
	l.closed = true
	l.waiting = nil
	l.arrived.Broadcast()
	return nil
}

func (l *listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.address) }
