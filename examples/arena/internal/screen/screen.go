// Package screen is the page that serves a player as screen and keyboard. It knows no
// rules: for each frame it sends the controls, and draws what comes back.
package screen

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

//go:embed page
var files embed.FS

// Policy is the page's Content-Security-Policy.
const Policy = "default-src 'self'; frame-ancestors 'none'"

// Files serves the page's files.
func Files() http.Handler {
	page, _ := fs.Sub(files, "page") // the name is valid
	return http.FileServerFS(page)
}

// Listen opens the page's socket. Whoever reaches that can play as the player, so the
// address must be on loopback.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("the page is for this machine alone, and %q is not loopback", host)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// A Screen serves the page. Of several tabs, the one that was opened last has the game.
type Screen struct {
	draw func(context.Context, Controls) (Frame, error)
	mux  *http.ServeMux
	tab  atomic.Pointer[websocket.Conn] // the one that has the game
}

// New returns a Screen that calls draw for each frame that the page wants.
func New(draw func(context.Context, Controls) (Frame, error)) *Screen {
	s := &Screen{draw: draw, mux: http.NewServeMux()}
	s.mux.Handle("GET /", Files())
	s.mux.HandleFunc("GET /frames", s.serveFrames)
	return s
}

// LocalOnly refuses a request for any host but this machine. Another site can point a name
// of its own at 127.0.0.1, and would otherwise pass for this origin.
func LocalOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "open this page as localhost", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// ServeHTTP serves the page's files and its frames.
func (s *Screen) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", Policy)
	LocalOnly(s.mux).ServeHTTP(w, r)
}

// End has the page show why the game is over, and waits a few seconds at most for it to hear.
// The page then looks out for another program at the same address.
func (s *Screen) End(reason string) { dismiss(s.tab.Swap(nil), websocket.StatusGoingAway, reason) }

// dismiss closes a tab's socket, if there is one, with a reason that the page shows. After
// a normal closure the page stays away.
func dismiss(tab *websocket.Conn, code websocket.StatusCode, reason string) {
	const maxReason = 123 // bytes, in a WebSocket's close frame
	if len(reason) > maxReason {
		reason = strings.ToValidUTF8(reason[:maxReason-len("…")], "") + "…"
	}
	if tab != nil {
		tab.Close(code, reason)
	}
}

func (s *Screen) serveFrames(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil) // this refuses other origins
	if err != nil {
		return
	}
	defer socket.CloseNow()
	go dismiss(s.tab.Swap(socket), websocket.StatusNormalClosure, "The game is open in another tab. Reload this one to play here.")
	for err == nil {
		err = s.answer(r.Context(), socket)
	}
}

func (s *Screen) answer(ctx context.Context, socket *websocket.Conn) error {
	var controls Controls
	if err := wsjson.Read(ctx, socket, &controls); err != nil {
		return err
	}
	frame, err := s.draw(ctx, controls)
	if err != nil {
		return err
	}
	return wsjson.Write(ctx, socket, frame)
}
