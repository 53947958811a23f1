package main

import (
	"expvar"
	"fmt"
	"net"
	"net/http"
	"time"
)

var published = expvar.NewMap("mud")

// listenMetrics publishes the server's totals beside Go's own figures. They are for whoever
// runs the server, so the address must be on loopback.
func listenMetrics(address string, h *host) (*http.Server, error) {
	local, err := net.ResolveTCPAddr("tcp", withHost(address))
	if err != nil {
		return nil, err
	}
	if !local.IP.IsLoopback() {
		return nil, fmt.Errorf("%q is not loopback", address)
	}
	socket, err := net.ListenTCP("tcp", local)
	if err != nil {
		return nil, err
	}
	published.Set("totals", expvar.Func(func() any { return h.Totals() }))
	mux := http.NewServeMux()
	mux.Handle("GET /debug/vars", expvar.Handler())
	site := &http.Server{Addr: socket.Addr().String(), Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go site.Serve(socket)
	return site, nil
}
