package packet

import (
	"encoding/binary"
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

// content is what a frame turned out to hold.
type content uint8

const (
	other content = iota
	tcp
	udp
	malformed
	unknownLink
	unopened // a tunnel or a protocol that may hide a connection
)

// A decoder peels frames down to their segment.
type decoder struct {
	segment   Segment
	fragments fragments
	ip4       layers.IPv4
	tcp       layers.TCP

	// These are of the frame at hand.
	depth       int // headers taken off
	cut         int // by the snap length
	unknownLink layers.LinkType
	unopened    string
}

// A datagram is the payload of an IP packet.
type datagram struct {
	source, destination netip.Addr
	protocol            layers.IPProtocol
	data                []byte
	cut                 int
}

// decode fills in d.segment.
func (d *decoder) decode(f frame) content {
	d.depth = 0
	d.cut = f.cut
	return d.link(f.link, f.data)
}

// descend counts a header, and reports whether the frame may have so many.
func (d *decoder) descend() bool {
	const maxDepth = 64
	d.depth++
	return d.depth <= maxDepth
}

func (d *decoder) cannotOpen(what string) content {
	d.unopened = what
	return unopened
}

func (d *decoder) ip(packet []byte) content {
	if len(packet) == 0 || !d.descend() {
		return malformed
	}
	switch packet[0] >> 4 {
	case 4:
		return d.ipv4(packet, d.cut)
	case 6:
		return d.ipv6(packet, d.cut)
	}
	return other
}

func (d *decoder) ipv4(packet []byte, cut int) content {
	ip := &d.ip4
	if ip.DecodeFromBytes(packet, gopacket.NilDecodeFeedback) != nil {
		return malformed
	}
	// With segmentation offload, the length may be left at 0.
	if length := int(binary.BigEndian.Uint16(packet[2:])); length > 0 {
		cut = max(0, length-len(packet))
	}
	g := datagram{netip.AddrFrom4([4]byte(ip.SrcIP)), netip.AddrFrom4([4]byte(ip.DstIP)), ip.Protocol, ip.Payload, cut}
	if more := ip.Flags&layers.IPv4MoreFragments != 0; more || ip.FragOffset > 0 {
		if !d.fragments.join(&g, uint32(ip.Id), 8*int(ip.FragOffset), more) {
			return other
		}
	}
	return d.transport(g)
}

// ipv6 doesn't use layers.IPv6, which refuses the length of 0 that offload leaves.
func (d *decoder) ipv6(packet []byte, cut int) content {
	const headerSize, extensionUnit = 40, 8
	if len(packet) < headerSize {
		return malformed
	}
	g := datagram{netip.AddrFrom16([16]byte(packet[8:])), netip.AddrFrom16([16]byte(packet[24:])), layers.IPProtocol(packet[6]), packet[headerSize:], cut}
	if length := int(binary.BigEndian.Uint16(packet[4:])); length > 0 {
		g.data, g.cut = g.data[:min(length, len(g.data))], max(0, length-len(g.data))
	}
	for {
		header := g.data
		switch g.protocol {
		case layers.IPProtocolIPv6HopByHop, layers.IPProtocolIPv6Routing, layers.IPProtocolIPv6Destination:
			if len(header) < extensionUnit || len(header) < extensionUnit*(1+int(header[1])) {
				return malformed
			}
			g.protocol, g.data = layers.IPProtocol(header[0]), header[extensionUnit*(1+int(header[1])):]
		case layers.IPProtocolIPv6Fragment:
			if len(header) < extensionUnit {
				return malformed
			}
			g.protocol, g.data = layers.IPProtocol(header[0]), header[extensionUnit:]
			place := int(binary.BigEndian.Uint16(header[2:]))
			if g.protocol == layers.IPProtocolIPv6Fragment || !d.fragments.join(&g, binary.BigEndian.Uint32(header[4:]), place&^7, place&1 != 0) {
				return other
			}
		default:
			return d.transport(g)
		}
	}
}

func (d *decoder) transport(g datagram) content {
	const portsSize, tcpSize = 4, 20
	if g.protocol != layers.IPProtocolTCP && g.protocol != layers.IPProtocolUDP {
		return d.otherProtocol(g)
	} else if len(g.data) < portsSize {
		return malformed
	}
	s := &d.segment
	t := &d.tcp
	s.Source = netip.AddrPortFrom(g.source.Unmap(), binary.BigEndian.Uint16(g.data))
	s.Destination = netip.AddrPortFrom(g.destination.Unmap(), binary.BigEndian.Uint16(g.data[2:]))
	if g.protocol == layers.IPProtocolUDP {
		return d.udp(g.data)
	}
	// An error in the options, or a cut through them, leaves the fixed fields good.
	_ = t.DecodeFromBytes(g.data, gopacket.NilDecodeFeedback)
	header := 4 * int(t.DataOffset)
	if len(g.data) < tcpSize || header < tcpSize || header-len(g.data) > g.cut {
		return malformed
	}
	s.Seq, s.Ack, s.SYN, s.ACK, s.FIN, s.RST = t.Seq, t.Ack, t.SYN, t.ACK, t.FIN, t.RST
	s.Data = g.data[min(header, len(g.data)):]
	s.Cut = g.cut - max(0, header-len(g.data))
	return tcp
}
