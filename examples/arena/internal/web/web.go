// Package web serves the game to a browser that has no Go program beside it.
//
// The page is package screen's, with another main.js. In place of asking a program for each
// frame, that one is a whole client: it logs in over WebSocket, keeps a mirror, and predicts.
// Its source is in src, and "go test -update" builds it.
package web

import (
	_ "embed"
	"io"
	"net/http"

	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
)

//go:embed main.js
var script string

// Handler serves the page at /, and gives the WebSocket at /ws to upgrade.
func Handler(upgrade http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", screen.Files())
	mux.Handle("GET /ws", upgrade)
	mux.HandleFunc("GET /main.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		io.WriteString(w, script)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", screen.Policy)
		mux.ServeHTTP(w, r)
	})
}
