package capture

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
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

// An assembly turns the packets of a capture into events. It may outlast a file.
type assembly struct {
	*traffic
	queue     queue
	assembler *tcp.Assembler
	handle    func(Event) error
	twins     twinFinder
	saidTwins bool
}

func newAssembly(options Options, handle func(Event) error) *assembly {
	a := &assembly{handle: handle}
	a.traffic = newTraffic(options, a.queue.add)
	a.queue.handle = func(e *report) error { return a.dispatch(e, a.handle) }
	a.assembler = tcp.NewAssembler(a.budget(), func(ends [2]netip.AddrPort, handshake bool) tcp.Receiver {
		return a.newConversation(ends, handshake)
	})
	return a
}

func (a *assembly) add(s *packet.Segment) {
	a.now = tcp.Arrival{Time: s.Time, Packet: a.now.Packet + 1}
	a.assembler.Add(s)
	a.twins.observe(s)
	a.sayTwins()
	if a.queue.size > queueBudget*3/4 {
		a.assembler.Hurry()
		a.queue.release(queueBudget / 2)
	}
}

func (a *assembly) sayTwins() {
	if a.twins.note != "" && a.messages > 0 && !a.saidTwins {
		a.saidTwins = true
		a.say(false, "%s", a.twins.note)
	}
}

// finish ends every connection, and returns the handler's error.
func (a *assembly) finish() error {
	a.assembler.Close()
	a.queue.release(0)
	a.sayTwins()
	a.summarize()
	a.queue.release(0)
	return a.queue.err
}

// packets reads a pcap or pcapng file. If connections are open at its end, it
// leaves them to the sequence.
func (r reading) packets(input *bufio.Reader) error {
	segments, err := packet.NewReader(input, r.Port)
	if err != nil {
		return cmp.Or(r.sequence.Close(), err)
	}
	s, err := segments.Read()
	a := r.sequence.unfinished
	if a != nil && (err != nil || a.assembler.Continues(s)) {
		a.handle = r.handle
	} else if err := r.sequence.Close(); err != nil {
		return err
	} else {
		a = newAssembly(r.Options, r.handle)
	}
	r.sequence.unfinished = a
	r.source.waited = func(silence time.Duration) error {
		a.assembler.Silence(silence)
		a.queue.release(0)
		return a.queue.err
	}
	for err == nil {
		a.add(s)
		if err = a.queue.err; err == nil {
			s, err = segments.Read()
		}
	}
	a.skipped.Add(segments.Skipped)
	if err != io.EOF {
		return cmp.Or(r.sequence.Close(), err)
	} else if a.assembler.Open() == 0 {
		return r.sequence.Close()
	}
	return nil
}

// summarize says what the notes so far have not.
func (t *traffic) summarize() {
	skipped := t.skipped
	if t.oneWayConnections > 0 {
		t.say(false, "the capture has only one direction of %s", count(t.oneWayConnections, "connection"))
	}
	for _, left := range t.unlisted {
		t.say(false, "left out %s: %s", count(left.connections, "more connection"), left.what)
	}
	if skipped.UDP > 0 {
		t.say(false, "left out %s; QUIC is encrypted, but a link can record its own messages", count(skipped.UDP, "UDP packet"))
	}
	for _, name := range slices.Sorted(maps.Keys(skipped.Unopened)) {
		t.say(false, "left out %s of %s, which can't be opened", count(skipped.Unopened[name], "packet"), name)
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
		t.say(t.leftOut > 0 || len(skipped.Unopened) > 0, "found no message on TCP port %d", t.Port)
	case t.leftOut > 0 || len(skipped.Unopened) > 0:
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
