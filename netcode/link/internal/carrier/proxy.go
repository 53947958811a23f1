package carrier

import (
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/netwire/proxyheader"
)

func (c *Config) trusts(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	return slices.ContainsFunc(c.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// Forwarded returns who is behind peer, given the values of X-Forwarded-For.
// Each proxy appends the address that it saw, so an entry is believed only if
// the one to its right is trusted. It reports false if such an entry is not an
// address.
func (c *Config) Forwarded(peer netip.AddrPort, values []string) (netip.AddrPort, bool) {
	if len(values) == 0 {
		return peer, true
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(values, ","), ",")) {
		if !c.trusts(peer.Addr()) {
			break
		}
		hop = strings.TrimSpace(hop)
		next, err := netip.ParseAddrPort(hop)
		if err != nil {
			ip, err := netip.ParseAddr(hop)
			if err != nil {
				return peer, false
			}
			next = netip.AddrPortFrom(ip, 0)
		}
		peer = canonical(next)
	}
	return peer, true
}

// canonical drops the zone, which is any text at all, and the IPv6 form of IPv4.
func canonical(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
}

// A proxied is a connection that a proxy made for someone else.
type proxied struct {
	net.Conn
	source netip.AddrPort
}

func (p proxied) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(p.source) }
func (p proxied) NetConn() net.Conn    { return p.Conn }

// readProxyHeader takes a header of the PROXY protocol, and not one byte more.
func readProxyHeader(conn net.Conn) (net.Conn, error) {
	var header []byte
	for {
		source, size, err := proxyheader.Parse(header)
		switch {
		case err != nil:
			return nil, err
		case size > len(header):
			more := make([]byte, size-len(header))
			if _, err := io.ReadFull(conn, more); err != nil {
				return nil, err
			}
			header = append(header, more...)
		case source.IsValid():
			return proxied{conn, canonical(source)}, nil
		default:
			return conn, nil // the proxy speaks for itself
		}
	}
}
