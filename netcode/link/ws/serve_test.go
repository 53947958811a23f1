package ws_test

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

func upgradeRequest(t *testing.T, url string) *http.Request {
	r, err := http.NewRequest("GET", url, nil)
	require.NoError(t, err)
	r.Header.Set("Connection", "Upgrade")
	r.Header.Set("Upgrade", "websocket")
	r.Header.Set("Sec-WebSocket-Version", "13")
	r.Header.Set("Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")
	r.Header.Set("Sec-WebSocket-Protocol", "dusk")
	return r
}

type middleware func(http.ResponseWriter) http.ResponseWriter

// ask sends an upgrade to a handler behind some middleware.
func ask(t *testing.T, o ws.Options, wrap middleware, host, origin string) (*http.Response, error) {
	handler, listener, err := ws.Handler(o, link.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(wrap(w), r)
	}))
	t.Cleanup(site.Close)
	request := upgradeRequest(t, site.URL)
	request.Host = host
	request.Header.Set("Origin", origin)
	return site.Client().Do(request)
}

func answer(t *testing.T, o ws.Options, wrap middleware, host, origin string) *http.Response {
	response, err := ask(t, o, wrap, host, origin)
	require.NoError(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response
}

type hiding struct{ http.ResponseWriter }

type unwrapping struct{ http.ResponseWriter }

func (u unwrapping) Unwrap() http.ResponseWriter { return u.ResponseWriter }

type forwarding struct{ http.ResponseWriter }

func (f forwarding) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(f.ResponseWriter).Hijack()
}

// A stamping sets a cookie as the status is written, as session middleware does.
type stamping struct{ forwarding }

func (s stamping) WriteHeader(status int) {
	s.Header().Set("Set-Cookie", "status="+strconv.Itoa(status))
	s.forwarding.WriteHeader(status)
}

func TestMiddlewareSeesTheUpgrade(t *testing.T) {
	for _, wrap := range []middleware{
		func(w http.ResponseWriter) http.ResponseWriter { return stamping{forwarding{w}} },
		func(w http.ResponseWriter) http.ResponseWriter { return unwrapping{stamping{forwarding{w}}} },
	} {
		response := answer(t, ws.Options{}, wrap, "", "")
		require.Equal(t, http.StatusSwitchingProtocols, response.StatusCode)
		require.Equal(t, "status=101", response.Header.Get("Set-Cookie"))
	}
}

func TestMiddlewareThatHidesHijackIsNamed(t *testing.T) {
	for _, wrap := range []middleware{
		func(w http.ResponseWriter) http.ResponseWriter { return hiding{w} },
		func(w http.ResponseWriter) http.ResponseWriter { return unwrapping{hiding{w}} },
	} {
		response := answer(t, ws.Options{}, wrap, "", "")
		require.Equal(t, http.StatusNotImplemented, response.StatusCode)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Contains(t, string(body), "middleware must pass on Hijack")
	}
}

func TestAHijackThatFailsIsNoUpgrade(t *testing.T) {
	wrap := func(w http.ResponseWriter) http.ResponseWriter { return forwarding{hiding{w}} }
	_, err := ask(t, ws.Options{}, wrap, "", "")
	require.ErrorIs(t, err, io.EOF)
}

func TestOriginsAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct {
		listed, host, origin string
		status               int
	}{
		{"http://[::1]:5173", "game.example", "http://[::1]:5173", 101},
		{"[0:0::1]:*", "game.example", "http://[::1]:5173", 101},
		{`http://\[::1\]:5173`, "game.example", "http://[::1]:5173", 101},
		{"http://[::1]:5173", "game.example", "http://1:5173", 403},
		{"http://[::1]:5173", "game.example", "http://[::1]:5174", 403},
		{"[ab].example", "game.example", "https://b.example", 101},
		{"https://Page.example/", "game.example", "https://page.example", 101},
		{"page.example/", "game.example", "https://page.example", 101},
		{"https://page.example:443", "game.example", "https://page.example", 101},
		{"page.example:443", "game.example", "http://page.example", 403},
		{"page.example", "game.example", "https://page.example:8443", 403},
		{"file://", "game.example", "file://", 101},
		{"*", "game.example", "null", 101},
		{"", "game.example", "null", 403},
		{" ", "game.example", "null", 403},
		{"/", "game.example", "null", 403},
		{"page.example", "game.example:443", "https://game.example", 101},
		{"page.example", "game.example:80", "http://game.example", 101},
		{"page.example", "game.example", "https://game.example:443", 101},
		{"page.example", "[::1]:443", "https://[::1]", 101},
		{"page.example", "game.example:443", "http://game.example", 403},
		{"page.example", "game.example:8443", "https://game.example", 403},
	} {
		plain := func(w http.ResponseWriter) http.ResponseWriter { return w }
		response := answer(t, ws.Options{Origins: []string{c.listed}}, plain, c.host, c.origin)
		require.Equal(t, c.status, response.StatusCode, "%+v", c)
	}
}

func TestAListenerKeepsEveryALPNNameButHTTP2(t *testing.T) {
	autocert, err := link.DevTLS("")
	require.NoError(t, err)
	autocert.NextProtos = []string{"h2", "http/1.1", "acme-tls/1"}
	forClient := &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return autocert, nil }}
	for _, config := range []*tls.Config{autocert, forClient} {
		synctest.Test(t, func(t *testing.T) {
			network := sim.New(1, sim.Conditions{})
			listener, err := link.Listen("wss://10.0.0.9", link.Options{Network: network, TLS: config, Transports: []link.Transport{ws.Transport(ws.Options{})}})
			require.NoError(t, err)
			defer listener.Close()
			for want, offer := range map[string][]string{"acme-tls/1": {"acme-tls/1"}, "http/1.1": {"h2", "http/1.1"}} {
				socket, err := network.DialContext(t.Context(), "tcp", "10.0.0.9:443")
				require.NoError(t, err)
				defer socket.Close()
				client := tls.Client(socket, &tls.Config{InsecureSkipVerify: true, NextProtos: offer})
				require.NoError(t, client.Handshake())
				require.Equal(t, want, client.ConnectionState().NegotiatedProtocol)
			}
		})
	}
}

func TestAPingWaitsBehindABacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := upgrade(t, ws.Options{}, link.Options{}, "/play", offerBinary)
		large := dusk.Bytes(1, make([]byte, 900<<10))
		require.NoError(t, p.server.Send(large))
		synctest.Wait()
		p.Write(frame(ping, "x"))
		time.Sleep(time.Minute)

		p.Write(frame(binary, hi))
		m, err := p.server.Receive(t.Context())
		require.NoError(t, err)
		require.Equal(t, hi, m.Wire())

		const longHeader = 10
		_, err = p.in.Discard(longHeader + len(large.Wire()))
		require.NoError(t, err)
		p.expect(pong, "x")
	})
}
