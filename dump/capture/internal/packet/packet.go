// Package packet reads the TCP segments of a pcap or pcapng file, and writes them.
package packet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// A Segment is one TCP packet.
type Segment struct {
	Time                time.Time
	Source, Destination netip.AddrPort
	Seq, Ack            uint32
	SYN, ACK, FIN, RST  bool

	Data []byte
	Cut  int // bytes after Data that were sent, but fell beyond the snap length
}

// Signatures are the ways in which a capture starts. A ? stands for any byte.
// They run past the magic numbers, which alone are the start of a Dusk message too.
var Signatures = []string{
	"\xd4\xc3\xb2\xa1\x02\x00\x04\x00", "\xa1\xb2\xc3\xd4\x00\x02\x00\x04",
	"\x4d\x3c\xb2\xa1\x02\x00\x04\x00", "\xa1\xb2\x3c\x4d\x00\x02\x00\x04",
	sectionMagic + "????\x4d\x3c\x2b\x1a", sectionMagic + "????\x1a\x2b\x3c\x4d",
}

const sectionMagic = "\n\r\r\n"

// Skipped counts the packets that gave no segment.
type Skipped struct {
	UDP        int
	Malformed  int // or cut off inside their headers
	Unreadable int // of an unknown link type
	LinkType   int // the last such type
}

// maxPacket bounds what is buffered for one, whatever a file claims.
const maxPacket = 16 << 20

// A frame is a packet as a file has it. Its data is valid until the next is read.
type frame struct {
	time time.Time
	link layers.LinkType
	data []byte
	cut  int // by the snap length
}

// A Reader reads the TCP segments of a capture. It checks no checksum, since a
// sender that leaves them to its network card captures wrong ones.
type Reader struct {
	Skipped Skipped

	next    func() (frame, error)
	port    uint16
	packets int
	decoder
}

// NewReader starts reading a capture. Unless port is 0, packets that are neither
// to it nor from it are ignored.
func NewReader(input *bufio.Reader, port uint16) (*Reader, error) {
	if magic, _ := input.Peek(len(sectionMagic)); string(magic) == sectionMagic {
		return &Reader{next: newPcapng(input).next, port: port}, nil
	}
	file, err := pcapgo.NewReader(input)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return nil, fmt.Errorf("the capture ends inside its header: %w", io.ErrUnexpectedEOF)
	} else if err != nil {
		return nil, fmt.Errorf("not a pcap or pcapng header: %w", err)
	}
	file.SetSnaplen(min(file.Snaplen(), maxPacket))
	return &Reader{port: port, next: func() (frame, error) {
		data, info, err := file.ZeroCopyReadPacketData()
		if info.CaptureLength > 0 {
			err = unexpected(err)
		}
		return frame{info.Timestamp, file.LinkType(), data, min(info.Length-len(data), maxPacket)}, err
	}}, nil
}

// unexpected returns the error of a read that had to succeed.
func unexpected(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Read returns the next segment, which is valid until the next call, or [io.EOF].
func (r *Reader) Read() (*Segment, error) {
	for {
		f, err := r.next()
		r.packets++
		switch {
		case err == io.EOF:
			return nil, io.EOF
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, fmt.Errorf("packet %d: the capture ends inside it: %w", r.packets, io.ErrUnexpectedEOF)
		case err != nil:
			return nil, fmt.Errorf("packet %d: %w", r.packets, err)
		}
		r.segment = Segment{Time: f.time.Local()}
		content := r.decode(f)
		wanted := r.port == 0 || r.port == r.segment.Source.Port() || r.port == r.segment.Destination.Port()
		switch {
		case content == tcp && wanted:
			return &r.segment, nil
		case content == udp && wanted:
			r.Skipped.UDP++
		case content == malformed:
			r.Skipped.Malformed++
		case content == unknownLink:
			r.Skipped.Unreadable++
			r.Skipped.LinkType = int(f.link)
		}
	}
}
