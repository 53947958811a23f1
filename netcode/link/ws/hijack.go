package ws

import (
	"bufio"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

const noHijack = "the server can't take over the connection: its middleware must pass on Hijack, or have Unwrap"

// canHijack reports whether the innermost writer that Unwrap reaches has Hijack.
// Package websocket answers 101 before it calls that, so the handler looks first.
func canHijack(w http.ResponseWriter) bool {
	if outer, ok := w.(interface{ Unwrap() http.ResponseWriter }); ok {
		return canHijack(outer.Unwrap())
	}
	_, ok := w.(http.Hijacker)
	return ok
}

// A hijacker keeps the socket, which package websocket doesn't give out.
type hijacker struct {
	http.ResponseWriter
	peerTimeout time.Duration
	socket      net.Conn
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	socket, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		// The 101 is set, but not yet sent. Only an abort keeps it from the client.
		slog.Error("ws: "+noHijack, "error", err)
		panic(http.ErrAbortHandler)
	}
	socket.SetDeadline(time.Time{})
	h.socket = carrier.Tune(socket, h.peerTimeout)
	buffers.Writer.Reset(h.socket)
	return h.socket, buffers, nil
}

// WriteHeaderNow is how package websocket gets its answer out of Gin's writer.
func (h *hijacker) WriteHeaderNow() {
	if w, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		w.WriteHeaderNow()
	}
}
