package capture_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// visit returns what each side sends in a short game.
func visit(t *testing.T) (sides [2][]dusk.Message) {
	const text = `
		MSG_ADD_ENTITY @195 entity-update name="ada" kind=0 x=20 y=31 image=1 step=0
		MSG_UPDATE_MAP map x=20 y=30 width=4 height=2 ground=0 { layer { 1 7 0 0 0 0 6 7 } }
		MSG_UPDATE_ENTITY @195 list { 0 int 0  1 strings ["rested"] }
		MSG_INVENTORY transaction { "lantern" count=1 cost=14 units="gp" }
		MSG_EQUIPMENT list { 0 string "staff" 7 string "monocle" }
		MSG_REMOVE_ENTITY @7 notify
		MSG_EXIT_MERCHANT notify`
	sides[client] = []dusk.Message{login("ada"), login("ada").With(dusk.List(protocol.FIELD_AUTH_NEWPLAYER, dusk.String(0, "elf")), dusk.List(protocol.FIELD_AUTH_SECRETS, dusk.String(1, password), dusk.String(2, password)))}
	sides[server] = []dusk.Message{welcome(195)}
	for range 2 {
		for m, err := range dump.NewReader(strings.NewReader(text), duskz.Schema).All() {
			require.NoError(t, err)
			sides[client] = append(sides[client], command("north"))
			sides[server] = append(sides[server], m, move(195))
		}
	}
	return sides
}

// shown is all that a dump of r would put on the screen.
func shown(r result) string {
	var out strings.Builder
	p := dump.NewPrinter(&out, dump.Options{Schema: duskz.Schema, Format: dump.Hex})
	for _, e := range r.events {
		p.Print(e.Message, e.Origin)
		out.WriteString(dump.String(e.Message, dump.Options{Schema: duskz.Schema}))
	}
	return out.String() + r.notes
}

// requireResumes starts a capture at each offset of one side's stream, or with -short
// at a sample. Every whole message must come out. It returns how often something
// else did, first.
func requireResumes(t *testing.T, side, size int, messages []dusk.Message, secret string) (strays int) {
	stream := wire(messages...)
	for cut, start := 0, 0; len(messages) > 3; cut++ {
		if cut > start {
			start += len(messages[0].Wire())
			messages = messages[1:]
		}
		if testing.Short() && cut%13 != 0 {
			continue
		}
		c := new(film).dial(1, "10.0.0.2:51234", game)
		c.segments = nil
		skipped := start - cut
		next := messages[:min(len(messages), 6)]
		for part := range slices.Chunk(stream[cut:start+len(wire(next...))], size) {
			c.write(side, part)
		}
		c.expect(side, next...)
		if cut < start && messages[0].Type() == dusk.TypeList && messages[0].Len() == 0 {
			c.sent = c.sent[1:] // too little to resume at
			skipped += len(messages[0].Wire())
		}
		r := read(c.pcap(t), duskz)
		require.NoError(t, r.err)
		require.GreaterOrEqual(t, len(r.lines), len(c.sent), "cut at %d: %v", cut, r)
		require.Equal(t, c.sent, r.lines[len(r.lines)-len(c.sent):], "cut at %d", cut)
		if side == client {
			require.NotContains(t, shown(r), secret[len(secret)-4:], "cut at %d", cut)
		}
		require.Contains(t, r.notes, "which is a guess")
		if len(r.lines) > len(c.sent) {
			strays++
		} else if !strings.Contains(r.notes, "withheld") {
			require.Contains(t, r.notes, fmt.Sprintf("skipped %d byte", skipped))
		}
	}
	return strays
}

func TestACaptureThatStartsAtAnyOffset(t *testing.T) {
	for side, messages := range visit(t) {
		for _, size := range []int{5, 1460} {
			// Only MSG_EQUIPMENT's slot 7, which is the very bytes of a MSG_CHAT, can mislead.
			require.LessOrEqual(t, requireResumes(t, side, size, messages, password), side*2*len("\x00\x0e\x00\x02\x06\x00\x00\x05staff"))
		}
	}
}

func TestRealTrafficThatStartsAtAnyOffset(t *testing.T) {
	for _, name := range duskztest.Streams {
		var messages []dusk.Message
		data := duskztest.Read(t, name+".bin")
		for m, err := range dusk.NewReader(bytes.NewReader(data)).All() {
			require.NoError(t, err)
			messages = append(messages, m)
		}
		side := client
		if strings.HasSuffix(name, "server") {
			side = server
		}
		require.Zero(t, requireResumes(t, side, 1460, messages, "thistle42"), name)
	}
}

// Java may send a list's head in a segment of its own.
func TestWithNoSchemaAListIsPreferredToItsFields(t *testing.T) {
	for commands := range 10 {
		c := new(film).dial(1, "10.0.0.2:51234", game)
		c.segments = nil
		c.say(client, 4, login("ada"))
		c.say(client, 99, slices.Repeat([]dusk.Message{command("north")}, commands)...)
		c.requireAll(t, capture.Options{})
	}
}

func TestAGapAtAnyPacket(t *testing.T) {
	for side, messages := range visit(t) {
		for _, size := range []int{1, 9} {
			for lost := 0; (lost+1)*size < len(wire(messages[:len(messages)-3]...)); lost++ {
				if testing.Short() && lost%13 != 0 {
					continue
				}
				f := new(film)
				ada, bo := f.dial(1, "10.0.0.2:51234", game), f.dial(2, "10.0.0.3:51234", game)
				handshakes := len(f.segments)
				ada.say(side, size, messages...)
				f.segments = slices.Delete(f.segments, handshakes+lost, handshakes+lost+1)
				bo.say(client, 99, login("bo"))

				r := read(f.pcap(t), duskz)
				require.True(t, r.loss)
				require.Contains(t, r.notes, fmt.Sprintf("byte %d: a gap of %d byte", lost*size, size))
				require.NotContains(t, shown(r), "same", "packet %d", lost)
				end, before, after := 0, 0, 1
				for _, m := range messages {
					if end >= (lost+1)*size {
						after++
					} else if end+len(m.Wire()) <= lost*size {
						before++
					}
					end += len(m.Wire())
				}
				require.GreaterOrEqual(t, len(r.lines), before+after, "packet %d of size %d: %v", lost, size, r)
				require.Equal(t, f.sent[:before], r.lines[:before])
				require.Equal(t, f.sent[len(f.sent)-after:], r.lines[len(r.lines)-after:], "packet %d of size %d", lost, size)
			}
		}
	}
}

func TestALostLastPacketIsKnownFromItsAcknowledgement(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.say(server, 7, chat("one"), chat("two"))
	c.add(client, packet.Segment{ACK: true})
	c.drop(func(s packet.Segment) bool { return bytes.Contains(s.Data, []byte("two")) })
	r := read(c.pcap(t), duskz)
	require.Equal(t, c.sent[:1], r.lines)
	require.Contains(t, r.notes, "byte 7: a gap of 7 bytes")
}

// With no schema that fits, the fields of a cut login parse as messages.
func TestTheRestOfALoginIsWithheldUnlessRevealed(t *testing.T) {
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.segments = nil
	c.write(client, wire(login("ada"))[4:])
	for range 9 {
		c.write(client, wire(dusk.Int(77, 1)))
	}
	r := read(c.pcap(t), duskz)
	require.NotContains(t, r.String(), password)
	require.Contains(t, r.notes, "may be part of a secret")
	require.Contains(t, read(c.pcap(t), capture.Options{Schema: duskz.Schema, Reveal: true}).String(), password)
}

func TestASeatsTokenIsWithheldWhereverALoginIsCut(t *testing.T) {
	const token = "MZXW6YTBOI4DQNBSGEZDGNBVGY"
	seat := dusk.List(netwire.FieldAuthSeat, dusk.String(netwire.FieldSeatToken, token), dusk.Int(netwire.FieldSeatAttempt, 1))
	returning := wire(login("ada").With(seat, dusk.String(netwire.FieldAuthInstance, token), dusk.Bytes(netwire.FieldAuthTicket, []byte(token))))
	for cut := range returning {
		c := new(film).dial(1, "10.0.0.2:51234", game)
		c.segments = nil
		c.write(client, returning[cut:])
		c.say(client, 99, slices.Repeat([]dusk.Message{command("north")}, 6)...)
		require.NotContains(t, shown(read(c.pcap(t), duskz)), token[:4], "cut at %d", cut)
	}
}

// An answer to a hidden question can be the very bytes of a message.
func TestWhatMayBeAHiddenAnswerIsWithheldForAWhile(t *testing.T) {
	s, err := schema.Parse("talk.dusk", []byte("protocol talk version 1\ninclude session\nmessage chat = 4 string\n"))
	require.NoError(t, err)
	c := new(film).dial(1, "10.0.0.2:51234", game)
	c.segments = nil
	c.write(client, wire(dusk.String(4, password), dusk.String(4, password)))
	c.say(client, 99, dusk.String(4, "one"), dusk.String(4, "two"))
	require.Contains(t, c.requireAll(t, capture.Options{Schema: s}).notes, "withheld 30 bytes")
}
