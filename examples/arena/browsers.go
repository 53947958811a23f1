package main

import (
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/web"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

// A site serves the page from which a browser plays by itself.
type site struct {
	url     string
	players *link.Listener // accepts the pages' links
	server  *http.Server
}

// openSite puts an address that has only a port on loopback, as package link does.
func openSite(address string) (*site, error) {
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	upgrade, players, err := ws.Handler(ws.Options{}, link.Options{})
	if err != nil {
		socket.Close()
		return nil, err
	}
	server := &http.Server{Handler: web.Handler(upgrade), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go server.Serve(socket)
	return &site{url: "http://" + socket.Addr().String(), players: players, server: server}, nil
}

func (s *site) close() {
	s.server.Close()
	s.players.Close()
}
