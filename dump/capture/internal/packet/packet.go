// Package packet reads the TCP segments of a pcap or pcapng file, and writes them.
package packet

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket/layers"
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
var Signatures = func() (all []string) {
	for _, v := range pcapVariants {
		all = append(all, v.signature)
	}
	return append(all, sectionMagic+"????"+littleEndianMark, sectionMagic+"????"+bigEndianMark)
}()

const (
	sectionMagic     = "\n\r\r\n"
	littleEndianMark = "\x4d\x3c\x2b\x1a"
	bigEndianMark    = "\x1a\x2b\x3c\x4d"
)

// errNextFile says that another file starts where a packet should, as cat leaves them.
var errNextFile = errors.New("another file starts")

// Skipped counts the packets that gave no segment.
type Skipped struct {
	UDP        int
	Malformed  int // or cut off inside their headers
	Unreadable int // of an unknown link type
	LinkType   int // the last such type

	Unopened map[string]int // by the name of their tunnel or protocol
}

// Add counts in what another file skipped.
func (s *Skipped) Add(more Skipped) {
	s.UDP += more.UDP
	s.Malformed += more.Malformed
	s.Unreadable += more.Unreadable
	s.LinkType = cmp.Or(more.LinkType, s.LinkType)
	for name, packets := range more.Unopened {
		s.addUnopened(name, packets)
	}
}

func (s *Skipped) addUnopened(name string, packets int) {
	const mostNames = 16
	if s.Unopened == nil {
		s.Unopened = map[string]int{}
	}
	if s.Unopened[name] == 0 && len(s.Unopened) >= mostNames {
		name = "other kinds"
	}
	s.Unopened[name] += packets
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

	input   *bufio.Reader
	next    func() (frame, error)
	port    uint16
	packets int
	decoder
}

// NewReader starts reading a capture. Unless port is 0, packets that are neither
// to it nor from it are ignored.
func NewReader(input *bufio.Reader, port uint16) (*Reader, error) {
	r := &Reader{input: input, port: port}
	if err := r.startFile(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) startFile() error {
	if magic, _ := r.input.Peek(len(sectionMagic)); string(magic) == sectionMagic {
		r.next = newPcapng(r.input).next
		return nil
	}
	file, err := newPcap(r.input)
	if err == nil {
		r.next = file.next
	}
	return err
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
		if err == errNextFile {
			if err := r.startFile(); err != nil {
				return nil, fmt.Errorf("after packet %d: %w", r.packets, err)
			}
			continue
		}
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
			r.Skipped.LinkType = int(r.unknownLink)
		case content == unopened:
			r.Skipped.addUnopened(r.unopened, 1)
		}
	}
}
