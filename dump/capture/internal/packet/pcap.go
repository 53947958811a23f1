package packet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gopacket/gopacket/layers"
)

// A pcapVariant is one of the layouts that a pcap file's first bytes announce.
type pcapVariant struct {
	signature  string // the magic number and the version
	order      binary.ByteOrder
	tick       time.Duration
	recordSize int // of the header before each packet
}

const signatureSize = 8

var pcapVariants = []pcapVariant{
	{"\xd4\xc3\xb2\xa1\x02\x00\x04\x00", binary.LittleEndian, time.Microsecond, 16},
	{"\xa1\xb2\xc3\xd4\x00\x02\x00\x04", binary.BigEndian, time.Microsecond, 16},
	{"\x4d\x3c\xb2\xa1\x02\x00\x04\x00", binary.LittleEndian, time.Nanosecond, 16},
	{"\xa1\xb2\x3c\x4d\x00\x02\x00\x04", binary.BigEndian, time.Nanosecond, 16},
	// The "modified" format, which some routers write, adds an interface to each packet.
	{"\x34\xcd\xb2\xa1\x02\x00\x04\x00", binary.LittleEndian, time.Microsecond, 24},
	{"\xa1\xb2\xcd\x34\x00\x02\x00\x04", binary.BigEndian, time.Microsecond, 24},
}

// variantOf returns the variant whose signature starts head, or nil.
func variantOf(head []byte) *pcapVariant {
	for i := range pcapVariants {
		if len(head) >= signatureSize && string(head[:signatureSize]) == pcapVariants[i].signature {
			return &pcapVariants[i]
		}
	}
	return nil
}

// A pcap reads a file of that format. Gopacket's reader refuses the modified
// format, files joined by cat, and a packet that is stored with padding.
type pcap struct {
	*pcapVariant
	input  *bufio.Reader
	link   layers.LinkType
	packet bytes.Buffer // for one that is larger than input's buffer
}

func newPcap(input *bufio.Reader) (*pcap, error) {
	const headerSize = 24
	header, err := input.Peek(headerSize)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return nil, fmt.Errorf("the capture ends inside its header: %w", io.ErrUnexpectedEOF)
	} else if err != nil {
		return nil, err
	}
	variant := variantOf(header)
	if variant == nil {
		return nil, errors.New("not a pcap or pcapng header")
	}
	link := layers.LinkType(variant.order.Uint32(header[20:]) & 0xFFFF) // the rest is about checksums
	input.Discard(headerSize)
	return &pcap{pcapVariant: variant, input: input, link: link}, nil
}

func (f *pcap) next() (frame, error) {
	head, err := f.input.Peek(f.recordSize)
	switch {
	case len(head) == 0:
		return frame{}, err
	case err != nil:
		return frame{}, unexpected(err)
	case variantOf(head) != nil || startsSection(head):
		return frame{}, errNextFile
	}
	kept := f.order.Uint32(head[8:])
	sent := f.order.Uint32(head[12:])
	if kept > maxPacket {
		return frame{}, fmt.Errorf("it claims %d bytes; the limit is %d", kept, maxPacket)
	}
	p := frame{
		time: time.Unix(int64(f.order.Uint32(head)), int64(f.order.Uint32(head[4:]))*int64(f.tick)),
		link: f.link,
		cut:  int(min(sent-min(sent, kept), maxPacket)),
	}
	f.input.Discard(f.recordSize)
	if int(kept) <= f.input.Size() {
		p.data, err = f.input.Peek(int(kept))
		f.input.Discard(len(p.data))
	} else {
		f.packet.Reset()
		_, err = io.CopyN(&f.packet, f.input, int64(kept))
		p.data = f.packet.Bytes()
	}
	return p, unexpected(err)
}
