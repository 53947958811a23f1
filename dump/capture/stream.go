package capture

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A state says what a stream's next bytes are.
type state uint8

const (
	opening   state = iota // perhaps a PROXY header, HTTP or another protocol
	unproven               // the start of a stream that may be Dusk
	inMessage              // a message
	inHeader               // an HTTP header
	inFrame                // a WebSocket frame
	adrift                 // anything
)

// A stream is what one side of a conversation sends.
type stream struct {
	*conversation
	side  tcp.Side
	state state

	data   []byte // not read yet
	offset int64  // of data
	marks  []mark // of the segments in data
	latest tcp.Arrival

	scanner  *scan.Scanner // set while a message is unfinished
	previous dusk.Message
	payload  []byte // of the WebSocket frames of an unfinished message
	text     bool   // and whether it is JSON

	joined  bool              // the capture lacks its start
	tried   int               // the size of data at the last judgement that came to nothing
	settled bool              // and whether that was forced
	barren  [placeTests]int64 // what had been received when each test last found no place
	loss    loss
	doubt   doubt
}

// A mark is the start of a segment.
type mark struct {
	offset int64
	time   tcp.Arrival
}

// A loss is what an adrift stream has missed and skipped, and not yet reported.
type loss struct {
	skipped, missing int64
	gaps             int
}

func (s *stream) from() schema.Direction {
	if s.side == s.client {
		return schema.FromClient
	}
	return schema.FromServer
}

func (s *stream) received() int64 { return s.offset + int64(len(s.data)) }

func (s *stream) footprint() int {
	const markSize = 32
	return cap(s.data) + cap(s.payload) + markSize*cap(s.marks) + len(s.previous.Wire())
}

func (s *stream) undecided() bool {
	return len(s.data) > 0 && !s.settled && (s.state == adrift || s.state == unproven)
}

// markOf returns the segment that holds data[i], and whether it starts there.
func (s *stream) markOf(i int) (index int, start bool) {
	index, start = slices.BinarySearchFunc(s.marks, s.offset+int64(i), func(m mark, offset int64) int { return int(min(max(m.offset-offset, -1), 1)) })
	if !start {
		index = max(index-1, 0)
	}
	return index, start
}

// discard drops n bytes, and returns when the last of them arrived.
func (s *stream) discard(n int) tcp.Arrival {
	at := s.latest
	if s.offset += int64(n); n > 0 {
		for len(s.marks) > 1 && s.marks[1].offset < s.offset {
			s.marks = s.marks[1:]
		}
		at = s.marks[0].time
	}
	if s.data, s.tried = s.data[n:], 0; len(s.data) == 0 {
		s.data, s.marks = nil, nil
	}
	return at
}

func (s *stream) add(data []byte, at tcp.Arrival) {
	if s.state == inMessage || s.state == inFrame || s.state == inHeader {
		s.marks = s.marks[:0] // whatever is completed, this segment completes it
	}
	s.marks = append(s.marks, mark{s.received(), at})
	s.data, s.latest, s.settled = append(s.data, data...), at, false
	before := s.offset
	if s.advance(false); s.offset > before && len(s.data) < int(s.offset-before) {
		s.data = bytes.Clone(s.data) // a short rest mustn't keep a long buffer alive
	}
}

// advance reads as far as it can. With force, it takes the best judgement that
// the bytes so far allow.
func (s *stream) advance(force bool) {
	for more := true; more && len(s.data) > 0 && !s.ignored; {
		switch s.state {
		case opening:
			more = s.readOpening()
		case inMessage:
			more = s.readMessage()
		case inHeader:
			more = s.readHeader()
		case inFrame:
			more = s.readFrame()
		case unproven:
			more = s.admitted || s.due(force) && s.prove(force)
			if more {
				s.state = inMessage
			}
		case adrift:
			more = s.due(force) && s.guess(force)
		}
	}
}

// due reports whether enough has arrived for another judgement. Since each reads
// all of data, they grow rarer as it grows.
func (s *stream) due(force bool) bool {
	grown := len(s.data) > s.tried+s.tried/4
	if !grown && !(force && len(s.data) < shortData) && !(force && !s.settled) {
		return false
	}
	s.tried, s.settled = len(s.data), force
	return true
}

func (s *stream) readMessage() bool {
	scanner := s.scanner
	if scanner == nil {
		scanner = new(s.traffic.scanner)
	}
	size, ok := scanner.Scan(s.data)
	switch {
	case !ok:
		s.fault()
	case size > 0:
		m, _ := s.Limits.Parse(s.data[:size])
		s.scanner, s.previous = nil, m
		offset := s.offset
		s.deliver(m, offset, s.discard(size))
	case s.scanner == nil:
		s.scanner = new(scan.NewScanner(s.limits.MaxSize, s.limits.MaxDepth))
		return true
	default:
		return false
	}
	return true
}

// publish emits e, which is about the stream at this offset.
func (s *stream) publish(e Event, offset int64, at tcp.Arrival) {
	e.Origin = dump.Origin{Offset: offset, Time: at.Time, From: s.from(), Source: s.ends[s.side], Destination: s.ends[1-s.side]}
	s.heard = true
	s.emit(report{e, s.entry, at.Packet})
}

func (s *stream) deliver(m dusk.Message, offset int64, at tcp.Arrival) {
	const sample = 64
	e := Event{Message: m}
	err := s.open(&e)
	if m, s.spoke = e.Message, true; s.doubt.left > 0 && s.withholds(m) {
		s.doubt.withheld += e.Size
		return
	}
	s.reportWithheld(at)
	if s.messages++; s.messages <= sample && gradeOf(m, s.Schema, schema.Either) >= hollow {
		s.harmony++
	} else if s.messages <= sample {
		s.harmony--
	}
	if s.publish(e, offset, at); err != nil {
		s.noteAt(at, true, "byte %d: %v", offset, err)
	}
}

func (s *stream) note(loss bool, format string, args ...any) {
	s.noteAt(s.latest, loss, format, args...)
}

func (s *stream) noteAt(at tcp.Arrival, loss bool, format string, args ...any) {
	offset := s.offset
	say := func() {
		place := fmt.Sprintf("%v > %v, at %s: ", s.ends[s.side], s.ends[1-s.side], at.Format(clock))
		s.publish(Event{Note: place + fmt.Sprintf(format, args...), Loss: loss}, offset, at)
	}
	const mostWaiting = 8
	if s.admitted && !s.ignored {
		say()
	} else if !s.ignored && len(s.notes) < mostWaiting {
		s.notes = append(s.notes, say)
	}
}

// brokenMessage explains why data, at this offset, doesn't start with a message.
func (s *stream) brokenMessage(data []byte, offset int64) (text string, at int) {
	_, _, err := s.Limits.Cut(data)
	cause, _ := errors.AsType[*dusk.Error](err)
	e := *cause
	at, e.Offset = int(e.Offset), e.Offset+offset
	if s.doubt.left > 0 || errors.Is(err, io.ErrUnexpectedEOF) && !s.Reveal {
		data = nil // after a guess, nothing says which of them are secret
	}
	return s.explain(&e, dump.Fragment{Offset: offset, Bytes: data, Previous: s.previous}).Error(), at
}

// fault reports the broken message that starts data, and passes its good part.
func (s *stream) fault() {
	text, at := s.brokenMessage(s.data, s.offset)
	skip := max(at, 1)
	when := s.discard(skip)
	s.noteAt(when, true, "%s", text)
	s.drift()
	s.loss.skipped = int64(skip)
}

func (s *stream) drift() {
	s.reportWithheld(s.latest)
	s.state, s.scanner, s.payload, s.previous, s.settled = adrift, nil, nil, dusk.Message{}, false
}

func (s *stream) gap(size int64, cause tcp.Cause) {
	if cause == tcp.Joined {
		s.joined = true
		return
	}
	s.advance(true)
	if s.state == adrift {
		s.loss.gaps++
		s.loss.missing += size
	} else if cause == tcp.Snapped {
		s.note(true, "byte %d: the snap length cut %s off a packet; capture with -s 0", s.received(), count(size, "byte"))
	} else {
		s.note(true, "byte %d: a gap of %s in the capture", s.received(), count(size, "byte"))
	}
	s.drift()
	s.loss.skipped += int64(len(s.data))
	s.discard(len(s.data))
	s.offset += size
}

// reportLoss says what lay between the last message and here.
func (s *stream) reportLoss(at tcp.Arrival, outcome string) {
	var text string
	if s.joined {
		text = "the capture starts after this stream did; "
	}
	if text += "skipped " + count(s.loss.skipped, "byte"); s.loss.gaps > 0 {
		text += fmt.Sprintf(" (around %s of %s in all)", count(s.loss.gaps, "further gap"), count(s.loss.missing, "byte"))
	}
	s.noteAt(at, s.loss.gaps > 0, "%s %s", text, outcome)
	s.loss, s.joined = loss{}, false
}

func (s *stream) end() {
	s.reportWithheld(s.latest)
	switch left := int64(len(s.data) + len(s.payload)); {
	case s.state == adrift || s.state == opening && s.joined:
		if s.loss.skipped += left; s.loss != (loss{}) {
			s.reportLoss(s.latest, "and found no message up to the end")
		}
	case left == 0:
	case s.state == inMessage:
		text, _ := s.brokenMessage(s.data, s.offset)
		s.note(true, "%s", text)
	default:
		s.note(true, "byte %d: the stream ends inside a header or frame", s.received())
	}
	s.discard(len(s.data))
	s.payload, s.previous, s.scanner = nil, dusk.Message{}, nil
}
