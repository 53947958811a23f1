package main

import (
	"fmt"
	"net/http"
)

// mountPage adds what a browser sees. The WebSocket is at /ws.
func mountPage(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintf(w, "To join: mud play ws://%s/ws\n", r.Host)
	})
}
