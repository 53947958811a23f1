package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// Dial connects to a URL such as tcp://example.com:7423. A bare host:port means
// tcp, and with no host it means loopback. The port defaults to 7423, or for
// WebSocket to HTTP's. The context covers only the dialling.
//
// An encrypted scheme may end in #pin= and the SHA-256 of the server's
// certificate, in hex. That certificate is then accepted, and no other.
func Dial(ctx context.Context, address string, options Options) (*Link, error) {
	s := newSettings(options)
	conn, err := s.dial(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("link: dial %s: %w", withoutSecrets(address), err)
	}
	return newLink(conn, s, false), nil
}

func (s *settings) dial(ctx context.Context, address string) (carrier.Conn, error) {
	u, transport, secure, err := s.resolve(address)
	if err != nil {
		return nil, err
	}
	var config *tls.Config
	if secure {
		config, err = clientTLS(s.TLS, u)
	} else if u.Fragment != "" {
		err = fmt.Errorf("%s is not encrypted, so it can't check a pin", u.Scheme)
	}
	if err != nil {
		return nil, err
	}
	u.Fragment = ""
	ctx, cancel := context.WithTimeout(ctx, s.HandshakeTimeout)
	defer cancel()
	conn, err := transport.Dial(ctx, u, s.config(config))
	if _, unknown := errors.AsType[*tls.CertificateVerificationError](err); unknown {
		err = fmt.Errorf("%w (for a generated certificate, dial the URL with its #pin=)", err)
	}
	return conn, err
}

// resolve parses a URL and finds its transport.
func (s *settings) resolve(address string) (u *url.URL, t Transport, secure bool, err error) {
	if !strings.Contains(address, "://") {
		address = "tcp://" + address
	}
	if u, err = url.Parse(address); err != nil {
		return nil, nil, false, errors.Unwrap(err)
	}
	for _, t := range append(slices.Clip(s.Transports), carrier.TCP{}) {
		if known, secure := t.Scheme(u.Scheme); known {
			return u, t, secure, nil
		}
	}
	switch u.Scheme {
	case "ws", "wss", "quic":
		err = fmt.Errorf("%s needs %s.Transport in Options.Transports", u.Scheme, strings.Replace(u.Scheme, "wss", "ws", 1))
	default:
		err = fmt.Errorf("unknown scheme %q: want tcp, tls, ws, wss or quic", u.Scheme)
	}
	return nil, nil, false, err
}

// withoutSecrets returns a URL without the parts that may hold a password or a token.
func withoutSecrets(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if at := strings.LastIndex(address, "@"); at >= 0 {
		scheme, _, _ := strings.Cut(address[:at], ":")
		return scheme + "://" + address[at+1:]
	}
	return address
}

// A Listener accepts links. It is safe to use from any goroutine.
type Listener struct {
	inner    carrier.Listener
	settings *settings
	url      url.URL
}

// Listen serves a URL of the form that [Dial] takes. With no host it listens on
// loopback alone: say 0.0.0.0 or [::] for every interface. Port 0 picks a free one.
func Listen(address string, options Options) (*Listener, error) {
	l, err := newSettings(options).listen(address)
	if err != nil {
		return nil, fmt.Errorf("link: listen on %s: %w", withoutSecrets(address), err)
	}
	return l, nil
}

func (s *settings) listen(address string) (*Listener, error) {
	u, transport, secure, err := s.resolve(address)
	if err != nil {
		return nil, err
	}
	if s.ProxyProtocol && len(s.TrustedProxies) == 0 {
		return nil, errors.New("Options.ProxyProtocol needs Options.TrustedProxies")
	}
	l := &Listener{settings: s, url: url.URL{Scheme: u.Scheme, Path: u.Path}}
	var config *tls.Config
	if secure {
		if config, l.url.Fragment, err = serverTLS(s.TLS); err != nil {
			return nil, err
		}
	}
	if l.inner, err = transport.Listen(u, s.config(config)); err != nil {
		return nil, err
	}
	if l.Addr() == nil {
		l.url = url.URL{}
	} else if bound := carrier.AddrPort(l.Addr()); u.Hostname() != "" {
		l.url.Host = net.JoinHostPort(u.Hostname(), fmt.Sprint(bound.Port()))
	} else {
		l.url.Host = bound.String()
	}
	return l, nil
}

// NewListener returns a Listener of the caller's own byte streams, which it takes
// as they are: [Options.TLS] doesn't apply. The Listener owns inner.
func NewListener(inner net.Listener, options Options) *Listener {
	s := newSettings(options)
	return &Listener{
		inner:    carrier.NewStreamListener(inner, s.config(nil)),
		settings: s,
		url:      url.URL{Scheme: inner.Addr().Network(), Host: inner.Addr().String()},
	}
}

// Accept waits for the next link. Handshakes run in the background, so no peer
// can hold it up, and one that fails is not reported. The error is ctx.Err(), or
// else final: [net.ErrClosed] after Close.
func (l *Listener) Accept(ctx context.Context) (*Link, error) {
	conn, err := l.inner.Accept(ctx)
	if err != nil {
		return nil, err
	}
	return newLink(conn, l.settings, true), nil
}

// URL returns what a client dials: the URL that was served, with the port that it
// got, and with the pin if the certificate is self-signed.
func (l *Listener) URL() string { return l.url.String() }

// Addr returns the address of the listening socket.
func (l *Listener) Addr() net.Addr { return l.inner.Addr() }

// Close stops listening. Links that were accepted go on.
func (l *Listener) Close() error { return l.inner.Close() }
