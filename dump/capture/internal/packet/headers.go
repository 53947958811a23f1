package packet

import (
	"slices"

	"github.com/gopacket/gopacket/layers"
)

// bareLinks are the links whose frames people copy out of a capture.
var bareLinks = []layers.LinkType{layers.LinkTypeEthernet, layers.LinkTypeRaw, layers.LinkTypeLinuxSLL, layers.LinkTypeLinuxSLL2, layers.LinkTypeNull}

// LinkOf reports whether data starts with the headers of a packet, down to TCP or
// UDP, and on which type of link.
func LinkOf(data []byte) (link layers.LinkType, ok bool) {
	for _, link := range bareLinks {
		if link == layers.LinkTypeNull && !startsWithFamily(data) {
			continue
		}
		if found := new(decoder).decode(frame{link: link, data: data}); found == tcp || found == udp {
			return link, true
		}
	}
	return 0, false
}

// startsWithFamily reports whether data starts with a number that some system
// gives to IP, in either byte order.
func startsWithFamily(data []byte) bool {
	return len(data) > 4 && data[1]|data[2] == 0 && min(data[0], data[3]) == 0 &&
		slices.Contains([]byte{2, 10, 24, 28, 30}, data[0]|data[3])
}

// TCPPayload returns what follows, if data starts like the header of a TCP segment
// that carries data. So few bytes are fixed there that this is only a hint.
func TCPPayload(data []byte) []byte {
	const tcpSize, ack, pushOrFin = 20, 0x10, 0x09
	if len(data) < tcpSize || data[12]&0x0F != 0 || data[13]&^pushOrFin != ack || data[18]|data[19] != 0 {
		return nil
	}
	if size := 4 * int(data[12]>>4); size >= tcpSize {
		return after(data, size)
	}
	return nil
}
