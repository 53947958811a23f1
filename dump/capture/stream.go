package capture

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture/internal/resync"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A state says what a stream's next bytes are.
type state uint8

const (
	opening   state = iota // perhaps a PROXY header, HTTP or another protocol
	unproven               // the start of a stream that may be Dusk
	inMessage              // a message
	inHeader               // an HTTP header
	inBody                 // the body of an HTTP request or response
	inFrame                // a WebSocket frame
	lost                   // unknown: the stream has lost its place
)

// A stream is what one side of a conversation sends.
type stream struct {
	*conversation
	side  tcp.Side
	state state

	data     []byte           // not read yet
	offset   int64            // of data
	segments []resync.Segment // those that hold data
	latest   tcp.Arrival      // of the last segment

	scanner  *scan.Scanner // set while a message is unfinished
	previous dusk.Message
	payload  []byte // of the WebSocket frames of an unfinished message
	text     bool   // and whether it is JSON

	body     body
	unpacker unpacker

	previousFreed bool // to save memory, so nothing says whether it had a secret

	joined  bool // the capture lacks its start
	tried   int  // the size of data when it was last judged without a result
	settled bool // that judgement was forced, and nothing has arrived since
	loss    loss

	misses     resync.Misses
	quarantine resync.Quarantine
	withheld   int // bytes that the quarantine kept back, and no note has counted yet
}

// A loss is what a lost stream has missed and skipped, and not yet reported.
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
	const segmentSize = 32
	return cap(s.data) + cap(s.payload) + segmentSize*cap(s.segments) + len(s.previous.Wire()) + s.unpacker.history.Size()
}

func (s *stream) undecided() bool {
	return len(s.data) > 0 && !s.settled && (s.state == lost || s.state == unproven)
}

// discard drops n bytes, and returns when the last of them arrived.
func (s *stream) discard(n int) tcp.Arrival {
	at := s.latest
	s.offset += int64(n)
	if n > 0 {
		for len(s.segments) > 1 && s.segments[1].Offset < s.offset {
			s.segments = s.segments[1:]
		}
		at = s.segments[0].Arrival
	}
	s.data = s.data[n:]
	s.tried = 0
	if len(s.data) == 0 {
		s.data, s.segments = nil, nil
	}
	return at
}

func (s *stream) add(data []byte, at tcp.Arrival) {
	if s.state == inMessage || s.state == inFrame || s.state == inHeader || s.state == inBody {
		s.segments = s.segments[:0] // whatever is completed, this segment completes it
	}
	s.segments = append(s.segments, resync.Segment{Offset: s.received(), Arrival: at})
	s.data = append(s.data, data...)
	s.latest = at
	s.settled = false
	before := s.offset
	s.advance(false)
	if s.offset > before && len(s.data) < int(s.offset-before) {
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
		case inBody:
			more = s.skipBody()
		case inFrame:
			more = s.readFrame()
		case unproven:
			more = s.admitted || s.judgementDue(force) && s.judgeStart(force)
			if more {
				s.state = inMessage
			}
		case lost:
			more = s.judgementDue(force) && s.resume(force)
		}
	}
}

// judgementDue reports whether enough has arrived for another judgement. Since
// each reads all of data, they grow rarer as it grows.
func (s *stream) judgementDue(force bool) bool {
	grown := len(s.data) > s.tried+s.tried/4
	if !grown && !(force && len(s.data) < resync.ShortData) && !(force && !s.settled) {
		return false
	}
	s.tried = len(s.data)
	s.settled = force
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
		s.scanner = nil
		s.previous = m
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
	s.published = true
	s.emit(report{Event: e, entry: s.entry, packet: at.Packet})
}

// deliver publishes a message, unless the quarantine withholds it.
func (s *stream) deliver(m dusk.Message, offset int64, at tcp.Arrival) {
	const scoredMessages = 64
	e := Event{Message: m}
	said := s.unpacker.open(&e, &s.Options)
	s.spoke = true
	s.previousFreed = false
	if s.quarantine.Active() && s.quarantine.Withholds(e.Message, s.sender()) {
		s.withheld += e.Size
		s.noteRemark(said, offset, at)
		return
	}
	s.reportWithheld(at)
	s.messages++
	if s.messages <= scoredMessages && !trained.IsContainer(e.Message.Type()) {
		if resync.GradeOf(e.Message, s.Schema, schema.Either) >= resync.WeakFit {
			s.schemaScore++
		} else {
			s.schemaScore--
		}
	}
	s.publish(e, offset, at)
	s.noteRemark(said, offset, at)
}

func (s *stream) noteRemark(said remark, offset int64, at tcp.Arrival) {
	if said.text != "" {
		s.noteAt(at, said.loss, "byte %d: %s", offset, said.text)
	}
}

func (s *stream) note(loss bool, format string, args ...any) {
	s.noteAt(s.latest, loss, format, args...)
}

// noteAt publishes a note, or keeps it until the connection is taken for Dusk.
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
	at = int(e.Offset)
	e.Offset += offset
	if s.quarantine.Active() || !s.Reveal && (s.previousFreed || errors.Is(err, io.ErrUnexpectedEOF)) {
		data = nil // nothing says which of them are secret
	}
	return s.explain(&e, dump.Fragment{Offset: offset, Bytes: data, Previous: s.previous}).Error(), at
}

// fault reports the broken message that starts data, and skips to where it breaks.
func (s *stream) fault() {
	text, at := s.brokenMessage(s.data, s.offset)
	skip := max(at, 1)
	when := s.discard(skip)
	s.noteAt(when, true, "%s", text)
	s.losePlace()
	s.loss.skipped = int64(skip)
}

func (s *stream) losePlace() {
	s.reportWithheld(s.latest)
	s.unpacker.forget()
	s.state = lost
	s.scanner = nil
	s.payload = nil
	s.previous = dusk.Message{}
	s.settled = false
}

// free lets go of all that s holds. If that includes bytes that it hasn't read, it
// loses its place.
func (s *stream) free() {
	s.previous = dusk.Message{}
	s.previousFreed = true
	s.unpacker.forget()
	unread := len(s.data) + len(s.payload)
	if unread == 0 {
		return
	}
	if s.state != lost {
		s.note(true, "byte %d: too much is unfinished at once, so this message is forwarded but not shown", s.offset)
	}
	s.losePlace()
	s.loss.skipped += int64(unread)
	s.discard(len(s.data))
}

func (s *stream) gap(size int64, cause tcp.Cause) {
	if cause == tcp.Joined {
		s.joined = true
		return
	}
	if cause == tcp.Unheard {
		s.oneWay = true
		return
	}
	s.advance(true)
	if s.state == inBody && size <= s.body.left {
		s.body.left -= size
		s.offset += size
		return
	}
	if s.carries != "" && !s.admitted {
		s.leaveOut(s.carries) // a guess could find messages in any page
		return
	}
	if s.state == lost {
		s.loss.gaps++
		s.loss.missing += size
	} else if cause == tcp.Snapped {
		s.note(true, "byte %d: the snap length cut %s off a packet; capture with -s 0", s.received(), count(size, "byte"))
	} else {
		s.note(true, "byte %d: a gap of %s in the capture", s.received(), count(size, "byte"))
	}
	s.losePlace()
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
	text += "skipped " + count(s.loss.skipped, "byte")
	if s.loss.gaps > 0 {
		text += fmt.Sprintf(" (around %s of %s in all)", count(s.loss.gaps, "further gap"), count(s.loss.missing, "byte"))
	}
	s.noteAt(at, s.loss.gaps > 0, "%s %s", text, outcome)
	s.loss = loss{}
	s.joined = false
}

func (s *stream) end() {
	s.reportWithheld(s.latest)
	switch left := int64(len(s.data) + len(s.payload)); {
	case s.state == lost || s.state == opening && s.joined:
		s.loss.skipped += left
		if s.loss != (loss{}) {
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
	s.payload = nil
	s.previous = dusk.Message{}
	s.scanner = nil
}
