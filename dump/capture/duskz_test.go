package capture_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Real sessions are laid over each other, on a port that says nothing.
func TestRealPlayersAtOnce(t *testing.T) {
	names := []string{"newplayer-nosyn", "ipv6", "newplayer-shuffled", "newplayer"}
	f := new(film)
	for i, name := range names {
		segments := segmentsOf(t, duskztest.Read(t, "captures/"+name+".pcap"))
		for _, s := range segments {
			s.Time = opening.Add(time.Duration(i)*time.Millisecond + s.Time.Sub(segments[0].Time))
			for _, end := range []*netip.AddrPort{&s.Source, &s.Destination} {
				port := uint16(30000 + i)
				if end.Port() == 7423 {
					port = 45000
				}
				*end = netip.AddrPortFrom(end.Addr(), port)
			}
			f.segments = append(f.segments, s)
		}
	}
	slices.SortStableFunc(f.segments, func(a, b packet.Segment) int { return a.Time.Compare(b.Time) })

	r := read(f.pcap(t), duskz)
	require.False(t, r.loss, r.notes)
	streams := map[string][]byte{}
	for _, e := range r.events {
		key := fmt.Sprint(e.Origin.Conn, e.Origin.From)
		streams[key] = append(streams[key], e.Message.Wire()...)
	}
	require.Len(t, streams, 2*len(names))
	for i, name := range names {
		name, _, _ = strings.Cut(name, "-")
		for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
			require.Equal(t, duskztest.Read(t, fmt.Sprintf("captures/%s.%v.bin", name, from)), streams[fmt.Sprint(i+1, from)], "conn %d", i+1)
		}
	}
}

func TestARealCaptureThatStartsAtAnyPacket(t *testing.T) {
	segments := segmentsOf(t, duskztest.Read(t, "captures/ipv6.pcap"))
	whole := read((&film{segments: segments}).pcap(t), duskz)
	for cut := 0; cut < len(segments); cut += 7 {
		r := read((&film{segments: segments[cut:]}).pcap(t), duskz)
		require.False(t, r.loss, "packet %d: %s", cut, r.notes)
		require.NotContains(t, shown(r), "le42")
		for _, from := range []schema.Direction{schema.FromClient, schema.FromServer} {
			require.True(t, bytes.HasSuffix(whole.wire(from), r.wire(from)), "packet %d: %v", cut, r)
		}
		later := 0
		for _, e := range whole.events {
			if e.Origin.Time.After(segments[cut].Time) {
				later++
			}
		}
		require.GreaterOrEqual(t, len(r.events), later-2, "packet %d may cut one message each way: %v", cut, r)
	}
}
