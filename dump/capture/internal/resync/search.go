package resync

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	// Window is how much data is worth keeping for a search.
	Window = 256 << 10
	// ShortData is a size below which searching again costs nothing worth saving.
	ShortData = 1024

	goodRun    = 3  // messages in a row, to be taken for more than chance
	certainRun = 8  // and to be certain without a schema
	longestRun = 16 // messages read from one place
	passCount  = 6
)

// A Segment is where a TCP segment starts in its stream. Senders tend to start
// a message there.
type Segment struct {
	Offset  int64
	Arrival tcp.Arrival
}

// A Search looks at the unread bytes of one direction of a connection.
type Search struct {
	Data     []byte
	Offset   int64     // of Data in the stream
	Segments []Segment // those that hold Data

	Limits  dusk.Limits
	Scanner scan.Scanner // for those limits, at the start of a message
	Schema  *schema.Schema
	From    schema.Direction

	// KnownDusk says that the connection is taken for Dusk already.
	KnownDusk bool
	// SchemaScore is how many more of the capture's first messages fit Schema than don't.
	SchemaScore int

	budget int // the bytes that this pass may still scan
}

// Misses has, for each pass of [Search.Find], where the stream ended when that
// pass last found nothing.
type Misses [passCount]int64

// Find returns the likeliest start of a message in Data, or -1. Without force it
// takes only strong evidence.
func (s *Search) Find(force bool, misses *Misses) int {
	fits := func(least int) func(int) bool {
		return func(i int) bool { return s.countFitting(i) >= least }
	}
	parses := func(least int, anywhere bool) func(int) bool {
		return func(i int) bool {
			count, aligned, end := s.countParsing(i)
			return count >= least && (aligned || anywhere) && (count >= goodRun || end == endOfData)
		}
	}
	// Where the schema has been seen to fit, what parses without fitting is the
	// rest of a list.
	withoutSchema := force && (s.SchemaScore <= 0 || len(s.Data) >= Window)
	received := s.Offset + int64(len(s.Data))
	for n, pass := range [passCount]struct {
		enabled, segmentsOnly bool
		accepts               func(int) bool
	}{
		{s.Schema != nil && s.SchemaScore >= 0, false, fits(goodRun)},
		{withoutSchema, true, parses(certainRun, false)},
		{s.Schema != nil && force && (s.KnownDusk || s.SchemaScore >= 0), !s.KnownDusk, fits(1)},
		{withoutSchema, true, parses(goodRun, false)},
		{withoutSchema && s.KnownDusk, true, parses(1, false)},
		{withoutSchema && s.KnownDusk, false, parses(goodRun, true)},
	} {
		// A pass that found nothing is not repeated on a long rest of the same
		// bytes, or each of many faults in them would cost a search of them all.
		if !pass.enabled || misses[n] == received && len(s.Data) > ShortData {
			continue
		}
		if i := s.First(pass.segmentsOnly, pass.accepts); i >= 0 {
			return i
		}
		misses[n] = received
	}
	return -1
}

// First makes one pass over Data, or only over the starts of its segments. It
// returns the first place that is accepted, or -1 if none is within the budget.
func (s *Search) First(segmentsOnly bool, accepts func(i int) bool) int {
	s.budget = 64*len(s.Data) + 4096
	segments := s.Segments
	for i := 0; i < len(s.Data) && s.budget > 0; i++ {
		if segmentsOnly {
			for len(segments) > 0 && segments[0].Offset < s.Offset+int64(i) {
				segments = segments[1:]
			}
			if len(segments) == 0 {
				break
			}
			i = int(segments[0].Offset - s.Offset)
		}
		rest := s.Data[i:]
		if scan.Plain(rest[0]) != scan.Invalid && !bytes.HasPrefix(rest, []byte(zeros)) && accepts(i) {
			return i
		}
	}
	return -1
}

// Spend takes bytes that were scanned from the budget of the present pass.
func (s *Search) Spend(size int) { s.budget -= size }

// SegmentOf returns the index of the segment that holds Data[i], and whether it starts there.
func (s *Search) SegmentOf(i int) (index int, start bool) {
	index, start = slices.BinarySearchFunc(s.Segments, s.Offset+int64(i), func(segment Segment, offset int64) int {
		return cmp.Compare(segment.Offset, offset)
	})
	if !start {
		index = max(index-1, 0)
	}
	return index, start
}

// An ending says why a run of messages stops.
type ending uint8

const (
	broken     ending = iota // at bytes that are no message
	unfinished               // the data ends inside a message
	endOfData                // the data ends with a message
	stopped                  // by the visitor, or at longestRun
)

// readRun calls visit for the messages from Data[i] on, and returns why and where it stopped.
func (s *Search) readRun(i int, visit func(m dusk.Message, start, end int) (more bool)) (_ ending, at int) {
	for range longestRun {
		rest := s.Data[i:]
		if len(rest) == 0 {
			return endOfData, i
		}
		// A scanner doesn't say how far it got. Feeding it in growing steps lets
		// a failure be charged for about what it cost.
		scanner := s.Scanner
		size := 0
		for step := 16; size == 0; step *= 2 {
			var ok bool
			if size, ok = scanner.Scan(rest[:min(step, len(rest))]); !ok {
				return broken, i
			} else if size == 0 && step >= len(rest) {
				return unfinished, i
			}
			s.Spend(min(step, len(rest)) / 4)
		}
		s.Spend(size)
		i += size
		if !visit(s.open(rest[:size]), i-size, i) {
			break
		}
	}
	return stopped, i
}

// open returns a scanned message, or the one that is compressed in it. A broken
// container is judged as it is.
func (s *Search) open(wire []byte) dusk.Message {
	if dusk.Type(wire[0]) == netwire.TypeCompressed {
		if inner, err := compressed.Open(wire, s.Limits); err == nil {
			return inner
		}
	}
	m, _ := s.Limits.Parse(wire)
	return m
}

// headerFits reports whether data starts as a message of the schema does.
func (s *Search) headerFits(data []byte) bool {
	if len(data) < scan.HeaderSize {
		return false
	}
	if s.isClosed(data) {
		return true
	}
	_, t := s.Schema.Scope(s.From).Enter(dusk.Name(data[1]), dusk.Type(scan.Plain(data[0])), scan.HasID(data[0])).Fit()
	return t != nil
}

// isClosed reports whether data starts as a message of the schema does once a dictionary
// has compressed it. Its header is all that a search can judge.
func (s *Search) isClosed(data []byte) bool {
	return trained.IsContainer(dusk.Type(data[0])) && s.Schema != nil && s.Schema.Message(dusk.Name(data[1]), s.From) != nil
}

// countFitting counts the messages that fit the schema from Data[i] on, up to goodRun.
// It counts fewer only if the data ends first, and none if any contradicts the schema.
func (s *Search) countFitting(i int) (count int) {
	if !s.headerFits(s.Data[i:]) {
		return 0
	}
	_, startsSegment := s.SegmentOf(i)
	end, at := s.readRun(i, func(m dusk.Message, start, _ int) bool {
		switch grade := GradeOf(m, s.Schema, s.From); {
		case grade == Fit, startsSegment && s.isClosed(s.Data[start:]):
			count++
		case grade == WeakFit && start == 0:
			count++ // further in, the last tiles of a map look the same
		case start == i || grade != WeakFit && grade != UnknownName:
			count = 0
		}
		return 0 < count && count < goodRun
	})
	if end == broken || end == unfinished && (at-i == scan.HeaderSize || at+1 < len(s.Data) && !s.headerFits(s.Data[at:])) {
		return 0
	}
	return count
}

// countParsing counts the messages from Data[i] on that chance would hardly make,
// with no help from the schema. It counts none if the run breaks or starts badly.
// The run is aligned if one of its messages ends where a segment does.
func (s *Search) countParsing(i int) (count int, aligned bool, end ending) {
	others := 0
	end, _ = s.readRun(i, func(m dusk.Message, start, end int) bool {
		first, startsSegment := s.SegmentOf(start)
		last, _ := s.SegmentOf(end - 1)
		_, endsSegment := s.SegmentOf(end)
		endsSegment = endsSegment || end == len(s.Data)
		aligned = aligned || endsSegment
		fillsSegment := startsSegment && endsSegment && first == last
		if grade := GradeOf(m, nil, schema.Either); grade > CustomType || grade == CustomType && fillsSegment {
			count += weightOf(m)
		} else {
			others++
		}
		return count > 0
	})
	if end == broken || others > count && !s.KnownDusk {
		return 0, false, end
	}
	return count, aligned, end
}

// A Verdict says whether a stream is Dusk. One that is in doubt may have no field set.
type Verdict struct {
	Certain  bool // it is
	Likely   bool // it is, if nothing speaks against that
	Hopeless bool // more of its bytes won't make it certain
}

// JudgeStart judges a stream whose Data is its very first bytes.
func (s *Search) JudgeStart() Verdict {
	firstFits := false
	s.readRun(0, func(m dusk.Message, _, _ int) bool {
		firstFits = GradeOf(m, s.Schema, s.From) == Fit
		return false
	})
	count, aligned, end := s.countParsing(0)
	return Verdict{
		Certain:  firstFits && (s.Data[0] != scan.Notify || end != broken) || count >= certainRun,
		Likely:   count >= goodRun || count > 0 && aligned && end == endOfData && !scan.IsCustom(scan.Plain(s.Data[0])),
		Hopeless: end == broken || end == stopped && len(s.Data) > Window,
	}
}

// StartsBroken reports whether the run of messages at the start of Data breaks.
func (s *Search) StartsBroken() bool {
	_, _, end := s.countParsing(0)
	return end == broken
}

// Sender returns the side whose messages, by the schema, fit those from Data[i] on
// best. It returns [schema.Either] for a tie.
func (s *Search) Sender(i int) schema.Direction {
	clientLead := 0
	s.readRun(i, func(m dusk.Message, _, _ int) bool {
		if GradeOf(m, s.Schema, schema.FromClient) == Fit {
			clientLead++
		}
		if GradeOf(m, s.Schema, schema.FromServer) == Fit {
			clientLead--
		}
		return true
	})
	switch {
	case clientLead > 0:
		return schema.FromClient
	case clientLead < 0:
		return schema.FromServer
	}
	return schema.Either
}
