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
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

//go:embed page
var files embed.FS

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

// Handler serves the page, and calls draw for each frame that it wants. The page that
// was opened last has the game.
func Handler(draw func(context.Context, Controls) (Frame, error)) http.Handler {
	page, _ := fs.Sub(files, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /frames", &feed{draw: draw})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Another site can point a name of its own at 127.0.0.1, and so pass for this origin.
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "open this page as localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		mux.ServeHTTP(w, r)
	})
}

type feed struct {
	draw func(context.Context, Controls) (Frame, error)

	mu      sync.Mutex
	dismiss context.CancelFunc // ends the page that has the game
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil) // this refuses other origins
	if err != nil {
		return
	}
	defer socket.CloseNow()
	ctx := f.takeOver(r.Context())
	for err == nil {
		err = f.answer(ctx, socket)
	}
}

func (f *feed) takeOver(ctx context.Context) context.Context {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dismiss != nil {
		f.dismiss()
	}
	ctx, f.dismiss = context.WithCancel(ctx)
	return ctx
}

func (f *feed) answer(ctx context.Context, socket *websocket.Conn) error {
	var controls Controls
	if err := wsjson.Read(ctx, socket, &controls); err != nil {
		return err
	}
	frame, err := f.draw(ctx, controls)
	if err != nil {
		return err
	}
	return wsjson.Write(ctx, socket, frame)
}
