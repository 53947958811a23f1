package capture_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Each real transport is seen three ways: live, in the proxy's pcap, and in its own recording.
func TestRealLinks(t *testing.T) {
	for _, test := range []struct {
		scheme          string
		json, encrypted bool
	}{{"tcp", false, false}, {"ws", false, false}, {"ws", true, false}, {"tls", false, true}, {"wss", false, true}} {
		t.Run(fmt.Sprintf("%s,json=%t", test.scheme, test.json), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			path := filepath.Join(t.TempDir(), "recording")
			recorder, err := link.NewRecorder(path)
			require.NoError(t, err)
			transports := []link.Transport{ws.Transport(ws.Options{JSON: test.json})}
			listener, err := link.Listen(test.scheme+"://127.0.0.1:0", link.Options{Transports: transports, Recorder: recorder})
			require.NoError(t, err)
			defer listener.Close()
			p := tap(t, listener.Addr().String())

			player, err := link.Dial(ctx, strings.Replace(listener.URL(), listener.Addr().String(), p.address, 1), link.Options{Transports: transports})
			require.NoError(t, err)
			peer, err := listener.Accept(ctx)
			require.NoError(t, err)
			var sent []string
			for _, m := range []dusk.Message{login("ada"), chat(strings.Repeat("la ", 20_000)), move(1 << 60)} {
				for side, ends := range [][2]*link.Link{{player, peer}, {peer, player}} {
					ends[0].SetCompression(link.CompressionOn)
					ends[1].SetCompression(link.CompressionOn)
					require.NoError(t, ends[0].Send(m))
					_, err := ends[1].Receive(ctx)
					require.NoError(t, err)
					sent = append(sent, line(1, []schema.Direction{schema.FromClient, schema.FromServer}[side], m))
				}
			}
			go player.Close()
			peer.Receive(ctx)
			peer.Close()
			require.NoError(t, recorder.Close())

			recorded, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, sent, read(recorded, duskz).lines)
			for _, r := range []result{p.stop(), read(p.record.Bytes(), duskz)} {
				if test.encrypted {
					require.Empty(t, r.lines)
					require.Contains(t, r.notes, "TLS, which is encrypted")
					continue
				}
				require.Empty(t, r.notes)
				require.Equal(t, sent, r.lines)
				require.Equal(t, !test.json, r.events[2].Compressed.Err() == nil)
			}
		})
	}
}

// The first bytes of frames.
const finalText, finalBinary, startBinary, finalContinuation, ping = 0x81, 0x82, 0x02, 0x80, 0x89

func frame(side int, first byte, payload []byte) []byte {
	data := binary.BigEndian.AppendUint16([]byte{first, 126}, uint16(len(payload)))
	if len(payload) < 126 {
		data = []byte{first, byte(len(payload))}
	}
	if side == server {
		return append(data, payload...)
	}
	const mask = "\x37\xfa\x21\x3d"
	data[1] |= 0x80
	data = append(data, mask...)
	for i, c := range payload {
		data = append(data, c^mask[i%4])
	}
	return data
}

func upgrade(answer string) *call {
	c := new(film).dial(1, "10.0.0.2:51234", "10.0.0.1:8080")
	c.write(client, []byte("GET /play HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Extensions: permessage-deflate\r\n\r\n"))
	c.write(server, []byte(answer+"\r\n\r\n"))
	return c
}

const switching = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"

func TestFragmentedFramesWithAPingBetween(t *testing.T) {
	c := upgrade(switching + "Sec-WebSocket-Protocol: dusk")
	data := wire(login("ada"), command("n"))
	for part := range slices.Chunk(slices.Concat(frame(client, startBinary, data[:5]), frame(client, ping, nil), frame(client, finalContinuation, data[5:])), 1) {
		c.write(client, part)
	}
	c.expect(client, login("ada"), command("n"))
	require.Empty(t, c.requireAll(t, duskz).notes)
}

func TestAWebSocketThatIsJoinedAtAnyOffset(t *testing.T) {
	for side, messages := range visit(t) {
		for _, first := range []byte{finalBinary, finalText} {
			var stream []byte
			var starts []int
			for _, m := range messages[:9] {
				payload := wire(m)
				if first == finalText {
					payload, _ = m.MarshalJSON()
				}
				starts = append(starts, len(stream))
				stream = append(stream, frame(side, first, payload)...)
			}
			for cut := range starts[6] {
				c := new(film).dial(1, "10.0.0.2:51234", "10.0.0.1:8080")
				c.drop(func(packet.Segment) bool { return true })
				c.write(side, stream[cut:])
				whole, _ := slices.BinarySearch(starts, cut)
				c.expect(side, messages[whole:9]...)
				require.Equal(t, c.sent, read(c.pcap(t), duskz).lines, "cut at %d", cut)
			}
		}
	}
}

func TestWebSocketsThatCanNotBeReadAreNamed(t *testing.T) {
	for answer, want := range map[string]string{
		switching + "Sec-WebSocket-Extensions: permessage-deflate": "permessage-deflate, which can't be read",
		switching + "Sec-WebSocket-Protocol: mqtt":                 "another subprotocol",
		switching + "Server: other":                                "doesn't carry Dusk",
		"HTTP/1.1 403 Forbidden":                                   "the server refused",
	} {
		c := upgrade(answer)
		c.write(server, frame(server, finalText, []byte("hello")))
		require.Contains(t, read(c.pcap(t), duskz).notes, want)
	}
}

func TestABadFrameOwesNothingToTheOneBefore(t *testing.T) {
	c := upgrade(switching + "Sec-WebSocket-Protocol: dusk")
	c.write(client, frame(client, finalBinary, wire(login("ada"))))
	c.write(client, frame(client, finalBinary, []byte("?!")))
	require.Contains(t, read(c.pcap(t), duskz).notes, "63 (0x3f)")
}

func TestABadFrameIsReportedAndTheNextIsRead(t *testing.T) {
	json, _ := login("ada").MarshalJSON()
	for first, bad := range map[byte][]byte{finalBinary: append(wire(login("ada"))[:24], 0xff, 0xff), finalText: json[:len(json)-4]} {
		c := upgrade(switching + "Sec-WebSocket-Protocol: dusk")
		c.write(client, frame(client, first, bad))
		c.write(client, frame(client, finalBinary, wire(command("n"))))
		c.expect(client, command("n"))
		r := read(c.pcap(t), duskz)
		require.Equal(t, c.sent, r.lines)
		require.True(t, r.loss)
		require.NotContains(t, r.notes, "open")
	}
}
