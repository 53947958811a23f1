package ws

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

const maxHeader = 32 << 10

// Handler returns a handler that upgrades requests to links, and the listener that
// accepts those. TLS and the socket are the HTTP server's, so the listener has no
// URL, and its Addr is nil. After its Close the handler answers 503.
//
// Middleware that wraps the [http.ResponseWriter] must pass Hijack on, or have an
// Unwrap method. Otherwise the handler answers 501. If it finds that out only when
// Hijack fails, it logs the cause and drops the connection.
func Handler(options Options, links link.Options) (http.Handler, *link.Listener, error) {
	mount := &mounted{transport: transport{options}}
	links.Transports = []link.Transport{mount}
	listener, err := link.Listen("ws://", links)
	if err != nil {
		return nil, nil, err
	}
	return mount.handler, listener, nil
}

// A mounted is a transport that listens without a socket.
type mounted struct {
	transport
	handler *handler
}

func (m *mounted) Listen(_ *url.URL, config *carrier.Config) (_ carrier.Listener, err error) {
	m.handler, err = newHandler(m.options, config)
	return m.handler, err
}

type handler struct {
	*carrier.Backlog
	origins origins
	config  *carrier.Config
}

func newHandler(options Options, config *carrier.Config) (*handler, error) {
	origins, err := parseOrigins(options.Origins)
	if err != nil {
		return nil, err
	}
	return &handler{carrier.NewBacklog(), origins, config}, nil
}

func (h *handler) Addr() net.Addr { return nil }

func (h *handler) Close() error {
	h.Fail(net.ErrClosed)
	return nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	direct, _ := netip.ParseAddrPort(r.RemoteAddr)
	peer, ok := h.config.Forwarded(netip.AddrPortFrom(direct.Addr().Unmap(), direct.Port()), r.Header.Values("X-Forwarded-For"))
	switch {
	case h.Err() != nil:
		http.Error(w, "the server takes no more links", http.StatusServiceUnavailable)
		return
	case !ok:
		http.Error(w, "X-Forwarded-For holds something that is not an address", http.StatusBadRequest)
		return
	case !offersProtocol(r):
		http.Error(w, `want a WebSocket with the subprotocol "dusk" or "dusk.json"`, http.StatusBadRequest)
		return
	case !h.origins.allow(r):
		http.Error(w, fmt.Sprintf("the origin %q is not allowed on %q", r.Header.Get("Origin"), r.Host), http.StatusForbidden)
		return
	case !canHijack(w):
		http.Error(w, noHijack, http.StatusNotImplemented)
		return
	}
	control := newControl(nil, false)
	hijacked := &hijacker{ResponseWriter: w, peerTimeout: h.config.PeerTimeout}
	c, err := websocket.Accept(hijacked, r, &websocket.AcceptOptions{
		Subprotocols:       []string{binaryProtocol, jsonProtocol},
		InsecureSkipVerify: true, // the origin was checked above
		OnPingReceived:     control.onPing,
		OnPongReceived:     control.onPong,
	})
	if err != nil {
		return // the client has been answered
	}
	control.socket = hijacked.socket
	ctx, cancel := context.WithTimeout(context.Background(), h.config.HandshakeTimeout)
	defer cancel()
	h.Offer(ctx, newConn(c, control, peer))
}

func offersProtocol(r *http.Request) bool {
	for token := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if token = strings.TrimSpace(token); token == binaryProtocol || token == jsonProtocol {
			return true
		}
	}
	return false
}

// A server is a handler with a socket of its own.
type server struct {
	*handler
	gate   *carrier.Gate
	http   *http.Server
	served chan struct{}
}

func (t transport) Listen(u *url.URL, config *carrier.Config) (carrier.Listener, error) {
	h, err := newHandler(t.options, config)
	if err != nil {
		return nil, err
	}
	socket, err := config.Network.Listen("tcp", address(u))
	if err != nil {
		return nil, err
	}
	if config.TLS != nil {
		carrier.SetProtocols(config.TLS, serverProtocols)
	}
	s := &server{handler: h, gate: carrier.NewGate(socket, config), served: make(chan struct{})}
	s.http = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == cmp.Or(u.Path, "/") {
				h.ServeHTTP(w, r)
			} else {
				http.NotFound(w, r)
			}
		}),
		ReadTimeout:    config.HandshakeTimeout,
		WriteTimeout:   config.HandshakeTimeout,
		MaxHeaderBytes: maxHeader,
		ErrorLog:       slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	go func() {
		defer close(s.served)
		h.Fail(s.http.Serve(s.gate))
	}()
	return s, nil
}

// serverProtocols puts HTTP/1.1 in the place of HTTP/2. Other ALPN names stay, such
// as the one by which autocert proves that it holds a domain.
func serverProtocols(given []string) []string {
	others := slices.DeleteFunc(slices.Clone(given), func(name string) bool { return name == "h2" || name == http1 })
	return append([]string{http1}, others...)
}

func (s *server) Addr() net.Addr { return s.gate.Addr() }

func (s *server) Close() error {
	s.handler.Close()
	err := s.http.Close()
	<-s.served
	return err
}
