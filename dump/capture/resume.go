package capture

import (
	"fmt"

	"github.com/duskmsg/duskmsg/dump/capture/internal/resync"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// search returns a search of what s has not read yet.
func (s *stream) search() *resync.Search {
	return &resync.Search{
		Data: s.data, Offset: s.offset, Segments: s.segments,
		Limits: s.Limits, Scanner: s.traffic.scanner, Schema: s.Schema, From: s.sender(),
		KnownDusk: s.admitted, SchemaScore: s.schemaScore,
	}
}

// sender is who sends the stream, as far as that is known.
func (s *stream) sender() schema.Direction {
	if s.oriented {
		return s.from()
	}
	return schema.Either
}

// judgeStart reports whether a stream that is seen from its start is Dusk.
func (s *stream) judgeStart(force bool) bool {
	verdict := s.search().JudgeStart()
	if verdict.Certain || force && verdict.Likely && !s.streams[1-s.side].startsBroken() {
		s.admit()
		return true
	}
	// Until it is forced, the other side may yet show the connection to be Dusk.
	if verdict.Hopeless && (force || len(s.data) > resync.Window) {
		s.leaveOut(notDusk)
	}
	return false
}

func (s *stream) startsBroken() bool { return s.state == unproven && s.search().StartsBroken() }

// resume looks for the next WebSocket frame or message, and reports whether it found one.
func (s *stream) resume(force bool) bool {
	full := len(s.data) >= resync.Window
	search := s.search()
	next := inFrame
	i := s.findFrame(search)
	if i < 0 && !s.framed {
		next = inMessage
		i = search.Find(force || full, &s.misses)
	}
	if i < 0 {
		if full && !s.admitted {
			s.leaveOut(notDusk)
		} else if full {
			s.loss.skipped += int64(len(s.data) / 2)
			s.discard(len(s.data) / 2)
			s.tried = len(s.data)
		}
		return false
	}

	if next == inFrame {
		f, _ := cutFrame(s.data[i:])
		s.framed = true
		s.orient(f.mask != nil)
	} else {
		if from := search.Sender(i); from != schema.Either && !s.spoke {
			s.orient(from == schema.FromClient)
		}
		s.beginQuarantine()
	}
	s.admit()
	s.loss.skipped += int64(i)
	index, _ := search.SegmentOf(i)
	at := s.segments[index].Arrival
	s.discard(i)
	s.reportLoss(at, fmt.Sprintf("and resumed at byte %d, which is a guess", s.offset))
	s.state = next
	return true
}

func (s *stream) beginQuarantine() {
	if s.Reveal {
		return
	}
	from := s.sender()
	if s.secrets[from] == nil {
		s.secrets[from] = resync.FindSecrets(s.Schema, from)
	}
	s.quarantine.Begin(s.secrets[from])
}

func (s *stream) reportWithheld(at tcp.Arrival) {
	if s.withheld > 0 {
		s.noteAt(at, false, "withheld %s after the guess, which may be part of a secret", count(s.withheld, "byte"))
		s.withheld = 0
	}
}
