package capture

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
)

const (
	streamBudget = 64 << 20
	queueBudget  = 16 << 20
	eventSize    = 256
)

// A queue puts events in order of time. They come out of order when a stream has
// had to wait, for a missing packet or for enough bytes to judge.
type queue struct {
	events []*Event
	size   int
	handle func(Event) error
	err    error
}

func (e *Event) footprint() int { return eventSize + len(e.Message.Wire()) + len(e.Note) }

func (q *queue) add(e Event) {
	q.events = append(q.events, &e)
	if q.size += e.footprint(); q.size > queueBudget {
		q.release(queueBudget / 2)
	}
}

// release handles the earliest events, until no more than keep bytes are left.
func (q *queue) release(keep int) {
	slices.SortStableFunc(q.events, func(a, b *Event) int { return a.Origin.Time.Compare(b.Origin.Time) })
	n := 0
	for ; q.size > keep; n++ {
		if q.size -= q.events[n].footprint(); q.err == nil {
			q.err = q.handle(*q.events[n])
		}
	}
	q.events = slices.Delete(q.events, 0, n)
}

func (r reading) packets(input *bufio.Reader) error {
	segments, err := packet.NewReader(input, r.Port)
	if err != nil {
		return err
	}
	q := &queue{handle: r.handle}
	t := newTraffic(r.Options, q.add)
	assembler := tcp.NewAssembler(int(min(max(streamBudget, 4*int64(t.limits.MaxSize)), 1<<30)), t.accept)
	r.source.waited = func(silence time.Duration) error {
		assembler.Silence(silence)
		q.release(0)
		return q.err
	}
	for q.err == nil {
		var s *packet.Segment
		if s, err = segments.Read(); err != nil {
			break
		}
		t.now = s.Time
		if assembler.Add(s); q.size > queueBudget*3/4 {
			assembler.Hurry()
			q.release(queueBudget / 2)
		}
	}
	assembler.Close()
	q.release(0)
	t.emit = func(e Event) { q.add(e); q.release(0) }
	if t.summarize(segments.Skipped); q.err != nil {
		return q.err
	} else if err == io.EOF {
		return nil
	}
	return err
}

// summarize says what the notes so far have not.
func (t *traffic) summarize(skipped packet.Skipped) {
	say := func(loss bool, format string, args ...any) {
		t.emit(Event{Note: fmt.Sprintf(format, args...), Loss: loss})
	}
	for _, left := range t.unlisted {
		say(false, "left out %s: %s", count(left.connections, "more connection"), left.what)
	}
	if skipped.UDP > 0 {
		say(false, "left out %s; QUIC is encrypted, but a link can record its own messages", count(skipped.UDP, "UDP packet"))
	}
	if skipped.Malformed > 0 {
		say(false, "left out %s with broken or cut-off headers", count(skipped.Malformed, "packet"))
	}
	if skipped.Unreadable > 0 {
		say(true, "can't read %s of link type %d; capture on Ethernet, loopback or any", count(skipped.Unreadable, "packet"), skipped.LinkType)
	}
	switch {
	case t.messages > 0:
	case t.Port != 0:
		say(t.leftOut > 0, "found no message on TCP port %d", t.Port)
	case t.leftOut > 0:
		say(true, "found no connection that speaks Dusk; --port N takes those of one port for Dusk")
	default:
		say(false, "found no message in the capture")
	}
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
