package carrier_test

import (
	"io"
	"net"
	"net/netip"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

// A starved listener has no descriptor for its first few connections.
type starved struct {
	net.Listener
	failures int
}

func (s *starved) Accept() (net.Conn, error) {
	s.failures--
	if s.failures >= 0 {
		return nil, &net.OpError{Op: "accept", Err: syscall.EMFILE}
	}
	return s.Listener.Accept()
}

func TestAGateOutlastsAShortageAndDisplacesSilentPeers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := sim.New(1, sim.Conditions{})
		inner, err := network.Listen("tcp", "127.0.0.1:7")
		require.NoError(t, err)
		gate := carrier.NewGate(&starved{inner, 3}, &carrier.Config{
			HandshakeTimeout: time.Hour, ProxyProtocol: true, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		})
		defer gate.Close()
		conns := make([]net.Conn, carrier.MaxHandshakes+1)
		for i := range conns {
			conns[i], err = network.DialContext(t.Context(), "tcp", "127.0.0.1:7")
			require.NoError(t, err)
		}
		start := time.Now()
		io.WriteString(conns[carrier.MaxHandshakes], "PROXY UNKNOWN\r\n")
		_, err = gate.Accept()
		require.NoError(t, err)
		_, err = conns[0].Read(make([]byte, 1))
		require.Equal(t, io.EOF, err)
		require.Less(t, time.Since(start), time.Second)
	})
}
