// Package sim is a network with lag, jitter, spikes, loss, reordering and a
// limited bandwidth, to put under a game as its link.Options.Network. Every
// transport runs over it unchanged, QUIC's own recovery and TLS included.
//
// A [Network] from [New] is all in memory, and runs under testing/synctest, where
// an hour of lag takes no time. One from [Real] adds its conditions to real
// sockets, so that they can be felt in a running game.
//
// Each direction between two sockets draws on a random source of its own, made
// from the seed. So the same packets, sent at the same times, meet the same fate.
package sim

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Conditions are what packets meet, in each direction. The zero value is a
// perfect network.
//
// A byte stream loses nothing and keeps its order, as TCP does: a lost packet
// comes a round trip late, and holds up those behind it.
type Conditions struct {
	Lag    time.Duration // one way, so a round trip takes twice this
	Jitter time.Duration // up to this much more, evenly spread; it keeps the order

	// A spike holds every packet until it is over. One lasts for Spike, and the
	// calm between two is SpikeEvery on average.
	Spike, SpikeEvery time.Duration

	Loss    float64 // the share of packets that are lost; 1 cuts the network
	Reorder float64 // the share of datagrams that fall behind later ones

	// Bandwidth is in bytes a second, and 0 has no limit. Datagrams wait for it in
	// a queue of 200 ms or 8 KiB, whichever is more, and are lost if that is full.
	Bandwidth int
}

// A Network opens sockets that meet some [Conditions]. It is safe to use from any
// goroutine.
type Network struct {
	*world
	host netip.Addr
}

// A world is what the views of one Network share.
type world struct {
	seed    uint64
	real    bool
	serials atomic.Uint64 // tell the random sources apart

	mu         sync.Mutex
	conditions Conditions
	cutSince   time.Time      // zero unless the network is cut
	flows      map[*flow]bool // that have a reader
	lastPort   uint16
	listeners  map[netip.AddrPort]*listener
	sockets    map[netip.AddrPort]*packetConn
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// New returns a network in memory. Its addresses are IP addresses and localhost,
// and a socket can listen on any of them.
func New(seed uint64, c Conditions) *Network {
	n := &Network{host: loopback, world: &world{
		seed:      seed,
		flows:     map[*flow]bool{},
		listeners: map[netip.AddrPort]*listener{},
		sockets:   map[netip.AddrPort]*packetConn{},
	}}
	n.Set(c)
	return n
}

// Real returns a network of the system's sockets. It applies the conditions to
// both directions, so only one end of a connection needs it.
func Real(seed uint64, c Conditions) *Network {
	n := New(seed, c)
	n.real = true
	return n
}

// Set changes the conditions for what is sent from now on.
func (n *Network) Set(c Conditions) {
	n.mu.Lock()
	n.conditions = c
	if c.Loss < 1 {
		n.cutSince = time.Time{}
	} else if n.cutSince.IsZero() {
		n.cutSince = time.Now()
	}
	flows := slices.Collect(maps.Keys(n.flows))
	n.mu.Unlock()
	for _, f := range flows {
		f.change(func() {}) // its reader may be waiting out a cut, or have one to time
	}
}

// cut returns since when the network has been cut, if it is.
func (w *world) cut() (since time.Time, cut bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cutSince, !w.cutSince.IsZero()
}

func (w *world) forget(f *flow) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.flows, f)
}

func (w *world) current() Conditions {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.conditions
}

// Host returns the same network in memory as a machine with this address sees it:
// connections come from there, and not from 127.0.0.1.
func (n *Network) Host(address netip.Addr) *Network { return &Network{n.world, address.Unmap()} }

// DialContext opens a byte stream, which takes a round trip. The network is "tcp".
func (n *Network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if n.real {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return n.bridge(conn), nil
	}
	conn, err := n.dial(ctx, network, address)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return conn, nil
}

func (n *Network) dial(ctx context.Context, network, address string) (net.Conn, error) {
	remote, err := n.parse(network, "tcp", address)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for answered := false; !answered; {
		c := n.current()
		wait := retryCut
		answered = c.Loss < 1
		if answered {
			wait = 2 * c.Lag
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	n.mu.Lock()
	l := lookUp(n.listeners, remote)
	local := netip.AddrPortFrom(n.host, n.nextPort())
	n.mu.Unlock()
	near, far := n.pair(net.TCPAddrFromAddrPort(local), net.TCPAddrFromAddrPort(remote))
	if l == nil || !l.add(far) {
		near.Close()
		far.Close()
		return nil, syscall.ECONNREFUSED
	}
	return near, nil
}

// Listen accepts byte streams. The network is "tcp".
func (n *Network) Listen(network, address string) (net.Listener, error) {
	if n.real {
		inner, err := net.Listen(network, address)
		if err != nil {
			return nil, err
		}
		return realListener{inner, n.world}, nil
	}
	l := &listener{world: n.world}
	l.arrived.L = &l.mu
	if err := bind(n, n.listeners, l, &l.address, network, "tcp", address); err != nil {
		return nil, err
	}
	return l, nil
}

// ListenPacket opens a socket for datagrams. The network is "udp".
func (n *Network) ListenPacket(network, address string) (net.PacketConn, error) {
	c := newPacketConn(n)
	if n.real {
		inner, err := net.ListenPacket(network, address)
		if err != nil {
			return nil, err
		}
		c.attach(inner)
	} else if err := bind(n, n.sockets, c, &c.address, network, "udp", address); err != nil {
		return nil, err
	}
	return c, nil
}

func (n *Network) parse(network, want, address string) (netip.AddrPort, error) {
	if network != want && network != want+"4" && network != want+"6" {
		return netip.AddrPort{}, net.UnknownNetworkError(network)
	}
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("sim: %q is not a port", digits)
	}
	ip, err := netip.ParseAddr(host)
	switch {
	case host == "localhost":
		ip = loopback
	case host == "" || ip.IsUnspecified():
		ip = netip.IPv4Unspecified()
	case err != nil:
		return netip.AddrPort{}, fmt.Errorf("sim: %q is not an IP address or localhost", host)
	}
	return netip.AddrPortFrom(ip.Unmap(), uint16(port)), nil
}

const firstPort, ports = 1024, 1<<16 - 1024

func (w *world) nextPort() uint16 {
	w.lastPort = (w.lastPort + 1) % ports
	return firstPort + w.lastPort
}

// bind gives a socket its address, and enters it in a table.
func bind[S any](n *Network, table map[netip.AddrPort]*S, socket *S, bound *netip.AddrPort, network, want, address string) error {
	at, err := n.parse(network, want, address)
	if err != nil {
		return &net.OpError{Op: "listen", Net: network, Err: err}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for range ports {
		*bound = at
		if at.Port() == 0 {
			*bound = netip.AddrPortFrom(at.Addr(), n.nextPort())
		}
		if lookUp(table, *bound) == nil {
			table[*bound] = socket
			return nil
		} else if at.Port() != 0 {
			break
		}
	}
	return &net.OpError{Op: "listen", Net: network, Err: syscall.EADDRINUSE}
}

func lookUp[S any](table map[netip.AddrPort]*S, address netip.AddrPort) *S {
	if socket := table[address]; socket != nil {
		return socket
	}
	return table[netip.AddrPortFrom(netip.IPv4Unspecified(), address.Port())]
}
