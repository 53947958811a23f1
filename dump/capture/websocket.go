package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/duskmsg/duskmsg/dump/capture/internal/resync"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/dusk"
)

const deflated = "a WebSocket with permessage-deflate, which can't be read"

// The bits of a frame's first byte, and its opcodes (RFC 6455).
const (
	finalBit     = 0x80
	deflateBit   = 0x40
	reservedBits = 0x70
	opcodeBits   = 0x0F

	continuation = 0
	textFrame    = 1
	binaryFrame  = 2
	closeFrame   = 8
	pongFrame    = 10
)

// A frame is the header of a WebSocket frame.
type frame struct {
	first  byte
	mask   []byte
	start  int // of the payload
	length int64
}

func knownFrame(first byte) bool {
	opcode := first & opcodeBits
	return first&reservedBits == 0 && (opcode <= binaryFrame || closeFrame <= opcode && opcode <= pongFrame)
}

// cutFrame reports false if data is less than a header.
func cutFrame(data []byte) (f frame, ok bool) {
	const masked, twoBytes, eightBytes = 0x80, 126, 127
	var header [14]byte
	copy(header[:], data)
	f = frame{first: header[0], start: 2, length: int64(header[1] &^ masked)}
	switch f.length {
	case twoBytes:
		f.start, f.length = 4, int64(binary.BigEndian.Uint16(header[2:]))
	case eightBytes:
		f.start, f.length = 10, int64(min(binary.BigEndian.Uint64(header[2:]), math.MaxInt64/2))
	}
	if header[1]&masked != 0 {
		f.start += 4
		if f.start <= len(data) {
			f.mask = data[f.start-4 : f.start]
		}
	}
	return f, f.start <= len(data)
}

func (f frame) within(data []byte) bool { return f.length <= int64(len(data)-f.start) }
func (f frame) size() int               { return f.start + int(f.length) }

func (f frame) appendPayload(dst, data []byte) []byte {
	start := len(dst)
	dst = append(dst, data[f.start:f.size()]...)
	if f.mask != nil {
		for i := range dst[start:] {
			dst[start+i] ^= f.mask[i%4]
		}
	}
	return dst
}

func (s *stream) readFrame() bool {
	f, ok := cutFrame(s.data)
	limit := max(streamBudget/2, int64(s.limits.MaxSize))
	opcode := f.first & opcodeBits
	switch {
	case !s.spoke && s.data[0] == 'G' && s.carries != "": // a GET after a refusal
		s.state = inHeader
	case f.first&deflateBit != 0 && !s.spoke:
		s.leaveOut(deflated)
	case !knownFrame(f.first) || opcode == continuation && s.payload == nil:
		s.note(true, "byte %d: not the start of a WebSocket frame", s.offset)
		s.losePlace()
	case ok && f.length+int64(len(s.payload)) > limit:
		s.note(true, "byte %d: a WebSocket message of more than %d bytes", s.offset, limit)
		s.losePlace()
	case !ok || !f.within(s.data):
		return false
	case opcode >= closeFrame:
		s.discard(f.size())
	default:
		if opcode != continuation {
			s.payload = []byte{}
			s.text = opcode == textFrame
		}
		s.payload = f.appendPayload(s.payload, s.data)
		offset := s.offset + int64(f.size()-len(s.payload))
		at := s.discard(f.size())
		if f.first&finalBit != 0 {
			s.deliverPayload(offset, at)
		}
	}
	return true
}

// deliverPayload delivers the messages in a WebSocket message that is now whole.
func (s *stream) deliverPayload(offset int64, at tcp.Arrival) {
	payload := s.payload
	s.payload = nil
	problem := s.unpack(payload, s.text, offset, func(m dusk.Message, offset int64) {
		s.admit()
		s.previous = m
		s.deliver(m, offset, at)
	})
	if problem != nil && !s.admitted {
		s.leaveOut("a WebSocket that doesn't carry Dusk")
	} else if problem != nil {
		s.noteAt(at, true, "%s", problem())
	}
	s.previous = dusk.Message{} // no secret runs on into another WebSocket message
}

// unpack calls found for each message in a payload at this offset. If the rest is
// not messages, it returns a function that says why.
func (s *stream) unpack(payload []byte, text bool, offset int64, found func(dusk.Message, int64)) (problem func() string) {
	for len(payload) > 0 {
		var m dusk.Message
		var rest []byte
		var err error
		if !text {
			if m, rest, err = s.Limits.Cut(payload); err != nil {
				return func() string { text, _ := s.brokenMessage(payload, offset); return text }
			}
			found(m, offset)
		} else if line, after, _ := bytes.Cut(payload, []byte("\n")); len(bytes.TrimSpace(line)) == 0 {
			rest = after
		} else if m, err = s.Limits.ParseJSON(line); err != nil {
			return func() string {
				return fmt.Sprintf("in the JSON that starts at byte %d: %s", offset, strings.TrimPrefix(err.Error(), "dusk: "))
			}
		} else {
			found(m, offset)
			rest = after
		}
		offset += int64(len(payload) - len(rest))
		payload = rest
	}
	return nil
}

// findFrame returns where a frame of messages starts in a lost stream, or -1. Unless
// the connection is known to be a WebSocket, that takes a frame at the start of a
// segment, or two in a row.
func (s *stream) findFrame(search *resync.Search) int {
	if s.spoke && !s.framed {
		return -1
	}
	i := search.First(!s.framed, func(i int) bool { return s.frameAt(search, i) })
	if i >= 0 || s.framed {
		return i
	}
	return search.First(false, func(i int) bool {
		f, _ := cutFrame(s.data[i:])
		return s.frameAt(search, i) && i+f.size() < len(s.data) && s.frameAt(search, i+f.size())
	})
}

// frameAt reports whether a frame of nothing but messages starts at data[i]. Since
// frames hold whole messages, no secret can be cut from its name this way.
func (s *stream) frameAt(search *resync.Search, i int) bool {
	data := s.data[i:]
	if data[0] != finalBit|textFrame && data[0] != finalBit|binaryFrame {
		return false
	}
	f, ok := cutFrame(data)
	if !ok || !f.within(data) || f.size() < len(data) && !knownFrame(data[f.size()]) {
		return false
	}
	search.Spend(f.size())
	// On a connection not known to be a WebSocket, a custom type looks the same.
	least := resync.UnknownName
	if !s.framed && s.schemaScore > 0 {
		least = resync.Fit
	}
	convincing := false
	problem := s.unpack(f.appendPayload(nil, data), f.first&opcodeBits == textFrame, 0, func(m dusk.Message, _ int64) {
		convincing = convincing || resync.GradeOf(m, s.Schema, s.sender()) >= least
	})
	return problem == nil && convincing
}
