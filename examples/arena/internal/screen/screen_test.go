package screen_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
)

func serve(t *testing.T) *httptest.Server {
	server := httptest.NewServer(screen.New(func(_ context.Context, c screen.Controls) (screen.Frame, error) {
		return screen.Frame{Charge: c.Aim}, nil
	}))
	t.Cleanup(server.Close)
	return server
}

func TestOnlyThePageItselfMayConnect(t *testing.T) {
	server := serve(t)
	for name, test := range map[string]struct {
		host, origin string
		want         int
	}{
		"its own origin":         {"", server.URL, http.StatusSwitchingProtocols},
		"another site":           {"", "https://game.example", http.StatusForbidden},
		"another local port":     {"", "http://127.0.0.1:1", http.StatusForbidden},
		"a sandboxed frame":      {"", "null", http.StatusForbidden},
		"another site's rebound": {"game.example", "http://game.example", http.StatusForbidden},
	} {
		socket, response, err := websocket.Dial(t.Context(), server.URL+"/frames", &websocket.DialOptions{
			Host: test.host, HTTPHeader: http.Header{"Origin": {test.origin}},
		})
		require.Equal(t, test.want, response.StatusCode, name)
		if err == nil {
			socket.CloseNow()
		}
	}
}

func TestThePageOpenedLastHasTheGame(t *testing.T) {
	server := serve(t)
	ask := func(socket *websocket.Conn) (frame screen.Frame, err error) {
		wsjson.Write(t.Context(), socket, screen.Controls{Aim: 0.5})
		err = wsjson.Read(t.Context(), socket, &frame)
		return frame, err
	}
	var sockets []*websocket.Conn
	for range 2 {
		socket, _, err := websocket.Dial(t.Context(), server.URL+"/frames", nil)
		require.NoError(t, err)
		defer socket.CloseNow()
		frame, err := ask(socket)
		require.NoError(t, err)
		require.Equal(t, float32(0.5), frame.Charge)
		sockets = append(sockets, socket)
	}
	_, _, err := sockets[0].Read(t.Context())
	require.Error(t, err)
}

func TestThePageIsOnLoopbackAlone(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", "[::]:0"} {
		_, err := screen.Listen(address)
		require.ErrorContains(t, err, "is not loopback")
	}
	listener, err := screen.Listen(":0")
	require.NoError(t, err)
	defer listener.Close()
	require.Contains(t, listener.Addr().String(), "127.0.0.1:")
}
