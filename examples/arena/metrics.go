package main

import (
	"expvar"
	"fmt"
	"net/http"
	"time"

	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
)

var published = expvar.NewMap("arena")

// publishTotals serves a server's totals beside Go's own figures, until stop is called.
func (p *program) publishTotals(address string, totals expvar.Func) (stop func() error, err error) {
	listener, err := screen.Listen(address)
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	published.Set("totals", totals)
	mux := http.NewServeMux()
	mux.Handle("GET /debug/vars", expvar.Handler())
	site := &http.Server{Handler: screen.LocalOnly(mux), ReadHeaderTimeout: time.Minute}
	go site.Serve(listener)
	p.log.Info("publishing totals", "url", fmt.Sprintf("http://%s/debug/vars", listener.Addr()))
	return site.Close, nil
}
