// Package carrier is what package link asks of a transport, and the parts that
// transports share. A carrier moves bytes. Messages, limits and queues are the
// link's, so that every transport treats them alike.
package carrier

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"time"
)

// ErrTimeout is the cause when a peer has stopped answering.
var ErrTimeout = errors.New("link: timed out")

// A Transport makes the connections of some URL schemes.
type Transport interface {
	// Scheme reports whether the transport serves a scheme, and if that uses TLS.
	Scheme(scheme string) (known, secure bool)
	Dial(ctx context.Context, u *url.URL, config *Config) (Conn, error)
	Listen(u *url.URL, config *Config) (Listener, error)
}

// A Listener yields connections whose handshake is over.
type Listener interface {
	Accept(ctx context.Context) (Conn, error)
	Addr() net.Addr
	// Close leaves the connections that were accepted as they are.
	Close() error
}

// A Network opens sockets.
type Network interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	Listen(network, address string) (net.Listener, error)
	ListenPacket(network, address string) (net.PacketConn, error)
}

// System is the operating system's Network.
type System struct{}

func (System) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (System) Listen(network, address string) (net.Listener, error) {
	return net.Listen(network, address)
}

func (System) ListenPacket(network, address string) (net.PacketConn, error) {
	return net.ListenPacket(network, address)
}

// Config is a transport's share of a link's options, with defaults filled in.
type Config struct {
	Network          Network
	TLS              *tls.Config // nil for a scheme in the clear
	HandshakeTimeout time.Duration
	PeerTimeout      time.Duration
	TrustedProxies   []netip.Prefix
	ProxyProtocol    bool
}

// A Conn carries the bytes of one link.
type Conn interface {
	Traits() Traits

	// Read waits for bytes, which it lends until the next Read. It is for one
	// goroutine at a time. Its error is final, unless the deadline caused it.
	Read() (Chunk, error)
	SetReadDeadline(time.Time) error

	// Write sends whole messages, and may block. Calls overlap only on a
	// multiplexed Conn, and only if a reliable route differs from the other.
	Write(route Route, messages []byte) error
	// MaxDatagram is the most that an unreliable Write takes now, or 0 for no bound.
	MaxDatagram() int

	// Shutdown follows the last Write. It tells the peer so, and waits until
	// Close would lose nothing. Meanwhile the caller reads until an error, and
	// then closes drained.
	Shutdown(ctx context.Context, drained <-chan struct{}) error
	// Close releases the connection and its goroutines. It is called once.
	Close()
	// Abort breaks the connection, so that every call on it returns.
	Abort()

	Addrs() (local, remote netip.AddrPort)
	Path() Path
}

// Traits are how a Conn differs from a stream of Dusk bytes.
type Traits struct {
	JSON        bool // it carries JSON Lines
	Multiplexed bool // it keeps routes apart, and has datagrams
}

// A Chunk is some bytes of one lane. Each lane is a stream of its own.
type Chunk struct {
	Data []byte
	Lane uint8
	End  bool // a frame or datagram ends here, so a message must too
}

// The numbers of channels and of priorities.
const (
	Channels   = 8
	Priorities = 3
)

// A Route is how some messages travel.
type Route struct {
	Channel  uint8
	Rank     uint8 // the priority, from 0 for the most urgent
	Datagram bool
	Latest   bool // a datagram that is dropped if a later one came first
}

// Lane numbers the pairs of channel and priority from 0.
func (r Route) Lane() uint8 { return r.Rank*Channels + r.Channel }

// Path is what a transport has measured. Zero means unknown.
type Path struct {
	RTT                      time.Duration
	PacketsSent, PacketsLost uint64
	Discarded                uint64 // datagrams that arrived and were not delivered
}

// DefaultPort is where a DuskZ client looks for its server.
const DefaultPort = "7423"

// Address returns u's host and port. With no host, that is loopback.
func Address(u *url.URL, defaultPort string) string {
	return net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), defaultPort))
}

// AddrPort returns the IP address and port of a, or zero if it has none.
func AddrPort(a net.Addr) netip.AddrPort {
	var address netip.AddrPort
	if ip, ok := a.(interface{ AddrPort() netip.AddrPort }); ok {
		address = ip.AddrPort()
	} else if a != nil {
		address, _ = netip.ParseAddrPort(a.String())
	}
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// ErrBusy is the error of a Write whose datagram couldn't leave soon. Nothing was
// sent, and the Write may be tried again.
var ErrBusy = errors.New("link: the path has no room for a datagram")

// TooLarge is the error of a Write whose datagram no longer fits the path. Like
// [ErrBusy] and no other, it leaves the Conn usable.
type TooLarge struct{}

func (TooLarge) Error() string { return "link: the datagram is too large" }
