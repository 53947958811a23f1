package link

import (
	"context"
	"crypto/tls"
	"math"
	"net"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// Options configure links. The zero value is ready, and in each field zero or
// less means the default.
type Options struct {
	// Transports add URL schemes to tcp and tls.
	Transports []Transport
	// Network opens the sockets. The default is the operating system.
	Network Network

	// TLS configures the encrypted schemes. Without it a client verifies the
	// server against the system's roots, or against the pin in the URL, and a
	// server generates a certificate, whose pin is in [Listener.URL].
	TLS *tls.Config

	// Limits bound a received message, and MaxSize also a sent one. MaxSize is
	// 1 MiB by default. A compressed message counts by its expanded size.
	Limits dusk.Limits
	// QueueLimit bounds the bytes that wait to be sent on one link. The default
	// is 4 MiB, or four times Limits.MaxSize if that is more.
	QueueLimit int
	// ReceiveBudget bounds the bytes of unfinished messages that all the links of
	// a Listener hold together, leaving out links that hold 4 KiB or less. Past it
	// the links that have held theirs longest are dropped. The default is 64 MiB,
	// or 64 times Limits.MaxSize if that is more.
	ReceiveBudget int

	// HandshakeTimeout bounds Dial, and the handshake of a peer that a Listener
	// is about to accept: 10 seconds by default.
	HandshakeTimeout time.Duration
	// MessageTimeout bounds how long Receive waits, in all, for the rest of a
	// message that has started: 30 seconds by default.
	MessageTimeout time.Duration
	// PeerTimeout is how soon the transport's own probes find that a peer has
	// vanished: 30 seconds by default. A peer that is merely silent stays, and so
	// does one that pauses its reading. Off Linux, a byte stream keeps to this only
	// while nothing waits to be sent: otherwise the system's own limit applies.
	PeerTimeout time.Duration
	// CloseTimeout bounds how long an ending link tries to deliver what is
	// queued: 5 seconds by default.
	CloseTimeout time.Duration

	// TrustedProxies are the load balancers whose word on a peer's address is
	// taken, from X-Forwarded-For or the PROXY protocol.
	TrustedProxies []netip.Prefix
	// ProxyProtocol has a Listener require a PROXY header, of version 1 or 2, from
	// TrustedProxies. Anyone else connects without one. QUIC ignores it.
	ProxyProtocol bool

	// Recorder records each link from its start. See [Link.Record].
	Recorder *Recorder
}

// A Transport serves some URL schemes. Packages ws and quic make them. Its
// methods are not for use outside this module: to carry a link over something else,
// give a [net.Conn] to [Client] or [Server].
type Transport interface{ carrier.Transport }

// A Network opens sockets as package net does. Package sim has one with lag and loss.
type Network interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	Listen(network, address string) (net.Listener, error)
	ListenPacket(network, address string) (net.PacketConn, error)
}

// settings are Options with their defaults, shared by the links of a Listener.
type settings struct {
	Options
	budget budget
}

func newSettings(o Options) *settings {
	const mib = 1 << 20
	setDefault(&o.Limits.MaxSize, mib)
	o.Limits = dusk.Limits(wire.Limits(o.Limits).Effective())
	setDefault(&o.QueueLimit, times(4, max(o.Limits.MaxSize, mib)))
	setDefault(&o.ReceiveBudget, times(64, max(o.Limits.MaxSize, mib)))
	setDefault(&o.HandshakeTimeout, 10*time.Second)
	setDefault(&o.MessageTimeout, 30*time.Second)
	setDefault(&o.PeerTimeout, 30*time.Second)
	setDefault(&o.CloseTimeout, 5*time.Second)
	if o.Network == nil {
		o.Network = carrier.System{}
	}
	return &settings{Options: o, budget: budget{limit: int64(o.ReceiveBudget)}}
}

func setDefault[T int | time.Duration](field *T, value T) {
	if *field <= 0 {
		*field = value
	}
}

// times multiplies without overflow where an int has 32 bits.
func times(factor, size int) int { return int(min(int64(factor)*int64(size), math.MaxInt)) }

func (s *settings) config(secure *tls.Config) *carrier.Config {
	return &carrier.Config{
		Network:          s.Network,
		TLS:              secure,
		HandshakeTimeout: s.HandshakeTimeout,
		PeerTimeout:      s.PeerTimeout,
		TrustedProxies:   s.TrustedProxies,
		ProxyProtocol:    s.ProxyProtocol,
	}
}
