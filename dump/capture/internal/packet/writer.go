package packet

import (
	"bytes"
	"io"
	"math"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// A Writer writes segments as a pcap file of raw IP, each in one write.
type Writer struct {
	dst    io.Writer
	record bytes.Buffer
	file   *pcapgo.Writer
	packet gopacket.SerializeBuffer
}

// NewWriter writes the file's header.
func NewWriter(dst io.Writer) (*Writer, error) {
	const snapLength = 1 << 18
	w := &Writer{dst: dst, packet: gopacket.NewSerializeBuffer()}
	w.file = pcapgo.NewWriter(&w.record)
	return w, pcapgo.NewWriter(dst).WriteFileHeader(snapLength, layers.LinkTypeRaw)
}

// Write writes a segment, which must fit an IP packet.
func (w *Writer) Write(s *Segment) error {
	const hops = 64
	var ip interface {
		gopacket.NetworkLayer
		gopacket.SerializableLayer
	}
	if source, destination := s.Source.Addr(), s.Destination.Addr(); source.Is4() && destination.Is4() {
		ip = &layers.IPv4{Version: 4, TTL: hops, Protocol: layers.IPProtocolTCP, SrcIP: source.AsSlice(), DstIP: destination.AsSlice()}
	} else {
		ip = &layers.IPv6{Version: 6, HopLimit: hops, NextHeader: layers.IPProtocolTCP, SrcIP: new(source.As16())[:], DstIP: new(destination.As16())[:]}
	}
	tcp := &layers.TCP{
		SrcPort: layers.TCPPort(s.Source.Port()), DstPort: layers.TCPPort(s.Destination.Port()),
		Seq: s.Seq, Ack: s.Ack, SYN: s.SYN, ACK: s.ACK, FIN: s.FIN, RST: s.RST, PSH: len(s.Data) > 0, Window: math.MaxUint16,
	}
	if err := tcp.SetNetworkLayerForChecksum(ip); err != nil {
		return err
	}
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if err := gopacket.SerializeLayers(w.packet, options, ip, tcp, gopacket.Payload(s.Data)); err != nil {
		return err
	}
	packet := w.packet.Bytes()
	if err := w.file.WritePacket(gopacket.CaptureInfo{Timestamp: s.Time, CaptureLength: len(packet), Length: len(packet)}, packet); err != nil {
		return err
	}
	_, err := w.record.WriteTo(w.dst)
	return err
}
