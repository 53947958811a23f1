package capture

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/tcp"
)

const (
	streamBudget = 64 << 20
	queueBudget  = 8 << 20
	eventSize    = 288 // roughly what a report takes, beyond its message and note
)

// A queue puts events in order of time. They come out of order when a stream has
// had to wait, for a missing packet or for enough bytes to judge.
type queue struct {
	events   []*report
	unsorted bool      // some event is earlier than the one before it
	spare    []*report // zeroed, for add to use again
	size     int
	handle   func(*report) error
	err      error
}

func (r *report) footprint() int {
	return eventSize + len(r.Message.Wire()) + len(r.Compressed.Wire()) + len(r.Note)
}

// compareReports orders by time, and then by packet.
func compareReports(a, b *report) int {
	return cmp.Or(a.Origin.Time.Compare(b.Origin.Time), cmp.Compare(a.packet, b.packet))
}

func (q *queue) add(e report) {
	var kept *report
	if last := len(q.spare) - 1; last >= 0 {
		kept = q.spare[last]
		q.spare = q.spare[:last]
	} else {
		kept = new(report)
	}
	*kept = e
	if len(q.events) > 0 && compareReports(kept, q.events[len(q.events)-1]) < 0 {
		q.unsorted = true
	}
	q.events = append(q.events, kept)
	q.size += kept.footprint()
	if q.size > queueBudget {
		q.release(queueBudget / 2)
	}
}

// release handles the earliest events, until no more than keep bytes are left.
func (q *queue) release(keep int) {
	if q.unsorted {
		slices.SortStableFunc(q.events, compareReports)
		q.unsorted = false
	}
	n := 0
	for ; q.size > keep; n++ {
		e := q.events[n]
		q.size -= e.footprint()
		if q.err == nil {
			q.err = q.handle(e)
		}
		*e = report{}
	}
	q.spare = append(q.spare, q.events[:n]...)
	q.events = slices.Delete(q.events, 0, n)
}

// packets reads a pcap or pcapng file.
func (r reading) packets(input *bufio.Reader) error {
	segments, err := packet.NewReader(input, r.Port)
	if err != nil {
		return err
	}
	q := new(queue)
	t := newTraffic(r.Options, q.add)
	q.handle = func(e *report) error { return r.handle(t.roster.complete(e)) }
	assembler := tcp.NewAssembler(t.budget(), func(ends [2]netip.AddrPort, handshake bool) tcp.Receiver {
		return t.newConversation(ends, handshake)
	})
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
		t.now = tcp.Arrival{Time: s.Time, Packet: t.now.Packet + 1}
		assembler.Add(s)
		if q.size > queueBudget*3/4 {
			assembler.Hurry()
			q.release(queueBudget / 2)
		}
	}
	assembler.Close()
	q.release(0)
	t.summarize(segments.Skipped)
	q.release(0)
	if q.err != nil {
		return q.err
	} else if err == io.EOF {
		return nil
	}
	return err
}

// summarize says what the notes so far have not.
func (t *traffic) summarize(skipped packet.Skipped) {
	for _, left := range t.unlisted {
		t.say(false, "left out %s: %s", count(left.connections, "more connection"), left.what)
	}
	if skipped.UDP > 0 {
		t.say(false, "left out %s; QUIC is encrypted, but a link can record its own messages", count(skipped.UDP, "UDP packet"))
	}
	if skipped.Malformed > 0 {
		t.say(false, "left out %s with broken or cut-off headers", count(skipped.Malformed, "packet"))
	}
	if skipped.Unreadable > 0 {
		t.say(true, "can't read %s of link type %d; capture on Ethernet, loopback or any", count(skipped.Unreadable, "packet"), skipped.LinkType)
	}
	switch {
	case t.messages > 0:
	case t.Port != 0:
		t.say(t.leftOut > 0, "found no message on TCP port %d", t.Port)
	case t.leftOut > 0:
		t.say(true, "found no connection that speaks Dusk")
	default:
		t.say(false, "found no message in the capture")
	}
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
