package main

import (
	"net/http"

	"github.com/duskmsg/duskmsg/examples/mud/internal/web"
)

// mountPage adds what a browser sees. The WebSocket is at /ws.
func mountPage(mux *http.ServeMux) { mux.Handle("/", web.Handler()) }
