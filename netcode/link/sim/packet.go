package sim

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"slices"
	"sort"
	"syscall"
	"time"
)

const (
	// mailboxSize bounds the bytes that are on their way to a socket, or unread.
	mailboxSize = 4 << 20
	// maxPaths bounds what a socket remembers of its peers.
	maxPaths = 1 << 16
)

type packet struct {
	data    []byte
	peer    netip.AddrPort
	arrival time.Time
}

// A mailbox holds datagrams until they arrive.
type mailbox struct {
	monitor
	world    *world
	serial   uint64
	paths    map[netip.AddrPort]*path
	packets  []packet // by arrival
	size     int
	deadline time.Time
	sealed   bool // nothing more is posted
}

func (w *world) newMailbox() *mailbox {
	m := &mailbox{world: w, serial: w.serials.Add(1), paths: map[netip.AddrPort]*path{}}
	m.init()
	return m
}

// post sends a copy of data down the path that belongs to peer.
func (m *mailbox) post(data []byte, peer netip.AddrPort) {
	m.Lock()
	defer m.Unlock()
	p := m.paths[peer]
	if p == nil {
		if len(m.paths) == maxPaths {
			clear(m.paths)
		}
		// Numbered by order, not by address, since a real port differs in each run.
		p = newPath(m.world.seed, m.serial<<32|uint64(len(m.paths)))
		m.paths[peer] = p
	}
	arrival, ok := p.datagram(m.world.current(), time.Now(), len(data))
	if !ok || m.sealed || m.size >= mailboxSize {
		return
	}
	i := sort.Search(len(m.packets), func(i int) bool { return m.packets[i].arrival.After(arrival) })
	m.packets = slices.Insert(m.packets, i, packet{bytes.Clone(data), peer, arrival})
	m.size += len(data) + 1
	m.changed.Broadcast()
}

func (m *mailbox) take() (packet, error) {
	m.Lock()
	defer m.Unlock()
	for {
		switch {
		case len(m.packets) == 0 && m.sealed:
			return packet{}, net.ErrClosed
		case passed(m.deadline):
			return packet{}, os.ErrDeadlineExceeded
		case len(m.packets) == 0:
			m.wait(m.deadline)
		case !passed(m.packets[0].arrival):
			m.wait(m.deadline, m.packets[0].arrival)
		default:
			p := m.packets[0]
			m.packets[0] = packet{}
			m.packets = m.packets[1:]
			m.size -= len(p.data) + 1
			return p, nil
		}
	}
}

// A packetConn is a socket for datagrams.
type packetConn struct {
	network *Network
	address netip.AddrPort
	inbox   *mailbox

	// Only on a real socket:
	outbox *mailbox
	closed chan struct{}
}

func newPacketConn(n *Network) *packetConn {
	return &packetConn{network: n, inbox: n.newMailbox()}
}

func (c *packetConn) ReadFrom(p []byte) (int, net.Addr, error) {
	got, err := c.inbox.take()
	if err != nil {
		return 0, nil, err
	}
	return copy(p, got.data), net.UDPAddrFromAddrPort(got.peer), nil
}

func (c *packetConn) WriteTo(p []byte, to net.Addr) (int, error) {
	udp, ok := to.(*net.UDPAddr)
	if !ok {
		return 0, syscall.EINVAL
	}
	if c.isClosed() {
		return 0, net.ErrClosed
	}
	peer := netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), uint16(udp.Port))
	if c.outbox != nil {
		c.outbox.post(p, peer)
		return len(p), nil
	}
	n := c.network
	source := c.address
	if source.Addr().IsUnspecified() {
		source = netip.AddrPortFrom(n.host, source.Port())
	}
	n.mu.Lock()
	target := lookUp(n.sockets, peer)
	n.mu.Unlock()
	if target != nil {
		target.inbox.post(p, source)
	}
	return len(p), nil
}

func (c *packetConn) isClosed() bool {
	c.inbox.Lock()
	defer c.inbox.Unlock()
	return c.inbox.sealed
}

func (c *packetConn) Close() (err error) {
	c.inbox.change(func() {
		if c.inbox.sealed {
			err = net.ErrClosed
		}
		c.inbox.sealed = true
		c.inbox.packets = nil
	})
	if c.outbox != nil {
		c.outbox.change(func() { c.outbox.sealed = true })
		<-c.closed
	} else if err == nil {
		c.network.mu.Lock()
		defer c.network.mu.Unlock()
		delete(c.network.sockets, c.address)
	}
	return err
}

func (c *packetConn) SetReadDeadline(t time.Time) error {
	c.inbox.change(func() { c.inbox.deadline = t })
	return nil
}

func (c *packetConn) SetDeadline(t time.Time) error    { return c.SetReadDeadline(t) }
func (c *packetConn) SetWriteDeadline(time.Time) error { return nil } // a write never waits
func (c *packetConn) LocalAddr() net.Addr              { return net.UDPAddrFromAddrPort(c.address) }

// SetReadBuffer and SetWriteBuffer do nothing. Without them quic-go logs a warning.
func (c *packetConn) SetReadBuffer(int) error  { return nil }
func (c *packetConn) SetWriteBuffer(int) error { return nil }
