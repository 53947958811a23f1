package capture

import (
	"bytes"
	"fmt"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	several      = 3  // messages in a row, to be taken for more than chance
	longestRun   = 16 // messages looked at from one place
	searchWindow = 256 << 10
	shortData    = 1024 // is searched again at no cost worth saving
	placeTests   = 6
	firstOfGame  = 4   // names below it are the session's
	firstNetcode = 240 // names from here on may be missing from any schema

	zeros = "\x00\x00\x00\x00" // an empty list named 0
)

// A grade says how unlikely it is that a message parsed by chance.
type grade uint8

const (
	blank   grade = iota // zeros, which fill maps and make an empty list
	opaque               // a custom type, which nearly any bytes make
	foreign              // a name that the schema lacks
	misfit               // a name that the schema has for another container
	hollow               // it fits, but says nothing; or it is netcode's
	fitting
)

func gradeOf(m dusk.Message, s *schema.Schema, from schema.Direction) grade {
	if m.Wire() == zeros {
		return blank
	}
	scopes := append(make([]schema.Scope, 0, 4), s.Scope(from))
	known, unknown := 0, 0
	for depth, field := range m.Walk() {
		_, entity := field.EntityID()
		scopes = append(scopes[:depth+1], scopes[depth].Enter(field.Name(), field.Type(), entity))
		_, t := scopes[depth+1].Fit()
		switch {
		case t != nil:
			known++
		case depth > 0 && scopes[depth+1].Want() == nil:
			unknown++
		case depth == 0 && s != nil && m.Name() >= firstNetcode && m.Type() < scan.FirstCustom:
			return hollow
		case scan.IsCustom(byte(m.Type())):
			return opaque
		case depth == 0 && (s == nil || s.Message(m.Name(), schema.Either) == nil):
			return foreign
		default:
			return misfit
		}
	}
	if m.Type() == dusk.TypeList && known == 1 {
		if unknown > 0 {
			return misfit
		}
		return hollow
	}
	return fitting
}

// A search looks for a message's start in a stream's data.
type search struct {
	*stream
	effort int // the bytes that may still be scanned
}

func (s *stream) search() *search { return &search{s, 64*len(s.data) + 4096} }

// sender is who sends the stream, as far as that is known.
func (s *stream) sender() schema.Direction {
	if s.oriented {
		return s.from()
	}
	return schema.Either
}

// An ending says why a run of messages stops.
type ending uint8

const (
	broken     ending = iota
	unfinished        // the data ends inside a message
	exact             // the data ends with a message
	enough
)

// run calls visit for the messages from data[i] on, until it has had enough.
func (g *search) run(i int, visit func(m dusk.Message, start, end int) (more bool)) (_ ending, at int) {
	for range longestRun {
		if i == len(g.data) {
			return exact, i
		}
		// Growing steps show what a failure cost.
		scanner, size := g.traffic.scanner, 0
		for step, rest := 16, g.data[i:]; size == 0; step *= 2 {
			var ok bool
			if size, ok = scanner.Scan(rest[:min(step, len(rest))]); !ok {
				return broken, i
			} else if size == 0 && step >= len(rest) {
				return unfinished, i
			}
			g.effort -= min(step, len(rest)) / 4
		}
		g.effort -= size
		m, _ := g.Limits.Parse(g.data[i : i+size])
		e := Event{Message: m}
		_ = g.open(&e) // a broken container is judged as it is
		if i += size; !visit(e.Message, i-size, i) {
			break
		}
	}
	return enough, i
}

// headerFits reports whether data starts as a message of the schema does.
func (g *search) headerFits(data []byte) bool {
	if len(data) < scan.HeaderSize {
		return false
	}
	_, t := g.Schema.Scope(g.sender()).Enter(dusk.Name(data[1]), dusk.Type(scan.Plain(data[0])), scan.HasID(data[0])).Fit()
	return t != nil
}

// fits counts the messages that fit the schema from data[i] on, up to several.
// It counts fewer only if the data ends first, and none if any contradicts it.
func (g *search) fits(i int) (count int) {
	if !g.headerFits(g.data[i:]) {
		return 0
	}
	end, at := g.run(i, func(m dusk.Message, start, _ int) bool {
		switch grade := gradeOf(m, g.Schema, g.sender()); {
		case grade == fitting:
			count++
		case grade == hollow && start == 0:
			count++ // further in, the last tiles of a map look the same
		case start == i || grade != hollow && grade != foreign:
			count = 0
		}
		return 0 < count && count < several
	})
	if end == broken || end == unfinished && (at-i == scan.HeaderSize || at+1 < len(g.data) && !g.headerFits(g.data[at:])) {
		return 0
	}
	return count
}

// parses counts the messages from data[i] on that chance would hardly make, with
// no help from the schema. It counts none if the run breaks or starts badly.
func (g *search) parses(i int) (count int, aligned bool, end ending) {
	others := 0
	end, _ = g.run(i, func(m dusk.Message, start, end int) bool {
		first, startsSegment := g.markOf(start)
		last, _ := g.markOf(end - 1)
		_, endsSegment := g.markOf(end)
		endsSegment = endsSegment || end == len(g.data)
		aligned = aligned || endsSegment
		if grade := gradeOf(m, nil, schema.Either); grade > opaque || grade == opaque && startsSegment && endsSegment && first == last {
			count += weightOf(m)
		} else {
			others++
		}
		return count > 0
	})
	if end == broken || others > count && !g.admitted {
		return 0, false, end
	}
	return count, aligned, end
}

// weightOf counts a list as the plain values in it. Else a place inside it, where
// each of those passes for a message, would look better than its start.
func weightOf(m dusk.Message) (weight int) {
	for _, field := range m.Walk() {
		if t := field.Type(); t != dusk.TypeList && !t.IsCustom() {
			weight++
		}
	}
	return max(weight, 1)
}

// prove decides whether a stream that is seen from its start is Dusk.
func (s *stream) prove(force bool) bool {
	g := s.search()
	fits := false
	first, _ := g.run(0, func(m dusk.Message, _, _ int) bool {
		fits = gradeOf(m, s.Schema, s.sender()) == fitting
		return false
	})
	count, aligned, end := g.parses(0)
	plausible := count >= several || count > 0 && aligned && end == exact && !scan.IsCustom(scan.Plain(s.data[0]))
	switch {
	case fits && (s.data[0] != scan.Notify || end != broken), count >= longestRun/2, force && plausible && !s.streams[1-s.side].startsBadly():
		s.admit()
		return true
	case first == broken || end == broken || end == enough && len(s.data) > searchWindow:
		// Unless the other side has shown it to be Dusk by then.
		if force || len(s.data) > searchWindow {
			s.leaveOut(notDusk)
		}
	}
	return false
}

func (s *stream) startsBadly() bool {
	if s.state != unproven {
		return false
	}
	_, _, end := s.search().parses(0)
	return end == broken
}

// first returns the first place that passes a test, or -1.
func (g *search) first(segmentsOnly bool, test func(i int) bool) int {
	g.effort = g.search().effort
	for i, m := 0, 0; i < len(g.data) && g.effort > 0; i++ {
		if segmentsOnly {
			for m < len(g.marks) && g.marks[m].offset < g.offset+int64(i) {
				m++
			}
			if m == len(g.marks) {
				break
			}
			i = int(g.marks[m].offset - g.offset)
		}
		if rest := g.data[i:]; scan.Plain(rest[0]) != scan.Invalid && !bytes.HasPrefix(rest, []byte(zeros)) && test(i) {
			return i
		}
	}
	return -1
}

// place returns the likeliest start of a message, or -1. Without force it takes
// only strong evidence.
func (g *search) place(force bool) int {
	fits := func(least int) func(int) bool { return func(i int) bool { return g.fits(i) >= least } }
	parses := func(least int, anywhere bool) func(int) bool {
		return func(i int) bool {
			count, aligned, end := g.parses(i)
			return count >= least && (aligned || anywhere) && (count >= several || end == exact)
		}
	}
	// Where the schema has been seen to fit, what parses without fitting is the
	// rest of a list.
	full := len(g.data) >= searchWindow
	blind := force && (g.harmony <= 0 || full)
	for n, try := range [placeTests]struct {
		when, segmentsOnly bool
		test               func(int) bool
	}{
		{g.Schema != nil && g.harmony >= 0, false, fits(several)},
		{blind, true, parses(longestRun/2, false)},
		{g.Schema != nil && force && (g.admitted || g.harmony >= 0), !g.admitted, fits(1)},
		{blind, true, parses(several, false)},
		{blind && g.admitted, true, parses(1, false)},
		{blind && g.admitted, false, parses(several, true)},
	} {
		// A test that found nothing is not repeated on a long rest of the same
		// bytes, or each of many faults in them would cost a search of them all.
		if !try.when || g.barren[n] == g.received() && len(g.data) > shortData {
			continue
		}
		if i := g.first(try.segmentsOnly, try.test); i >= 0 {
			return i
		}
		g.barren[n] = g.received()
	}
	return -1
}

// guess looks for a place to resume, and reports whether it found one.
func (s *stream) guess(force bool) bool {
	full := len(s.data) >= searchWindow
	g, i, next := s.search(), -1, inFrame
	if s.framed || !s.spoke {
		i = g.first(!s.framed, g.frameAt)
	}
	if i < 0 && !s.framed && !s.spoke {
		i = g.first(false, g.framesAt)
	}
	if i < 0 && !s.framed {
		i, next = g.place(force || full), inMessage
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
		g.orientBy(i)
		s.beginDoubt()
	}
	s.admit()
	s.loss.skipped += int64(i)
	index, _ := s.markOf(i)
	at := s.marks[index].time
	s.discard(i)
	s.reportLoss(at, fmt.Sprintf("and resumed at byte %d, which is a guess", s.offset))
	s.state = next
	return true
}

// orientBy lets the messages from data[i] on say who sends them, where the ports can't.
func (g *search) orientBy(i int) {
	lead := 0
	g.run(i, func(m dusk.Message, _, _ int) bool {
		if gradeOf(m, g.Schema, schema.FromClient) == fitting {
			lead++
		}
		if gradeOf(m, g.Schema, schema.FromServer) == fitting {
			lead--
		}
		return true
	})
	if lead != 0 && !g.spoke {
		g.orient(lead > 0)
	}
}
