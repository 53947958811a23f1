// Package ws carries links over WebSocket, for browsers and for networks that let
// only HTTP through. Give [Transport] to package link for ws:// and wss:// URLs,
// or mount [Handler] in a server of your own.
//
// The client picks the form by its subprotocol. With "dusk", binary frames hold
// whole Dusk messages. With "dusk.json", text frames hold JSON Lines, so that a
// page needs no codec:
//
//	const socket = new WebSocket("ws://localhost:8080/play", "dusk.json")
//	socket.onmessage = e => e.data.trimEnd().split("\n").forEach(line => handle(JSON.parse(line)))
//	socket.onopen = () => socket.send(JSON.stringify({type: "string", name: 23, value: "look"}))
package ws

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

const (
	binaryProtocol = "dusk"
	jsonProtocol   = "dusk.json"
)

// Options configure WebSocket. The zero value is ready.
type Options struct {
	// Origins are the pages, besides those of the server's own host, that may
	// connect: "game.example.com", "https://*.example.com" or "*", as patterns of
	// [path.Match]. Case, a final slash and a default port make no difference, and an
	// IPv6 address is written as in a URL: "http://[::1]:5173". A client that sends
	// no Origin is not a page, and may connect.
	//
	// Behind a proxy that rewrites the Host header, name the public host here.
	Origins []string

	// JSON has Dial ask for the JSON form. A server offers both.
	JSON bool
	// Header is added to Dial's request.
	Header http.Header
}

// Transport returns the transport of ws:// and wss://. A listener serves its
// URL's path alone.
func Transport(options Options) link.Transport { return transport{options} }

type transport struct{ options Options }

func (transport) Scheme(scheme string) (known, secure bool) {
	return scheme == "ws" || scheme == "wss", scheme == "wss"
}

func address(u *url.URL) string {
	if u.Scheme == "wss" {
		return carrier.Address(u, "443")
	}
	return carrier.Address(u, "80")
}

// http1 is the ALPN name of HTTP/1.1. TLS must not agree on HTTP/2, which has no Upgrade.
const http1 = "http/1.1"

func (t transport) Dial(ctx context.Context, u *url.URL, config *carrier.Config) (carrier.Conn, error) {
	if u.Hostname() == "" {
		u.Host = address(u)
	}
	if config.TLS != nil {
		config.TLS.NextProtos = []string{http1}
	}
	socket, err := carrier.Connect(ctx, address(u), config)
	if err != nil {
		return nil, err
	}
	protocol := binaryProtocol
	if t.options.JSON {
		protocol = jsonProtocol
	}
	connected := func(context.Context, string, string) (net.Conn, error) { return socket, nil }
	control := newControl(socket, true)
	c, response, err := websocket.Dial(ctx, u.String(), &websocket.DialOptions{
		OnPingReceived: control.onPing,
		OnPongReceived: control.onPong,
		Subprotocols:   []string{protocol},
		HTTPHeader:     t.options.Header,
		HTTPClient: &http.Client{
			Transport:     &http.Transport{DialContext: connected, DialTLSContext: connected, MaxResponseHeaderBytes: maxHeader},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	})
	if err == nil && c.Subprotocol() != "" {
		return newConn(c, control, carrier.AddrPort(socket.RemoteAddr())), nil
	}
	carrier.Reset(socket)
	if err == nil {
		c.CloseNow()
		return nil, fmt.Errorf("the server doesn't speak the subprotocol %q", protocol)
	}
	if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil, withoutURL(err)
}

// withoutURL takes out of an error the request's URL, whose query may hold a token.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
