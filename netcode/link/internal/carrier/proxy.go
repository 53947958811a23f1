package carrier

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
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
		peer = plain(next)
	}
	return peer, true
}

// plain drops the zone, which is any text at all, and the IPv6 form of IPv4.
func plain(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
}

const (
	proxySignature = "\r\n\r\n\x00\r\nQUIT\n" // of version 2
	maxProxyLine   = 107                      // of version 1
)

var errProxyHeader = errors.New("not a PROXY header")

// A proxied is a connection that a proxy made for someone else.
type proxied struct {
	net.Conn
	source netip.AddrPort
}

func (p proxied) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(p.source) }
func (p proxied) NetConn() net.Conn    { return p.Conn }

// readProxyHeader takes a header of the PROXY protocol, and not one byte more.
func readProxyHeader(conn net.Conn) (net.Conn, error) {
	start := make([]byte, len(proxySignature))
	if _, err := io.ReadFull(conn, start); err != nil {
		return nil, err
	}
	var source netip.AddrPort
	err := errProxyHeader
	if string(start) == proxySignature {
		source, err = readProxyBlock(conn)
	} else if strings.HasPrefix(string(start), "PROXY ") {
		source, err = readProxyLine(conn, start)
	}
	if err != nil || !source.IsValid() {
		return conn, err // without a source, the proxy speaks for itself
	}
	return proxied{conn, plain(source)}, nil
}

func readProxyLine(r io.Reader, line []byte) (source netip.AddrPort, err error) {
	for !strings.HasSuffix(string(line), "\r\n") {
		if len(line) == maxProxyLine {
			return source, errProxyHeader
		}
		line = append(line, 0)
		if _, err := io.ReadFull(r, line[len(line)-1:]); err != nil {
			return source, err
		}
	}
	// PROXY, family, source, destination, source port, destination port
	switch words := strings.Split(string(line[:len(line)-2]), " "); {
	case words[1] == "UNKNOWN":
		return source, nil
	case len(words) == 6 && words[1] == "TCP4":
		return netip.ParseAddrPort(words[2] + ":" + words[4])
	case len(words) == 6 && words[1] == "TCP6":
		return netip.ParseAddrPort("[" + words[2] + "]:" + words[4])
	}
	return source, errProxyHeader
}

func readProxyBlock(r io.Reader) (source netip.AddrPort, err error) {
	const local, proxy = 0x20, 0x21 // the version and a command
	var head struct {
		Command, Family uint8
		Length          uint16
	}
	if err := binary.Read(r, binary.BigEndian, &head); err != nil {
		return source, err
	}
	if head.Command != local && head.Command != proxy {
		return source, errProxyHeader
	}
	rest := int64(head.Length)
	if family := head.Family >> 4; head.Command == proxy && (family == 1 || family == 2) {
		size := [...]int{1: 4, 2: 16}[family]
		b := make([]byte, 2*size+4) // two addresses, then two ports
		if rest -= int64(len(b)); rest < 0 {
			return source, errProxyHeader
		}
		if _, err := io.ReadFull(r, b); err != nil {
			return source, err
		}
		ip, _ := netip.AddrFromSlice(b[:size])
		source = netip.AddrPortFrom(ip, binary.BigEndian.Uint16(b[2*size:]))
	}
	_, err = io.CopyN(io.Discard, r, rest)
	return source, err
}
