package servertest

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Wire returns another URL of a server, which leads through a relay of TCP, and a function
// that breaks the connections which that has. New ones still get through.
func Wire(t testing.TB, server string) (_ string, cut func()) {
	t.Helper()
	address, err := url.Parse(server)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	var conns sync.Map
	cut = func() {
		for conn := range conns.Range {
			conn.(net.Conn).Close()
		}
	}
	t.Cleanup(func() {
		listener.Close()
		cut()
	})
	pass := func(to, from net.Conn) {
		io.Copy(to, from)
		to.(*net.TCPConn).CloseWrite()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", address.Host)
			if err != nil {
				near.Close()
				continue
			}
			conns.Store(near, nil)
			conns.Store(far, nil)
			go pass(far, near)
			go pass(near, far)
		}
	}()

	wired := *address
	wired.Host = listener.Addr().String()
	return wired.String(), cut
}
