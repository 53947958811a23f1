// Package web serves the game's page. The files in page/ are sent as they are, and open a
// WebSocket at ws, beside them.
//
// Read src/session.ts first, which logs in, and then page/view.js, which applies the
// server's messages. The rest draws. "go test -update" builds page/session.js from that
// source and the TypeScript client.
package web

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed page
var embedded embed.FS

// policy allows the page its own files and socket, and nothing else. With trusted
// types required and none allowed, no script can turn text into markup, even by mistake.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the page at /.
func Handler() http.Handler {
	page, _ := fs.Sub(embedded, "page") // fails only for a malformed name
	module := protocolModule()

	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /protocol.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		w.Write(module)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}
