package capture_test

import (
	"bytes"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	client = 0
	server = 1

	password = "open sesame"
)

var (
	opening = time.Date(2026, 3, 1, 10, 42, 7, 0, time.UTC)
	duskz   = capture.Options{Schema: protocol.Schema()}
)

func login(player string) dusk.Message {
	return dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, player), dusk.String(protocol.FIELD_AUTH_PASS, password))
}

func welcome(id int64) dusk.Message {
	return dusk.List(protocol.MSG_AUTH, dusk.Int(protocol.FIELD_AUTH_RESULT, 0).For(id), dusk.String(protocol.FIELD_AUTH_REASON, "Welcome back."))
}

func command(text string) dusk.Message { return dusk.String(protocol.MSG_COMMAND, text) }
func chat(text string) dusk.Message    { return dusk.String(protocol.MSG_CHAT, text) }
func move(id int64) dusk.Message       { return dusk.Byte(protocol.MSG_MOVE, 'n').For(id) }

func wire(messages ...dusk.Message) (data []byte) {
	for _, m := range messages {
		data = append(data, m.Wire()...)
	}
	return data
}

// A film is a capture in the making, with a packet each millisecond.
type film struct {
	segments []packet.Segment
	taken    int
	sent     []string // the messages, as [line] spells them
}

// A call is one of its connections.
type call struct {
	*film
	conn int // the number that it should get
	ends [2]netip.AddrPort
	seq  [2]uint32
}

func (f *film) dial(conn int, from, to string) *call {
	// The client's numbers wrap after a few bytes.
	c := &call{f, conn, [2]netip.AddrPort{netip.MustParseAddrPort(from), netip.MustParseAddrPort(to)}, [2]uint32{1<<32 - 20, uint32(f.taken) * 7919}}
	c.add(client, packet.Segment{SYN: true})
	c.add(server, packet.Segment{SYN: true, ACK: true})
	c.add(client, packet.Segment{ACK: true})
	return c
}

func (c *call) add(side int, s packet.Segment) {
	s.Time = opening.Add(time.Duration(c.taken) * time.Millisecond)
	s.Source, s.Destination, s.Seq, s.Ack = c.ends[side], c.ends[1-side], c.seq[side], c.seq[1-side]
	c.seq[side] += uint32(len(s.Data))
	if s.SYN || s.FIN {
		c.seq[side]++
	}
	c.segments = append(c.segments, s)
	c.taken++
}

func (c *call) write(side int, data []byte) { c.add(side, packet.Segment{ACK: true, Data: data}) }

// say sends messages in segments of at most size bytes.
func (c *call) say(side, size int, messages ...dusk.Message) {
	for part := range slices.Chunk(wire(messages...), size) {
		c.write(side, part)
	}
	c.expect(side, messages...)
}

func (c *call) expect(side int, messages ...dusk.Message) {
	for _, m := range messages {
		c.sent = append(c.sent, line(c.conn, []schema.Direction{schema.FromClient, schema.FromServer}[side], m))
	}
}

func (c *call) hangUp() {
	c.add(client, packet.Segment{ACK: true, FIN: true})
	c.add(server, packet.Segment{ACK: true, FIN: true})
	c.add(client, packet.Segment{ACK: true})
}

func (f *film) drop(unwanted func(packet.Segment) bool) {
	f.segments = slices.DeleteFunc(f.segments, unwanted)
}

func (f *film) pcap(t testing.TB) []byte {
	var file bytes.Buffer
	w, err := packet.NewWriter(&file)
	require.NoError(t, err)
	for _, s := range f.segments {
		require.NoError(t, w.Write(&s))
	}
	return file.Bytes()
}

// party films three players at once, who log in in another order than they connect.
func party(address string, size int) *film {
	f := new(film)
	ada, bo, cy := f.dial(1, "10.0.0.2:51234", address), f.dial(2, "10.0.0.3:1025", address), f.dial(3, "10.0.0.2:51235", address)
	for i, c := range []*call{cy, ada, bo} {
		c.say(client, size, login([]string{"cy", "ada", "bo"}[i]))
		c.say(server, size, welcome(int64(c.conn)), chat("The gate creaks open."))
	}
	for round := range 4 {
		for _, c := range []*call{bo, cy, ada} {
			c.say(client, size, command(fmt.Sprint("say ", round)))
			ada.say(server, size, move(int64(c.conn)), chat("Someone speaks."))
			cy.say(server, size, move(int64(c.conn)))
		}
	}
	bo.hangUp()
	ada.hangUp()
	return f
}

func line(conn int, from schema.Direction, m dusk.Message) string {
	json, _ := m.MarshalJSON()
	return fmt.Sprintf("%d %v %s", conn, from, json)
}

// A result is what came of some traffic.
type result struct {
	events []capture.Event // the messages
	lines  []string
	notes  string
	loss   bool
	err    error
}

func (r *result) add(e capture.Event) error {
	if e.Note != "" {
		r.notes += e.Note + "\n"
		r.loss = r.loss || e.Loss
	} else {
		r.events = append(r.events, e)
		r.lines = append(r.lines, line(e.Origin.Conn, e.Origin.From, e.Message))
	}
	return nil
}

func (r result) wire(from schema.Direction) (data []byte) {
	for _, e := range r.events {
		if e.Origin.From == from {
			data = append(data, e.Message.Wire()...)
		}
	}
	return data
}

func (r result) String() string { return strings.Join(r.lines, "\n") + "\n" + r.notes }

func read(data []byte, options capture.Options) result {
	return readFrom(bytes.NewReader(data), options)
}

func readFrom(input io.Reader, options capture.Options) (r result) {
	r.err = capture.Read(input, options, r.add)
	return r
}

// requireAll fails unless the film gives back all that was sent, with no loss.
func (f *film) requireAll(t *testing.T, options capture.Options) result {
	t.Helper()
	r := read(f.pcap(t), options)
	require.NoError(t, r.err)
	require.Equal(t, f.sent, r.lines, r.notes)
	require.False(t, r.loss, r.notes)
	return r
}
