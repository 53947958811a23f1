package capture_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const game = "10.0.0.1:7423"

func TestSeveralPlayersAtOnce(t *testing.T) {
	isSYN := func(s packet.Segment) bool { return s.SYN }
	mishaps := map[string]func(*film){
		"clean":        func(*film) {},
		"no handshake": func(f *film) { f.drop(isSYN) },
		"no first SYN": func(f *film) { f.drop(func(s packet.Segment) bool { return s.SYN && !s.ACK }) },
		"no SYN-ACK":   func(f *film) { f.drop(func(s packet.Segment) bool { return s.SYN && s.ACK }) },
		"every packet twice": func(f *film) {
			var twice []packet.Segment
			for _, s := range f.segments {
				twice = append(twice, s, s)
			}
			f.segments = twice
		},
		"every packet again at the end": func(f *film) {
			f.segments = append(f.segments, slices.DeleteFunc(slices.Clone(f.segments), isSYN)...)
		},
		"no handshake, and a clock that stands still": func(f *film) {
			f.drop(isSYN)
			for i := range f.segments {
				f.segments[i].Time = opening
			}
		},
	}
	for _, address := range []string{game, "10.0.0.1:40000"} {
		for _, size := range []int{1, 7, 1460} {
			for name, mishap := range mishaps {
				t.Run(fmt.Sprint(address, "/", size, "/", name), func(t *testing.T) {
					f := party(address, size)
					mishap(f)
					f.requireAll(t, duskz)
				})
			}
		}
	}
}

func TestShuffledSegmentsGiveEachStreamInOrder(t *testing.T) {
	byStream := func(lines []string) []string {
		return slices.SortedStableFunc(slices.Values(lines), func(a, b string) int { return strings.Compare(a[:8], b[:8]) })
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := party(game, 1+random.IntN(20))
		const handshakes = 9
		for i := handshakes; i < len(f.segments); i++ {
			other := min(i+random.IntN(6), len(f.segments)-1)
			a, b := &f.segments[i], &f.segments[other]
			*a, *b = *b, *a
			if seed%2 == 0 {
				a.Time, b.Time = b.Time, a.Time
			}
			if random.IntN(5) == 0 {
				f.segments = slices.Insert(f.segments, other, f.segments[i])
			}
		}
		if seed%4 > 1 {
			f.drop(func(s packet.Segment) bool { return s.SYN })
		}
		r := read(f.pcap(t), duskz)
		require.Equal(t, byStream(f.sent), byStream(r.lines), "seed %d: %s", seed, r.notes)
		require.False(t, r.loss, "seed %d: %s", seed, r.notes)
		require.True(t, slices.IsSortedFunc(r.events, func(a, b capture.Event) int { return a.Origin.Time.Compare(b.Origin.Time) }))
	}
}

func TestARetransmissionMayOverlapWhatArrived(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	data := wire(login("ada"))
	c.write(client, data[:10])
	c.seq[client] -= 6
	c.write(client, data[4:])
	c.expect(client, login("ada"))
	c.requireAll(t, duskz)
}

func TestAMessageHasTheTimeOfItsLastByte(t *testing.T) {
	c := new(film).dial(1, "[2001:db8::2]:51234", "[2001:db8::1]:7423")
	c.say(server, 8, chat("hi"), chat("there"))
	o := c.requireAll(t, duskz).events[1].Origin
	require.Equal(t, "6 4ms [2001:db8::1]:7423 [2001:db8::2]:51234", fmt.Sprint(o.Offset, o.Time.Sub(opening), o.Source, o.Destination))
}

func TestConnectionsAreNumberedByTheirFirstPacket(t *testing.T) {
	f := new(film)
	f.dial(0, "10.0.0.9:2000", game).hangUp() // a health check
	web := f.dial(0, "10.0.0.9:2001", game)
	first, second, third := f.dial(1, "10.0.0.2:2002", "10.0.0.1:9000"), f.dial(2, "[::1]:2003", "[::1]:9001"), f.dial(3, "10.0.0.2:2004", game)
	web.write(client, []byte("GET / HTTP/1.1\r\n\r\n"))
	for _, c := range []*call{third, second, first} {
		c.say(client, 99, login("ada"))
	}
	f.requireAll(t, duskz)
}

func TestAPortThatIsUsedAgainIsAnotherConnection(t *testing.T) {
	for name, end := range map[string]func(*call){
		"closed":   (*call).hangUp,
		"reset":    func(c *call) { c.add(server, packet.Segment{RST: true}) },
		"vanished": func(*call) {},
	} {
		t.Run(name, func(t *testing.T) {
			f := new(film)
			for conn := 1; conn <= 3; conn++ {
				c := f.dial(conn, "10.0.0.2:51234", game)
				c.say(client, 99, login("ada"))
				c.say(server, 99, welcome(1))
				end(c)
			}
			f.requireAll(t, duskz)
		})
	}
}

func TestOtherTrafficIsNamedAndLeftOut(t *testing.T) {
	noise := make([]byte, 4000)
	rand.NewChaCha8([32]byte{}).Read(noise)
	for what, data := range map[string]string{
		"TLS":      "\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
		"HTTP":     "GET /index.html HTTP/1.1\r\nHost: example.com\r\n\r\n",
		"HTTP/2":   "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
		"SSH":      "SSH-2.0-OpenSSH_9.6\r\n",
		"not Dusk": string(noise),
	} {
		t.Run(what, func(t *testing.T) {
			f := party(game, 99)
			f.dial(0, "10.0.0.5:2000", "10.0.0.1:443").write(client, []byte(data))
			require.Contains(t, f.requireAll(t, duskz).notes, "left out 10.0.0.5:2000 > 10.0.0.1:443: "+what)

			require.Empty(t, f.requireAll(t, capture.Options{Port: 7423}).notes)
		})
	}
}

func TestOtherBinaryProtocolsAreNotTakenForDusk(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	noise := func(size int) string {
		data := make([]byte, size)
		random.Read(data)
		return string(data)
	}
	talks := [][]string{
		{"\x00\x00\x00\x08\x04\xd2\x16\x2f", "N", "\x00\x00\x00\x12\x00\x03\x00\x00user\x00ada\x00\x00", "R\x00\x00\x00\x08\x00\x00\x00\x00"}, // PostgreSQL
		{"*1\r\n$4\r\nPING\r\n", "+PONG\r\n"},
		{"\x10\x0c\x00\x04MQTT\x04\x02\x00\x3c\x00\x00", "\x20\x02\x00\x00", "\xc0\x00", "\xd0\x00"},
		{"\x00\x1d\x12\x34\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x07example\x03com\x00\x00\x01\x00\x01"}, // DNS
		{strings.Repeat("\x00", 1000)},
	}
	for i := range 300 {
		talks = append(talks, []string{noise(20 + i), noise(1400), noise(60), noise(300)})
	}
	for _, handshake := range []bool{true, false} {
		f := party(game, 99)
		for i, talk := range talks {
			c := f.dial(0, "10.0.0.5:50000", fmt.Sprint("10.0.0.1:", 1000+i))
			for turn, data := range talk {
				c.write(turn%2, []byte(data))
			}
		}
		f.drop(func(s packet.Segment) bool { return s.SYN && !handshake })
		require.Contains(t, f.requireAll(t, duskz).notes, fmt.Sprintf("left out %d more connections: not Dusk", len(talks)-20))
	}
}

func TestAnotherProtocolOfDuskIsFoundOnAnyPort(t *testing.T) {
	for _, handshake := range []bool{true, false} {
		c := new(film).dial(1, "10.0.0.2:51234", "10.0.0.1:9000")
		for i := range int32(4) {
			c.say(client, 99, dusk.List(77, dusk.Int(1, i), dusk.String(2, "jump")))
			c.say(server, 99, dusk.Float(78, 1.5).For(9), dusk.Custom(79, 128, []byte{1, 2, 3}))
		}
		c.drop(func(s packet.Segment) bool { return s.SYN && !handshake })
		c.requireAll(t, capture.Options{Schema: duskz.Schema, Reveal: !handshake})
		c.requireAll(t, capture.Options{})
	}
}

func TestACaptureWithNoDuskSaysSo(t *testing.T) {
	f := new(film)
	require.Equal(t, "found no message in the capture\n", f.requireAll(t, duskz).notes)
	f.dial(0, "10.0.0.5:2000", "10.0.0.1:22").write(server, []byte("SSH-2.0\r\n"))
	r := read(f.pcap(t), duskz)
	require.True(t, r.loss)
	require.Contains(t, r.notes, "found no connection that speaks Dusk")
	require.Equal(t, "found no message on TCP port 9\n", f.requireAll(t, capture.Options{Port: 9}).notes)
}

func TestAConnectionWithABadPROXYHeaderIsLeftOut(t *testing.T) {
	c := new(film).dial(1, "10.0.0.9:2000", game)
	c.write(client, append([]byte("PROXY TCP4 192.0.2.7 junk 4000 7423\r\n"), wire(login("ada"))...))
	r := read(c.pcap(t), duskz)
	require.Empty(t, r.lines)
	require.Contains(t, r.notes, "a PROXY header with a bad address or port")
}

func TestAPROXYHeaderGivesTheClientsAddress(t *testing.T) {
	const v2 = "\r\n\r\n\x00\r\nQUIT\n"
	for header, want := range map[string]string{
		"PROXY TCP4 192.0.2.7 10.0.0.1 4000 7423\r\n":                           "192.0.2.7:4000",
		"PROXY TCP6 2001:db8::7 ::1 4000 7423\r\n":                              "[2001:db8::7]:4000",
		"PROXY UNKNOWN\r\n":                                                     "10.0.0.9:2000",
		v2 + "\x21\x11\x00\x0c\xc0\x00\x02\x07\x0a\x00\x00\x01\x0f\xa0\x1c\xff": "192.0.2.7:4000",
		v2 + "\x20\x00\x00\x00":                                                 "10.0.0.9:2000",
	} {
		for _, size := range []int{1, 999} {
			c := new(film).dial(1, "10.0.0.9:2000", "10.0.0.1:9000")
			for part := range slices.Chunk(append([]byte(header), wire(login("ada"))...), size) {
				c.write(client, part)
			}
			c.expect(client, login("ada"))
			c.say(server, size, welcome(1))
			r := c.requireAll(t, duskz)
			require.Equal(t, want, r.events[0].Origin.Source.String())
			require.Equal(t, want, r.events[1].Origin.Destination.String())
		}
	}
}

func TestCompressedMessagesAreOpened(t *testing.T) {
	long := chat(strings.Repeat("la ", 500))
	container := []byte(compressed.Pack(long))
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.write(server, container)
	for _, input := range [][]byte{container, c.pcap(t)} {
		r := read(input, duskz)
		require.Len(t, r.events, 1)
		require.True(t, long.Equal(r.events[0].Message))
		require.Equal(t, string(container), r.events[0].Compressed.Wire())
		require.Equal(t, len(container), r.events[0].Size)

		r = read(input, capture.Options{Limits: dusk.Limits{MaxSize: 1000}})
		require.True(t, r.loss)
		require.Contains(t, r.notes, "byte 0: bad compressed message")
		require.Contains(t, r.notes, "the limit is 1000")
	}
}

func TestABrokenMessageSpoilsOnlyItself(t *testing.T) {
	f := new(film)
	ada, bo := f.dial(1, "10.0.0.2:51234", game), f.dial(2, "10.0.0.3:51234", game)
	ada.say(server, 99, chat("one"))
	ada.write(server, []byte{0x33, 0x07})
	bo.say(server, 99, chat("two"))
	ada.say(server, 99, chat("three"), move(1), chat("four"))
	r := read(f.pcap(t), duskz)
	require.Equal(t, f.sent, r.lines)
	require.True(t, r.loss)
	require.Regexp(t, `^conn 1, 10.0.0.1:7423 > 10.0.0.2:51234, at [\d:.]+: byte 7.*unknown type`, r.notes)
	require.Contains(t, r.notes, "skipped 2 bytes and resumed at byte 9, which is a guess")
}

func TestAStreamThatEndsInsideAMessage(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.write(client, bytes.TrimSuffix(wire(login("ada")), []byte("me")))
	c.hangUp()
	r := read(c.pcap(t), duskz)
	require.True(t, r.loss)
	require.Contains(t, r.notes, "FIELD_AUTH_PASS")
	require.NotContains(t, r.notes, "sesa")
}

func TestFilter(t *testing.T) {
	e := capture.Event{Message: welcome(195)}
	e.Origin.Conn, e.Origin.From, e.Origin.Time = 2, schema.FromServer, opening
	note := capture.Event{Origin: e.Origin, Note: "a gap"}
	for _, test := range []struct {
		filter        capture.Filter
		message, note bool
	}{
		{capture.Filter{}, true, true},
		{capture.Filter{Conn: 2, From: schema.FromServer, Names: []dusk.Name{7, 0}, Entity: new(int64(195)), Since: opening, Until: opening}, true, true},
		{capture.Filter{Conn: 1}, false, false},
		{capture.Filter{From: schema.FromClient}, false, false},
		{capture.Filter{Since: opening.Add(time.Nanosecond)}, false, false},
		{capture.Filter{Until: opening.Add(-time.Nanosecond)}, false, false},
		{capture.Filter{Names: []dusk.Name{7}}, false, true},
		{capture.Filter{Entity: new(int64(0))}, false, true},
	} {
		require.Equal(t, test.message, test.filter.Keeps(e), "%+v", test.filter)
		require.Equal(t, test.note, test.filter.Keeps(note), "%+v", test.filter)
		require.True(t, test.filter.Keeps(capture.Event{Note: "left out"}))
	}
}
