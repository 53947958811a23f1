package main

import (
	"cmp"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// traffic returns the next message of what a server might send, each time it is
// called. Of 100 messages 70 are moves, 15 chats, 10 stats, 3 maps and 2 inventories.
func traffic() func() []byte {
	all := draw(20*samples, func(random *rand.Rand) []byte {
		switch n := random.IntN(100); {
		case n < 70:
			return must(new(randomMove(random)).AppendBinary(nil))
		case n < 85:
			return must(new(randomChat(chatBytes, ascii)(random)).AppendBinary(nil))
		case n < 95:
			return new(randomStats(shortWord)(random)).dusk()
		case n < 98:
			return must(new(randomMap(mapSide, mapSide)(random)).AppendBinary(nil))
		}
		return must(new(randomInventory(inventoryItems)(random)).AppendBinary(nil))
	})
	i := -1
	return func() []byte { i = (i + 1) % len(all); return all[i] }
}

// writeStream writes at least size bytes of messages, and counts them.
func writeStream(w io.Writer, size int64) (messages int64, err error) {
	for next := traffic(); size > 0 && err == nil; messages++ {
		m := next()
		_, err = w.Write(m)
		size -= int64(len(m))
	}
	return messages, err
}

const serverPort = 7423

// writeCapture writes a pcap file in which a server sends at least size bytes of
// messages, shared among 16 clients, and counts the messages. Each client in
// turn gets four messages, in as few TCP segments as they fit.
func writeCapture(w io.Writer, size int64) (messages int64, err error) {
	const clients, burst, segment = 16, 4, 1448
	t := tap{file: pcapgo.NewWriter(w), now: time.Unix(1_800_000_000, 0), packet: gopacket.NewSerializeBuffer()}
	t.err = t.file.WriteFileHeader(1<<16, layers.LinkTypeEthernet)
	var servers [clients]layers.TCP
	for i := range servers {
		port := layers.TCPPort(50_000 + i)
		t.write(layers.TCP{SrcPort: port, DstPort: serverPort, SYN: true}, nil)
		t.write(layers.TCP{SrcPort: serverPort, DstPort: port, SYN: true, ACK: true, Ack: 1}, nil)
		t.write(layers.TCP{SrcPort: port, DstPort: serverPort, ACK: true, Seq: 1, Ack: 1}, nil)
		servers[i] = layers.TCP{SrcPort: serverPort, DstPort: port, ACK: true, Seq: 1, Ack: 1}
	}
	var data []byte
	for next := traffic(); size > 0 && t.err == nil; messages += burst {
		server := &servers[messages/burst%clients]
		data = data[:0]
		for range burst {
			data = append(data, next()...)
		}
		for part := range slices.Chunk(data, segment) {
			t.write(*server, part)
			server.Seq += uint32(len(part))
		}
		t.write(layers.TCP{SrcPort: server.DstPort, DstPort: serverPort, ACK: true, Seq: 1, Ack: server.Seq}, nil)
		size -= int64(len(data))
	}
	return messages, t.err
}

// A tap writes packets on the loopback address, and keeps its first error.
type tap struct {
	file   *pcapgo.Writer
	packet gopacket.SerializeBuffer
	now    time.Time
	err    error
}

func (t *tap) write(tcp layers.TCP, data []byte) {
	if t.err != nil {
		return
	}
	loopback := net.IP{127, 0, 0, 1}
	mac := make(net.HardwareAddr, 6)
	ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolTCP, SrcIP: loopback, DstIP: loopback}
	tcp.Window = 65535
	t.now = t.now.Add(50 * time.Microsecond)
	t.err = cmp.Or(tcp.SetNetworkLayerForChecksum(ip),
		gopacket.SerializeLayers(t.packet, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true},
			&layers.Ethernet{SrcMAC: mac, DstMAC: mac, EthernetType: layers.EthernetTypeIPv4}, ip, &tcp, gopacket.Payload(data)))
	if b := t.packet.Bytes(); t.err == nil {
		t.err = t.file.WritePacket(gopacket.CaptureInfo{Timestamp: t.now, CaptureLength: len(b), Length: len(b)}, b)
	}
}
