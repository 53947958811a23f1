package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/web"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

type serveCommand struct {
	Listen  string `default:"127.0.0.1:7423" placeholder:"ADDR" help:"Serve TCP here (${default}). An empty address turns a transport off."`
	HTTP    string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Serve the page, and WebSocket at /ws, here (${default})."`
	QUIC    string `default:"127.0.0.1:7423" placeholder:"ADDR" help:"Serve QUIC here (${default})."`
	Metrics string `placeholder:"ADDR" help:"Publish the totals at /debug/vars on this address, which must be on loopback."`
	gameFlags
	Verbose bool `short:"v" help:"Log every login and departure, and not only trouble."`
}

func (c *serveCommand) Validate() error {
	if c.Listen+c.HTTP+c.QUIC == "" {
		return errors.New("--listen, --http and --quic are all empty, so nobody could play")
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, std streams) error {
	level := slog.LevelWarn
	if c.Verbose {
		level = slog.LevelInfo
	}
	h, err := c.open(slog.New(slog.NewTextHandler(std.err, &slog.HandlerOptions{Level: level})))
	if err != nil {
		return err
	}
	defer h.close()

	var listeners []*link.Listener
	var banner strings.Builder
	if c.Listen != "" {
		listener, err := link.Listen(c.Listen, server.LinkOptions())
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		defer listener.Close()
		listeners = append(listeners, listener)
		fmt.Fprintf(&banner, "TCP        mud play %s\n", listener.URL())
	}
	if c.HTTP != "" {
		listener, site, err := listenHTTP(c.HTTP)
		if err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		defer site.Close()
		listeners = append(listeners, listener)
		fmt.Fprintf(&banner, "Browser    http://%s/\nWebSocket  mud play ws://%[1]s/ws\n", site.Addr)
	}
	if c.Metrics != "" {
		site, err := listenMetrics(c.Metrics, h)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer site.Close()
		fmt.Fprintf(&banner, "Totals     http://%s/debug/vars\n", site.Addr)
	}
	if c.QUIC != "" {
		listener, err := listenQUIC(c.QUIC, filepath.Join(c.Data, "quic.pem"))
		if err != nil {
			return fmt.Errorf("--quic: %w", err)
		}
		listeners = append(listeners, listener)
		fmt.Fprintf(&banner, "QUIC       mud play '%s'\n", listener.URL())
	}
	fmt.Fprintf(std.out, "%sPlayers are kept in %s. Ctrl-C saves them and stops.\n", &banner, c.Data)
	return h.Run(ctx, listeners...)
}

// listenHTTP serves the browser's page, and beside it the WebSocket that the page opens.
func listenHTTP(address string) (*link.Listener, *http.Server, error) {
	upgrade, listener, err := ws.Handler(ws.Options{}, server.LinkOptions())
	if err != nil {
		return nil, nil, err
	}
	socket, err := net.Listen("tcp", withHost(address))
	if err != nil {
		listener.Close()
		return nil, nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/ws", upgrade)
	mux.Handle("/", web.Handler())
	site := &http.Server{Addr: socket.Addr().String(), Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go site.Serve(socket)
	return listener, site, nil
}

// withHost puts an address that has only a port on loopback, as package link does.
func withHost(address string) string {
	if strings.HasPrefix(address, ":") {
		return "127.0.0.1" + address
	}
	return address
}

// listenQUIC keeps its certificate in a file, so that the pin in the URL outlives a restart.
func listenQUIC(address, certificate string) (_ *link.Listener, err error) {
	options := server.LinkOptions()
	options.Transports = []link.Transport{quic.Transport(quic.Options{})}
	if options.TLS, err = link.DevTLS(certificate); err != nil {
		return nil, err
	}
	return link.Listen("quic://"+address, options)
}
