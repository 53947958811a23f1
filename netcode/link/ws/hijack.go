package ws

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A hijacker keeps the socket, which package websocket doesn't give out. That
// package also answers 101 before it asks for the socket, which middleware may
// withhold. So a hijacker holds that answer back until it has the socket.
type hijacker struct {
	http.ResponseWriter
	peerTimeout time.Duration

	socket   net.Conn
	answered bool // by Hijack, so nothing more may be written
}

func (h *hijacker) WriteHeader(status int) {
	if status != http.StatusSwitchingProtocols && !h.answered {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (h *hijacker) Write(p []byte) (int, error) {
	if h.answered {
		return 0, http.ErrHijacked
	}
	return h.ResponseWriter.Write(p)
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	h.answered = true
	header := h.Header()
	socket, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		for _, name := range []string{"Connection", "Upgrade", "Sec-WebSocket-Accept", "Sec-WebSocket-Protocol"} {
			header.Del(name)
		}
		const cause = "the server can't take over the connection: its middleware must pass on Hijack, or have Unwrap"
		http.Error(h.ResponseWriter, cause, http.StatusNotImplemented)
		return nil, nil, err
	}
	socket.SetDeadline(time.Time{})
	h.socket = carrier.Tune(socket, h.peerTimeout)

	// The writer's first error sticks, and Flush returns it.
	buffers.Writer.Reset(h.socket)
	io.WriteString(buffers, "HTTP/1.1 101 Switching Protocols\r\n")
	header.Write(buffers)
	io.WriteString(buffers, "\r\n")
	if err := buffers.Flush(); err != nil {
		carrier.Reset(socket)
		return nil, nil, err
	}
	return h.socket, buffers, nil
}
