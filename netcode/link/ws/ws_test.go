package ws_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

// A peer is a client that knows the framing only from docs/wire/link.md and RFC 6455.
type peer struct {
	*testing.T
	net.Conn
	in       *bufio.Reader
	response *http.Response
	server   *link.Link // nil if the request was refused
}

// upgrade asks a new listener at 10.0.0.9 for a link, from 127.0.0.1.
func upgrade(t *testing.T, o ws.Options, options link.Options, path string, headers ...string) *peer {
	options.Network = sim.New(1, sim.Conditions{})
	options.Transports = []link.Transport{ws.Transport(o)}
	listener, err := link.Listen("ws://10.0.0.9/play", options)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	conn, err := options.Network.DialContext(t.Context(), "tcp", "10.0.0.9:80")
	require.NoError(t, err)
	p := &peer{T: t, Conn: conn, in: bufio.NewReader(conn)}
	t.Cleanup(func() {
		conn.Close()
		if p.server != nil {
			p.server.Close()
		}
	})
	request := "GET " + path + " HTTP/1.1\r\nHost: game.example\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
	for _, header := range headers {
		request += header + "\r\n"
	}
	io.WriteString(conn, request+"\r\n")
	p.response, err = http.ReadResponse(p.in, nil)
	require.NoError(t, err)
	if p.response.StatusCode == http.StatusSwitchingProtocols {
		p.server, err = listener.Accept(t.Context())
		require.NoError(t, err)
	}
	return p
}

// The first bytes of frames.
const text, binary, closing, ping, pong = 0x81, 0x82, 0x88, 0x89, 0x8a

func frame(first byte, payload string) []byte {
	const key = 0x01
	b := []byte{first, 0x80 | byte(len(payload)), key, key, key, key}
	for i := range len(payload) {
		b = append(b, payload[i]^key)
	}
	return b
}

func (p *peer) expect(first byte, payload string) {
	got := make([]byte, 2+len(payload))
	_, err := io.ReadFull(p.in, got)
	require.NoError(p, err)
	require.Equal(p, string([]byte{first, byte(len(payload))})+payload, string(got))
}

const (
	offerBinary = "Sec-WebSocket-Protocol: dusk"
	offerJSON   = "Sec-WebSocket-Protocol: dusk.json"
	hi          = "\x06\x07\x00\x02hi"
	hiJSON      = `{"type":"string","name":7,"value":"hi"}`
)

func TestHandshakes(t *testing.T) {
	for _, c := range []struct {
		path, offer, origin string
		allowed             []string
		status              int
		chosen              string
	}{
		{"/play?token=1", offerBinary, "", nil, 101, "dusk"},
		{"/play", "Sec-WebSocket-Protocol: chat, dusk.json", "", nil, 101, "dusk.json"},
		{"/play", "Sec-WebSocket-Protocol: dusk.json, dusk", "", nil, 101, "dusk"},
		{"/play", "Sec-WebSocket-Protocol: chat", "", nil, 400, ""},
		{"/play", "Accept: */*", "", nil, 400, ""},
		{"/other", offerBinary, "", nil, 404, ""},
		{"/play", offerBinary, "https://game.example", nil, 101, "dusk"},
		{"/play", offerBinary, "https://other.example", nil, 403, ""},
		{"/play", offerBinary, "https://game.example:8080", nil, 403, ""},
		{"/play", offerBinary, "null", nil, 403, ""},
		{"/play", offerBinary, "https://a.other.example", []string{"https://*.other.example"}, 101, "dusk"},
		{"/play", offerBinary, "http://a.other.example", []string{"https://*.other.example"}, 403, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := upgrade(t, ws.Options{Origins: c.allowed}, link.Options{}, c.path,
				c.offer, "Origin: "+c.origin, "Sec-WebSocket-Extensions: permessage-deflate")
			require.Equal(t, c.status, p.response.StatusCode, "%+v", c)
			require.Equal(t, c.chosen, p.response.Header.Get("Sec-WebSocket-Protocol"))
			require.Empty(t, p.response.Header.Get("Sec-WebSocket-Extensions"))
		})
	}
	_, _, err := ws.Handler(ws.Options{Origins: []string{"["}}, link.Options{})
	require.ErrorContains(t, err, `origin "["`)
}

func TestForwardedForIsBelievedFromTrustedProxiesAlone(t *testing.T) {
	for _, c := range []struct{ trusted, header, want string }{
		{"10.0.0.0/8", "203.0.113.9", "127.0.0.1"},
		{"10.0.0.0/8", "nonsense", "127.0.0.1"},
		{"127.0.0.0/8", "203.0.113.9", "203.0.113.9"},
		{"127.0.0.0/8", "forged, 192.0.2.1, 203.0.113.9:80, 127.0.0.2", "203.0.113.9"},
		{"127.0.0.0/8", "192.0.2.1\r\nX-Forwarded-For: 2001:db8::1%zone", "2001:db8::1"},
		{"127.0.0.0/8", "::ffff:203.0.113.9", "203.0.113.9"},
		{"127.0.0.0/8", "nonsense", ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			options := link.Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix(c.trusted)}}
			p := upgrade(t, ws.Options{}, options, "/play", offerBinary, "X-Forwarded-For: "+c.header)
			if c.want == "" {
				require.Equal(t, http.StatusBadRequest, p.response.StatusCode)
			} else {
				require.Equal(t, c.want, p.server.RemoteAddr().Addr().String())
			}
		})
	}
}

func TestAnExchange(t *testing.T) {
	for _, c := range []struct {
		offer     string
		kind      byte
		two, echo string
	}{
		{offerBinary, binary, hi + hi, hi},
		{offerJSON, text, hiJSON + "\r\n\n" + hiJSON, hiJSON + "\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := upgrade(t, ws.Options{}, link.Options{}, "/play", c.offer)
			p.Write(frame(c.kind&^0x80, c.two[:3]))
			p.Write(frame(ping, "x"))
			p.Write(frame(0x80, c.two[3:]))
			p.Write(frame(c.kind, ""))
			p.expect(pong, "x") // though nobody is in Receive
			for range 2 {
				m, err := p.server.Receive(t.Context())
				require.NoError(t, err)
				require.Equal(t, hi, m.Wire())
			}
			require.NoError(t, p.server.Send(dusk.String(7, "hi")))
			p.server.End(nil)
			p.expect(c.kind, c.echo)
			p.expect(closing, "\x03\xe8")
			p.Write(frame(closing, "\x03\xe8"))
			require.NoError(t, p.server.Close())
		})
	}
}

func TestEndings(t *testing.T) {
	for _, c := range []struct {
		sent []byte
		want string
	}{
		{frame(closing, "\x03\xe9"), "EOF"}, // a page that is left
		{frame(closing, ""), "EOF"},
		{frame(closing, "\x03\xf3\x1b[2J"), "ws: the peer closed with status 1011"},
		{nil, "ws: the connection ended with no close frame: unexpected EOF"},
		{frame(text, hiJSON), `ws: the wrong kind of frame for the subprotocol "dusk"`},
		// Masked, these bytes would be a message too.
		{frame(binary, "\x03\x07\x00\x00\x00\x01")[:6+3], "ws: the connection ended with no close frame: unexpected EOF"},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := upgrade(t, ws.Options{}, link.Options{}, "/play", offerBinary)
			p.Write(c.sent)
			p.Close()
			_, err := p.server.Receive(t.Context())
			require.EqualError(t, err, c.want)
		})
	}
}

func TestDialSaysWhatTheServerAnswered(t *testing.T) {
	handler, listener, err := ws.Handler(ws.Options{}, link.Options{})
	require.NoError(t, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			http.Redirect(w, r, "/login", http.StatusFound)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	defer site.Close()
	address := "ws://" + site.Listener.Addr().String()
	dial := func(o ws.Options) error {
		_, err := link.Dial(context.Background(), address+"?token=secret", link.Options{Transports: []link.Transport{ws.Transport(o)}})
		return err
	}
	require.EqualError(t, dial(ws.Options{}), "link: dial "+address+": the server answered 302 Found")
	listener.Close()
	require.ErrorContains(t, dial(ws.Options{Header: http.Header{"Authorization": {"x"}}}), "503 Service Unavailable")
}
