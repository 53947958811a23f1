package main

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
	"github.com/duskmsg/duskmsg/protocol"
)

// echoServer returns the URL of a server that sends each message back, and hangs up at MSG_QUIT.
func echoServer(t *testing.T, scheme string) string {
	transports := []link.Transport{ws.Transport(ws.Options{}), quic.Transport(quic.Options{})}
	listener, err := link.Listen(scheme+"://127.0.0.1:0", link.Options{Transports: transports})
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		l, err := listener.Accept(t.Context())
		if err != nil {
			return
		}
		defer l.Close()
		for {
			m, err := l.Receive(context.Background())
			if err != nil || m.Equal(dusk.Notify(protocol.MSG_QUIT)) {
				return
			}
			l.Send(m)
		}
	}()
	return listener.URL()
}

func TestSendOverEveryTransport(t *testing.T) {
	typed := chatText + `MSG_AUTH list { FIELD_AUTH_PASS string "` + password + `" }` + "\n" + `{"type":"notify","name":2}`
	for _, scheme := range schemes {
		o := duskdump(typed, "send", "--wait", "1m", echoServer(t, scheme))
		require.Equal(t, "duskdump: the server closed the connection\n", o.stderr, scheme)
		require.Zero(t, o.code)
		require.Contains(t, o.stdout, chatText)
		require.Contains(t, o.stdout, "<hidden>")
		require.False(t, leaks(o.stdout))
	}
}

func TestSendAndReplayRefuse(t *testing.T) {
	// Whoever connects to this is never answered.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	for _, c := range []struct {
		call string
		code int
		want string
	}{
		{"send http://SERVER", 2, `"http" is not one of the schemes`},
		{"send SERVER --wait=-1s", 2, "--wait"},
		{"send SERVER missing.txt", 1, "missing.txt"},
		{"send SERVER", 1, "<stdin>:2:1"},
		{"replay --to SERVER --speed 0 " + samplePcap, 2, "--speed"},
		{"replay --to SERVER --except caht " + samplePcap, 2, "--except"},
		{"replay --to SERVER --conn 9 " + samplePcap, 1, "there is no conn 9"},
		{"replay --to SERVER " + sampleBin, 1, "a bare stream"},
		{"replay --to SERVER --expect --timeout 1s " + samplePcap, 1, "the capture has MSG_AUTH (list), and the server sent nothing"},
	} {
		o := duskdump(chatText+"MSG_CAHT notify", strings.Fields(strings.ReplaceAll(c.call, "SERVER", silent.Addr().String()))...)
		require.Equal(t, c.code, o.code, c.call)
		require.Contains(t, o.stderr, c.want)
		require.False(t, leaks(o.stdout+o.stderr))
	}
}
