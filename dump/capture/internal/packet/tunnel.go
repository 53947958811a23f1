package packet

import (
	"encoding/binary"
	"fmt"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

// udpTunnels has the decoder of each tunnel that runs over UDP, by its port.
var udpTunnels = map[uint16]gopacket.LayerType{
	666:  layers.LayerTypeAGUEVar0,
	1000: layers.LayerTypeAPSP,
	2152: layers.LayerTypeGTPv1U,
	4754: layers.LayerTypeGRE,
	4789: layers.LayerTypeVXLAN,
	6081: layers.LayerTypeGeneve,
	6635: layers.LayerTypeMPLS,
	8472: layers.LayerTypeVXLAN, // Linux's default
}

// closedTunnels names those that can't be opened.
var closedTunnels = map[uint16]string{1194: "OpenVPN", 1701: "L2TP", 4500: "IPsec", 4790: "VXLAN-GPE", 51820: "WireGuard"}

// udp opens a datagram, if its port is a tunnel's.
func (d *decoder) udp(data []byte) content {
	const headerSize = 8
	outer := d.segment
	for _, port := range []uint16{binary.BigEndian.Uint16(data[2:]), binary.BigEndian.Uint16(data)} {
		if name, ok := closedTunnels[port]; ok {
			return d.cannotOpen(name)
		}
		if first, ok := udpTunnels[port]; ok {
			if found := d.tunnel(first, after(data, headerSize)); found != malformed {
				return found
			}
			d.segment = outer
			return d.cannotOpen(first.String())
		}
	}
	return udp
}

// otherProtocol opens what IP carries, if that is neither TCP nor UDP.
func (d *decoder) otherProtocol(g datagram) content {
	const pim = 103
	switch g.protocol {
	case layers.IPProtocolIPv4, layers.IPProtocolIPv6, layers.IPProtocolIPIP:
		return d.ip(g.data)
	case layers.IPProtocolGRE, layers.IPProtocolEtherIP, layers.IPProtocolMPLSInIP:
		return d.tunnel(g.protocol, g.data)
	case layers.IPProtocolAH: // it signs what follows, and hides nothing
		if len(g.data) < 2 || !d.descend() {
			return malformed
		}
		g.protocol = layers.IPProtocol(g.data[0])
		g.data = after(g.data, 4*(2+int(g.data[1])))
		return d.transport(g)
	case layers.IPProtocolICMPv4, layers.IPProtocolICMPv6, layers.IPProtocolIGMP, layers.IPProtocolOSPF,
		layers.IPProtocolVRRP, layers.IPProtocolNoNextHeader, pim:
		return other
	case layers.IPProtocolESP:
		return d.cannotOpen("IPsec ESP")
	case layers.IPProtocolSCTP:
		return d.cannotOpen("SCTP")
	}
	return d.cannotOpen(fmt.Sprintf("IP protocol %d", uint8(g.protocol)))
}

// tunnel has gopacket take off one header after another, down to an Ethernet
// frame or an IP packet. Those come back to this package, which joins fragments
// and knows what the snap length cut.
func (d *decoder) tunnel(next gopacket.Decoder, data []byte) content {
	const firstPPPControl = 0x8000
	var outer gopacket.Layer
	for d.descend() {
		s, err := takeStep(next, data)
		switch layer := s.layer.(type) {
		case *layers.IPv4, *layers.IPv6:
			return d.ip(data)
		case *layers.Ethernet:
			return d.link(layers.LinkTypeEthernet, data)
		case *layers.GRE:
			if err == nil && s.next == nil {
				return d.etherType(layer.Protocol, layer.Payload)
			}
		case *layers.PPP:
			if layer.PPPType >= firstPPPControl {
				return other
			}
		case *layers.ARP, *layers.STP:
			return other
		}
		switch {
		case err != nil && outer == nil:
			return malformed
		case err != nil || s.layer == nil && outer != nil:
			return d.cannotOpen(outer.LayerType().String())
		case s.layer == nil || len(s.layer.LayerPayload()) == 0:
			return other
		case s.next == nil || s.next == gopacket.LayerTypePayload:
			return d.cannotOpen(s.layer.LayerType().String())
		}
		outer = s.layer
		next = s.next
		data = s.layer.LayerPayload()
	}
	return malformed
}

// A step is a [gopacket.PacketBuilder] that stops after one layer.
type step struct {
	layer gopacket.Layer
	next  gopacket.Decoder
}

// takeStep decodes one layer. Gopacket's decoders may panic on a short packet,
// and leave it to their caller to recover.
func takeStep(decoder gopacket.Decoder, data []byte) (s step, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	err = decoder.Decode(data, &s)
	return s, err
}

func (s *step) AddLayer(layer gopacket.Layer) { s.layer = layer }

func (s *step) NextDecoder(next gopacket.Decoder) error {
	s.next = next
	return nil
}

func (*step) DecodeOptions() *gopacket.DecodeOptions        { return &gopacket.DecodeOptions{NoCopy: true} }
func (*step) SetTruncated()                                 {}
func (*step) SetLinkLayer(gopacket.LinkLayer)               {}
func (*step) SetNetworkLayer(gopacket.NetworkLayer)         {}
func (*step) SetTransportLayer(gopacket.TransportLayer)     {}
func (*step) SetApplicationLayer(gopacket.ApplicationLayer) {}
func (*step) SetErrorLayer(gopacket.ErrorLayer)             {}
func (*step) DumpPacketData()                               {}
