package link_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

func TestAListenerIsOnLoopbackAndItsLinksOutliveIt(t *testing.T) {
	everywhere(t, func(b *bed) {
		listener := b.listen()
		require.True(b, strings.HasPrefix(listener.URL(), b.scheme+"://127.0.0.1:"), listener.URL())
		client, server := b.connect(listener)

		cancelled, cancel := context.WithCancel(b.ctx)
		cancel()
		_, err := listener.Accept(cancelled)
		require.Equal(b, context.Canceled, err)
		require.NoError(b, listener.Close())
		_, err = listener.Accept(b.ctx)
		require.Equal(b, net.ErrClosed, err)

		b.send(client, hello)
		b.expect(server, hello)
	})
}

func TestABurstOfClientsIsAllAccepted(t *testing.T) {
	const burst = 50
	simulated(t, nearby, func(b *bed) {
		listener := b.listen()
		var clients []*link.Link
		for range burst {
			clients = append(clients, b.own(link.Dial(b.ctx, listener.URL(), b.options)))
		}
		for _, client := range clients {
			b.send(client, hello)
		}
		for range burst {
			b.expect(b.own(listener.Accept(b.ctx)), hello)
		}
	})
}

func TestASilentPeerHoldsUpNoHandshake(t *testing.T) {
	for _, tr := range transports[1:5] {
		simulate(t, tr, 1, nearby, func(b *bed) {
			listener := b.listen()
			silent, err := b.network.DialContext(b.ctx, "tcp", listener.Addr().String())
			require.NoError(b, err)
			defer silent.Close()
			start := time.Now()
			b.connect(listener)
			require.Less(b, time.Since(start), time.Second)
			io.Copy(io.Discard, silent)
			require.InDelta(b, 10, time.Since(start).Seconds(), 0.1)
		})
	}
}

func TestDialGivesUp(t *testing.T) {
	simulated(t, sim.Conditions{Loss: 1}, func(b *bed) {
		start := time.Now()
		_, err := link.Dial(b.ctx, b.listen().URL(), b.options)
		require.ErrorContains(b, err, "link: dial "+b.scheme+"://127.0.0.1:")
		require.Equal(b, 10*time.Second, time.Since(start))
	})
}

func TestBadURLs(t *testing.T) {
	options := link.Options{Network: sim.New(1, sim.Conditions{})}
	for address, want := range map[string]string{
		"udp://:1":                  `link: dial udp://:1: unknown scheme "udp": want tcp, tls, ws, wss or quic`,
		"quic://:1":                 "link: dial quic://:1: quic needs quic.Transport in Options.Transports",
		"wss://ada:pw@localhost?t=": "link: dial wss://localhost: wss needs ws.Transport in Options.Transports",
		"tcp://:1#pin=00":           "link: dial tcp://:1#pin=00: tcp is not encrypted, so it can't check a pin",
		"tls://:1#pin=00":           "link: dial tls://:1#pin=00: want #pin= and the 64 hex digits of a SHA-256",
		"localhost:x":               `link: dial localhost:x: invalid port ":x" after host`,
	} {
		_, err := link.Dial(t.Context(), address, options)
		require.EqualError(t, err, want)
	}
}

func TestAServerIsVerified(t *testing.T) {
	onSockets(t, func(b *bed) {
		if !b.secure() {
			return
		}
		var err error
		b.options.TLS, err = link.DevTLS("")
		require.NoError(b, err)
		listener := b.listen()
		certificate := b.options.TLS.Certificates[0].Leaf
		bare, _, pinned := strings.Cut(listener.URL(), "#pin=")
		require.True(b, pinned)

		b.options.TLS = nil
		_, err = link.Dial(b.ctx, bare, b.options)
		require.ErrorContains(b, err, "dial the URL with its #pin=")
		_, err = link.Dial(b.ctx, bare+"#pin="+strings.Repeat("00", 32), b.options)
		require.ErrorContains(b, err, "not the pinned one")

		b.options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		b.options.TLS.RootCAs.AddCert(certificate)
		b.send(b.own(link.Dial(b.ctx, bare, b.options)), hello)
		b.expect(b.own(listener.Accept(b.ctx)), hello)
		require.Empty(b, b.options.TLS.NextProtos, "the caller's configuration is not changed")
	})
}

func TestDevTLSKeepsItsCertificate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dev.pem")
	first, err := link.DevTLS(path)
	require.NoError(t, err)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.True(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows")
	second, err := link.DevTLS(path)
	require.NoError(t, err)
	require.Equal(t, first.Certificates[0].Certificate, second.Certificates[0].Certificate)

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600))
	second, err = link.DevTLS(path)
	require.NoError(t, err, "as Windows saves it")
	require.Equal(t, first.Certificates[0].Certificate, second.Certificates[0].Certificate)

	require.NoError(t, os.WriteFile(path, []byte("notes"), 0o600))
	_, err = link.DevTLS(path)
	require.ErrorContains(t, err, path)
}

// A balancer is a network whose connections start with a header.
type balancer struct {
	*sim.Network
	header string
}

func (n balancer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := n.Network.DialContext(ctx, network, address)
	if err == nil {
		_, err = io.WriteString(conn, n.header)
	}
	return conn, err
}

func TestAPROXYHeaderIsBelievedFromTrustedProxiesAlone(t *testing.T) {
	const header = "PROXY TCP4 203.0.113.9 10.0.0.9 5000 7423\r\n"
	proxy, stranger := netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("192.0.2.1")
	for _, tr := range transports[:len(transports)-1] {
		simulate(t, tr, 1, nearby, func(b *bed) {
			b.options.ProxyProtocol = true
			_, err := link.Listen(b.scheme+"://:0", b.options)
			require.ErrorContains(b, err, "needs Options.TrustedProxies")
			b.options.TrustedProxies = []netip.Prefix{netip.PrefixFrom(proxy, 24)}
			listener := b.listen()

			b.options.Network = balancer{b.network.Host(proxy), header}
			client, server := b.connect(listener)
			require.Equal(b, "203.0.113.9:5000", server.RemoteAddr().String())
			b.send(client, hello)
			b.expect(server, hello)

			b.options.Network = b.network.Host(stranger)
			_, server = b.connect(listener)
			require.Equal(b, stranger, server.RemoteAddr().Addr())

			b.options.Network = balancer{b.network.Host(stranger), header}
			if tr.name == "tcp" { // where the header is only some bad bytes
				_, server = b.connect(listener)
				require.Equal(b, stranger, server.RemoteAddr().Addr())
			} else {
				_, err = link.Dial(b.ctx, listener.URL(), b.options)
				require.Error(b, err)
			}
		})
	}
}

func TestNewListenerTakesAnyStreams(t *testing.T) {
	b := newBed(t, transports[0], nil)
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener := link.NewListener(inner, b.options)
	defer listener.Close()
	client, server := b.connect(listener)
	b.send(client, hello)
	b.expect(server, hello)
}

func TestAConfigurationChosenForTheClientWorks(t *testing.T) {
	chosen, err := link.DevTLS("")
	require.NoError(t, err)
	chosen.NextProtos = []string{"h2"}
	for _, tr := range transports {
		if !tr.secure() {
			continue
		}
		simulate(t, tr, 1, sim.Conditions{}, func(b *bed) {
			b.options.TLS = &tls.Config{
				InsecureSkipVerify: true,
				GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return chosen, nil },
			}
			client, server := b.pair()
			b.send(client, hello)
			b.expect(server, hello)
		})
	}
	require.Equal(t, []string{"h2"}, chosen.NextProtos)
}
