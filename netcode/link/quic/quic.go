// Package quic carries links over QUIC, which gives each channel a stream of its
// own and sends unreliable messages as datagrams. Give [Transport] to package link
// for quic:// URLs. Encryption, congestion and flow control, and path MTU discovery
// are QUIC's.
//
// The first socket sets QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING in the process's
// environment, unless it is set already, so that quic-go prints nothing.
package quic

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	quicgo "github.com/quic-go/quic-go"
	"golang.org/x/time/rate"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// protocol is the ALPN name of the framing in this package.
const protocol = "dusk/1"

// Options configure QUIC. The zero value is ready.
type Options struct {
	// MTU fixes the size of the UDP payloads that this end sends, from 1,200 to
	// 1,452 bytes. By default that starts at 1,280, and grows as the path allows.
	MTU int
	// Meet lets a link that is dialled share its socket with links to other clients: see
	// [link.Link.Meet]. The socket then ignores every address but those of its links. It
	// sends one packet at a time, and their size doesn't grow.
	Meet bool
}

// Transport returns the transport of quic://.
func Transport(options Options) link.Transport { return transport{options} }

type transport struct{ options Options }

func (transport) Scheme(scheme string) (known, secure bool) { return scheme == "quic", true }

func (t transport) config(c *carrier.Config) (*quicgo.Config, error) {
	if mtu := t.options.MTU; mtu != 0 && (mtu < 1200 || mtu > 1452) {
		return nil, fmt.Errorf("an MTU of %d: want 1200 to 1452", mtu)
	}
	carrier.SetProtocols(c.TLS, func([]string) []string { return []string{protocol} })
	return &quicgo.Config{
		HandshakeIdleTimeout:    c.HandshakeTimeout / 2, // quic-go allows twice this in all
		MaxIdleTimeout:          c.PeerTimeout * 3 / 4,  // which starts again at our first probe
		KeepAlivePeriod:         c.PeerTimeout / 4,
		InitialPacketSize:       uint16(t.options.MTU),
		DisablePathMTUDiscovery: t.options.MTU != 0,
		EnableDatagrams:         true,
		MaxIncomingStreams:      -1,
		MaxIncomingUniStreams:   streams,

		// A stream that waits for a lost packet can't use up the others' window.
		InitialStreamReceiveWindow:     128 << 10,
		InitialConnectionReceiveWindow: 1 << 20,
		MaxStreamReceiveWindow:         1 << 20,
		MaxConnectionReceiveWindow:     4 << 20,
	}, nil
}

// An endpoint is a UDP socket, which stays open while it has any user.
type endpoint struct {
	quicgo.Transport
	users atomic.Int64
	venue *venue // nil without Options.Meet
}

// silenceBufferWarning keeps quic-go from logging that the system's UDP buffers
// are smaller than it likes, as they are on most machines. It has no other
// switch for that.
var silenceBufferWarning = sync.OnceFunc(func() {
	const name = "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING"
	if _, set := os.LookupEnv(name); !set {
		os.Setenv(name, "true")
	}
})

func open(network carrier.Network, address string) (*endpoint, error) {
	silenceBufferWarning()
	socket, err := network.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	e := &endpoint{Transport: quicgo.Transport{Conn: socket}}
	e.users.Add(1)
	return e, nil
}

// acquire adds a user, unless the socket has closed.
func (e *endpoint) acquire() bool {
	for {
		users := e.users.Load()
		if users == 0 || e.users.CompareAndSwap(users, users+1) {
			return users > 0
		}
	}
}

func (e *endpoint) release() {
	if e.users.Add(-1) == 0 {
		e.Close()
		e.Conn.Close()
	}
}

func (t transport) Dial(ctx context.Context, u *url.URL, c *carrier.Config) (carrier.Conn, error) {
	config, err := t.config(c)
	if err != nil {
		return nil, err
	}
	config.HandshakeIdleTimeout = c.HandshakeTimeout // ctx bounds the whole
	remote, err := resolve(ctx, carrier.Address(u, carrier.DefaultPort))
	if err != nil {
		return nil, err
	}
	local := ":0"
	if _, system := c.Network.(carrier.System); system && remote.IP.IsLoopback() {
		local = net.JoinHostPort(remote.IP.String(), "0")
	}
	e, err := open(c.Network, local)
	if err != nil {
		return nil, err
	}
	if t.options.Meet {
		if err := e.openVenue(t, carrier.AddrPort(remote)); err != nil {
			e.release()
			return nil, err
		}
	}
	conn, err := e.Dial(ctx, remote, c.TLS, config)
	if err != nil {
		e.release()
		return nil, err
	}
	return newConn(conn, e), nil
}

// resolve prefers IPv4, as [net.ResolveUDPAddr] does, but takes a context.
func resolve(ctx context.Context, address string) (*net.UDPAddr, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if host == "localhost" {
		host = "127.0.0.1"
	} else if _, err := netip.ParseAddr(host); err != nil {
		all, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
		host = all[max(0, slices.IndexFunc(all, func(ip netip.Addr) bool { return ip.Unmap().Is4() }))].String()
	}
	parsed, err := netip.ParseAddrPort(net.JoinHostPort(host, port))
	if parsed.Addr().IsUnspecified() { // as for TCP, that is this machine
		parsed = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), parsed.Port())
	}
	return net.UDPAddrFromAddrPort(parsed), err
}

type listener struct {
	*carrier.Backlog
	inner *quicgo.Listener
	stop  func() error
}

// unverifiedRate is how many handshakes may start each second before a client has
// to prove its address, at the cost of a round trip.
const unverifiedRate = 256

func (t transport) Listen(u *url.URL, c *carrier.Config) (carrier.Listener, error) {
	config, err := t.config(c)
	if err != nil {
		return nil, err
	}
	e, err := open(c.Network, carrier.Address(u, carrier.DefaultPort))
	if err != nil {
		return nil, err
	}
	unverified := rate.NewLimiter(unverifiedRate, unverifiedRate)
	e.VerifySourceAddress = func(net.Addr) bool { return !unverified.Allow() }
	inner, err := e.Listen(c.TLS, config)
	if err != nil {
		e.release()
		return nil, err
	}

	l := &listener{Backlog: carrier.NewBacklog(), inner: inner}
	var accepting sync.WaitGroup
	accepting.Go(func() { l.run(e) })
	l.stop = sync.OnceValue(func() error {
		l.Fail(net.ErrClosed)
		err := inner.Close()
		accepting.Wait()
		e.release()
		return err
	})
	return l, nil
}

// run empties quic-go's own backlog, which refuses the 33rd connection.
func (l *listener) run(e *endpoint) {
	for {
		conn, err := l.inner.Accept(context.Background())
		if err != nil {
			l.Fail(err)
			return
		}
		e.users.Add(1)
		l.Offer(context.Background(), newConn(conn, e))
	}
}

func (l *listener) Addr() net.Addr { return l.inner.Addr() }
func (l *listener) Close() error   { return l.stop() }
