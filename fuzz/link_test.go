package fuzz_test

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	quicgo "github.com/quic-go/quic-go"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/protocol"
)

var linkLimits = dusk.Limits{MaxSize: 2000, MaxDepth: 8}

// linkMessages returns the messages that a link should find in data, and whether
// that is all of it.
func linkMessages(data []byte) (all []string, whole bool) {
	for len(data) > 0 {
		m, rest, err := linkLimits.Cut(data)
		if err == nil && m.Type() == netwire.TypeCompressed {
			m, err = compressed.Open([]byte(m.Wire()), linkLimits)
		}
		if err != nil {
			return all, false
		}
		all = append(all, m.Wire())
		data = rest
	}
	return all, true
}

// linkLines is linkMessages for JSON Lines.
func linkLines(text []byte) (all []string, whole bool) {
	for line := range bytes.Lines(text) {
		if len(bytes.Trim(line, " \t\r\n")) == 0 {
			continue
		}
		m, err := linkLimits.ParseJSON(line)
		opened, ok := linkMessages([]byte(m.Wire()))
		if err != nil || !ok {
			return all, false
		}
		all = append(all, opened...)
	}
	return all, true
}

// receiveAll returns a link's messages, and whether it then ended in good order.
func receiveAll(l *link.Link) (all []string, whole bool) {
	defer l.Close()
	for l.SetCompression(link.CompressionAccept); ; {
		m, err := l.Receive(context.Background())
		if err != nil {
			return all, err == io.EOF
		}
		all = append(all, m.Wire())
	}
}

func simListener(t *testing.T, address string, options link.Options) (*sim.Network, *link.Listener) {
	network := sim.New(1, sim.Conditions{})
	options.Network = network
	options.Limits = linkLimits
	options.Transports = []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})}
	listener, err := link.Listen(address, options)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return network, listener
}

// A choppedConn gives its bytes in pieces of the sizes in cuts.
type choppedConn struct {
	net.Conn
	data, cuts []byte
	turn       int
}

func (c *choppedConn) Read(p []byte) (int, error) {
	if len(c.data) == 0 {
		return 0, io.EOF
	}
	c.turn++
	if len(c.cuts) > 0 {
		p = p[:min(len(p), 1+int(c.cuts[c.turn%len(c.cuts)]))]
	}
	n := copy(p, c.data)
	c.data = c.data[n:]
	return n, nil
}

// However a stream is cut, a link finds the messages that are in it.
func FuzzLinkStream(f *testing.F) {
	for i, m := range seedMessages(3) {
		f.Add([]byte(m.Wire()+compressed.Pack(m)+m.Wire()), []byte{byte(i), 200})
	}
	f.Fuzz(func(t *testing.T, data, cuts []byte) {
		pipe, _ := net.Pipe()
		got, ended := receiveAll(link.Server(&choppedConn{Conn: pipe, data: data, cuts: cuts}, link.Options{Limits: linkLimits}))
		want, whole := linkMessages(data)
		require.Equal(t, want, got)
		require.Equal(t, whole, ended)
	})
}

// A compressed message opens to what its stream expands to, and dumps without loss.
func FuzzLinkCompressed(f *testing.F) {
	for _, m := range seedMessages(3) {
		packed := []byte(compressed.Pack(m))
		_, n := binary.Uvarint(packed[2:])
		f.Add(packed[1], packed[2+n:])
	}
	f.Fuzz(func(t *testing.T, name byte, payload []byte) {
		data := append(binary.AppendUvarint([]byte{byte(netwire.TypeCompressed), name}, uint64(len(payload))), payload...)
		container, err := dusk.Parse(data)
		require.NoError(t, err)
		if m, err := compressed.Open(data, linkLimits); err != nil {
			require.ErrorIs(t, err, link.ErrCompressed)
		} else {
			size, n := binary.Uvarint(payload)
			expanded, err := io.ReadAll(flate.NewReader(bytes.NewReader(payload[n:])))
			require.NoError(t, err)
			require.Equal(t, string(expanded), m.Wire())
			require.EqualValues(t, len(expanded), size)
			require.LessOrEqual(t, len(expanded), linkLimits.MaxSize)
			require.EqualValues(t, name, m.Name())
		}
		text := dump.String(container, dump.Options{Schema: protocol.Schema(), Reveal: true})
		requireInert(t, text)
		again, err := dump.NewReader(strings.NewReader(text), protocol.Schema()).Read()
		require.NoError(t, err)
		require.True(t, again.Equal(container))
	})
}

// Each WebSocket message holds whole messages, however it is fragmented.
func FuzzLinkWebSocket(f *testing.F) {
	for i, m := range seedMessages(2) {
		text, _ := m.MarshalJSON()
		f.Add(true, text, slices.Concat([]byte("\r\n"), text, []byte("\n"), text), uint8(i))
		f.Add(false, []byte(m.Wire()), []byte(compressed.Pack(m)+m.Wire()), uint8(i))
	}
	f.Fuzz(func(t *testing.T, json bool, first, second []byte, fragment uint8) {
		subprotocol, kind, read := "dusk", websocket.MessageBinary, linkMessages
		if json {
			subprotocol, kind, read = "dusk.json", websocket.MessageText, linkLines
		}
		first, second = first[:min(len(first), 10_000)], second[:min(len(second), 10_000)]
		want, whole := read(first)
		if more, ok := read(second); whole {
			want = append(want, more...)
			whole = ok
		}
		synctest.Test(t, func(t *testing.T) {
			network, listener := simListener(t, "ws://:0", link.Options{})
			client, _, err := websocket.Dial(t.Context(), listener.URL(), &websocket.DialOptions{
				Subprotocols: []string{subprotocol},
				HTTPClient:   &http.Client{Transport: &http.Transport{DialContext: network.DialContext}},
			})
			require.NoError(t, err)
			server, err := listener.Accept(t.Context())
			require.NoError(t, err)
			for _, content := range [][]byte{first, second} {
				w, err := client.Writer(t.Context(), kind)
				require.NoError(t, err)
				for piece := range slices.Chunk(content, 16+int(fragment)) {
					w.Write(piece)
				}
				require.NoError(t, w.Close())
			}
			go client.Close(websocket.StatusNormalClosure, "")
			got, ended := receiveAll(server)
			require.Equal(t, want, got)
			require.Equal(t, whole, ended)
		})
	})
}

// Any streams and datagram end in messages that were sent, and a released link.
func FuzzLinkQUIC(f *testing.F) {
	for _, m := range seedMessages(1) {
		f.Add([]byte("\x08"+m.Wire()), []byte{24, 1}, []byte("\x08"+m.Wire()))
		f.Add([]byte("\x00"+compressed.Pack(m)), []byte("\x17"+m.Wire()), []byte("\x81\x00\x00\x00\x01"+m.Wire()))
		f.Add([]byte{25}, []byte{24, 0}, []byte{})
	}
	certificate, err := link.DevTLS("")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, first, second, datagram []byte) {
		first, second, datagram = first[:min(len(first), 10_000)], second[:min(len(second), 10_000)], datagram[:min(len(datagram), 1000)]
		after := func(header int, b []byte) []byte { return b[min(header, len(b)):] }
		a, aWhole := linkMessages(after(1, first))
		b, _ := linkMessages(after(1, second))
		header := 1
		if len(datagram) > 0 && datagram[0] >= 0x80 {
			header = 5
		}
		c, _ := linkMessages(after(header, datagram))
		synctest.Test(t, func(t *testing.T) {
			network, listener := simListener(t, "quic://:0", link.Options{TLS: certificate})
			socket, err := network.ListenPacket("udp", ":0")
			require.NoError(t, err)
			defer socket.Close()
			endpoint := &quicgo.Transport{Conn: socket}
			defer endpoint.Close()
			client, err := endpoint.Dial(t.Context(), listener.Addr(),
				&tls.Config{InsecureSkipVerify: true, NextProtos: []string{"dusk/1"}, CurvePreferences: []tls.CurveID{tls.X25519}},
				&quicgo.Config{EnableDatagrams: true})
			require.NoError(t, err)
			server, err := listener.Accept(t.Context())
			require.NoError(t, err)
			for _, content := range [][]byte{first, second} {
				if s, err := client.OpenUniStream(); err == nil {
					s.Write(content)
					s.Close()
				}
				time.Sleep(time.Second)
			}
			client.SendDatagram(datagram)
			time.Sleep(time.Second)
			client.CloseWithError(0, "")

			got, _ := receiveAll(server)
			require.Subset(t, slices.Concat(a, b, c), got)
			require.LessOrEqual(t, len(got), len(a)+len(b)+len(c))
			if aWhole && len(first) > 0 && first[0] < 24 {
				require.True(t, len(got) >= len(a) && slices.Equal(a, got[:len(a)]), "a good lane is delivered")
			}
		})
	})
}

// An address from a PROXY header is one that the header holds, and the messages
// start right after it.
func FuzzLinkProxy(f *testing.F) {
	const signature = "\r\n\r\n\x00\r\nQUIT\n"
	for _, header := range []string{
		"PROXY TCP4 203.0.113.9 10.0.0.9 5000 7423\r\n", "PROXY TCP6 2001:db8::1 ::1 5000 7423\r\n", "PROXY UNKNOWN\r\n",
		signature + "\x21\x11\x00\x0f\xcb\x00\x71\x09\x0a\x00\x00\x09\x13\x88\x1c\xff\x04\x00\x00",
		signature + "\x21\x21\x00\x24" + strings.Repeat("\x20", 36), signature + "\x20\x00\x00\x00",
	} {
		f.Add([]byte(header + dusk.Int(1, 2).Wire()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = data[:min(len(data), 100_000)]
		synctest.Test(t, func(t *testing.T) {
			network, listener := simListener(t, "tcp://:0", link.Options{
				ProxyProtocol: true, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
			})
			conn, err := network.DialContext(t.Context(), "tcp", listener.Addr().String())
			require.NoError(t, err)
			conn.Write(data)
			conn.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			server, err := listener.Accept(ctx)
			if errors.Is(err, context.DeadlineExceeded) {
				return
			}
			require.NoError(t, err)
			got, _ := receiveAll(server)
			peer := server.RemoteAddr()
			require.True(t, peer.IsValid() && peer.Addr().Zone() == "")

			header, rest, _ := bytes.Cut(data, []byte("\r\n"))
			named := peer.String() == conn.LocalAddr().String()
			if bytes.HasPrefix(data, []byte(signature)) {
				end := 16 + int(binary.BigEndian.Uint16(data[14:]))
				rest = data[end:]
				named = named || bytes.Contains(data[16:end], peer.Addr().AsSlice())
			} else if words := strings.Split(string(header), " "); !named {
				ip, err := netip.ParseAddr(strings.Trim(words[2], "[]"))
				named = err == nil && ip.Unmap().WithZone("") == peer.Addr()
			}
			require.True(t, named, "%v", peer)
			want, _ := linkMessages(rest)
			require.Equal(t, want, got)
		})
	})
}
