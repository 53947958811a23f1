package quic

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// Two clients meet by hole punching. A NAT lets a packet in only from an address that a
// packet has gone out to, so both send. The one with the lower pin dials, as QUIC's client.
// The other waits for it, and meanwhile sends a byte that QUIC ignores.

const punchEvery = 200 * time.Millisecond

// A venue is a client's socket at which other clients can meet it.
//
// It drops what comes from strangers before QUIC sees it. QUIC would answer some of that,
// so a forged sender's address could aim this end's packets at anyone.
type venue struct {
	net.PacketConn
	transport   transport
	server      netip.AddrPort
	certificate tls.Certificate
	pin         [sha256.Size]byte

	mu        sync.Mutex
	meetings  map[netip.AddrPort]*meeting
	listening bool
}

// A meeting is another client that is expected, or linked.
type meeting struct {
	address netip.AddrPort
	pin     [sha256.Size]byte
	arrived chan *quicgo.Conn // has room for one
}

// openVenue must come before the endpoint's first packet.
func (e *endpoint) openVenue(t transport, server netip.AddrPort) error {
	generated, err := link.DevTLS("")
	if err != nil {
		return err
	}
	certificate := generated.Certificates[0]
	e.venue = &venue{
		PacketConn:  e.Conn,
		transport:   t,
		server:      server,
		certificate: certificate,
		pin:         sha256.Sum256(certificate.Certificate[0]),
		meetings:    make(map[netip.AddrPort]*meeting),
	}
	e.Conn = e.venue
	return nil
}

func (v *venue) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := v.PacketConn.ReadFrom(p)
		if err != nil || carrier.AddrPort(from) == v.server || v.find(from) != nil {
			return n, from, err
		}
	}
}

func (v *venue) find(address net.Addr) *meeting {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.meetings[carrier.AddrPort(address)]
}

// expect takes the place of any earlier meeting with the same address.
func (v *venue) expect(m *meeting) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.meetings[m.address] = m
}

func (v *venue) forget(m *meeting) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.meetings[m.address] == m {
		delete(v.meetings, m.address)
	}
	select {
	case unclaimed := <-m.arrived:
		go unclaimed.CloseWithError(codeAborted, "")
	default:
	}
}

// tlsFor returns the configuration of either end, which accepts m's certificate alone.
func (v *venue) tlsFor(m *meeting) *tls.Config {
	return &tls.Config{
		Certificates:           []tls.Certificate{v.certificate},
		NextProtos:             []string{protocol},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		InsecureSkipVerify:     true, // the pin takes the place of the chain of trust
		VerifyConnection: func(state tls.ConnectionState) error {
			if sha256.Sum256(state.PeerCertificates[0].Raw) != m.pin {
				return errors.New("the peer's certificate is not the pinned one")
			}
			return nil
		},
	}
}

func (c *conn) Pin() (pin [sha256.Size]byte, ok bool) {
	if v := c.endpoint.venue; v != nil {
		return v.pin, true
	}
	return pin, false
}

func (c *conn) Meet(ctx context.Context, address netip.AddrPort, pin [sha256.Size]byte, settings *carrier.Config) (_ carrier.Conn, server bool, err error) {
	e := c.endpoint
	v := e.venue
	m := &meeting{address: carrier.AddrPort(net.UDPAddrFromAddrPort(address)), pin: pin, arrived: make(chan *quicgo.Conn, 1)}
	settings.TLS = v.tlsFor(m)
	config, err := v.transport.config(settings)
	if err != nil {
		return nil, false, err
	}
	config.HandshakeIdleTimeout = settings.HandshakeTimeout // ctx bounds the whole
	if !e.acquire() {
		return nil, false, net.ErrClosed
	}

	v.expect(m)
	var q *quicgo.Conn
	server = bytes.Compare(v.pin[:], pin[:]) > 0
	if server {
		q, err = e.await(ctx, m, config)
	} else {
		q, err = e.Dial(ctx, net.UDPAddrFromAddrPort(m.address), settings.TLS, config)
	}
	if err != nil {
		v.forget(m)
		e.release()
		return nil, false, err
	}
	met := newConn(q, e)
	met.meeting = m
	return met, server, nil
}

// await punches until m has dialled.
func (e *endpoint) await(ctx context.Context, m *meeting, config *quicgo.Config) (*quicgo.Conn, error) {
	if err := e.listenForMeetings(config); err != nil {
		return nil, err
	}
	for {
		if _, err := e.WriteTo([]byte{0}, net.UDPAddrFromAddrPort(m.address)); err != nil {
			return nil, err
		}
		select {
		case q := <-m.arrived:
			return q, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(punchEvery):
		}
	}
}

// listenForMeetings starts the socket's one listener, which lasts until that closes.
func (e *endpoint) listenForMeetings(config *quicgo.Config) error {
	v := e.venue
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.listening {
		return nil
	}
	listener, err := e.Listen(&tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if m := v.find(hello.Conn.RemoteAddr()); m != nil {
			return v.tlsFor(m), nil
		}
		return nil, errors.New("nobody is expected from that address")
	}}, config)
	if err != nil {
		return err
	}
	v.listening = true
	go func() {
		for {
			q, err := listener.Accept(context.Background())
			if err != nil {
				return
			}
			if !v.deliver(q) {
				q.CloseWithError(codeAborted, "")
			}
		}
	}()
	return nil
}

// deliver gives q to its meeting, which may have ended or been replaced since the handshake.
func (v *venue) deliver(q *quicgo.Conn) bool {
	pin := sha256.Sum256(q.ConnectionState().TLS.PeerCertificates[0].Raw)
	v.mu.Lock()
	defer v.mu.Unlock()
	m := v.meetings[carrier.AddrPort(q.RemoteAddr())]
	if m == nil || m.pin != pin {
		return false
	}
	select {
	case m.arrived <- q:
		return true
	default:
		return false
	}
}
