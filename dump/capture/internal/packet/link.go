package packet

import (
	"encoding/binary"
	"fmt"

	"github.com/gopacket/gopacket/layers"
)

// The link types that gopacket has no name for.
const (
	linkRawBSD     = 12
	linkRawOpenBSD = 14
	linkPKTAPApple = 149 // as macOS itself writes it
	linkPPI        = 192
	linkNFLOG      = 239
	linkPKTAP      = 258
)

// link opens a frame. Each type of link that can be read has a case here.
func (d *decoder) link(link layers.LinkType, data []byte) content {
	if !d.descend() {
		return malformed
	}
	switch link {
	case layers.LinkTypeEthernet:
		return d.typedHeader(data, 14, 12)
	case layers.LinkTypeLinuxSLL:
		return d.typedHeader(data, 16, 14)
	case layers.LinkTypeLinuxSLL2:
		return d.typedHeader(data, 20, 0)
	case layers.LinkTypeC_HDLC:
		return d.typedHeader(data, 4, 2)
	case layers.LinkTypeNull, layers.LinkTypeLoop:
		return d.ip(after(data, 4))
	case layers.LinkTypeRaw, layers.LinkTypeIPv4, layers.LinkTypeIPv6, linkRawBSD, linkRawOpenBSD:
		return d.ip(data)
	case layers.LinkTypePPP, layers.LinkTypePPP_HDLC:
		return d.tunnel(layers.LayerTypePPP, data)
	case layers.LinkTypePPPEthernet:
		return d.tunnel(layers.LayerTypePPPoE, data)
	case layers.LinkTypePFLog, layers.LinkTypeFDDI, layers.LinkTypeIEEE80211Radio:
		return d.tunnel(link, data)
	case linkNFLOG:
		return d.nflog(data)
	case linkPKTAP, linkPKTAPApple:
		if len(data) < 12 {
			return malformed
		}
		size := binary.LittleEndian.Uint32(data)
		return d.link(layers.LinkType(binary.LittleEndian.Uint32(data[8:])), after(data, int(min(size, maxPacket))))
	case linkPPI:
		if len(data) < 8 {
			return malformed
		}
		size := binary.LittleEndian.Uint16(data[2:])
		return d.link(layers.LinkType(binary.LittleEndian.Uint32(data[4:])), after(data, int(size)))
	}
	d.unknownLink = link
	return unknownLink
}

// after returns what follows a header, which is nothing if that is cut off.
func after(data []byte, size int) []byte { return data[min(size, len(data)):] }

// typedHeader opens what follows a header that has an EtherType at typeAt.
func (d *decoder) typedHeader(data []byte, size, typeAt int) content {
	if len(data) <= size || !d.descend() {
		return malformed
	}
	return d.etherType(layers.EthernetType(binary.BigEndian.Uint16(data[typeAt:])), data[size:])
}

func (d *decoder) etherType(kind layers.EthernetType, data []byte) content {
	const (
		firstType = 0x0600 // below it, the field is a length
		erspan3   = 0x22EB
		oldQinQ   = 0x9100
	)
	switch kind {
	case layers.EthernetTypeIPv4, layers.EthernetTypeIPv6:
		return d.ip(data)
	case layers.EthernetTypeDot1Q, layers.EthernetTypeQinQ, oldQinQ:
		return d.typedHeader(data, 4, 2)
	case layers.EthernetTypeTransparentEthernetBridging:
		return d.link(layers.LinkTypeEthernet, data)
	case layers.EthernetTypePPPoESession, layers.EthernetTypePPP, layers.EthernetTypeERSPAN,
		layers.EthernetTypeMPLSUnicast, layers.EthernetTypeMPLSMulticast:
		return d.tunnel(kind, data)
	case erspan3:
		size := 12
		if len(data) >= size && data[size-1]&1 != 0 {
			size += 8 // the platform's own header
		}
		return d.link(layers.LinkTypeEthernet, after(data, size))
	}
	if kind < firstType || kind.LayerType() != 0 {
		return other // ARP and the like, which carry no connection
	}
	return d.cannotOpen(fmt.Sprintf("EtherType %#04x", uint16(kind)))
}

// nflog opens what Linux's firewall logs: attributes, of which one is the packet.
func (d *decoder) nflog(data []byte) content {
	const headSize, payload = 4, 9
	for data = after(data, headSize); len(data) >= headSize; {
		// The byte order is the capturing machine's. A type's high byte is 0.
		var order binary.ByteOrder = binary.LittleEndian
		if data[2] == 0 {
			order = binary.BigEndian
		}
		size := int(order.Uint16(data))
		if size < headSize {
			break
		} else if order.Uint16(data[2:]) == payload {
			return d.ip(data[headSize:min(size, len(data))])
		}
		data = after(data, (size+3)&^3)
	}
	return malformed
}
