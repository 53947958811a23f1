// Package proxyheader parses the header by which a load balancer says whose
// connection it relays: versions 1 and 2 of HAProxy's PROXY protocol.
package proxyheader

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
	"strconv"
	"strings"
)

// The first bytes of each version's header.
const (
	SignatureV1 = "PROXY "
	SignatureV2 = "\r\n\r\n\x00\r\nQUIT\n"
)

var (
	errSignature = errors.New("not a PROXY header")
	errNoEnd     = errors.New("a PROXY header with no end")
	errCommand   = errors.New("a PROXY header with an unknown version or command")
	errFamily    = errors.New("a PROXY header with an unknown address family or transport")
	errAddress   = errors.New("a PROXY header with a bad address or port")
)

// Parse returns the client's address in the header that starts data, and the
// header's size. The address is zero if the header has none, as in a health check.
//
// A size greater than len(data) means that the header is unfinished, and has at
// least that many bytes. So a caller can read it without reading past it.
func Parse(data []byte) (client netip.AddrPort, size int, err error) {
	switch {
	case len(data) < len(SignatureV2):
		return client, len(SignatureV2), nil // no header of either version is shorter
	case bytes.HasPrefix(data, []byte(SignatureV1)):
		return parseV1(data)
	case bytes.HasPrefix(data, []byte(SignatureV2)):
		return parseV2(data)
	}
	return client, 0, errSignature
}

// parseV1 takes a line such as "PROXY TCP4 192.0.2.7 10.0.0.1 4000 7423\r\n": the
// family, the client's and the server's addresses, and then their ports.
func parseV1(data []byte) (client netip.AddrPort, size int, err error) {
	const maxSize, end = 107, "\r\n"
	line, _, whole := bytes.Cut(data[:min(len(data), maxSize)], []byte(end))
	if !whole && len(data) >= maxSize {
		return client, 0, errNoEnd
	} else if !whole {
		return client, len(data) + 1, nil
	}
	size = len(line) + len(end)
	words := strings.Split(string(line), " ")
	family := words[1]
	switch {
	case family == "UNKNOWN":
		return client, size, nil // the rest of the line is to be ignored
	case family != "TCP4" && family != "TCP6":
		return client, 0, errFamily
	case len(words) != 6:
		return client, 0, errAddress
	}
	// The specification wants both addresses to be of the family. But behind another
	// proxy, nginx names the client's family and writes its own address as it is.
	client = parseEndpoint(words[2], words[4])
	server := parseEndpoint(words[3], words[5])
	if !client.IsValid() || !server.IsValid() || client.Addr().Is4() != (family == "TCP4") {
		return netip.AddrPort{}, 0, errAddress
	}
	return client, size, nil
}

// parseEndpoint returns the zero AddrPort for a bad address or port, which
// includes an address with a zone and a port with a leading zero.
func parseEndpoint(address, port string) netip.AddrPort {
	ip, err := netip.ParseAddr(address)
	if err != nil || ip.Zone() != "" {
		return netip.AddrPort{}
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || strconv.FormatUint(number, 10) != port {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip, uint16(number))
}

// parseV2 takes the binary form:
//
//	signature, version:u4 command:u4, family:u4 transport:u4, length:u16
//
// The length counts the two addresses, the two ports, and any extensions after them.
func parseV2(data []byte) (client netip.AddrPort, size int, err error) {
	const (
		fixedSize    = 16
		local, proxy = 0x20, 0x21 // the commands, with the version

		unspecified      = 0 // as a family or as a transport
		ipv4, ipv6, unix = 1, 2, 3
		lastTransport    = 2 // 1 is a stream, and 2 is datagrams
	)
	if len(data) < fixedSize {
		return client, fixedSize, nil
	}
	command := data[12]
	family, transport := data[13]>>4, data[13]&0xF
	size = fixedSize + int(binary.BigEndian.Uint16(data[14:]))
	switch {
	case command == local:
		return client, size, nil // the family is to be ignored
	case command != proxy:
		return client, 0, errCommand
	case family > unix || transport > lastTransport:
		return client, 0, errFamily
	case len(data) < size, family == unspecified, family == unix, transport == unspecified:
		return client, size, nil
	}
	addressSize := [...]int{ipv4: 4, ipv6: 16}[family]
	block := data[fixedSize:size]
	if len(block) < 2*addressSize+4 {
		return client, 0, errAddress
	}
	ip, _ := netip.AddrFromSlice(block[:addressSize])
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(block[2*addressSize:])), size, nil
}
