package capture

import (
	"fmt"
	"hash/crc32"
	"net/netip"
	"time"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
)

// A twinFinder notices a capture that has packets both before and after their
// addresses were translated, as one of all a container host's interfaces does.
// Translation leaves the sequence numbers as they were.
type twinFinder struct {
	recent [16]sighting
	seen   int
	note   string // once a pair is found
}

type sighting struct {
	seq, ack uint32
	content  uint32 // a checksum
	ends     [2]netip.AddrPort
	time     time.Time
}

func (f *twinFinder) observe(s *packet.Segment) {
	const forwardingTime = 50 * time.Millisecond
	if len(s.Data) == 0 || f.note != "" {
		return
	}
	now := sighting{s.Seq, s.Ack, crc32.ChecksumIEEE(s.Data), [2]netip.AddrPort{s.Source, s.Destination}, s.Time}
	for i := range f.recent {
		old := &f.recent[i]
		same := old.seq == now.seq && old.ack == now.ack && old.content == now.content
		if same && translates(old.ends, now.ends) && now.time.Sub(old.time).Abs() < forwardingTime {
			f.note = fmt.Sprintf("%v > %v has the same packets as %v > %v, as address translation causes, so messages may show twice; capture on one interface",
				now.ends[0], now.ends[1], old.ends[0], old.ends[1])
		}
	}
	f.recent[f.seen%len(f.recent)] = now
	f.seen++
}

// translates reports whether b may be a after translation, which keeps a port at least.
func translates(a, b [2]netip.AddrPort) bool {
	return a != b && (a[0].Port() == b[0].Port() || a[1].Port() == b[1].Port())
}
