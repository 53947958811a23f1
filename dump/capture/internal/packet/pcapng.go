package packet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"time"

	"github.com/gopacket/gopacket/layers"
)

// The blocks of a pcapng file that matter here.
const (
	interfaceBlock      = 1
	obsoletePacketBlock = 2
	simplePacketBlock   = 3
	packetBlock         = 6
	sectionBlock        = 0x0A0D0D0A

	blockFrame    = 12 // its type, and its length before and after
	maxInterfaces = 1 << 16
)

// A pcapng reads a file of that format. Gopacket's reader doesn't check lengths against
// that of their block, so one wrong byte has it skip, or buffer, the packets that
// follow; and it keeps every name record.
type pcapng struct {
	input      *bufio.Reader
	order      binary.ByteOrder // of this section
	interfaces []captureInterface
	block      bytes.Buffer
}

type captureInterface struct {
	link           layers.LinkType
	snapLength     uint32
	ticksPerSecond uint64
	epoch          int64 // seconds to add to each time
}

var errBlock = errors.New("the lengths in a pcapng block contradict each other")

func newPcapng(input *bufio.Reader) *pcapng { return &pcapng{input: input, order: binary.BigEndian} }

// startsSection reports whether head is the start of a pcapng file.
func startsSection(head []byte) bool {
	return len(head) >= blockFrame && string(head[:4]) == sectionMagic &&
		(string(head[8:12]) == littleEndianMark || string(head[8:12]) == bigEndianMark)
}

func (f *pcapng) next() (frame, error) {
	for {
		kind, body, err := f.readBlock()
		switch {
		case err != nil:
		case kind == sectionBlock:
			err = f.startSection(body)
		case kind == interfaceBlock:
			err = f.addInterface(body)
		case body != nil:
			return f.packet(kind, body)
		}
		if err != nil {
			return frame{}, err
		}
	}
}

// readBlock returns the next block. The body is nil for one that doesn't matter.
func (f *pcapng) readBlock() (kind uint32, body []byte, err error) {
	head, err := f.input.Peek(blockFrame)
	if len(head) == 0 {
		return 0, nil, err
	} else if err != nil {
		return 0, nil, unexpected(err)
	}
	if variantOf(head) != nil {
		return 0, nil, errNextFile
	}
	if string(head[:4]) == sectionMagic {
		switch string(head[8:]) {
		case littleEndianMark:
			f.order = binary.LittleEndian
		case bigEndianMark:
			f.order = binary.BigEndian
		default:
			return 0, nil, errors.New("a pcapng section has no byte order")
		}
	}
	kind, size := f.order.Uint32(head), f.order.Uint32(head[4:])
	wanted := kind == sectionBlock || kind == packetBlock || interfaceBlock <= kind && kind <= simplePacketBlock
	var dst io.Writer = &f.block
	f.block.Reset()
	switch {
	case size < blockFrame || size%4 != 0:
		return 0, nil, errBlock
	case !wanted:
		dst = io.Discard
	case size > maxPacket:
		return 0, nil, fmt.Errorf("a pcapng block of %d bytes; the limit is %d", size, maxPacket)
	}
	if _, err := io.CopyN(dst, f.input, int64(size)-4); err != nil {
		return 0, nil, unexpected(err)
	}
	tail, err := f.input.Peek(4)
	if err != nil {
		return 0, nil, unexpected(err)
	} else if f.order.Uint32(tail) != size {
		return 0, nil, errBlock
	}
	f.input.Discard(len(tail))
	if wanted {
		body = f.block.Bytes()[8:]
	}
	return kind, body, nil
}

func (f *pcapng) startSection(body []byte) error {
	if len(body) < 16 {
		return errBlock
	} else if major := f.order.Uint16(body[4:]); major != 1 {
		return fmt.Errorf("pcapng version %d is not known", major)
	}
	f.interfaces = f.interfaces[:0]
	return nil
}

func (f *pcapng) addInterface(body []byte) error {
	const endOfOptions, resolution, offset = 0, 9, 14
	if len(body) < 8 {
		return errBlock
	} else if len(f.interfaces) == maxInterfaces {
		return fmt.Errorf("a pcapng section has more than %d interfaces", maxInterfaces)
	}
	added := captureInterface{link: layers.LinkType(f.order.Uint16(body)), snapLength: f.order.Uint32(body[4:]), ticksPerSecond: 1e6}
	for options := body[8:]; len(options) > 0 && f.order.Uint16(options) != endOfOptions; {
		code, size := f.order.Uint16(options), int(f.order.Uint16(options[2:]))
		options = options[4:]
		switch {
		case size > len(options):
			return errBlock
		case code == offset && size == 8:
			added.epoch = int64(f.order.Uint64(options))
		case code == resolution && size == 1:
			if added.ticksPerSecond = ticksPerSecond(options[0]); added.ticksPerSecond == 0 {
				return errors.New("a pcapng interface counts time too finely")
			}
		}
		options = options[(size+3)&^3:]
	}
	f.interfaces = append(f.interfaces, added)
	return nil
}

// ticksPerSecond returns a power of ten or of two, or 0 if that is past 64 bits.
func ticksPerSecond(resolution byte) uint64 {
	const ofTwo = 0x80
	switch {
	case resolution >= ofTwo:
		return 1 << (resolution - ofTwo)
	case resolution <= 19:
		return uint64(math.Pow10(int(resolution)))
	}
	return 0
}

func (f *pcapng) packet(kind uint32, body []byte) (frame, error) {
	const headSize, simpleHeadSize = 20, 4
	var index uint32
	switch {
	case len(body) < simpleHeadSize, len(body) < headSize && kind != simplePacketBlock:
		return frame{}, errBlock
	case kind == packetBlock:
		index = f.order.Uint32(body)
	case kind == obsoletePacketBlock:
		index = uint32(f.order.Uint16(body))
	}
	if index >= uint32(len(f.interfaces)) {
		return frame{}, fmt.Errorf("its interface, %d, has not been described", index)
	}
	on := &f.interfaces[index]
	p := frame{link: on.link}
	var kept, sent uint32
	if kind == simplePacketBlock {
		sent = f.order.Uint32(body)
		body = body[simpleHeadSize:]
		kept = sent
		if on.snapLength > 0 {
			kept = min(sent, on.snapLength)
		}
	} else {
		p.time = on.time(uint64(f.order.Uint32(body[4:]))<<32 | uint64(f.order.Uint32(body[8:])))
		kept = f.order.Uint32(body[12:])
		sent = f.order.Uint32(body[16:])
		body = body[headSize:]
	}
	if kept > uint32(len(body)) {
		return frame{}, errBlock
	}
	p.data = body[:kept]
	p.cut = int(min(sent-min(sent, kept), maxPacket))
	return p, nil
}

func (c *captureInterface) time(ticks uint64) time.Time {
	high, low := bits.Mul64(ticks%c.ticksPerSecond, uint64(time.Second))
	nanos, _ := bits.Div64(high, low, c.ticksPerSecond)
	return time.Unix(int64(ticks/c.ticksPerSecond)+c.epoch, int64(nanos))
}
